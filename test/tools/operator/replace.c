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

/* The standard names that answer to our property, as a set. Our own MACs always do. */
static pmp_names registered(OSSL_LIB_CTX *library)
{
    static const char query[] = "polymac.preferred=yes";
    static const char *const ciphers[] = {
        "ChaCha20-Poly1305", "id-aes128-GCM",   "AES-192-GCM",    "2.16.840.1.101.3.4.1.46",
        "AES-128-GCM-SIV",   "AES-192-GCM-SIV", "AES-256-GCM-SIV"};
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

static const char *info_from_replace(OSSL_LIB_CTX *library)
{
    return strstr(test_module_text(library, "buildinfo"), "replace=") + strlen("replace=");
}

static void assert_load(const char *option, const char *variable, pmp_names names, const char *info)
{
    char options[128];
    (void)snprintf(options, sizeof options, "%s%s", option != NULL ? "replace = " : "",
                   option != NULL ? option : "");
    assert_int_equal(
        variable != NULL ? setenv("POLYMAC_REPLACE", variable, 1) : unsetenv("POLYMAC_REPLACE"), 0);
    OSSL_LIB_CTX *library = test_module_load_with(options);
    assert_string_equal(info_from_replace(library), info);
    assert_int_equal(registered(library), names);
    OSSL_LIB_CTX_free(library);
}

static void every_word_for_true_and_false_works(void **state)
{
    (void)state;
    static const char *const words[][2] = {{"1", "0"},        {"yes", "no"}, {"YES", "No"},
                                           {"true", "FALSE"}, {"On", "off"}, {"y", "N"}};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        assert_load(words[i][0], NULL, PMP_RFC8439, "yes");
        assert_load(words[i][1], NULL, 0, "no");
    }
}

static void aes_gcm_must_be_asked_for(void **state)
{
    (void)state;
    assert_load(NULL, NULL, PMP_RFC8439, "yes");
    assert_load("", NULL, PMP_RFC8439, "yes");
    assert_load("AES-GCM", NULL, PMP_RFC8439, "yes; ignored unknown replace \"AES-GCM\"");
    assert_load("ALL", NULL, ALL, "all");
    assert_load("aes-128-gcm-siv", NULL, 1 << 5, "AES-128-GCM-SIV");
    assert_load("aes-256-gcm", NULL, 1 << 4, "AES-256-GCM");
    assert_load("AES-192-GCM, poly1305:AES-128-GCM ,", NULL, 13,
                "POLY1305,AES-128-GCM,AES-192-GCM");
    assert_load("POLY1305 AES-256", NULL, 1, "POLY1305; ignored unknown replace \"AES-256\"");
}

static void the_variable_overrides_the_option(void **state)
{
    (void)state;
    assert_load("no", "all", ALL, "all");
    assert_load("all", "0", 0, "no");
    assert_load("all", "POLY1305", 1, "POLY1305");
    assert_load("no", "", 0, "no");
    assert_load("no", "most", 0, "no; ignored unknown POLYMAC_REPLACE \"most\"");
}

static void auto_is_told_this_machine(void **state)
{
    (void)state;
    pmp_host host = {polymac_backend_select(POLYMAC_BACKEND_AUTO),
                     polymac_cpu_traits(POLYMAC_BACKEND_AUTO),
                     OpenSSL_version(OPENSSL_VERSION_STRING)};
    pmp_replace expected = {0};
    assert_null(pmp_replace_read(&expected, "auto", &host));
    assert_load("Auto", NULL, expected.names, expected.text);
    assert_load("auto\nbackend = portable", NULL, 0, "auto (none)");
}

static void xchacha_must_be_asked_for(void **state)
{
    static const struct {
        const char *options, *variable, *info;
    } cases[] = {{"", "", "yes"},
                 {"replace = all", "", "all"},
                 {"xchacha = Yes\nreplace = no", "", "no; xchacha=yes"},
                 {"", "yes", "yes; xchacha=yes"},
                 {"xchacha = on", "0", "yes"},
                 {"xchacha = sure", "", "yes; ignored unknown xchacha \"sure\""},
                 {"xchacha = 1", "-", "yes; xchacha=yes; ignored unknown POLYMAC_XCHACHA \"-\""}};
    (void)state;
    assert_int_equal(unsetenv("POLYMAC_REPLACE"), 0);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(setenv("POLYMAC_XCHACHA", cases[i].variable, 1), 0);
        OSSL_LIB_CTX *library = test_module_load_with(cases[i].options);
        EVP_CIPHER *cipher = EVP_CIPHER_fetch(library, "XChaCha20-Poly1305", NULL);
        assert_string_equal(info_from_replace(library), cases[i].info);
        assert_int_equal(cipher != NULL, strstr(cases[i].info, "xchacha=yes") != NULL);
        EVP_CIPHER_free(cipher);
        OSSL_LIB_CTX_free(library);
    }
    assert_int_equal(unsetenv("POLYMAC_XCHACHA"), 0);
}

int main(void)
{
    TEST_REQUIRE(unsetenv("POLYMAC_BACKEND") == 0 && unsetenv("POLYMAC_XCHACHA") == 0);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(auto_takes_what_should_be_faster),
        cmocka_unit_test(traits_follow_the_cpu_and_the_ceiling),
        cmocka_unit_test(every_word_for_true_and_false_works),
        cmocka_unit_test(aes_gcm_must_be_asked_for),
        cmocka_unit_test(the_variable_overrides_the_option),
        cmocka_unit_test(auto_is_told_this_machine),
        cmocka_unit_test(xchacha_must_be_asked_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
