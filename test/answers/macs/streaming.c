/* A tag depends on the message alone: not on its cuts, and not on what the state did before. */
#include "answers/macs/kernels.h"
#include "answers/macs/subject.h"

#include <string.h>

enum {
    LONGEST = 70000
};

static uint8_t message[LONGEST];

static mac_tag portable_tag(subject *s, size_t length)
{
    return subject_tag(s, POLYMAC_BACKEND_PORTABLE, message, length);
}

static void finish_with(const subject *s, polymac_mac *mac, size_t fed, const mac_tag *expected)
{
    assert_ok(polymac_mac_update(mac, message + fed, s->length - fed));
    mac_tag actual = subject_finish(s, mac);
    assert_tag(s, actual.bytes, expected->bytes);
}

static void check_splits_of(subject *s, size_t length)
{
    subject_rekey(s, POLYMAC_KEYING_RAW);
    mac_tag expected = portable_tag(s, length);
    for (size_t split = 0; split <= length; split++) {
        polymac_mac mac;
        subject_start(s, &mac, s->backend);
        assert_ok(polymac_mac_update(&mac, message, split));
        finish_with(s, &mac, split, &expected);
    }
}

static void check_splits(subject *s)
{
    s->situation = "two updates";
    test_random_fill(&s->random, message, 1100);
    for (size_t length = 0; length <= 80; length++) {
        check_splits_of(s, length);
    }
    check_splits_of(s, 257);
    check_splits_of(s, 1100);
}

void test_every_two_way_split(void **state)
{
    for_each_algorithm(state, check_splits);
}

/* Now and then the original finishes at once and is wiped, and its duplicate carries on. */
static void check_cuts_of(subject *s, size_t length)
{
    mac_tag expected = portable_tag(s, length);
    polymac_mac states[2];
    size_t current = 0;
    subject_start(s, &states[current], s->backend);
    size_t longest_cut = 1 + length / 16 + subject_draw_size(s, length);
    size_t duplicates_left = 2;
    for (size_t fed = 0; fed < length;) {
        if (duplicates_left != 0 && test_random_below(&s->random, 8) == 0) {
            duplicates_left--;
            polymac_mac *original = &states[current];
            current ^= 1;
            memset(&states[current], 0x5a, sizeof states[current]);
            polymac_mac_copy(&states[current], original);
            assert_true(polymac_mac_backend(&states[current]) == s->backend);
            finish_with(s, original, fed, &expected);
            polymac_mac_wipe(original);
        }
        size_t cut = subject_draw_size(s, longest_cut);
        cut = cut < length - fed ? cut : length - fed;
        assert_ok(polymac_mac_update(&states[current], message + fed, cut));
        fed += cut;
    }
    finish_with(s, &states[current], length, &expected);
}

static void check_cuts(subject *s)
{
    s->situation = "random cuts and duplicates";
    test_random_fill(&s->random, message, sizeof message);
    for (size_t round = 0; round < 150; round++) {
        subject_rekey_randomly(s);
        bool any_length = round % 5 == 0;
        check_cuts_of(s, any_length ? test_random_below(&s->random, LONGEST)
                                    : subject_draw_size(s, 20000));
    }
}

void test_random_cuts_and_duplicates(void **state)
{
    for_each_algorithm(state, check_cuts);
}

static void check_even_updates(subject *s)
{
    static const size_t steps[] = {1, 15, 16, 17, 64, 225, 1024, 1500, 4096, 8192, 16384};
    s->situation = "updates of one size";
    test_random_fill(&s->random, message, sizeof message);
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        size_t length = steps[i] < 16 ? 9000 : LONGEST;
        mac_tag expected = portable_tag(s, length);
        polymac_mac mac;
        subject_start(s, &mac, s->backend);
        size_t fed = 0;
        for (; length - fed >= steps[i]; fed += steps[i]) {
            assert_ok(polymac_mac_update(&mac, message + fed, steps[i]));
        }
        finish_with(s, &mac, fed, &expected);
    }
}

void test_even_updates(void **state)
{
    for_each_algorithm(state, check_even_updates);
}

