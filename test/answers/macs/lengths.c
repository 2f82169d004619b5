/*
 * Sweeps over message lengths. The loops switch on and change stride at lengths that tuning moves,
 * so the sweeps are dense and assume none of them.
 */
#include "answers/macs/kernels.h"
#include "answers/macs/subject.h"

#include <stdlib.h>
#include <string.h>

enum {
    SHORT = 3000,
    LONG = 70000,
    LONGEST = 300000
};

static uint8_t message[LONGEST];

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
static void sweep(subject *s, size_t first, size_t last, size_t mean_step)
{
    if (last <= LONG && getenv("POLYMAC_TEST_FULL") != NULL) {
        mean_step = 1;
    } else if (s->backend == POLYMAC_BACKEND_PORTABLE && first >= SHORT) {
        mean_step *= 8; /* it is several times slower */
    }
    polymac_mac running;
    polymac_mac duplicate;
    subject_start(s, &running, POLYMAC_BACKEND_PORTABLE);
    size_t fed = 0;
    for (size_t length = first; length <= last; length = next_length(s, length, mean_step)) {
        mac_tag actual = subject_tag(s, s->backend, message, length);
        assert_ok(polymac_mac_update(&running, message + fed, length - fed));
        fed = length;
        polymac_mac_copy(&duplicate, &running);
        mac_tag expected = subject_finish(s, &duplicate);
        assert_tag(s, actual.bytes, expected.bytes);
    }
}

static void sweep_random_data(subject *s, size_t first, size_t last, size_t mean_step)
{
    subject_rekey_randomly(s);
    test_random_fill(&s->random, message, last);
    sweep(s, first, last, mean_step);
}

static void check_short_lengths(subject *s)
{
    s->situation = "random data";
    for (size_t first = 0; first < SHORT; first += 100) {
        sweep_random_data(s, first, first + 100, 1);
    }
}

void test_every_short_length(void **state)
{
    for_each_algorithm(state, check_short_lengths);
}

static void check_long_lengths(subject *s)
{
    s->situation = "random data";
    for (size_t first = SHORT; first < LONG; first += first / 4) {
        size_t last = first + first / 4;
        sweep_random_data(s, first, last < LONG ? last : LONG, first / 256);
    }
    for (size_t round = 4096; round < LONGEST; round *= 2) {
        subject_rekey_randomly(s);
        test_random_fill(&s->random, message, round + 1);
        for (size_t length = round - 1; length <= round + 1; length++) {
            sweep(s, length, length, 1);
        }
    }
    sweep_random_data(s, LONGEST - 8000, LONGEST, 1000);
}

void test_long_lengths(void **state)
{
    for_each_algorithm(state, check_long_lengths);
}

static void check_maximal_key_and_message(subject *s)
{
    s->situation = "all bytes 0xff";
    subject_rekey(s, POLYMAC_KEYING_RAW);
    memset(s->key, 0xff, s->key_size);
    memset(message, 0xff, sizeof message);
    sweep(s, 0, SHORT, 1);
    sweep(s, SHORT, LONG, 400);
    sweep(s, LONGEST, LONGEST, 1);
}

void test_maximal_key_and_message(void **state)
{
    for_each_algorithm(state, check_maximal_key_and_message);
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
            memset(message, round % 4 == 0 ? 0xff : 0, LONG);
        } else {
            fill_with_runs(s, message, LONG, round % 4 == 2 ? 16 : 1000);
        }
        sweep(s, 0, 300, 8);
        sweep(s, 300, SHORT, 200);
        size_t length = SHORT + subject_draw_size(s, LONG - SHORT);
        sweep(s, length, length, 1);
        sweep(s, LONG - round, LONG - round, 1);
    }
}

void test_extreme_keys_and_messages(void **state)
{
    for_each_algorithm(state, check_extreme_keys_and_messages);
}
