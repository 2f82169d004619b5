/* The library's ChaCha20-Poly1305 against known answers, and against a plain model of the RFC. */
#include "answers/ciphers/answers.h"
#include "answers/ciphers/backends.h"
#include "cipher/chacha20.h"
#include "support/guard.h"
#include "support/random.h"
#include "util/bytes.h"

enum {
    KEY = POLYMAC_AEAD_KEY_SIZE,
    IV = POLYMAC_AEAD_IV_SIZE,
    TAG = POLYMAC_AEAD_TAG_SIZE,
    SWEEP = 2200,
    LONGEST = 70000,
    MISALIGNMENT = 64
};

static bool run_streaming(void *context, bool sealing, const aead_input *input, uint8_t *out,
                          uint8_t *tag)
{
    polymac_aead *aead = context;
    if (polymac_aead_set_key(aead, input->key, KEY) != POLYMAC_OK ||
        polymac_aead_set_iv(aead, input->iv, input->iv_size) != POLYMAC_OK) {
        return false;
    }
    assert_ok(polymac_aead_add_aad(aead, input->aad, input->aad_size));
    if (sealing) {
        assert_ok(polymac_aead_encrypt(aead, input->text, input->size, out));
        return polymac_aead_final(aead, tag, TAG) == POLYMAC_OK;
    }
    assert_ok(polymac_aead_decrypt(aead, input->text, input->size, out));
    return polymac_aead_verify(aead, tag, TAG) == POLYMAC_OK;
}

/* One state serves every message of a test. It moves between the two slots by being copied. */
static polymac_aead slots[2];
static polymac_aead *aead;

static void start_or_skip(void **state)
{
    polymac_backend backend = backend_or_skip(state);
    memset(slots, 0xa5, sizeof slots);
    aead = &slots[0];
    polymac_aead_init(aead, backend);
    assert_int_equal(polymac_aead_backend(aead), backend);
}

static void known_answers(void **state)
{
    start_or_skip(state);
    check_rfc8439(run_streaming, aead);
    check_frozen_answers(run_streaming, aead);
}

static void wycheproof(void **state)
{
    start_or_skip(state);
    if (!check_wycheproof(run_streaming, aead)) {
        skip();
    }
}

static void known_answers_in_one_call(void **state)
{
    (void)state;
    check_rfc8439(run_one_call, NULL);
    check_frozen_answers(run_one_call, NULL);
}

static void wycheproof_in_one_call(void **state)
{
    (void)state;
    if (!check_wycheproof(run_one_call, NULL)) {
        skip();
    }
}

static struct {
    uint8_t key[KEY], iv[IV], tag[TAG];
    uint8_t aad[LONGEST], plaintext[LONGEST], ciphertext[LONGEST];
    size_t aad_size, size;
} test;

static test_guarded source, target, header;

static void hash_padded(polymac_mac *mac, const uint8_t *data, size_t size)
{
    static const uint8_t zeros[16];
    assert_ok(polymac_mac_update(mac, data, size));
    assert_ok(polymac_mac_update(mac, zeros, (16 - size % 16) % 16));
}

/* The model uses the portable cipher and MAC, one after the other. */
static void seal_with_model(void)
{
    static polymac_mac mac;
    uint8_t block[PM_CHACHA20_BLOCK_SIZE];
    pm_chacha20_block(0, block, test.key, 0, test.iv);
    pm_chacha20_xor(0, test.ciphertext, test.plaintext, test.size, test.key, 1, test.iv);

    uint8_t lengths[16];
    pm_store_le64(lengths, test.aad_size);
    pm_store_le64(lengths + 8, test.size);
    polymac_mac_init(&mac, polymac_algorithm_find("POLY1305"), POLYMAC_BACKEND_PORTABLE);
    assert_ok(polymac_mac_set_key(&mac, block, 32));
    hash_padded(&mac, test.aad, test.aad_size);
    hash_padded(&mac, test.ciphertext, test.size);
    hash_padded(&mac, lengths, sizeof lengths);
    assert_ok(polymac_mac_final(&mac, test.tag, TAG));
}

static void draw_case(test_random *random, size_t aad_size, size_t size)
{
    test.aad_size = aad_size;
    test.size = size;
    test_random_fill(random, test.key, KEY);
    test_random_fill(random, test.iv, IV);
    test_random_fill(random, test.aad, aad_size);
    test_random_fill(random, test.plaintext, size);
    if (test_random_below(random, 8) == 0) {
        /* Ciphertext of all ones loads the hash's limbs most. */
        memset(test.aad, 0xff, aad_size);
        memset(test.plaintext, 0xff, size);
        pm_chacha20_xor(0, test.plaintext, test.plaintext, size, test.key, 1, test.iv);
    }
    seal_with_model();
}

