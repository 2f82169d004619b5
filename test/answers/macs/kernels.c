/*
 * Usage: test_kernels [TEST_PATTERN]
 *
 * The backend that POLYMAC_TEST_BACKEND names gives the portable backend's tags, whatever the
 * message's length, cuts and place, and whatever the state did before. subject.h has more switches.
 */
#define _POSIX_C_SOURCE 200809L /* unsetenv */

#include "answers/macs/subject.h"

#include <sys/mman.h>

enum {
    SHORT = 3000,
    LONG = 70000,
    LONGEST = 300000
};

static uint8_t message[LONGEST]; /* random */
static uint8_t extreme[LONGEST];

/* Passes what is left of the subject's length. */
static void finish_with(const subject *s, polymac_mac *mac, size_t fed, mac_tag expected)
{
    assert_ok(polymac_mac_update(mac, message + fed, s->length - fed));
    assert_finishes(s, mac, expected);
}

/* ---- Lengths. Tuning moves those at which loops take over, so the sweeps assume none. ---- */

/* Some steps land on a multiple of a likely stride, where a loop leaves no tail. */
static size_t next_length(subject *s, size_t length, size_t mean_step)
{
    static const size_t strides[] = {14, 15, 16, 18, 21, 64, 225, 240, 256};
    if (mean_step == 1) {
        return length + 1;
    }
    length += 1 + test_random_below(&s->random, 2 * mean_step - 1);
    if (mean_step >= 32 && test_random_below(&s->random, 3) == 0) {
        size_t stride = strides[test_random_below(&s->random, COUNT_OF(strides))];
        length += stride - 1 - (length - 1) % stride;
    }
    return length;
}

/*
 * One update of each prefix on the backend under test must give what the portable backend gives.
 * That reads the message once, and yields each prefix's tag from a duplicate. So the portable
 * backend is checked too: in one update against many.
 */
static void sweep(subject *s, const uint8_t *bytes, size_t first, size_t last, size_t mean_step)
{
    if (last <= LONG && getenv("POLYMAC_TEST_FULL") != NULL) {
        mean_step = 1;
    } else if (s->backend == POLYMAC_BACKEND_PORTABLE && first >= SHORT) {
        mean_step *= 8; /* it is several times slower */
    }
    polymac_mac running;
    polymac_mac mac;
    subject_start(s, &running, POLYMAC_BACKEND_PORTABLE);
    s->length = 0;
    for (size_t length = first; length <= last; length = next_length(s, length, mean_step)) {
        assert_ok(polymac_mac_update(&running, bytes + s->length, length - s->length));
        s->length = length;
        polymac_mac_copy(&mac, &running);
        mac_tag expected = subject_finish(s, &mac);
        subject_start(s, &mac, s->backend);
        assert_ok(polymac_mac_update(&mac, bytes, length));
        assert_finishes(s, &mac, expected);
    }
}

static void check_short_lengths(subject *s)
{
    for (size_t first = 0; first < SHORT; first += 100) {
        subject_rekey_randomly(s);
        sweep(s, message, first, first + 100, 1);
    }
}

static void check_long_lengths(subject *s)
{
    for (size_t first = SHORT; first < LONG; first += first / 4) {
        size_t last = first + first / 4;
        subject_rekey_randomly(s);
        sweep(s, message, first, last < LONG ? last : LONG, first / 256);
    }
    for (size_t round = 4096; round < LONGEST; round *= 2) {
        subject_rekey_randomly(s);
        for (size_t length = round - 1; length <= round + 1; length++) {
            sweep(s, message, length, length, 1);
        }
    }
    subject_rekey_randomly(s);
    sweep(s, message, LONGEST - 8000, LONGEST, 1000);
}

static void check_maximal_key_and_message(subject *s)
{
    s->situation = "all bytes 0xff";
    subject_rekey(s, POLYMAC_KEYING_RAW);
    memset(s->key, 0xff, s->key_size);
    memset(extreme, 0xff, LONGEST);
    sweep(s, extreme, 0, SHORT, 1);
    sweep(s, extreme, SHORT, LONG, 400);
    sweep(s, extreme, LONGEST, LONGEST, 1);
}

/* Runs of equal bytes, of up to `longest_run`, which saturate some limbs and empty others. */
static void fill_with_runs(subject *s, uint8_t *bytes, size_t size, size_t longest_run)
{
    static const uint8_t values[] = {0xff, 0xff, 0xff, 0xff, 0, 0, 0, 1, 0x80, 0x7f, 0xfe, 0xfb};
    while (size != 0) {
        size_t run = 1 + test_random_below(&s->random, size < longest_run ? size : longest_run);
        memset(bytes, values[test_random_below(&s->random, sizeof values)], run);
        bytes += run;
        size -= run;
    }
}

