#include "util/registers.h"

#include "util/hints.h"

#if defined(__x86_64__) && defined(__GNUC__)
/* The C library's memcpy uses these wherever the CPU has them, whatever our backend is. */
static inline void pm_clear_zmm16_to_31(void)
{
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
}

/* Code that uses the upper halves of the vector registers clears them itself, by vzeroupper. */
PM_NOINLINE polymac_status pm_guard(polymac_status status)
{
    if (PM_LIKELY(pm_cpu_has_zmm16())) {
        pm_clear_zmm16_to_31();
    }
    __asm__ volatile(".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
#ifdef __AVX__
                     "vxorps %%xmm\\n, %%xmm\\n, %%xmm\\n\n"
#else
                     "xorps %%xmm\\n, %%xmm\\n\n"
#endif
                     ".endr\n"
                     "movl %%eax, %%eax\n" PM_CLEAR_INTEGERS
                     : "+a"(status)
                     :
                     : "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8",
                       "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15", PM_INTEGERS);
    return status;
}
#endif

#ifndef PM_COMPILER_CLEARS_REGISTERS
void polymac_clear_registers(void)
{
    if (PM_UNLIKELY(atomic_load_explicit(&pm_cpu_known, memory_order_relaxed) == 0)) {
        pm_features_detect(POLYMAC_BACKEND_AUTO);
    }
    pm_guard(POLYMAC_OK);
}
#else
/* For other architectures we have no list of registers, but gcc from version 11 on has. */
#if defined(__GNUC__) && __GNUC__ >= 11
PM_NOINLINE
__attribute__((zero_call_used_regs("all")))
#endif
    void
    polymac_clear_registers(void)
{
}
#endif
