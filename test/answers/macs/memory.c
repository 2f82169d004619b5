/* Buffers may lie anywhere, and nothing outside them is touched. */
#include "answers/macs/kernels.h"
#include "answers/macs/subject.h"
#include "support/guard.h"

#include <string.h>
#include <sys/mman.h>

enum {
    LONGEST = 70000
};

static uint8_t message[LONGEST];

/* The message at each offset in a cache line, and the state at each that its type allows. */
static void check_alignments(subject *s)
{
    static _Alignas(64) uint8_t moved[LONGEST + 64];
    static _Alignas(64) uint64_t room[(sizeof(polymac_mac) + 64) / 8];
    s->situation = "odd alignments";
    test_random_fill(&s->random, message, sizeof message);
    for (size_t offset = 0; offset < 64; offset++) {
        subject_rekey_randomly(s);
        size_t length = offset % 9 == 0 ? LONGEST - offset : subject_draw_size(s, 20000);
        mac_tag expected = subject_tag(s, POLYMAC_BACKEND_PORTABLE, message, length);
        memcpy(moved + offset, message, length);
        polymac_mac *mac = (polymac_mac *)(void *)(room + offset % 8);
        subject_start(s, mac, s->backend);
        assert_ok(polymac_mac_update(mac, moved + offset, length));
        mac_tag actual = subject_finish(s, mac);
        assert_tag(s, actual.bytes, expected.bytes);
    }
}

void test_alignments(void **state)
{
    for_each_algorithm(state, check_alignments);
}

/* Memory that is too small is refused untouched, and a state can move up in mid-message. */
static void check_state_sizes(subject *s)
{
    static const polymac_mac blank;
    static polymac_mac spare;
    const size_t least = polymac_mac_min_size(s->algorithm);
    const size_t full = polymac_mac_size(s->algorithm);
    assert_true(least <= full && full <= sizeof(polymac_mac));
    test_random_fill(&s->random, message, 15000);
    mac_tag expected = subject_tag(s, POLYMAC_BACKEND_PORTABLE, message, 15000);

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
    assert_ok(polymac_mac_update(&small, message + 10001, 4999));
    mac_tag actual = subject_finish(s, &small);
    assert_tag(s, actual.bytes, expected.bytes);
}

void test_state_sizes(void **state)
{
    for_each_keying(state, check_state_sizes);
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
    mac_tag expected = subject_tag(s, s->backend, message, length);
    void *room = at_end ? fenced_state.end - s->state_size : fenced_state.start;
    polymac_mac *mac = room;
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
    test_random_fill(&s->random, message, sizeof message);
    for (size_t length = 0; length < 5000; length += length < 600 ? 1 : block - length % block) {
        subject_rekey_randomly(s);
        check_against_guard(s, length, true);
        check_against_guard(s, length, false);
    }
    if (s->backend == POLYMAC_BACKEND_PORTABLE) {
        return;
    }
    for (size_t blocks = 5000 / block; blocks * block < LONGEST; blocks++) {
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

void test_guard_pages(void **state)
{
    fenced = test_guarded_new(LONGEST);
    fenced_state = test_guarded_new(sizeof(polymac_mac));
    for_each_algorithm(state, check_guard_pages);
    test_guarded_free(fenced);
    test_guarded_free(fenced_state);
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
    test_random_fill(&s->random, message, sizeof message);
    memset(key, 0xa5, sizeof *key);
    assert_ok(polymac_key_init(key, s->algorithm, s->keying, s->key, s->key_size, s->backend));
    assert_int_equal(mprotect(fenced_state.start, room, PROT_READ), 0);
    for (size_t length = 0; length < LONGEST; length += 1 + length / 8) {
        if (length % 8 == 0) {
            subject_draw_iv(s);
        } else {
            s->iv[0] = (s->iv[0] + 1) & 0x7f;
        }
        mac_tag expected = subject_tag(s, POLYMAC_BACKEND_PORTABLE, message, length);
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

void test_prepared_key(void **state)
{
    fenced = test_guarded_new(LONGEST);
    fenced_state = test_guarded_new(sizeof(polymac_key));
    for_each_keying(state, check_prepared_key);
    test_guarded_free(fenced);
    test_guarded_free(fenced_state);
}
