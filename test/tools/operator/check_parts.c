/* What polymac-check says about machines other than this one, and about wrong answers. */
#define _POSIX_C_SOURCE 200809L /* fmemopen */

#include "check.h"
#include "support/require.h"
#include "support/unit.h"
#include "verify.h"
#include "workload.h"

#include <stdlib.h>
#include <string.h>

static const findings content = {
    .backend = POLYMAC_BACKEND_AVX2,
    .best_backend = POLYMAC_BACKEND_AVX2,
    .query = "?polymac.preferred=yes",
    .activate = "1",
    .is_replaced = {true, true},
    .speed = {1.5, 0.97, 0.5, 0.5, 0.5},
};

static const char *output_of(void (*adviser)(FILE *, const findings *), const findings *found)
{
    static char text[2048];
    memset(text, 0, sizeof text);
    FILE *out = fmemopen(text, sizeof text - 1, "w");
    assert_non_null(out);
    adviser(out, found);
    assert_int_equal(fclose(out), 0);
    return text;
}

static bool mentions(const findings *found, const char *words)
{
    return strstr(output_of(advise, found), words) != NULL;
}

static void a_win_or_a_tie_needs_no_advice(void **state)
{
    (void)state;
    assert_string_equal(output_of(advise, &content), "");
}

static void the_slower_algorithm_is_named(void **state)
{
    (void)state;
    findings found = content;
    found.speed[SUBJECT_CHACHA20_POLY1305] = 0.8;
    assert_true(mentions(&found, "ChaCha20-Poly1305 is slower"));
    assert_false(mentions(&found, "GCM"));
    assert_false(mentions(&found, "POLY1305 is slower"));
}

static void the_replace_line_has_the_clear_wins(void **state)
{
    (void)state;
    static const struct {
        findings found;
        const char *line;
    } cases[] = {{{.speed = {1.1, 1.2, 2, 2, 2}}, "replace = all\n"},
                 {{.speed = {1.1, 1.2, 1, 1, 1, 0, 0, 9}},
                  "replace = POLY1305, ChaCha20-Poly1305, AES-256-GCM-SIV\n"},
                 {{.speed = {0.4, 1.04, 0.1, 0.1, 0.1}}, "replace = no\n"},
                 {{.speed = {1.5, 1, 0.9, 0, 1.9}}, "replace = POLY1305, AES-256-GCM\n"},
                 {{.speed = {0, 1.3}}, "replace = ChaCha20-Poly1305\n"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(strstr(output_of(advise_replace, &cases[i].found), "replace ="),
                            cases[i].line);
    }
    assert_string_equal(output_of(advise_replace, &(findings){0}), "");
}

static void a_failed_self_test_is_pointed_out(void **state)
{
    (void)state;
    findings found = content;
    found.best_backend = POLYMAC_BACKEND_AVX512;
    found.failed_self_test = true;
    assert_true(mentions(&found, "FAILED its self-test on this CPU, so avx2 answers"));
    assert_false(mentions(&found, "`backend = avx512`"));
}

static void a_low_ceiling_is_pointed_out(void **state)
{
    (void)state;
    findings found = content;
    found.backend = POLYMAC_BACKEND_PORTABLE;
    assert_true(mentions(&found, "`backend = avx2`"));
}

static void winning_by_order_is_pointed_out(void **state)
{
    (void)state;
    findings found = content;
    found.query = NULL;
    assert_true(mentions(&found, "listed first"));
}

static void the_verdict_says_whether_default_tls_gains(void **state)
{
    (void)state;
    static const struct {
        findings found;
        const char *words;
    } cases[] = {
        {{.is_replaced = {true, true}},
         "only POLY1305, ChaCha20-Poly1305.\nTLS with default settings does NOT reach it"},
        {{.is_replaced = {[SUBJECT_AES_192_GCM] = true}}, "does NOT reach it"},
        {{.is_replaced = {[SUBJECT_AES_128_GCM] = true}}, "only where the peers choose AES-128"},
        {{.is_replaced = {[SUBJECT_AES_128_GCM] = true, [SUBJECT_AES_256_GCM] = true}},
         "in use, and TLS with default settings reaches it."}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_non_null(strstr(output_of(give_verdict, &cases[i].found), cases[i].words));
    }
}

static bool run_and_succeed(void *state, batch *work)
{
    (void)driver_evp_cipher.run(state, work);
    return true;
}

/* AES-256-GCM takes the same key, nonce and tag sizes, so it stands in for a faulty cipher. */
static void wrong_answers_are_caught(void **state)
{
    (void)state;
    const contender right = subject_in(SUBJECT_CHACHA20_POLY1305, NULL);
    answer misnamed = *right.answer;
    misnamed.name = "AES-256-GCM";
    contender wrong = right;
    wrong.answer = &misnamed;
    assert_null(verify_known_answer(&right));
    assert_null(trial_agreement(right, right));
    assert_non_null(strstr(verify_known_answer(&wrong), "wrong tag for its known answer"));
    assert_non_null(strstr(trial_agreement(wrong, right), "disagrees"));

    driver lax = driver_evp_cipher;
    lax.run = run_and_succeed;
    wrong = right;
    wrong.driver = &lax;
    assert_non_null(strstr(trial_agreement(wrong, right), "takes a wrong tag"));
}

/* Of the benchmark, which shares this code. */
static void counted_ivs_go_on_from_batch_to_batch(void **state)
{
    (void)state;
    contender who = subject_in(SUBJECT_AES_128_GCM, NULL);
    who.calling.counts_ivs = true;
    workload *load = workload_new(&(plan){0});
    uint64_t counter = 254;
    (void)workload_batch(load, &who, 0, 3, &counter);
    batch work = workload_batch(load, &who, 0, 2, &counter);
    assert_memory_equal(batch_fresh(&work, 1), "\0\0\0\0\0\0\0\0\0\0\1\2", 12);
    free(load);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_win_or_a_tie_needs_no_advice),
        cmocka_unit_test(the_slower_algorithm_is_named),
        cmocka_unit_test(the_replace_line_has_the_clear_wins),
        cmocka_unit_test(a_failed_self_test_is_pointed_out),
        cmocka_unit_test(a_low_ceiling_is_pointed_out),
        cmocka_unit_test(winning_by_order_is_pointed_out),
        cmocka_unit_test(the_verdict_says_whether_default_tls_gains),
        cmocka_unit_test(wrong_answers_are_caught),
        cmocka_unit_test(counted_ivs_go_on_from_batch_to_batch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