/* Hash keys of 0, 1 and 2, then runs. Messages of one repeated byte, and of runs. */
static void check_extreme_keys_and_messages(subject *s)
{
    s->situation = "runs of extreme bytes";
    for (size_t round = 0; round < 48; round++) {
        subject_rekey(s, POLYMAC_KEYING_RAW);
        if (round / 4 <= 2) {
            memset(s->key, 0, s->key_size);
            s->key[0] = (uint8_t)(round / 4);
        } else {
            fill_with_runs(s, s->key, s->key_size, 16);
        }
        if (round % 4 < 2) {
            memset(extreme, round % 4 == 0 ? 0xff : 0, LONG);
        } else {
            fill_with_runs(s, extreme, LONG, round % 4 == 2 ? 16 : 1000);
        }
        sweep(s, extreme, 0, 300, 8);
        sweep(s, extreme, 300, SHORT, 200);
        size_t length = SHORT + subject_draw_size(s, LONG - SHORT);
        sweep(s, extreme, length, length, 1);
        sweep(s, extreme, LONG - round, LONG - round, 1);
    }
}

/* ---- Cuts and reuse ---- */

static void check_splits_of(subject *s, polymac_keying keying, size_t first, size_t length)
{
    subject_rekey(s, keying);
    mac_tag expected = subject_tag(s, message, length);
    for (size_t split = first; split <= length; split++) {
        polymac_mac mac;
        subject_start(s, &mac, s->backend);
        assert_ok(polymac_mac_update(&mac, message, split));
        finish_with(s, &mac, split, expected);
    }
}

static void check_splits_under(subject *s, polymac_keying keying)
{
    for (size_t length = 0; length <= 80; length++) {
        check_splits_of(s, keying, 0, length);
    }
    check_splits_of(s, keying, 0, 257);
    check_splits_of(s, keying, 0, 1100);
    check_splits_of(s, keying, 3960, 4240);
}

/* Keyings differ in whether the first update has a kernel that goes on to the tag. */
static void check_splits(subject *s)
{
    s->situation = "two updates";
    check_splits_under(s, POLYMAC_KEYING_DEFAULT);
    check_splits_under(s, POLYMAC_KEYING_RAW);
}

/* Now and then the original finishes at once and is wiped, and its duplicate carries on. */
static void check_cuts_of(subject *s, size_t length)
{
    mac_tag expected = subject_tag(s, message, length);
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
            finish_with(s, original, fed, expected);
            polymac_mac_wipe(original);
        }
        size_t cut = subject_draw_size(s, longest_cut);
        cut = cut < length - fed ? cut : length - fed;
        assert_ok(polymac_mac_update(&states[current], message + fed, cut));
        fed += cut;
    }
    finish_with(s, &states[current], length, expected);
}

static void check_cuts(subject *s)
{
    s->situation = "random cuts and duplicates";
    for (size_t round = 0; round < 150; round++) {
        subject_rekey_randomly(s);
        bool any_length = round % 5 == 0;
        check_cuts_of(s, any_length ? test_random_below(&s->random, LONG)
                                    : subject_draw_size(s, 20000));
    }
}

static void check_even_updates(subject *s)
{
    static const size_t steps[] = {1, 15, 16, 17, 64, 225, 1024, 1500, 4096, 8192, 16384};
    s->situation = "updates of one size";
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        size_t length = steps[i] < 16 ? 9000 : LONG;
        mac_tag expected = subject_tag(s, message, length);
        polymac_mac mac;
        subject_start(s, &mac, s->backend);
        size_t fed = 0;
        for (; length - fed >= steps[i]; fed += steps[i]) {
            assert_ok(polymac_mac_update(&mac, message + fed, steps[i]));
        }
        finish_with(s, &mac, fed, expected);
    }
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
        assert_ok(polymac_mac_update(mac, message + 1, subject_draw_size(s, LONG - 1)));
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
    mac_tag expected = subject_tag(s, message, length);
    subject_set_nonce(s, mac);
    size_t split = test_random_below(&s->random, 2) * subject_draw_size(s, length);
    assert_ok(polymac_mac_update(mac, message, split));
    finish_with(s, mac, split, expected);
}

