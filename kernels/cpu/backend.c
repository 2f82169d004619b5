/* Asks the CPU and the environment, once, which features may be used. */
#define _GNU_SOURCE /* secure_getenv */

#include "cpu/cpu.h"
#include "util/name.h"

#include <stdlib.h>

#if defined(__x86_64__) && defined(__GNUC__)
#include <cpuid.h>
#elif defined(PM_ARM64)
#include <sys/auxv.h>
#endif

static const char *const names[PM_BACKEND_COUNT] = {"auto", "portable", "mulx",
                                                    "avx2", "avx512",   "neon"};

enum {
    FEATURE_MASK = PM_KNOWN_ZMM16 - 1,
    OVERRIDE_SHIFT = 16,
    PROBED = 1 << 24
};

const char *polymac_backend_name(polymac_backend backend)
{
    return (size_t)backend < PM_BACKEND_COUNT ? names[backend] : NULL;
}

polymac_backend polymac_backend_find(const char *name)
{
    for (size_t i = 0; name != NULL && i < PM_BACKEND_COUNT; i++) {
        if (pm_same_name(name, names[i])) {
            return (polymac_backend)i;
        }
    }
    return POLYMAC_BACKEND_AUTO;
}

pm_cpuid pm_cpuid_ask(void)
{
    pm_cpuid cpuid = {0};
#if defined(__x86_64__) && defined(__GNUC__)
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

/* A build without assembly has no features, but its C library still uses zmm16 to zmm31. */
static uint32_t ask_features(void)
{
#ifdef PM_ARM64
    return pm_features_decode_hwcap(getauxval(AT_HWCAP));
#else
    pm_cpuid cpuid = pm_cpuid_ask();
    bool has_avx512 = (pm_cpu_traits(&cpuid, 0) & POLYMAC_CPU_AVX512) != 0;
    uint32_t found = has_avx512 ? PM_KNOWN_ZMM16 : 0;
#ifdef PM_X86_64
    found |= pm_features_decode(&cpuid);
#endif
    return found;
#endif
}

static bool is_foreign(polymac_backend backend)
{
#ifdef PM_ARM64
    return backend != POLYMAC_BACKEND_PORTABLE && backend != POLYMAC_BACKEND_NEON;
#else
    return backend == POLYMAC_BACKEND_NEON;
#endif
}

/* Where a privileged process cannot be told from a plain one, the environment is not read. */
static polymac_backend environment_ceiling(void)
{
    polymac_backend named = POLYMAC_BACKEND_AUTO;
#ifdef __linux__
    named = polymac_backend_find(secure_getenv("POLYMAC_BACKEND"));
#endif
    return is_foreign(named) ? POLYMAC_BACKEND_AUTO : named;
}

_Atomic uint32_t pm_cpu_known;

pm_features pm_features_detect(polymac_backend ceiling)
{
    /* CPUID traps in a virtual machine. Threads that race here store the same word. */
    uint32_t known = atomic_load_explicit(&pm_cpu_known, memory_order_relaxed);
    if (known == 0) {
        known = PROBED | (uint32_t)environment_ceiling() << OVERRIDE_SHIFT | ask_features();
        atomic_store_explicit(&pm_cpu_known, known, memory_order_relaxed);
    }
    polymac_backend override = (polymac_backend)((known - PROBED) >> OVERRIDE_SHIFT);
    return pm_features_limit(known & FEATURE_MASK,
                             override != POLYMAC_BACKEND_AUTO ? override : ceiling);
}
