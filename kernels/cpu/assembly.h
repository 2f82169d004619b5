/*
 * The names that the architectures give their generated kernels, so that one piece of code can
 * choose among those of either. PM_ASSEMBLY is defined where there are any.
 */
#ifndef PM_CPU_ASSEMBLY_H
#define PM_CPU_ASSEMBLY_H

#include "cpu/cpu.h"

/* Either architecture's kernels on 64-bit words, and on vectors of integers. */
enum {
    PM_WORDS = PM_MULX | PM_NEON,
    PM_VECTORS = PM_AVX2 | PM_NEON
};

enum {
    PM_MASKED_VECTOR = 64 /* the bytes of the one vector that can be loaded in part */
};

#define PM_QUOTED(text) #text

/*
 * PM_GENERATED(unit) is a unit's header. PM_EACH_WIDTH lists the vectors of 128-bit blocks in the
 * order of pm_features_width(), each with its kernels' suffix, its bytes, and its names for
 * carry-less products and for AES.
 */
/* clang-format off */
#if defined(PM_X86_64)
#define PM_ASSEMBLY
#define PM_GENERATED(unit) PM_QUOTED(gen/unit##_x86_64.h)
#define PM_WORDS_NAME "mulx"
#define PM_ON_WORDS(kernel, variant) kernel##_mulx_##variant
#define PM_ON_VECTORS(kernel, variant) kernel##_avx2_##variant
#define PM_ON_ONE_BLOCK(kernel) kernel##_128
#define PM_ON_AES(kernel) pm_aesni_##kernel
#define PM_EACH_WIDTH(ROW) ROW(128, 16, "clmul128", "aesni"), ROW(256, 32, "clmul256", "vaes"), \
                           ROW(avx512, 64, "avx512", "avx512")
#elif defined(PM_ARM64)
#define PM_ASSEMBLY
#define PM_GENERATED(unit) PM_QUOTED(gen/unit##_arm64.h)
#define PM_WORDS_NAME "neon"
#define PM_ON_WORDS(kernel, variant) kernel##_neon_##variant
#define PM_ON_VECTORS(kernel, variant) kernel##_neon_##variant
#define PM_ON_ONE_BLOCK(kernel) kernel##_neon
#define PM_ON_AES(kernel) pm_aes_neon_##kernel
#define PM_EACH_WIDTH(ROW) ROW(neon, 16, "clmul128", "aesni")
#endif
/* clang-format on */

#endif
