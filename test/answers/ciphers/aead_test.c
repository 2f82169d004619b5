/* The library's ciphers against a plain model. */
#include "answers/ciphers/each.h"
#include "driver/driver.h"
#include "support/random.h"

#include <sys/mman.h>

enum {
    TAG = POLYMAC_AEAD_TAG_SIZE,
    SWEEP = 2200,
    LONGEST = 70000,
    MISALIGNMENT = 64,
    MAX_PIECES = 128
};

/*
 * One state serves every message of a test, and moves between two slots by being copied. Each slot
 * has only the size that the cipher asks for, rounded up to the type's alignment.
 */
static test_guarded slots[2];
static driver d;

static int start(void **state)
{
    (void)state;
    size_t size = polymac_cipher_state_size(cipher);
    size += (0 - size) % _Alignof(polymac_aead);
    d = (driver){&driver_library, test_backend(), .cipher = cipher,
                 .rooms = {driver_soil(slots[0].end - size, size), slots[1].end - size}};
    return d.front->open(&d);
}

static struct {
    uint8_t key[POLYMAC_AEAD_MAX_KEY_SIZE], iv[POLYMAC_AEAD_MAX_IV_SIZE], tag[TAG];
    uint8_t aad[LONGEST], plaintext[LONGEST], ciphertext[LONGEST];
    size_t iv_size, aad_size, size;
} test;

static test_guarded source, target, header, shared;

static void draw_key_and_iv(test_random *random, size_t size)
{
    test.iv_size = size;
    test_random_fill(random, test.key, key_size);
    test_random_fill(random, test.iv, size);
    assert_int_equal(mprotect(shared.start, sizeof(polymac_cipher_key), PROT_READ | PROT_WRITE), 0);
    assert_ok(
        polymac_cipher_key_init((void *)shared.start, cipher, test.key, key_size, test_backend()));
    assert_int_equal(mprotect(shared.start, sizeof(polymac_cipher_key), PROT_READ), 0);
}

static void draw_message(test_random *random, size_t aad_size, size_t size)
{
    const aead_input input = {cipher,   test.key, test.iv,        test.iv_size,
                              test.aad, aad_size, test.plaintext, size};
    test.aad_size = aad_size;
    test.size = size;
    test_random_fill(random, test.aad, aad_size);
    test_random_fill(random, test.plaintext, size);
    if (test_random_below(random, 8) == 0 && streams(cipher)) {
        /* Ciphertext of all ones loads Poly1305's limbs most. */
        memset(test.aad, 0xff, aad_size);
        memset(test.plaintext, 0xff, size);
        model_crypt(&input, 0, test.plaintext);
    }
    model_seal(&input, test.ciphertext, test.tag);
}

/* With no generator, in one piece. Now and then, the state moves too. */
static driver_input cut_up(test_random *random, driver_piece *pieces, const uint8_t *bytes,
                           size_t size)
{
    static const size_t scales[] = {4, 70, 600, 3000, LONGEST};
    size_t count = 0;
    for (size_t at = 0; random != NULL && at < size && count < MAX_PIECES;
         at += pieces[count++].size) {
        size_t cut = test_random_below(random, scales[test_random_below(random, COUNT_OF(scales))]);
        cut -= test_random_below(random, 4) == 0 ? cut % 64 : 0;
        pieces[count] = (driver_piece){cut, .moves = test_random_below(random, 8) == 0};
    }
    return (driver_input){{bytes, size}, pieces, count};
}

static void check_at(test_random *cuts, bool sealing, uint8_t *out, uint8_t *in, uint8_t *aad)
{
    static driver_piece pieces[2][MAX_PIECES];
    uint8_t tag[TAG] = {0};
    memset(out, 0, test.size);
    memcpy(in, sealing ? test.plaintext : test.ciphertext, test.size);
    memcpy(aad, test.aad, test.aad_size);
    driver_message m = {{test.key, key_size}, .iv = {test.iv, test.iv_size}};
    m.aad = cut_up(cuts, pieces[0], aad, test.aad_size);
    m.text = cut_up(cuts, pieces[1], in, test.size);
    d.checks = !sealing;
    assert_ok(driver_run(&d, &m, out, sealing ? tag : test.tag));
    assert_same_bytes(out, sealing ? test.ciphertext : test.plaintext, test.size);
    assert_true(!sealing || memcmp(tag, test.tag, TAG) == 0);
}

/* The key is in memory that cannot be written. */
static void check_prepared(bool sealing, uint8_t *out, uint8_t *in, uint8_t *aad)
{
    const polymac_cipher_key *key = (void *)shared.start;
    uint8_t tag[TAG];
    memcpy(in, sealing ? test.plaintext : test.ciphertext, test.size);
    memcpy(aad, test.aad, test.aad_size);
    assert_ok(sealing ? polymac_cipher_key_seal(key, test.iv, test.iv_size, aad, test.aad_size, in,
                                                test.size, out, tag, TAG)
                      : polymac_cipher_key_open(key, test.iv, test.iv_size, aad, test.aad_size, in,
                                                test.size, out, test.tag, TAG));
    assert_same_bytes(out, sealing ? test.ciphertext : test.plaintext, test.size);
    assert_true(!sealing || memcmp(tag, test.tag, TAG) == 0);
}

