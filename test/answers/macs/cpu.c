/* The choice of backend, from made-up CPUs, from this one, and from the environment. */
#define _POSIX_C_SOURCE 200809L /* setenv, fork */

#include "cpu/cpu.h"
#include "support/unit.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define BIT(n) (UINT32_C(1) << (n))

enum {
    SCALAR = PM_MULX | PM_AESNI | PM_CLMUL,
    YMM = PM_AVX2 | PM_CLMUL256 | PM_VAES,
    EVERYTHING = SCALAR | YMM | PM_AVX512
};

/* Takes each bit in turn away from a CPU that has all. The numbers are from Intel's manual. */
static void test_each_missing_bit(void **state)
{
    (void)state;
    static const pm_features lost[4][32] = {
        {[1] = PM_CLMUL | PM_CLMUL256 | PM_VAES, /* leaf 1, ecx: PCLMULQDQ */
         [9] = EVERYTHING,                       /* SSSE3 */
         [19] = EVERYTHING,                      /* SSE4.1 */
         [25] = PM_AESNI | PM_VAES,              /* AES */
         [27] = YMM | PM_AVX512,                 /* OSXSAVE */
         [28] = YMM | PM_AVX512},                /* AVX */
        {[3] = EVERYTHING,                       /* leaf 7, ebx: BMI1 */
         [5] = YMM | PM_AVX512,                  /* AVX2 */
         [8] = EVERYTHING,                       /* BMI2 */
         [16] = PM_AVX512,                       /* AVX512F */
         [21] = PM_AVX512,                       /* AVX512IFMA */
         [30] = PM_AVX512,                       /* AVX512BW */
         [31] = PM_AVX512},                      /* AVX512VL */
        {[1] = PM_AVX512,                        /* leaf 7, ecx: AVX512VBMI */
         [6] = PM_AVX512,                        /* AVX512VBMI2 */
         [9] = PM_VAES,                          /* VAES */
         [10] = PM_CLMUL256 | PM_VAES},          /* VPCLMULQDQ */
        {[1] = YMM | PM_AVX512,                  /* XCR0: xmm */
         [2] = YMM | PM_AVX512,                  /* ymm */
         [5] = PM_AVX512,                        /* mask registers */
         [6] = PM_AVX512,                        /* upper halves of zmm0 to zmm15 */
         [7] = PM_AVX512},                       /* zmm16 to zmm31 */
    };
    for (size_t word = 0; word < 4; word++) {
        for (size_t bit = 0; bit < 32; bit++) {
            uint32_t words[] = {UINT32_MAX, UINT32_MAX, UINT32_MAX, UINT32_MAX};
            words[word] ^= BIT(bit);
            const pm_cpuid cpuid = {words[0], words[1], words[2], words[3]};
            pm_features features = pm_features_decode(&cpuid);
            if (features != (EVERYTHING & ~lost[word][bit])) {
                fail_msg("without bit %zu of word %zu the features are %#x", bit, word, features);
            }
        }
    }
}

static void test_generations_under_each_ceiling(void **state)
{
    (void)state;
    const uint32_t nehalem = BIT(9) | BIT(19);
    const uint32_t sandy_bridge = nehalem | BIT(1) | BIT(25) | BIT(27) | BIT(28);
    const uint32_t haswell = BIT(3) | BIT(5) | BIT(8);
    const uint32_t skylake = haswell | BIT(16) | BIT(30) | BIT(31);
    const struct {
        pm_cpuid cpuid;
        polymac_backend best;
    } cpus[] = {
        {{0, 0, 0, 0}, POLYMAC_BACKEND_PORTABLE},
        {{nehalem, 0, 0, 0}, POLYMAC_BACKEND_PORTABLE},
        {{sandy_bridge, 0, 0, 0x07}, POLYMAC_BACKEND_PORTABLE},
        {{sandy_bridge, haswell, 0, 0x03}, POLYMAC_BACKEND_MULX}, /* the system lacks AVX */
        {{sandy_bridge, haswell, 0, 0x07}, POLYMAC_BACKEND_AVX2},
        {{sandy_bridge, skylake, 0, 0xe7}, POLYMAC_BACKEND_AVX2}, /* no IFMA */
        {{sandy_bridge, skylake | BIT(21), BIT(1) | BIT(6) | BIT(10), 0x07}, POLYMAC_BACKEND_AVX2},
        {{sandy_bridge, skylake | BIT(21), BIT(1) | BIT(6) | BIT(10), 0xe7},
         POLYMAC_BACKEND_AVX512},
    };
    for (size_t i = 0; i < COUNT_OF(cpus); i++) {
        pm_features features = pm_features_decode(&cpus[i].cpuid);
        for (unsigned ceiling = 0; ceiling <= POLYMAC_BACKEND_AVX512; ceiling++) {
            unsigned highest = ceiling == POLYMAC_BACKEND_AUTO ? POLYMAC_BACKEND_AVX512 : ceiling;
            pm_features limited = pm_features_limit(features, (polymac_backend)ceiling);
            assert_int_equal(limited & ~features, 0);
            assert_int_equal(pm_features_backend(limited),
                             cpus[i].best < highest ? cpus[i].best : highest);
        }
    }
    assert_int_equal(pm_features_limit(EVERYTHING, POLYMAC_BACKEND_PORTABLE), 0);
    assert_int_equal(pm_features_limit(EVERYTHING, POLYMAC_BACKEND_MULX), SCALAR);
    assert_int_equal(pm_features_limit(EVERYTHING, POLYMAC_BACKEND_AVX2), SCALAR | YMM);
}

