/*
 * The bound of CLHASH-128's first level, measured on the library itself.
 *
 * For two messages of one chunk and one length, the difference of their blocks A and B is an affine
 * function of the key. It is zero for at most one key in 2^rank, the rank of its linear part. The
 * digests under two of POLYVAL's keys are an invertible linear image of A and B, so they stand in.
 */
#include "polymac.h"
#include "support/random.h"
#include "support/unit.h"

#include <stdbool.h>

enum {
    RUNS = 32,
    RUN = 128,
    RUN_WORDS = RUN / 8,
    CHUNK = RUNS * RUN,
    POLYVAL_KEY_AT = CHUNK + RUN,
    BITS = 256,
    PROVED_RANK = 125
};

typedef struct bits {
    uint8_t bytes[BITS / 8];
} bits;

static uint8_t key[POLYVAL_KEY_AT + 32]; /* with a pad of zeros */
static uint8_t messages[2][CHUNK];
static size_t length;
static test_random choices = {125};

static bits sum(bits a, bits b)
{
    for (size_t i = 0; i < sizeof a.bytes; i++) {
        a.bytes[i] ^= b.bytes[i];
    }
    return a;
}

static bits difference(void)
{
    static polymac_mac mac;
    static const polymac_algorithm *algorithm;
    algorithm = algorithm != NULL ? algorithm : polymac_algorithm_find("CLHASH-128");
    polymac_mac_init(&mac, algorithm, POLYMAC_BACKEND_AUTO);
    assert_ok(polymac_mac_set_keying(&mac, POLYMAC_KEYING_RAW));
    bits digests[2];
    for (size_t i = 0; i < 4; i++) {
        key[POLYVAL_KEY_AT] = (uint8_t)(1 + i % 2);
        assert_ok(polymac_mac_set_key(&mac, key, sizeof key));
        assert_ok(polymac_mac_update(&mac, messages[i / 2], length));
        assert_ok(polymac_mac_final(&mac, digests[i / 2].bytes + 16 * (i % 2), 16));
    }
    return sum(digests[0], digests[1]);
}

/* Gaussian elimination. basis[i] is zero or has i as its lowest bit. */
static bool is_independent(bits basis[BITS], bits column)
{
    for (size_t i = 0; i < BITS; i++) {
        if ((column.bytes[i / 8] >> i % 8 & 1) == 0) {
            continue;
        }
        if (basis[i].bytes[i / 8] == 0) {
            basis[i] = column;
            return true;
        }
        column = sum(column, basis[i]);
    }
    return false;
}

/* Whether the messages differ in the word that this word of the key multiplies. */
static bool meets_a_difference(size_t word)
{
    uint8_t differs = 0;
    for (size_t i = 0; i < 8; i++) {
        uint8_t delta = 0;
        for (size_t run = 0; run < RUNS; run++) {
            size_t at = run * RUN + (word % RUN_WORDS ^ RUN_WORDS / 2) * 8 + i;
            if (word / RUN_WORDS == run || word / RUN_WORDS == RUNS) {
                delta ^= messages[0][at] ^ messages[1][at];
            }
        }
        differs |= delta;
    }
    return differs != 0;
}

/* Over the key's words that meet a difference, which can only understate it, or over all. */
static size_t rank(bool over_all)
{
    bits basis[BITS] = {{{0}}};
    size_t found = 0;
    test_random_fill(&choices, key, POLYVAL_KEY_AT);
    const bits constant = difference();
    for (size_t word = 0; word < POLYVAL_KEY_AT / 8; word++) {
        const size_t count = over_all || meets_a_difference(word) ? 64 : 0;
        for (size_t bit = 64 * word; bit < 64 * word + count; bit++) {
            key[bit / 8] ^= (uint8_t)(1U << bit % 8);
            found += is_independent(basis, sum(difference(), constant));
            key[bit / 8] ^= (uint8_t)(1U << bit % 8);
        }
    }
    return found;
}

static void start_with_equal_messages(size_t runs)
{
    length = runs * RUN;
    test_random_fill(&choices, messages[0], CHUNK);
    memcpy(messages[1], messages[0], CHUNK);
}

/* By x^63, which loses the most when it is shifted. Runs count from 1. */
static void change(size_t run, size_t word)
{
    messages[1][(run - 1) * RUN + 8 * word + 7] ^= 0x80;
}

static void the_difference_is_affine(void **state)
{
    (void)state;
    static uint8_t total[POLYVAL_KEY_AT];
    bits of_three = {{0}};
    start_with_equal_messages(RUNS);
    test_random_fill(&choices, messages[1], CHUNK);
    for (int i = 0; i < 3; i++) {
        test_random_fill(&choices, key, sizeof total);
        of_three = sum(of_three, difference());
        for (size_t at = 0; at < sizeof total; at++) {
            total[at] ^= key[at];
        }
    }
    memcpy(key, total, sizeof total);
    assert_memory_equal(difference().bytes, of_three.bytes, sizeof of_three);
}

static void one_run_gives_128(void **state)
{
    (void)state;
    for (size_t run = 1; run <= RUNS; run++) {
        start_with_equal_messages(run + test_random_below(&choices, RUNS - run + 1));
        change(run, run % RUN_WORDS);
        assert_int_equal(rank(false), 128);
    }
}

/* The same change in two runs leaves the parity alone. */
static void any_two_runs_give_the_bound(void **state)
{
    (void)state;
    for (size_t last = 2; last <= RUNS; last++) {
        for (size_t first = 1; first < last; first++) {
            size_t word = test_random_below(&choices, RUN_WORDS);
            start_with_equal_messages(last + test_random_below(&choices, RUNS - last + 1));
            change(first, word);
            change(last, word);
            assert_in_range(rank(false), PROVED_RANK, 128);
        }
    }
}

static void more_changes_give_no_less(void **state)
{
    (void)state;
    for (size_t round = 0; round < 60; round++) {
        start_with_equal_messages(RUNS);
        for (size_t i = 0; i < 3 + round % 4; i++) {
            change(1 + 5 * i + test_random_below(&choices, 5), test_random_below(&choices, 2));
        }
        assert_in_range(rank(false), PROVED_RANK, BITS);
    }
}

static void runs_16_and_17_reach_the_bound(void **state)
{
    (void)state;
    start_with_equal_messages(17);
    change(16, 0);
    change(17, 0);
    assert_int_equal(rank(true), PROVED_RANK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_difference_is_affine), cmocka_unit_test(one_run_gives_128),
        cmocka_unit_test(any_two_runs_give_the_bound), cmocka_unit_test(more_changes_give_no_less),
        cmocka_unit_test(runs_16_and_17_reach_the_bound)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