static void check_message(test_random *random, size_t aad_size, size_t size)
{
    draw_message(random, aad_size, size);
    for (int sealing = 0; sealing <= 1; sealing++) {
        uint8_t *odd = target.start + test_random_below(random, MISALIGNMENT);
        uint8_t *last = target.end - size;
        const uint8_t *input = sealing ? test.plaintext : test.ciphertext;
        check_at(NULL, sealing, last, source.end - size, header.end - aad_size);
        assert_same_bytes(source.end - size, input, size);
        check_at(NULL, sealing, target.start, target.start, header.start);
        check_prepared(sealing, last, source.end - size, header.end - aad_size);
        check_at(random, sealing, odd, source.start, header.start + 1);
        assert_same_bytes(source.start, input, size);
        check_at(random, sealing, last, last, header.end - aad_size);
    }
}

static void check_sizes(test_random *random, size_t aad_size, size_t size)
{
    draw_key_and_iv(random, iv_size);
    check_message(random, aad_size, size);
}

/*
 * The three sizes of AES share their handling of lengths, so each takes every third case. Each
 * still meets every remainder of a block.
 */
static bool takes_case(size_t number)
{
    return !(is_gcm(cipher) || is_siv(cipher)) || number % 3 == key_size % 3;
}

static void every_text_length(void **state)
{
    (void)state;
    test_random random = {1};
    /* AES-GCM-SIV has no loop that starts late. */
    for (size_t size = 0; size <= (is_siv(cipher) ? SWEEP / 2 : SWEEP); size++) {
        if (takes_case(size)) {
            check_sizes(&random, size % 2 != 0 ? 13 : test_random_below(&random, 40), size);
        }
    }
}

static void every_aad_length(void **state)
{
    (void)state;
    test_random random = {2};
    for (size_t size = 0; size <= 700; size++) {
        if (takes_case(size)) {
            check_sizes(&random, size, 0);
            check_sizes(&random, size, test_random_below(&random, 1100));
        }
    }
}

/* Round the sizes at which the text is split into pieces. */
static void long_messages(void **state)
{
    static const size_t sizes[] = {4096, 16384, 18432, 32768, 34816, 65536, LONGEST - 1};
    (void)state;
    test_random random = {3};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        for (size_t size = sizes[i] - 1; size <= sizes[i] + 1; size++) {
            if (takes_case(size)) {
                check_sizes(&random, 13, size);
            }
        }
        if (takes_case(i)) {
            check_sizes(&random, sizes[i] + 1, sizes[i] - test_random_below(&random, 1024));
        }
    }
}

static void buffers_may_overlap(void **state)
{
    static const size_t shifts[] = {1, 16, 64, 700, 1499};
    (void)state;
    test_random random = {4};
    draw_key_and_iv(&random, iv_size);
    draw_message(&random, 13, 1500);
    for (size_t i = 0; i < COUNT_OF(shifts); i++) {
        for (int sealing = 0; sealing <= 1; sealing++) {
            check_at(NULL, sealing, target.start, target.start + shifts[i], header.start);
            check_at(NULL, sealing, target.start + shifts[i], target.start, header.start);
            check_prepared(sealing, target.start, target.start + shifts[i], header.start);
            check_prepared(sealing, target.start + shifts[i], target.start, header.start);
        }
    }
}

static void every_iv_length(void **state)
{
    (void)state;
    test_random random = {5};
    for (size_t size = 1; size <= POLYMAC_AEAD_MAX_IV_SIZE; size++) {
        draw_key_and_iv(&random, size);
        check_message(&random, test_random_below(&random, 40), test_random_below(&random, 300));
    }
}

/* The carry out of the counter, which is lost, falls on every lane. Those within it on some. */
static void the_counter_wraps_in_32_bits(void **state)
{
    (void)state;
    test_random random = {6};
    for (unsigned bits = 8; bits <= 32; bits += 8) {
        for (uint32_t before = 1; before <= 70; before += bits == 32 ? 1 : 5) {
            draw_key_and_iv(&random, 16);
            model_iv_for_counter(cipher, test.key, (uint32_t)((UINT64_C(1) << bits) - before),
                                 test.iv);
            check_message(&random, 13, 16 * (size_t)before + test_random_below(&random, 600));
        }
    }
}

#define SWEEP_TEST(test) cmocka_unit_test_setup(test, start)

int main(void)
{
    test_backend();
    test_guarded *const areas[] = {&slots[0], &slots[1], &source, &target, &header, &shared};
    for (size_t i = 0; i < COUNT_OF(areas); i++) {
        *areas[i] = test_guarded_new(LONGEST + MISALIGNMENT);
    }
    const struct CMUnitTest sweeps[] = {SWEEP_TEST(every_text_length), SWEEP_TEST(every_aad_length),
                                        SWEEP_TEST(long_messages), SWEEP_TEST(buffers_may_overlap)};
    const struct CMUnitTest gcm[] = {SWEEP_TEST(every_iv_length),
                                     SWEEP_TEST(the_counter_wraps_in_32_bits)};
    return RUN_FOR_EACH(is_any, sweeps) || RUN_FOR_EACH(is_gcm, gcm);
}
