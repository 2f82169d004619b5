/* What polymac-check says about machines other than this one, and about wrong answers. */
#define _POSIX_C_SOURCE 200809L /* fmemopen */

#include "check.h"
#include "support/require.h"
#include "support/unit.h"
#include "verify.h"
#include "workload.h"

#include <fnmatch.h>

#define PREFERRED .query = "?polymac.preferred=yes", .activate = "1"

static void findings_get_their_advice(void **state)
{
    (void)state;
    static const struct {
        void (*adviser)(FILE *, const findings *);
        findings found;
        const char *pattern; /* for all of the output */
    } cases[] = {
        /* A win or a tie needs no advice, and nor does a name that is left to OpenSSL. */
        {advise,
         {PREFERRED, .backend = POLYMAC_BACKEND_AVX2, .best_backend = POLYMAC_BACKEND_AVX2,
          .is_replaced = {true, true}, .speed = {1.5, 0.97, 0.5, 0.5, 0.5}},
         ""},
        {advise,
         {PREFERRED, .is_replaced = {true, true}, .speed = {1.5, 0.8, 0.5, 0.5, 0.5}},
         "Warning: polymac's ChaCha20-Poly1305 is slower than the default provider's here.\n"},
        {advise,
         {PREFERRED, .backend = POLYMAC_BACKEND_AVX2, .best_backend = POLYMAC_BACKEND_AVX512,
          .failed_self_test = true},
         "*FAILED its self-test on this CPU, so avx2 answers*--report`.\n"},
        {advise,
         {PREFERRED, .backend = POLYMAC_BACKEND_PORTABLE, .best_backend = POLYMAC_BACKEND_AVX2},
         "*`backend = avx2`*"},
        {advise, {.activate = "1"}, "*listed first*"},

        /* The `replace` line has the clear wins. */
        {advise_replace, {.speed = {1.1, 1.2, 2, 2, 2}}, "*replace = all\n"},
        {advise_replace,
         {.speed = {1.1, 1.2, 1, 1, 1, 0, 0, 9}},
         "*replace = POLY1305, ChaCha20-Poly1305, AES-256-GCM-SIV\n"},
        {advise_replace, {.speed = {0.4, 1.04, 0.1, 0.1, 0.1}}, "*replace = no\n"},
        {advise_replace, {.speed = {1.5, 1, 0.9, 0, 1.9}}, "*replace = POLY1305, AES-256-GCM\n"},
        {advise_replace, {.speed = {0, 1.3}}, "*replace = ChaCha20-Poly1305\n"},
        {advise_replace, {.speed = {0}}, ""},

        /* The verdict says whether default TLS gains. */
        {give_verdict,
         {.is_replaced = {true, true}},
         "*only POLY1305, ChaCha20-Poly1305.\nTLS with default settings does NOT reach it*"},
        {give_verdict, {.is_replaced = {[SUBJECT_AES_192_GCM] = true}}, "*does NOT reach it*"},
        {give_verdict,
         {.is_replaced = {[SUBJECT_AES_128_GCM] = true}},
         "*only where the peers choose AES-128*"},
        {give_verdict,
         {.is_replaced = {[SUBJECT_AES_128_GCM] = true, [SUBJECT_AES_256_GCM] = true}},
         "*in use, and TLS with default settings reaches it.*"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[2048] = "";
        FILE *out = fmemopen(text, sizeof text - 1, "w");
        assert_non_null(out);
        cases[i].adviser(out, &cases[i].found);
        assert_int_equal(fclose(out), 0);
        if (fnmatch(cases[i].pattern, text, 0) != 0) {
            fail_msg("expected \"%s\", and got: %s", cases[i].pattern, text);
        }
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
        cmocka_unit_test(findings_get_their_advice),
        cmocka_unit_test(wrong_answers_are_caught),
        cmocka_unit_test(counted_ivs_go_on_from_batch_to_batch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