static void move(polymac_mac *mac)
{
    polymac_mac elsewhere;
    polymac_mac_copy(&elsewhere, mac);
    memset(mac, 0x5a, sizeof *mac);
    polymac_mac_copy(mac, &elsewhere);
}

/* What may come between two messages: mostly nothing, so that key powers are kept. */
static void disturb(subject *s, polymac_mac *mac)
{
    size_t choice = test_random_below(&s->random, 16);
    if (choice == 0) { /* an abandoned message */
        subject_draw_nonce(s);
        subject_set_nonce(s, mac);
        assert_ok(polymac_mac_update(mac, message + 1, subject_draw_size(s, LONGEST - 1)));
    } else if (choice == 1) {
        move(mac);
    } else if (choice <= 3) { /* a new key, after a wipe or not */
        if (choice == 2) {
            polymac_mac_wipe(mac);
            assert_ok(polymac_mac_set_keying(mac, s->keying));
        }
        subject_draw_key(s);
        assert_ok(polymac_mac_set_key(mac, s->key, s->key_size));
    }
}

static void check_next_message(subject *s, polymac_mac *mac, size_t length)
{
    subject_draw_nonce(s);
    mac_tag expected = portable_tag(s, length);
    subject_set_nonce(s, mac);
    size_t split = test_random_below(&s->random, 2) * subject_draw_size(s, length);
    assert_ok(polymac_mac_update(mac, message, split));
    finish_with(s, mac, split, &expected);
}

static void check_reuse(subject *s)
{
    s->situation = "a reused state";
    test_random_fill(&s->random, message, sizeof message);
    polymac_mac mac;
    subject_start(s, &mac, s->backend);

    /* Growing lengths extend the kept key powers step by step. Then long and short alternate. */
    for (size_t length = 0; length < LONGEST; length += 1 + length / 2) {
        check_next_message(s, &mac, length);
    }
    for (size_t length = 0; length < LONGEST / 2; length = 3 * length + 1) {
        check_next_message(s, &mac, LONGEST - length);
        check_next_message(s, &mac, length);
    }
    for (size_t round = 0; round < 60; round++) {
        disturb(s, &mac);
        check_next_message(s, &mac, subject_draw_size(s, LONGEST));
    }
    /* Kept powers bring the vector loops down to short messages. */
    if (s->keying == POLYMAC_KEYING_FIXED || s->keying == POLYMAC_KEYING_ENCRYPTED) {
        check_next_message(s, &mac, LONGEST);
        for (size_t length = 0; length < 5000; length += 1 + test_random_below(&s->random, 15)) {
            check_next_message(s, &mac, length);
        }
    }
}

void test_reused_state(void **state)
{
    for_each_keying(state, check_reuse);
}

/*
 * A counter in each byte of the iv, with packets lost, repeated and out of order. Now and then the
 * key changes, and the state moves.
 */
static void check_counted_ivs(subject *s)
{
    if (s->keying != POLYMAC_KEYING_NONCE && s->keying != POLYMAC_KEYING_FIXED) {
        return;
    }
    s->situation = "counted ivs";
    polymac_mac mac;
    subject_start(s, &mac, s->backend);
    for (size_t place = 0; place < 12 + 24; place++) {
        s->iv_size = place < 12 ? 12 : 24;
        uint8_t *counter = &s->iv[place < 12 ? place : place - 12];
        for (size_t round = 0; round < 24; round++) {
            size_t choice = test_random_below(&s->random, 32);
            *counter = (uint8_t)(*counter + (choice < 8 ? choice - 4 : 1));
            if (choice == 8) {
                subject_draw_key(s);
                assert_ok(polymac_mac_set_key(&mac, s->key, s->key_size));
            } else if (choice == 9) {
                move(&mac);
            }
            mac_tag expected = portable_tag(s, 1);
            subject_set_nonce(s, &mac);
            finish_with(s, &mac, 0, &expected);
        }
    }
}

void test_counted_ivs(void **state)
{
    for_each_keying(state, check_counted_ivs);
}