static void check_reuse(subject *s)
{
    s->situation = "a reused state";
    polymac_mac mac;
    subject_start(s, &mac, s->backend);

    /* Growing lengths extend the kept key powers step by step. Then long and short alternate. */
    for (size_t length = 0; length < LONG; length += 1 + length / 2) {
        check_next_message(s, &mac, length);
    }
    for (size_t length = 0; length < LONG / 2; length = 3 * length + 1) {
        check_next_message(s, &mac, LONG - length);
        check_next_message(s, &mac, length);
    }
    for (size_t round = 0; round < 60; round++) {
        disturb(s, &mac);
        check_next_message(s, &mac, subject_draw_size(s, LONG));
    }
    /* Kept powers bring the vector loops down to short messages. */
    if (s->keying == POLYMAC_KEYING_FIXED || s->keying == POLYMAC_KEYING_ENCRYPTED) {
        check_next_message(s, &mac, LONG);
        for (size_t length = 0; length < 5000; length += 1 + test_random_below(&s->random, 15)) {
            check_next_message(s, &mac, length);
        }
    }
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
            mac_tag expected = subject_tag(s, message, 1);
            subject_set_nonce(s, &mac);
            finish_with(s, &mac, 0, expected);
        }
    }
}

/* ---- Buffers may lie anywhere, and nothing outside them is touched ---- */

/* The message at each offset in a cache line, and the state at each that its type allows. */
static void check_alignments(subject *s)
{
    static _Alignas(64) uint8_t moved[LONG + 64];
    static _Alignas(64) uint64_t room[(sizeof(polymac_mac) + 64) / 8];
    s->situation = "odd alignments";
    for (size_t offset = 0; offset < 64; offset++) {
        subject_rekey_randomly(s);
        size_t length = offset % 9 == 0 ? LONG - offset : subject_draw_size(s, 20000);
        mac_tag expected = subject_tag(s, message, length);
        memcpy(moved + offset, message, length);
        polymac_mac *mac = (polymac_mac *)(void *)(room + offset % 8);
        subject_start(s, mac, s->backend);
        assert_ok(polymac_mac_update(mac, moved + offset, length));
        assert_finishes(s, mac, expected);
    }
}

/* Memory that is too small is refused untouched, and a state can move up in mid-message. */
static void check_state_sizes(subject *s)
{
    static const polymac_mac blank;
    static polymac_mac spare;
    const size_t least = polymac_mac_min_size(s->algorithm);
    const size_t full = polymac_mac_size(s->algorithm);
    assert_true(least <= full && full <= sizeof(polymac_mac));
    mac_tag expected = subject_tag(s, message, 15000);

    polymac_mac small;
    polymac_mac large;
    s->state_size = least;
    subject_start(s, &small, s->backend);
    assert_ok(polymac_mac_update(&small, message, 5001));
    assert_ptr_equal(polymac_mac_copy_in(&large, full, &small), &large);
    assert_ok(polymac_mac_update(&large, message + 5001, 5000));

    assert_null(polymac_mac_init_in(NULL, full, s->algorithm, s->backend));
    assert_null(polymac_mac_init_in(&spare, least - 1, s->algorithm, s->backend));
    assert_null(polymac_mac_copy_in(NULL, full, &small));
    assert_null(polymac_mac_copy_in(&spare, least - 1, &small));
    assert_null(polymac_mac_copy_in(&spare, full - 1, &large));
    assert_same_bytes(spare.opaque, blank.opaque, sizeof blank);

    assert_ptr_equal(polymac_mac_copy_in(&small, full, &large), &small);
    finish_with(s, &small, 10001, expected);
}

/* Every buffer in turn lies in this one, at its start or at its end. */
static test_guarded fenced;
static test_guarded fenced_state;

static uint8_t *against_guard(const uint8_t *bytes, size_t size, bool at_end)
{
    uint8_t *place = at_end ? fenced.end - size : fenced.start;
    return memcpy(place, bytes, size);
}

static void check_against_guard(subject *s, size_t length, bool at_end)
{
    s->situation = at_end ? "before a guard page" : "after a guard page";
    polymac_mac *mac = (void *)(at_end ? fenced_state.end - s->state_size : fenced_state.start);
    s->length = length;
    subject_start(s, mac, s->backend);
    assert_ok(polymac_mac_update(mac, message, length));
    mac_tag expected = subject_finish(s, mac);

    driver d = subject_driver(s, mac, s->backend);
    driver_message m = subject_message(s, message, length);
    d.in = fenced;
    d.usual.at_start = !at_end;
    assert_ok(driver_start(&d, &m));
    const uint8_t *data = against_guard(message, length, at_end);
    assert_ok(polymac_mac_update(mac, data, length));
    assert_true(memcmp(data, message, length) == 0);
    if (length % 2 != 0) {
        const uint8_t *tag = against_guard(expected.bytes, s->tag_size, at_end);
        assert_ok(polymac_mac_expect(mac, tag, s->tag_size));
    }
    uint8_t *tag = against_guard(message, s->tag_size, at_end);
    assert_ok(polymac_mac_final(mac, tag, s->tag_size));
    assert_tag(s, tag, expected.bytes);
    polymac_mac_wipe(mac);
}