/* With no generator, the rest in one piece. Now and then, the state moves too. */
static size_t next_cut(test_random *random, size_t left)
{
    static const size_t scales[] = {4, 70, 600, 3000, LONGEST};
    if (random == NULL) {
        return left;
    }
    if (test_random_below(random, 8) == 0) {
        polymac_aead *other = aead == &slots[0] ? &slots[1] : &slots[0];
        polymac_aead_copy(other, aead);
        polymac_aead_wipe(aead);
        aead = other;
    }
    size_t cut = test_random_below(random, scales[test_random_below(random, COUNT_OF(scales))]);
    if (test_random_below(random, 4) == 0) {
        cut -= cut % PM_CHACHA20_BLOCK_SIZE;
    }
    return cut < left ? cut : left;
}

static void check_at(test_random *cuts, bool sealing, uint8_t *out, uint8_t *in, uint8_t *aad)
{
    memset(out, 0, test.size);
    memcpy(in, sealing ? test.plaintext : test.ciphertext, test.size);
    memcpy(aad, test.aad, test.aad_size);
    assert_ok(polymac_aead_set_key(aead, test.key, KEY));
    assert_ok(polymac_aead_set_iv(aead, test.iv, IV));
    for (size_t at = 0, cut = 0; at < test.aad_size; at += cut) {
        cut = next_cut(cuts, test.aad_size - at);
        assert_ok(polymac_aead_add_aad(aead, aad + at, cut));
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

static void check_sizes(test_random *random, size_t aad_size, size_t size)
{
    draw_case(random, aad_size, size);
    for (int sealing = 0; sealing <= 1; sealing++) {
        uint8_t *odd = target.start + test_random_below(random, MISALIGNMENT);
        uint8_t *last = target.end - size;
        check_at(NULL, sealing, last, source.end - size, header.end - aad_size);
        check_at(NULL, sealing, target.start, target.start, header.start);
        check_at(random, sealing, odd, source.start, header.start + 1);
        check_at(random, sealing, last, last, header.end - aad_size);
    }
}

static void every_text_length(void **state)
{
    start_or_skip(state);
    test_random random = {1};
    for (size_t size = 0; size <= SWEEP; size++) {
        check_sizes(&random, size % 2 != 0 ? 13 : test_random_below(&random, 40), size);
    }
}

static void every_aad_length(void **state)
{
    start_or_skip(state);
    test_random random = {2};
    for (size_t size = 0; size <= 700; size++) {
        check_sizes(&random, size, 0);
        check_sizes(&random, size, test_random_below(&random, 1100));
    }
}

/* Round the sizes at which the text is split into pieces. */
static void long_messages(void **state)
{
    static const size_t sizes[] = {4096, 16384, 18432, 32768, 34816, 65536, LONGEST - 1};
    start_or_skip(state);
    test_random random = {3};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        for (size_t size = sizes[i] - 1; size <= sizes[i] + 1; size++) {
            check_sizes(&random, 13, size);
        }
        check_sizes(&random, sizes[i] + 1, sizes[i] - test_random_below(&random, 1024));
    }
}

static void buffers_may_overlap(void **state)
{
    static const size_t shifts[] = {1, 16, 64, 700, 1499};
    start_or_skip(state);
    test_random random = {4};
    draw_case(&random, 13, 1500);
    for (size_t i = 0; i < COUNT_OF(shifts); i++) {
        for (int sealing = 0; sealing <= 1; sealing++) {
            check_at(NULL, sealing, target.start, target.start + shifts[i], header.start);
            check_at(NULL, sealing, target.start + shifts[i], target.start, header.start);
        }
    }
}

static int set_up(void **state)
{
    (void)state;
    source = test_guarded_new(LONGEST + MISALIGNMENT);
    target = test_guarded_new(LONGEST + MISALIGNMENT);
    header = test_guarded_new(LONGEST + MISALIGNMENT);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    test_guarded_free(source);
    test_guarded_free(target);
    test_guarded_free(header);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {ON_EACH_BACKEND(known_answers),
                                       ON_EACH_BACKEND(wycheproof),
                                       cmocka_unit_test(known_answers_in_one_call),
                                       cmocka_unit_test(wycheproof_in_one_call),
                                       ON_EACH_BACKEND(every_text_length),
                                       ON_EACH_BACKEND(every_aad_length),
                                       ON_EACH_BACKEND(long_messages),
                                       ON_EACH_BACKEND(buffers_may_overlap)};
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