/* The numbers are from Linux's asm/hwcap.h: ASIMD, AES and PMULL. */
static void test_arm_under_each_ceiling(void **state)
{
    (void)state;
    const pm_features all = PM_NEON | PM_AESNI | PM_CLMUL;
    const pm_features lost[64] = {[1] = all, [3] = PM_AESNI, [4] = PM_CLMUL};
    for (size_t bit = 0; bit < COUNT_OF(lost); bit++) {
        assert_int_equal(pm_features_decode_hwcap(~(UINT64_C(1) << bit)), all & ~lost[bit]);
    }
    for (unsigned ceiling = 0; ceiling < PM_BACKEND_COUNT; ceiling++) {
        assert_int_equal(pm_features_limit(all, (polymac_backend)ceiling),
                         ceiling == POLYMAC_BACKEND_PORTABLE ? 0 : all);
    }
    assert_int_equal(pm_features_backend(PM_NEON), POLYMAC_BACKEND_NEON);
    assert_int_equal(pm_features_limit(EVERYTHING, POLYMAC_BACKEND_NEON),
                     pm_features_limit(EVERYTHING, POLYMAC_BACKEND_AUTO));
}

static void test_backend_names(void **state)
{
    (void)state;
    static const char *const names[] = {"auto", "portable", "mulx", "avx2", "avx512", "neon"};
    for (unsigned i = 0; i < COUNT_OF(names); i++) {
        assert_string_equal(polymac_backend_name((polymac_backend)i), names[i]);
        assert_int_equal(polymac_backend_find(names[i]), i);
    }
    assert_null(polymac_backend_name((polymac_backend)COUNT_OF(names)));
    assert_int_equal(polymac_backend_find("MulX"), POLYMAC_BACKEND_MULX);
    assert_int_equal(polymac_backend_find("avx"), POLYMAC_BACKEND_AUTO);
    assert_int_equal(polymac_backend_find(NULL), POLYMAC_BACKEND_AUTO);
}

/* The library reads the environment once, so only children of this process may ask it. */
static int selected_in_child(const char *variable, polymac_backend ceiling)
{
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        int failed =
            variable != NULL ? setenv("POLYMAC_BACKEND", variable, 1) : unsetenv("POLYMAC_BACKEND");
        _exit(failed ? 99 : (int)polymac_backend_select(ceiling));
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

static polymac_backend best_by_compiler(void)
{
#ifdef PM_X86_64
    if (__builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2")) {
        if (__builtin_cpu_supports("avx512ifma") && __builtin_cpu_supports("avx512vl") &&
            __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi") &&
            __builtin_cpu_supports("avx512vbmi2")) {
            return POLYMAC_BACKEND_AVX512;
        }
        return __builtin_cpu_supports("avx2") ? POLYMAC_BACKEND_AVX2 : POLYMAC_BACKEND_MULX;
    }
#endif
#ifdef PM_ARM64
    return POLYMAC_BACKEND_NEON;
#else
    return POLYMAC_BACKEND_PORTABLE;
#endif
}

/* Else a fault in the detection would pass as a skipped backend. */
static void test_this_cpu(void **state)
{
    (void)state;
    assert_int_equal(selected_in_child(NULL, POLYMAC_BACKEND_AUTO), best_by_compiler());
}

static void test_environment_replaces_the_ceiling(void **state)
{
    (void)state;
#ifndef __linux__
    skip();
#endif
    const int is_arm = best_by_compiler() == POLYMAC_BACKEND_NEON;
    assert_int_equal(selected_in_child("portable", POLYMAC_BACKEND_AVX2), POLYMAC_BACKEND_PORTABLE);
    assert_int_equal(selected_in_child(is_arm ? "NEON" : "AVX512", POLYMAC_BACKEND_PORTABLE),
                     best_by_compiler());
    assert_int_equal(selected_in_child(is_arm ? "avx2" : "neon", POLYMAC_BACKEND_PORTABLE),
                     POLYMAC_BACKEND_PORTABLE);
    assert_int_equal(selected_in_child("sse9", POLYMAC_BACKEND_PORTABLE), POLYMAC_BACKEND_PORTABLE);
    assert_int_equal(selected_in_child("sse9", POLYMAC_BACKEND_AVX512), best_by_compiler());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_missing_bit),
        cmocka_unit_test(test_generations_under_each_ceiling),
        cmocka_unit_test(test_arm_under_each_ceiling),
        cmocka_unit_test(test_backend_names),
        cmocka_unit_test(test_this_cpu),
        cmocka_unit_test(test_environment_replaces_the_ceiling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
