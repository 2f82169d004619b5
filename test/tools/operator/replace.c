/* The options `replace` and `xchacha`, what `auto` does on other machines, and what is registered.
 */
#define _POSIX_C_SOURCE 200809L /* setenv */

#include "provider/replace.h"
#include "cpu/cpu.h"
#include "support/module.h"
#include "support/require.h"
#include "support/unit.h"

#include <openssl/err.h>
#include <stdio.h>
#include <string.h>

enum {
    SIV = PMP_AES_GCM_SIV,
    STREAMED = PMP_RFC8439 | PMP_AES_GCM,
    ALL = STREAMED | SIV,
    XCHACHA = ALL + 1, /* in this test's sets of names */
    AES = POLYMAC_CPU_AES,
    VAES = POLYMAC_CPU_VAES,
    WIDE = POLYMAC_CPU_AVX512
};

static void auto_takes_what_should_be_faster(void **state)
{
    (void)state;
    static const struct {
        pmp_host host;
        pmp_names names;
    } cases[] = {
        {{POLYMAC_BACKEND_PORTABLE, 0, "3.0.19"}, 0},
        {{POLYMAC_BACKEND_MULX, 0, "3.0.19"}, 0},
        {{POLYMAC_BACKEND_AVX2, 0, "3.0.19"}, PMP_RFC8439},
        {{POLYMAC_BACKEND_AVX2, AES | VAES, "3.0.19"}, STREAMED},
        {{POLYMAC_BACKEND_AVX2, AES | VAES, "4.0.1"}, ALL},
        {{POLYMAC_BACKEND_AVX2, WIDE, "3.0.19"}, 0},
        {{POLYMAC_BACKEND_AVX2, VAES | WIDE, "3.0.19"}, PMP_AES_GCM},
        {{POLYMAC_BACKEND_AVX2, VAES | WIDE, "3.1.0"}, 0},
        {{POLYMAC_BACKEND_AVX2, VAES | WIDE, "4.0.1"}, 0},
        {{POLYMAC_BACKEND_AVX2, VAES | WIDE, NULL}, 0},
        {{POLYMAC_BACKEND_AVX512, VAES | WIDE, "3.0.2"}, STREAMED},
        {{POLYMAC_BACKEND_AVX512, VAES | WIDE, "3.5.9"}, STREAMED},
        {{POLYMAC_BACKEND_AVX512, AES | VAES | WIDE, "4.0.1"}, ALL},
        {{POLYMAC_BACKEND_AVX512, WIDE, "4.0.1"}, PMP_RFC8439},
        {{POLYMAC_BACKEND_NEON, 0, "3.0.19"}, PMP_CHACHA20_POLY1305},
        {{POLYMAC_BACKEND_NEON, 0, "3.5.9"}, 0},
        {{POLYMAC_BACKEND_NEON, AES, "3.5.9"}, SIV},
        {{POLYMAC_BACKEND_MULX, AES, "3.1.7"}, 0},
        {{POLYMAC_BACKEND_MULX, AES, "3.2.0"}, SIV},
        {{POLYMAC_BACKEND_MULX, AES, "3.10.0"}, SIV},
        {{POLYMAC_BACKEND_MULX, AES, NULL}, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        pmp_replace replace = {0};
        assert_null(pmp_replace_read(&replace, "auto", &cases[i].host));
        assert_int_equal(replace.names, cases[i].names);
    }
}

/* The first processors with AVX-512 lack IFMA, and so our backend, but OpenSSL uses theirs. */
static void traits_follow_the_cpu_and_the_ceiling(void **state)
{
    (void)state;
    pm_cpuid all = {UINT32_MAX, UINT32_MAX, UINT32_MAX, 0xe7};
    pm_features features = pm_features_decode(&all);
    assert_int_equal(pm_cpu_traits(&all, pm_features_limit(features, POLYMAC_BACKEND_AUTO)),
                     VAES | WIDE);
    assert_int_equal(pm_cpu_traits(&all, pm_features_limit(features, POLYMAC_BACKEND_MULX)), WIDE);

    static const struct {
        pm_cpuid cpuid;
        unsigned traits;
    } cases[] = {
        {{UINT32_MAX, UINT32_MAX, UINT32_MAX, 0x07}, VAES}, /* the system saves no zmm */
        {{UINT32_MAX, UINT32_MAX, ~(1U << 9), 0x07}, 0},    /* no VAES */
        {{UINT32_MAX, UINT32_MAX, ~(1U << 10), 0x07}, 0},   /* no VPCLMULQDQ */
        {{UINT32_MAX, ~(1U << 21), 0, 0xe7}, WIDE},         /* no IFMA */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const pm_cpuid *cpuid = &cases[i].cpuid;
        assert_int_equal(pm_cpu_traits(cpuid, pm_features_decode(cpuid)), cases[i].traits);
    }
}

/* The names that answer to our property, as a set. Our own MACs always do. */
static pmp_names registered(OSSL_LIB_CTX *library)
{
    static const char query[] = "polymac.preferred=yes";
    static const char *const ciphers[] = {
        "ChaCha20-Poly1305", "id-aes128-GCM",   "AES-192-GCM",     "2.16.840.1.101.3.4.1.46",
        "AES-128-GCM-SIV",   "AES-192-GCM-SIV", "AES-256-GCM-SIV", "XChaCha20-Poly1305"};
    EVP_MAC *macs[] = {EVP_MAC_fetch(library, "POLY1305", query),
                       EVP_MAC_fetch(library, "POLY1305-FAST", query)};
    assert_non_null(macs[1]);
    pmp_names names = macs[0] != NULL;
    EVP_MAC_free(macs[0]);
    EVP_MAC_free(macs[1]);
    for (unsigned i = 0; i < COUNT_OF(ciphers); i++) {
        EVP_CIPHER *cipher = EVP_CIPHER_fetch(library, ciphers[i], query);
        names |= (unsigned)(cipher != NULL) << (i + 1);
        EVP_CIPHER_free(cipher);
    }
    ERR_clear_error();
    return names;
}

typedef struct load {
    const char *options;
    const char *info; /* the end of the build info, after "replace=" */
    pmp_names names;
    const char *variable, *value;
} load;

static void assert_load(load it)
{
    assert_true(it.variable == NULL || setenv(it.variable, it.value, 1) == 0);
    OSSL_LIB_CTX *library = test_module_load_with(it.options);
    assert_true(it.variable == NULL || unsetenv(it.variable) == 0);
    const char *info = strstr(test_module_text(library, "buildinfo"), "replace=");
    assert_string_equal(info + strlen("replace="), it.info);
    assert_int_equal(registered(library), it.names);
    OSSL_LIB_CTX_free(library);
}

static void every_word_for_true_and_false_works(void **state)
{
    (void)state;
    static const char *const words[] = {"1",    "0",     "yes", "no",  "YES", "No",
                                        "true", "FALSE", "On",  "off", "y",   "N"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        char option[32];
        (void)snprintf(option, sizeof option, "replace = %s", words[i]);
        assert_load((load){option, i % 2 ? "no" : "yes", .names = i % 2 ? 0 : PMP_RFC8439});
    }
}

static void options_and_variables_choose_the_names(void **state)
{
    (void)state;
    static const load cases[] = {
        /* AES-GCM must be asked for. */
        {"", "yes", .names = PMP_RFC8439},
        {"replace =", "yes", .names = PMP_RFC8439},
        {"replace = AES-GCM", "yes; ignored unknown replace \"AES-GCM\"", .names = PMP_RFC8439},
        {"replace = ALL", "all", .names = ALL},
        {"replace = aes-128-gcm-siv", "AES-128-GCM-SIV", .names = 1 << 5},
        {"replace = aes-256-gcm", "AES-256-GCM", .names = 1 << 4},
        {"replace = AES-192-GCM, poly1305:AES-128-GCM ,", "POLY1305,AES-128-GCM,AES-192-GCM",
         .names = 13},
        {"replace = POLY1305 AES-256", "POLY1305; ignored unknown replace \"AES-256\"", .names = 1},
        /* So must XChaCha20-Poly1305. */
        {"xchacha = Yes\nreplace = no", "no; xchacha=yes", .names = XCHACHA},
        {"xchacha = sure", "yes; ignored unknown xchacha \"sure\"", .names = PMP_RFC8439},
        /* A variable overrides its option. */
        {"replace = no", "all", ALL, "POLYMAC_REPLACE", "all"},
        {"replace = all", "no", 0, "POLYMAC_REPLACE", "0"},
        {"replace = all", "POLY1305", 1, "POLYMAC_REPLACE", "POLY1305"},
        {"replace = no", "no", 0, "POLYMAC_REPLACE", ""},
        {"replace = no", "no; ignored unknown POLYMAC_REPLACE \"most\"", 0, "POLYMAC_REPLACE",
         "most"},
        {"", "yes; xchacha=yes", PMP_RFC8439 | XCHACHA, "POLYMAC_XCHACHA", "yes"},
        {"", "yes", PMP_RFC8439, "POLYMAC_XCHACHA", ""},
        {"xchacha = on", "yes; xchacha=yes", PMP_RFC8439 | XCHACHA, "POLYMAC_XCHACHA", ""},
        {"xchacha = on", "yes", PMP_RFC8439, "POLYMAC_XCHACHA", "0"},
        {"xchacha = 1", "yes; xchacha=yes; ignored unknown POLYMAC_XCHACHA \"-\"",
         PMP_RFC8439 | XCHACHA, "POLYMAC_XCHACHA", "-"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_load(cases[i]);
    }
}

static void auto_is_told_this_machine(void **state)
{
    (void)state;
    pmp_host host = {polymac_backend_select(POLYMAC_BACKEND_AUTO),
                     polymac_cpu_traits(POLYMAC_BACKEND_AUTO),
                     OpenSSL_version(OPENSSL_VERSION_STRING)};
    pmp_replace expected = {0};
    assert_null(pmp_replace_read(&expected, "auto", &host));
    assert_load((load){"replace = Auto", expected.text, .names = expected.names});
    assert_load((load){"replace = auto\nbackend = portable", "auto (none)", .names = 0});
}

int main(void)
{
    TEST_REQUIRE(unsetenv("POLYMAC_BACKEND") == 0 && unsetenv("POLYMAC_REPLACE") == 0 &&
                 unsetenv("POLYMAC_XCHACHA") == 0);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(auto_takes_what_should_be_faster),
        cmocka_unit_test(traits_follow_the_cpu_and_the_ceiling),
        cmocka_unit_test(every_word_for_true_and_false_works),
        cmocka_unit_test(options_and_variables_choose_the_names),
        cmocka_unit_test(auto_is_told_this_machine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
