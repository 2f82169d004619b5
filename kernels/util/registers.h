/*
 * The guard at the public entries. Compiled C and the C library's memcpy leave secrets in scratch
 * registers. The caller's next lazily bound call, printf or signal would save those on its stack.
 * So every public function whose C touches a key, a pad or a message returns through this file.
 * The assembly clears its own registers, and so do the copies in util/unseen.h.
 */
#ifndef PM_UTIL_REGISTERS_H
#define PM_UTIL_REGISTERS_H

#include "cpu/cpu.h"

#if defined(__x86_64__) && defined(__GNUC__)

#define PM_CLEAR_INTEGERS                                                                          \
    ".irp r, ecx,edx,esi,edi,r8d,r9d,r10d,r11d\n"                                                  \
    "xorl %%\\r, %%\\r\n"                                                                          \
    ".endr\n"
#define PM_INTEGERS "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "cc", "memory"

/*
 * Returns its argument. There is one copy, since a TLS record's code nearly fills the core's cache
 * of decoded instructions: with a copy in each entry, records took 7% longer on AMD Zen 5.
 */
polymac_status pm_guard(polymac_status status);

#elif defined(__aarch64__) && defined(__GNUC__)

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
