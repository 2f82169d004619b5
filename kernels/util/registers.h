/*
 * The guard at the public entries. Compiled C and the C library's memcpy leave secrets in scratch
 * registers. The caller's next lazily bound call, printf or signal would save those on its stack.
 * So every public function whose C touches a key, a pad or a message returns through this file.
 * The assembly clears its own registers, and so does pm_copy_unseen().
 */
#ifndef PM_UTIL_REGISTERS_H
#define PM_UTIL_REGISTERS_H

#include "cpu/cpu.h"
#include "util/hints.h"

#include <string.h>

#if defined(__x86_64__) && defined(__GNUC__)

#define PM_CLEAR_INTEGERS                                                                          \
    ".irp r, ecx,edx,esi,edi,r8d,r9d,r10d,r11d\n"                                                  \
    "xorl %%\\r, %%\\r\n"                                                                          \
    ".endr\n"
#define PM_COPY_TWO_WORDS "movq %3, %2; movq %2, %0; movq %4, %2; movq %2, %1; xorl %k2, %k2"
#define PM_INTEGERS "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "cc", "memory"

/*
 * Returns its argument. There is one copy, since a TLS record's code nearly fills the core's cache
 * of decoded instructions: with a copy in each entry, records took 7% longer on AMD Zen 5.
 */
polymac_status pm_guard(polymac_status status);

#elif defined(__aarch64__) && defined(__GNUC__)

#define PM_COPY_TWO_WORDS "ldr %2, %3; str %2, %0; ldr %2, %4; str %2, %1; mov %2, #0"

/* The caller owns the low halves of v8 to v15. Only Linux leaves x18 to the compiler. */
static inline polymac_status pm_guard(polymac_status status)
{
    register polymac_status result __asm__("w0") = status;
    __asm__ volatile(".irp n, 0,1,2,3,4,5,6,7,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
                     "movi v\\n\\().2d, #0\n"
                     ".endr\n"
                     ".irp n, 8,9,10,11,12,13,14,15\n"
                     "fmov d\\n, d\\n\n"
                     ".endr\n"
                     ".irp n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17\n"
                     "mov x\\n, #0\n"
                     ".endr\n"
#if defined(__linux__) && !defined(__ANDROID__)
                     "mov x18, #0\n"
#endif
                     "mov w0, w0\n"
                     "cmp w0, w0"
                     : "+r"(result)
                     :
                     : "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12",
                       "x13", "x14", "x15", "x16", "x17",
#if defined(__linux__) && !defined(__ANDROID__)
                       "x18",
#endif
                       "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v16", "v17", "v18", "v19",
                       "v20", "v21", "v22", "v23", "v24", "v25", "v26", "v27", "v28", "v29", "v30",
                       "v31", "cc", "memory");
    return result;
}

#else

static inline polymac_status pm_guard(polymac_status status)
{
    polymac_clear_registers();
    return status;
}
#define PM_COMPILER_CLEARS_REGISTERS

#endif

/* Copies a multiple of 16 bytes, word by word, and leaves nothing for the guard to clear. */
static inline void pm_copy_unseen(uint8_t *to, const uint8_t *from, size_t size)
{
#ifdef PM_COPY_TWO_WORDS
    typedef struct PM_MAY_ALIAS {
        uint8_t bytes[8];
    } word;
    for (size_t at = 0; at < size; at += 16) {
        word *targets = (word *)(void *)(to + at);
        const word *sources = (const void *)(from + at);
        uint64_t carrier;
        __asm__ volatile(PM_COPY_TWO_WORDS
                         : "=m"(targets[0]), "=m"(targets[1]), "=&r"(carrier)
                         : "m"(sources[0]), "m"(sources[1])
                         : "cc");
    }
#else
    memcpy(to, from, size);
    polymac_clear_registers();
#endif
}

/*
 * For use inside the library. On x86-64, Clang aligns the stack by pushing a dead register, which
 * would copy what that last held to a frame that nothing wipes.
 */
static inline void pm_clear_dead_registers(void)
{
#if defined(__x86_64__) && defined(__clang__)
    __asm__ volatile("xorl %%eax, %%eax\n" PM_CLEAR_INTEGERS : : : "rax", PM_INTEGERS);
#endif
}

#endif
