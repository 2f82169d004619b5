/* Erasing the scratch registers after C code that held secrets in them. */
#ifndef PM_UTIL_REGISTERS_H
#define PM_UTIL_REGISTERS_H

#include <stdbool.h>

static inline void pm_wipe_integer_registers(void)
{
#if defined(__x86_64__) && defined(__GNUC__)
    __asm__ volatile("xorl %%eax, %%eax; xorl %%ecx, %%ecx; xorl %%edx, %%edx;"
                     "xorl %%esi, %%esi; xorl %%edi, %%edi; xorl %%r8d, %%r8d;"
                     "xorl %%r9d, %%r9d; xorl %%r10d, %%r10d; xorl %%r11d, %%r11d"
                     :
                     :
                     : "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "cc", "memory");
#endif
}

/*
 * On x86-64, Clang aligns the stack by pushing a dead register. That would copy what the register
 * last held to a frame that nothing wipes.
 */
static inline void pm_wipe_registers(void)
{
#if defined(__clang__)
    pm_wipe_integer_registers();
#endif
}

/* The C library's memcpy uses these wherever the CPU has them. */
static inline void pm_wipe_zmm16_to_31(void)
{
#if defined(__x86_64__) && defined(__GNUC__)
    __asm__ volatile(".irp n, 16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
                     "vpxord %%xmm\\n, %%xmm\\n, %%xmm\\n\n"
                     ".endr"
                     :
                     :
                     :
#ifdef __AVX512F__ /* else the compiler neither uses nor knows them */
                     "xmm16", "xmm17", "xmm18", "xmm19", "xmm20", "xmm21", "xmm22", "xmm23",
                     "xmm24", "xmm25", "xmm26", "xmm27", "xmm28", "xmm29", "xmm30", "xmm31",
#endif
                     "memory");
#endif
}

/*
 * For the end of a state's life. If the program's next call is bound lazily, the dynamic linker
 * saves these registers on the stack.
 */
static inline void pm_wipe_all_registers(bool has_zmm16)
{
    if (has_zmm16) {
        pm_wipe_zmm16_to_31();
    }
    pm_wipe_integer_registers();
#if defined(__x86_64__) && defined(__GNUC__) && defined(__SSE2__)
    __asm__ volatile(".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
                     "xorps %%xmm\\n, %%xmm\\n\n"
                     ".endr"
                     :
                     :
                     : "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8",
                       "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15", "memory");
#elif defined(__aarch64__) && defined(__GNUC__) && defined(__ARM_NEON)
    __asm__ volatile(".irp n, 0,1,2,3,4,5,6,7\n"
                     "mov x\\n, #0\n"
                     "movi d\\n, #0\n"
                     ".endr\n"
                     "mov x8, #0\n"
                     "mov x9, #0"
                     :
                     :
                     : "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "v0", "v1", "v2",
                       "v3", "v4", "v5", "v6", "v7", "memory");
#endif
}

#endif
