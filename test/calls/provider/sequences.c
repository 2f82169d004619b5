/* Every short sequence of calls, and long random ones, against a model of a context's life. */
#include "calls/provider/model.h"

#include "support/random.h"

#include <openssl/err.h>

static void play(const subject *s, const EVP_MAC_CTX *blank, const call *calls, size_t count)
{
    model m = model_of(s);
    EVP_MAC_CTX *context = EVP_MAC_CTX_dup(blank);
    for (size_t i = 0; i < count; i++) {
        if (!model_step(&m, &context, calls[i])) {
            for (size_t j = 0; j <= i; j++) {
                print_error("%d ", (int)calls[j]);
            }
            fail_msg("the last of these calls departs from the model");
        }
    }
    EVP_MAC_CTX_free(context);
    ERR_clear_error();
}

/*
 * The sequences follow a new context, one that is ready, and one that has given a tag. A last final
 * shows what state they left.
 */
static void play_all(const subject *s, const EVP_MAC_CTX *blank, size_t length)
{
    static const call opening[] = {KEY_0, IV_0, FINAL};
    static const size_t opening_lengths[] = {0, 2, 3};
    size_t total = COUNT_OF(opening_lengths);
    for (size_t i = 0; i < length; i++) {
        total *= CALL_COUNT;
    }
    for (size_t number = 0; number < total; number++) {
        call calls[MAX_CALLS];
        memcpy(calls, opening, sizeof opening);
        size_t count = opening_lengths[number % COUNT_OF(opening_lengths)];
        size_t digits = number / COUNT_OF(opening_lengths);
        for (size_t i = 0; i < length; i++, digits /= CALL_COUNT) {
            calls[count++] = (call)(digits % CALL_COUNT);
        }
        calls[count++] = FINAL;
        play(s, blank, calls, count);
    }
}

/* The life cycle is written once, so one algorithm for each keying gets the longer sequences. */
static void short_sequences(const subject *s, EVP_MAC_CTX *context)
{
    bool longer = strcmp(s->name, "4-HASH1271") == 0 || strcmp(s->name, "VMAC-64") == 0;
    play_all(s, context, longer ? 4 : 2);
}

static void random_sequences(const subject *s, EVP_MAC_CTX *context)
{
    static test_random random = {4};
    for (int round = 0; round < 20; round++) {
        call calls[MAX_CALLS];
        for (size_t i = 0; i < MAX_CALLS; i++) {
            calls[i] = (call)test_random_below(&random, CALL_COUNT);
        }
        play(s, context, calls, MAX_CALLS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {RULE(short_sequences), RULE(random_sequences)};
    return cmocka_run_group_tests(tests, subjects_set_up, subjects_tear_down);
}
