/* The library's ciphers against known answers and a plain model. `outside` runs BoringSSL's. */
#include "answers/ciphers/each.h"
#include "answers/ciphers/model.h"
#include "support/guard.h"
#include "support/random.h"

#include <sys/mman.h>

enum {
    TAG = POLYMAC_AEAD_TAG_SIZE,
    SWEEP = 2200,
    LONGEST = 70000,
    MISALIGNMENT = 64
};

/*
 * One state serves every message of a test, and moves between two slots by being copied. Each slot
 * has only the size that the cipher asks for, rounded up to the type's alignment.
 */
static test_guarded slots[2];
static polymac_aead *aead;

static polymac_aead *empty_slot(size_t number)
{
    size_t size = polymac_cipher_state_size(cipher);
    size += (0 - size) % _Alignof(polymac_aead);
    return memset(slots[number].end - size, 0xa5, size);
}

static int start(void **state)
{
    (void)state;
    aead = empty_slot(0);
    polymac_aead_init_with(aead, cipher, test_backend());
    assert_int_equal(polymac_aead_backend(aead), test_backend());
    return 0;
}

static bool run_on_state(void *context, bool sealing, const aead_input *input, uint8_t *out,
                         uint8_t *tag)
{
    (void)context;
    if (cipher != input->cipher) {
        cipher = input->cipher;
        start(NULL);
    }
    assert_ok(polymac_aead_set_key(aead, input->key, polymac_cipher_key_size(cipher)));
    return (sealing
                ? polymac_aead_seal(aead, input->iv, input->iv_size, input->aad, input->aad_size,
                                    input->text, input->size, out, tag, TAG)
                : polymac_aead_open(aead, input->iv, input->iv_size, input->aad, input->aad_size,
                                    input->text, input->size, out, tag, TAG)) == POLYMAC_OK;
}

static void own_answers(void **state)
{
    (void)state;
    check_own_answers(run_on_state, NULL);
    check_own_answers(run_one_call, NULL);
}

static void outside_answers(void **state)
{
    (void)state;
    check_outside_answers(run_on_state, NULL);
    check_outside_answers(run_one_call, NULL);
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

/* With no generator, the rest in one piece. Now and then, the state moves too. */
static size_t next_cut(test_random *random, size_t left)
{
    static const size_t scales[] = {4, 70, 600, 3000, LONGEST};
    if (random == NULL) {
        return left;
    }
    if (test_random_below(random, 8) == 0) {
        polymac_aead *other =
            empty_slot((uint8_t *)aead >= slots[0].start && (uint8_t *)aead < slots[0].end);
        polymac_aead_copy(other, aead);
        polymac_aead_wipe(aead);
        aead = other;
    }
    size_t cut = test_random_below(random, scales[test_random_below(random, COUNT_OF(scales))]);
    if (test_random_below(random, 4) == 0) {
        cut -= cut % 64;
    }
    return cut < left ? cut : left;
}

static void check_at(test_random *cuts, bool sealing, uint8_t *out, uint8_t *in, uint8_t *aad)
{
    memset(out, 0, test.size);
    memcpy(in, sealing ? test.plaintext : test.ciphertext, test.size);
    memcpy(aad, test.aad, test.aad_size);
    assert_ok(polymac_aead_set_key(aead, test.key, key_size));
    assert_ok(polymac_aead_set_iv(aead, test.iv, test.iv_size));
    for (size_t at = 0, cut = 0; at < test.aad_size; at += cut) {
        cut = next_cut(cuts, test.aad_size - at);
        assert_ok(polymac_aead_add_aad(aead, aad + at, cut));
    }
    if (!streams(cipher)) {
        uint8_t tag[TAG];
        assert_ok(
            sealing ? polymac_aead_seal(aead, NULL, 0, NULL, 0, in, test.size, out, tag, TAG)
                    : polymac_aead_open(aead, NULL, 0, NULL, 0, in, test.size, out, test.tag, TAG));
        assert_same_bytes(out, sealing ? test.ciphertext : test.plaintext, test.size);
        assert_true(!sealing || memcmp(tag, test.tag, TAG) == 0);
        return;
    }
    for (size_t at = 0, cut = 0; at < test.size; at += cut) {
        cut = next_cut(cuts, test.size - at);
        assert_ok(sealing ? polymac_aead_encrypt(aead, in + at, cut, out + at)
                          : polymac_aead_decrypt(aead, in + at, cut, out + at));
    }
    assert_same_bytes(out, sealing ? test.ciphertext : test.plaintext, test.size);
    if (sealing) {
        uint8_t tag[TAG];
        assert_ok(polymac_aead_final(aead, tag, TAG));
        assert_memory_equal(tag, test.tag, TAG);
    } else {
        assert_ok(polymac_aead_verify(aead, test.tag, TAG));
    }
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
        check_at(NULL, sealing, last, source.end - size, header.end - aad_size);
        check_at(NULL, sealing, target.start, target.start, header.start);
        check_prepared(sealing, last, source.end - size, header.end - aad_size);
        check_at(random, sealing, odd, source.start, header.start + 1);
        check_at(random, sealing, last, last, header.end - aad_size);
    }
}

static void check_sizes(test_random *random, size_t aad_size, size_t size)
{
    draw_key_and_iv(random, iv_size);
    check_message(random, aad_size, size);
}

/*
 * The three sizes of AES share their handling of lengths, so each takes every third case, as does
 * XChaCha20-Poly1305. Each still meets every remainder of a block.
 */
static bool takes_case(size_t number)
{
    return cipher == polymac_cipher_find("ChaCha20-Poly1305") || number % 3 == key_size % 3;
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

int main(int argc, char **argv)
{
    test_backend();
    test_guarded *const areas[] = {&slots[0], &slots[1], &source, &target, &header, &shared};
    for (size_t i = 0; i < COUNT_OF(areas); i++) {
        *areas[i] = test_guarded_new(LONGEST + MISALIGNMENT);
    }
    const struct CMUnitTest outside[] = {cmocka_unit_test(outside_answers)};
    const struct CMUnitTest own[] = {cmocka_unit_test(own_answers)};
    const struct CMUnitTest sweeps[] = {SWEEP_TEST(every_text_length), SWEEP_TEST(every_aad_length),
                                        SWEEP_TEST(long_messages), SWEEP_TEST(buffers_may_overlap)};
    const struct CMUnitTest gcm[] = {SWEEP_TEST(every_iv_length),
                                     SWEEP_TEST(the_counter_wraps_in_32_bits)};
    if (argc == 2 && strcmp(argv[1], "outside") == 0) {
        return cmocka_run_group_tests(outside, NULL, NULL);
    }
    return cmocka_run_group_tests(own, NULL, NULL) || RUN_FOR_EACH(is_any, sweeps) ||
           RUN_FOR_EACH(is_gcm, gcm);
}
