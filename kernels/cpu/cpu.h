/* CPU features, and the backend that they and a ceiling allow. */
#ifndef PM_CPU_CPU_H
#define PM_CPU_CPU_H

#include "polymac.h"

#include <stdatomic.h>
#include <stdbool.h>

/* What kernels may use. Each picks its code by this mask and nothing else. */
typedef uint32_t pm_features;

enum {
    PM_MULX = 1 << 0,     /* BMI1, BMI2 and SSE4.1: the mulx backend */
    PM_AESNI = 1 << 1,    /* the AES instructions, from mulx up and under neon */
    PM_CLMUL = 1 << 2,    /* PCLMULQDQ from mulx up, and PMULL under neon */
    PM_AVX2 = 1 << 3,     /* the avx2 backend */
    PM_CLMUL256 = 1 << 4, /* from the avx2 backend up */
    PM_AVX512 = 1 << 5,   /* F, VL, BW, VBMI, VBMI2 and IFMA: the avx512 backend */
    PM_VAES = 1 << 6, /* AES on ymm, from the avx2 backend up; implies PM_AESNI and PM_CLMUL256 */
    PM_NEON = 1 << 7  /* the neon backend */
};

enum {
    PM_BACKEND_COUNT = POLYMAC_BACKEND_NEON + 1
};

/* The backend that stands in for one above portable. */
static inline polymac_backend pm_backend_below(polymac_backend backend)
{
    return backend == POLYMAC_BACKEND_NEON ? POLYMAC_BACKEND_PORTABLE
                                           : (polymac_backend)(backend - 1);
}

/* The registers that decide it. Those that the CPU does not have are 0. */
typedef struct pm_cpuid {
    uint32_t leaf1_ecx;
    uint32_t leaf7_ebx;
    uint32_t leaf7_ecx;
    uint64_t xcr0;
} pm_cpuid;

pm_cpuid pm_cpuid_ask(void);
pm_features pm_features_decode(const pm_cpuid *cpuid);
/* The same for AArch64, from Linux's AT_HWCAP. */
pm_features pm_features_decode_hwcap(uint64_t hwcap);
pm_features pm_features_limit(pm_features features, polymac_backend ceiling);
polymac_backend pm_features_backend(pm_features features);
/* polymac_cpu_traits() for a CPU on which these features are in use. */
unsigned pm_cpu_traits(const pm_cpuid *cpuid, pm_features features);

/* 0, 1 or 2 for vectors of 128, 256 or 512 bits, where `wide` is what 256 and 512 bits need. */
static inline size_t pm_features_width(pm_features features, pm_features wide)
{
    return (features & wide) == 0 ? 0 : (features & PM_AVX512) == 0 ? 1 : 2;
}

/* Whether AES can run in a routine of the width that carry-less products have. */
static inline bool pm_features_mix_aes(pm_features features)
{
    const pm_features needs = PM_CLMUL | ((features & PM_CLMUL256) != 0 ? PM_VAES : PM_AESNI);
    return (features & needs) == needs;
}

/* This CPU's features, under POLYMAC_BACKEND if that names a backend, else under the ceiling. */
pm_features pm_features_detect(polymac_backend ceiling);

/* What that has found out, or 0 before its first call. */
#if defined(__GNUC__) && defined(__ELF__)
__attribute__((visibility("hidden")))
#endif
extern _Atomic uint32_t pm_cpu_known;

enum {
    PM_KNOWN_ZMM16 = 1 << 15
};

/* Whether zmm16 to zmm31 exist. Making a state or a key has asked the CPU. */
static inline bool pm_cpu_has_zmm16(void)
{
    return (atomic_load_explicit(&pm_cpu_known, memory_order_relaxed) & PM_KNOWN_ZMM16) != 0;
}

#endif
