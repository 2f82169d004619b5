#include "util/registers.h"

#include "util/hints.h"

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