static size_t block_size(const subject *s)
{
    if (strstr(polymac_algorithm_name(s->algorithm), "1271") != NULL) {
        return 15;
    }
    return s->tag_size == 8 ? 16 : s->tag_size;
}

/* A loop that reads too far faults when the data ends with its stride, which is whole blocks. */
static void check_guard_pages(subject *s)
{
    size_t block = block_size(s);
    for (size_t length = 0; length < 5000; length += length < 600 ? 1 : block - length % block) {
        subject_rekey_randomly(s);
        check_against_guard(s, length, true);
        check_against_guard(s, length, false);
    }
    if (s->backend == POLYMAC_BACKEND_PORTABLE) {
        return;
    }
    for (size_t blocks = 5000 / block; blocks * block < LONG; blocks++) {
        /* Strides are whole groups of 3, 7, 15 or 31 blocks, or powers of two. */
        bool likely =
            blocks % 64 == 0 || blocks % 90 == 0 || blocks % 112 == 0 || blocks % 124 == 0;
        if (likely || blocks * block < 10000) {
            check_against_guard(s, blocks * block, true);
        }
        if (likely) {
            check_against_guard(s, blocks * block, false);
        }
    }
}

/* Threads may share a prepared key, since it can lie in memory that takes no write. */
static void check_prepared_key(subject *s)
{
    if (s->iv_size == 0) {
        return;
    }
    const size_t room = (size_t)(fenced_state.end - fenced_state.start);
    polymac_key *key = (polymac_key *)(void *)(fenced_state.end - sizeof *key);
    s->situation = "a prepared key";
    memset(key, 0xa5, sizeof *key);
    assert_ok(polymac_key_init(key, s->algorithm, s->keying, s->key, s->key_size, s->backend));
    assert_int_equal(mprotect(fenced_state.start, room, PROT_READ), 0);
    for (size_t length = 0; length < LONG; length += 1 + length / 8) {
        if (length % 8 == 0) {
            subject_draw_iv(s);
        } else {
            s->iv[0] = (s->iv[0] + 1) & 0x7f;
        }
        mac_tag expected = subject_tag(s, message, length);
        mac_tag actual;
        const uint8_t *data = against_guard(message, length, length % 3 != 0);
        assert_ok(
            polymac_key_sign(key, s->iv, s->iv_size, data, length, actual.bytes, s->tag_size));
        assert_tag(s, actual.bytes, expected.bytes);
        assert_ok(
            polymac_key_verify(key, s->iv, s->iv_size, data, length, actual.bytes, s->tag_size));
    }
    assert_int_equal(mprotect(fenced_state.start, room, PROT_READ | PROT_WRITE), 0);
    polymac_key_wipe(key);
}

int main(int argc, char **argv)
{
    unsetenv("POLYMAC_BACKEND"); /* it would win over the backend that a test forces */
    test_backend();
    fenced = test_guarded_new(LONG);
    fenced_state = test_guarded_new(sizeof(polymac_mac) + sizeof(polymac_key));
    test_random_fill(&(test_random){1}, message, sizeof message);
    cmocka_set_test_filter(argc > 1 ? argv[1] : "*");
    const struct CMUnitTest tests[] = {EACH_ALGORITHM(check_splits),
                                       EACH_ALGORITHM(check_cuts),
                                       EACH_ALGORITHM(check_even_updates),
                                       EACH_KEYING(check_reuse),
                                       EACH_KEYING(check_counted_ivs),
                                       EACH_ALGORITHM(check_alignments),
                                       EACH_KEYING(check_state_sizes),
                                       EACH_ALGORITHM(check_guard_pages),
                                       EACH_KEYING(check_prepared_key),
                                       EACH_ALGORITHM(check_short_lengths),
                                       EACH_ALGORITHM(check_long_lengths),
                                       EACH_ALGORITHM(check_maximal_key_and_message),
                                       EACH_ALGORITHM(check_extreme_keys_and_messages)};
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
