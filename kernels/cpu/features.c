/* From what a CPU reports to a feature mask. Nothing here asks the machine, so tests can feed it.
 */
#include "cpu/cpu.h"

#include <stdbool.h>

enum {
    LEAF1_PCLMULQDQ = 1 << 1,
    LEAF1_SSSE3 = 1 << 9,
    LEAF1_SSE41 = 1 << 19,
    LEAF1_AES = 1 << 25,
    LEAF1_OSXSAVE = 1 << 27,
    LEAF1_AVX = 1 << 28,
    LEAF7_BMI1 = 1 << 3,
    LEAF7_AVX2 = 1 << 5,
    LEAF7_BMI2 = 1 << 8,
    LEAF7_AVX512F = 1 << 16,
    LEAF7_AVX512IFMA = 1 << 21,
    LEAF7_AVX512BW = 1 << 30,
    LEAF7_ECX_AVX512VBMI = 1 << 1,
    LEAF7_ECX_AVX512VBMI2 = 1 << 6,
    LEAF7_ECX_VAES = 1 << 9,
    LEAF7_ECX_VPCLMULQDQ = 1 << 10,
    XCR0_YMM = 0x06, /* the system saves xmm and ymm */
    XCR0_ZMM = 0xe0  /* and the mask registers and all of zmm */
};
#define LEAF7_AVX512VL (UINT32_C(1) << 31)

enum {
    HWCAP_BIT_ASIMD = 1 << 1,
    HWCAP_BIT_AES = 1 << 3,
    HWCAP_BIT_PMULL = 1 << 4
};

static bool has(uint64_t bits, uint64_t wanted)
{
    return (bits & wanted) == wanted;
}

pm_features pm_features_decode(const pm_cpuid *cpuid)
{
    if (!has(cpuid->leaf7_ebx, LEAF7_BMI1 | LEAF7_BMI2) ||
        !has(cpuid->leaf1_ecx, LEAF1_SSSE3 | LEAF1_SSE41)) {
        return 0;
    }
    pm_features features = PM_MULX;
    if (has(cpuid->leaf1_ecx, LEAF1_AES)) {
        features |= PM_AESNI;
    }
    if (has(cpuid->leaf1_ecx, LEAF1_PCLMULQDQ)) {
        features |= PM_CLMUL;
    }

    if (!has(cpuid->leaf1_ecx, LEAF1_OSXSAVE | LEAF1_AVX) || !has(cpuid->xcr0, XCR0_YMM) ||
        !has(cpuid->leaf7_ebx, LEAF7_AVX2)) {
        return features;
    }
    features |= PM_AVX2;
    if (has(features, PM_CLMUL) && has(cpuid->leaf7_ecx, LEAF7_ECX_VPCLMULQDQ)) {
        features |= PM_CLMUL256;
    }
    if (has(features, PM_AESNI | PM_CLMUL256) && has(cpuid->leaf7_ecx, LEAF7_ECX_VAES)) {
        features |= PM_VAES;
    }
    if (has(cpuid->xcr0, XCR0_ZMM) &&
        has(cpuid->leaf7_ecx, LEAF7_ECX_AVX512VBMI | LEAF7_ECX_AVX512VBMI2) &&
        has(cpuid->leaf7_ebx, LEAF7_AVX512F | LEAF7_AVX512IFMA | LEAF7_AVX512BW | LEAF7_AVX512VL)) {
        features |= PM_AVX512;
    }
    return features;
}

pm_features pm_features_decode_hwcap(uint64_t hwcap)
{
    if (!has(hwcap, HWCAP_BIT_ASIMD)) {
        return 0;
    }
    return PM_NEON | (has(hwcap, HWCAP_BIT_AES) ? PM_AESNI : 0) |
           (has(hwcap, HWCAP_BIT_PMULL) ? PM_CLMUL : 0);
}

pm_features pm_features_limit(pm_features features, polymac_backend ceiling)
{
    switch (ceiling) {
    case POLYMAC_BACKEND_PORTABLE:
        return 0;
    case POLYMAC_BACKEND_MULX:
        return features & (PM_MULX | PM_AESNI | PM_CLMUL | PM_NEON);
    case POLYMAC_BACKEND_AVX2:
        return features & ~(pm_features)PM_AVX512;
    default:
        return features;
    }
}

polymac_backend pm_features_backend(pm_features features)
{
    if (has(features, PM_NEON)) {
        return POLYMAC_BACKEND_NEON;
    }
    if (has(features, PM_AVX512)) {
        return POLYMAC_BACKEND_AVX512;
    }
    if (has(features, PM_AVX2)) {
        return POLYMAC_BACKEND_AVX2;
    }
    return has(features, PM_MULX) ? POLYMAC_BACKEND_MULX : POLYMAC_BACKEND_PORTABLE;
}

unsigned pm_cpu_traits(const pm_cpuid *cpuid, pm_features features)
{
    bool has_avx512 = has(cpuid->xcr0, XCR0_YMM | XCR0_ZMM) &&
                      has(cpuid->leaf7_ebx, LEAF7_AVX512F | LEAF7_AVX512VL);
    return (has(features, PM_VAES) ? POLYMAC_CPU_VAES : 0) | (has_avx512 ? POLYMAC_CPU_AVX512 : 0);
}
