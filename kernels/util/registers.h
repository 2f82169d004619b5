/* Erasing the scratch registers after C code that held secrets in them. */
#ifndef PM_UTIL_REGISTERS_H
#define PM_UTIL_REGISTERS_H

/*
 * On x86-64, Clang aligns the stack by pushing a dead register. That would copy what the register
 * last held to a frame that nothing wipes.
 */
static inline void pm_wipe_registers(void)
{
#if defined(__x86_64__) && defined(__clang__)
    __asm__ volatile("xorl %%eax, %%eax; xorl %%ecx, %%ecx; xorl %%edx, %%edx;"
                     "xorl %%esi, %%esi; xorl %%edi, %%edi; xorl %%r8d, %%r8d;"
                     "xorl %%r9d, %%r9d; xorl %%r10d, %%r10d; xorl %%r11d, %%r11d"
                     :
                     :
                     : "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "cc", "memory");
#endif
}

#endif
