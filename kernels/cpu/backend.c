/* Asks the CPU and the environment, once, which backend to use. */
#define _GNU_SOURCE /* secure_getenv */

#include "cpu/cpu.h"
#include "util/name.h"

#include <stdatomic.h>
#include <stdlib.h>

#ifdef PM_X86_64
#include <cpuid.h>
#endif

static const char *const names[] = {"auto", "portable", "mulx", "avx2", "avx512"};

enum {
    NAME_COUNT = sizeof names / sizeof names[0],
    FEATURE_MASK = 0xffff,
    OVERRIDE_SHIFT = 16,
    PROBED = 1 << 24
};

const char *polymac_backend_name(polymac_backend backend)
{
    return (size_t)backend < NAME_COUNT ? names[backend] : NULL;
}

polymac_backend polymac_backend_find(const char *name)
{
    for (size_t i = 0; name != NULL && i < NAME_COUNT; i++) {
        if (pm_same_name(name, names[i])) {
            return (polymac_backend)i;
        }
    }
    return POLYMAC_BACKEND_AUTO;
}

static pm_cpuid ask_cpu(void)
{
    pm_cpuid cpuid = {0};
#ifdef PM_X86_64
    uint32_t eax = 0;
    uint32_t ebx = 0;
    uint32_t edx = 0;
    __get_cpuid(1, &eax, &ebx, &cpuid.leaf1_ecx, &edx);
    __get_cpuid_count(7, 0, &eax, &cpuid.leaf7_ebx, &cpuid.leaf7_ecx, &edx);
    if ((cpuid.leaf1_ecx & bit_OSXSAVE) != 0) {
        __asm__ volatile("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
        cpuid.xcr0 = (uint64_t)edx << 32 | eax;
    }
#endif
    return cpuid;
}

/* Where a privileged process cannot be told from a plain one, the environment is not read. */
static polymac_backend environment_ceiling(void)
{
#ifdef __linux__
    return polymac_backend_find(secure_getenv("POLYMAC_BACKEND"));
#else
    return POLYMAC_BACKEND_AUTO;
#endif
}

pm_features pm_features_select(polymac_backend ceiling)
{
    /* CPUID traps in a virtual machine. Threads that race here store the same word. */
    static _Atomic uint32_t cache;
    uint32_t known = atomic_load_explicit(&cache, memory_order_relaxed);
    if (known == 0) {
        pm_cpuid cpuid = ask_cpu();
        known =
            PROBED | (uint32_t)environment_ceiling() << OVERRIDE_SHIFT | pm_features_decode(&cpuid);
        atomic_store_explicit(&cache, known, memory_order_relaxed);
    }
    polymac_backend override = (polymac_backend)((known - PROBED) >> OVERRIDE_SHIFT);
    return pm_features_limit(known & FEATURE_MASK,
                             override != POLYMAC_BACKEND_AUTO ? override : ceiling);
}

polymac_backend polymac_backend_select(polymac_backend ceiling)
{
    return pm_features_backend(pm_features_select(ceiling));
}

unsigned polymac_cpu_traits(polymac_backend ceiling)
{
    pm_cpuid cpuid = ask_cpu();
    return pm_cpu_traits(&cpuid, pm_features_select(ceiling));
}
