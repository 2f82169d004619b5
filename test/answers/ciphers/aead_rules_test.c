/* What the library's ChaCha20-Poly1305 refuses, and what it leaves behind. */
#include "answers/ciphers/backends.h"
#include "cipher/aead.h"
#include "cipher/aead_chacha.h"
#include "cipher/chacha20_portable.h"
#include "support/random.h"

#include <string.h>

enum {
    KEY = POLYMAC_AEAD_KEY_SIZE,
    IV = POLYMAC_AEAD_IV_SIZE,
    TAG = POLYMAC_AEAD_TAG_SIZE,
    BLOCK = PM_CHACHA20_BLOCK_SIZE,
    AAD = 13,
    SIZE = 1500
};

/* A genuine message. The key and the iv have a spare byte, for sizes that are too long. */
static uint8_t key[KEY + 1], iv[IV + 1], aad[AAD], plaintext[SIZE], ciphertext[SIZE], tag[TAG + 1];
static const uint8_t zeros[SIZE];
static uint8_t out[SIZE];
static polymac_aead aead;

static int set_up(void **state)
{
    (void)state;
    test_random random = {1};
    test_random_fill(&random, key, sizeof key);
    test_random_fill(&random, iv, sizeof iv);
    test_random_fill(&random, aad, sizeof aad);
    test_random_fill(&random, plaintext, sizeof plaintext);
    assert_ok(polymac_seal(key, KEY, iv, IV, aad, AAD, plaintext, SIZE, ciphertext, tag, TAG));
    return 0;
}

static void begin(polymac_backend backend)
{
    polymac_aead_init(&aead, backend);
    assert_ok(polymac_aead_set_key(&aead, key, KEY));
    assert_ok(polymac_aead_set_iv(&aead, iv, IV));
    assert_ok(polymac_aead_add_aad(&aead, aad, AAD));
}

static void assert_seals_from(size_t at)
{
    uint8_t computed[TAG];
    assert_ok(polymac_aead_encrypt(&aead, plaintext + at, SIZE - at, out + at));
    assert_ok(polymac_aead_final(&aead, computed, TAG));
    assert_memory_equal(out, ciphertext, SIZE);
    assert_memory_equal(computed, tag, TAG);
}

static void assert_all_calls_answer(polymac_status status)
{
    assert_int_equal(polymac_aead_add_aad(&aead, aad, AAD), status);
    assert_int_equal(polymac_aead_encrypt(&aead, plaintext, 1, out), status);
    assert_int_equal(polymac_aead_decrypt(&aead, ciphertext, 1, out), status);
    assert_int_equal(polymac_aead_final(&aead, out, TAG), status);
    assert_int_equal(polymac_aead_verify(&aead, tag, TAG), status);
}

static void each_message_needs_a_key_and_a_new_iv(void **state)
{
    (void)state;
    polymac_aead_init(&aead, POLYMAC_BACKEND_AUTO);
    assert_all_calls_answer(POLYMAC_ERR_NO_KEY);
    assert_ok(polymac_aead_set_key(&aead, zeros, KEY));
    assert_all_calls_answer(POLYMAC_ERR_NO_IV);

    assert_ok(polymac_aead_set_iv(&aead, iv, IV));
    assert_ok(polymac_aead_set_key(&aead, key, KEY));
    assert_ok(polymac_aead_add_aad(&aead, aad, AAD));
    assert_seals_from(0);
    assert_all_calls_answer(POLYMAC_ERR_IV_USED);

    polymac_aead_wipe(&aead);
    assert_all_calls_answer(POLYMAC_ERR_NO_KEY);
}

static void a_key_or_an_iv_abandons_the_message(void **state)
{
    (void)state;
    begin(POLYMAC_BACKEND_AUTO);
    assert_ok(polymac_aead_decrypt(&aead, ciphertext, 700, out));
    assert_ok(polymac_aead_set_key(&aead, key, KEY));
    assert_all_calls_answer(POLYMAC_ERR_IV_USED);

    assert_ok(polymac_aead_set_iv(&aead, zeros, IV));
    assert_ok(polymac_aead_encrypt(&aead, plaintext, 7, out));
    assert_ok(polymac_aead_set_iv(&aead, iv, IV));
    assert_ok(polymac_aead_add_aad(&aead, aad, AAD));
    assert_seals_from(0);
}

static void a_rejected_call_loses_nothing(void **state)
{
    (void)state;
    uint8_t room[TAG];
    begin(POLYMAC_BACKEND_AUTO);
    assert_ok(polymac_aead_encrypt(&aead, plaintext, 100, out));

    assert_int_equal(polymac_aead_set_key(&aead, key, KEY - 1), POLYMAC_ERR_KEY_SIZE);
    assert_int_equal(polymac_aead_set_key(&aead, key, KEY + 1), POLYMAC_ERR_KEY_SIZE);
    assert_int_equal(polymac_aead_set_key(&aead, NULL, KEY), POLYMAC_ERR_NULL);
    assert_int_equal(polymac_aead_set_iv(&aead, iv, 8), POLYMAC_ERR_IV_SIZE);
    assert_int_equal(polymac_aead_set_iv(&aead, iv, IV + 1), POLYMAC_ERR_IV_SIZE);
    assert_int_equal(polymac_aead_set_iv(&aead, NULL, IV), POLYMAC_ERR_NULL);
    assert_int_equal(polymac_aead_add_aad(&aead, NULL, 1), POLYMAC_ERR_NULL);
    assert_int_equal(polymac_aead_add_aad(&aead, aad, 1), POLYMAC_ERR_ORDER);
    assert_int_equal(polymac_aead_encrypt(&aead, NULL, 1, room), POLYMAC_ERR_NULL);
    assert_int_equal(polymac_aead_encrypt(&aead, plaintext, 1, NULL), POLYMAC_ERR_NULL);
    assert_int_equal(polymac_aead_decrypt(&aead, ciphertext, 1, room), POLYMAC_ERR_ORDER);
    assert_int_equal(polymac_aead_verify(&aead, tag, TAG), POLYMAC_ERR_ORDER);
    assert_int_equal(polymac_aead_final(&aead, room, TAG - 1), POLYMAC_ERR_BUFFER);
    assert_int_equal(polymac_aead_final(&aead, NULL, TAG), POLYMAC_ERR_NULL);
    assert_ok(polymac_aead_encrypt(&aead, NULL, 0, NULL));
    assert_seals_from(100);
}

/* Else a caller could learn the right tag of a forged message. */
static void a_decryption_gives_out_no_tag(void **state)
{
    (void)state;
    begin(POLYMAC_BACKEND_AUTO);
    assert_ok(polymac_aead_decrypt(&aead, ciphertext, SIZE, out));
    assert_int_equal(polymac_aead_final(&aead, out, TAG), POLYMAC_ERR_ORDER);
    assert_int_equal(polymac_aead_verify(&aead, tag, TAG - 1), POLYMAC_ERR_TAG_SIZE);
    assert_int_equal(polymac_aead_verify(&aead, NULL, TAG), POLYMAC_ERR_NULL);
    assert_int_equal(polymac_aead_verify_truncated(&aead, tag, 0), POLYMAC_ERR_TAG_SIZE);
    assert_int_equal(polymac_aead_verify_truncated(&aead, tag, TAG + 1), POLYMAC_ERR_TAG_SIZE);
    assert_int_equal(polymac_aead_verify(&aead, zeros, TAG), POLYMAC_ERR_MISMATCH);
    assert_all_calls_answer(POLYMAC_ERR_IV_USED);
}

static void a_truncated_tag_is_checked_to_its_end(void **state)
{
    (void)state;
    for (size_t size = 1; size <= TAG; size++) {
        for (size_t wrong = 0; wrong <= size; wrong++) {
            begin(POLYMAC_BACKEND_AUTO);
            assert_ok(polymac_aead_decrypt(&aead, ciphertext, SIZE, out));
            tag[wrong] ^= 0x80;
            assert_int_equal(polymac_aead_verify_truncated(&aead, tag, size),
                             wrong < size ? POLYMAC_ERR_MISMATCH : POLYMAC_OK);
            tag[wrong] ^= 0x80;
        }
    }
}

static void open_leaves_no_forged_plaintext(void **state)
{
    (void)state;
    const struct {
        uint8_t *bytes;
        size_t size;
    } inputs[] = {{key, KEY}, {iv, IV}, {aad, AAD}, {ciphertext, SIZE}, {tag, TAG}};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        for (size_t bit = 0; bit < 8 * inputs[i].size; bit += inputs[i].size == SIZE ? 61 : 1) {
            memset(out, 1, SIZE);
            inputs[i].bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
            polymac_status status =
                polymac_open(key, KEY, iv, IV, aad, AAD, ciphertext, SIZE, out, tag, TAG);
            inputs[i].bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
            assert_int_equal(status, POLYMAC_ERR_MISMATCH);
            assert_same_bytes(out, zeros, SIZE);
        }
    }
}

static void a_refused_call_writes_nothing(void **state)
{
    (void)state;
    uint8_t room[TAG] = {0};
    memcpy(out, plaintext, SIZE);
    assert_int_equal(polymac_seal(key, 16, iv, IV, aad, AAD, out, SIZE, out, room, TAG),
                     POLYMAC_ERR_KEY_SIZE);
    assert_int_equal(polymac_seal(key, KEY, iv, 8, aad, AAD, out, SIZE, out, room, TAG),
                     POLYMAC_ERR_IV_SIZE);
    assert_int_equal(polymac_seal(key, KEY, iv, IV, NULL, AAD, out, SIZE, out, room, TAG),
                     POLYMAC_ERR_NULL);
    assert_int_equal(polymac_seal(key, KEY, iv, IV, aad, AAD, out, SIZE, out, room, TAG - 1),
                     POLYMAC_ERR_BUFFER);
    assert_int_equal(polymac_seal(key, KEY, iv, IV, aad, AAD, out, SIZE, out, NULL, TAG),
                     POLYMAC_ERR_NULL);
    assert_int_equal(polymac_open(key, KEY, iv, IV, aad, AAD, out, SIZE, out, tag, TAG - 1),
                     POLYMAC_ERR_TAG_SIZE);
    assert_int_equal(polymac_open(key, KEY, iv, IV, aad, AAD, out, SIZE, out, NULL, TAG),
                     POLYMAC_ERR_NULL);
    assert_memory_equal(out, plaintext, SIZE);
    assert_memory_equal(room, zeros, TAG);

    assert_ok(polymac_seal(key, KEY, iv, IV, NULL, 0, NULL, 0, NULL, room, TAG));
    assert_ok(polymac_open(key, KEY, iv, IV, NULL, 0, NULL, 0, NULL, room, TAG));
    assert_int_equal(polymac_open(key, KEY, iv, IV, NULL, 0, NULL, 0, NULL, tag, TAG),
                     POLYMAC_ERR_MISMATCH);
}

static void too_much_text_is_refused_at_once(void **state)
{
    (void)state;
    if (SIZE_MAX <= POLYMAC_AEAD_MAX_TEXT_SIZE) {
        skip();
    }
    const size_t sizes[] = {(size_t)(POLYMAC_AEAD_MAX_TEXT_SIZE + 1), SIZE_MAX};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        assert_int_equal(polymac_seal(key, KEY, iv, IV, aad, AAD, out, sizes[i], out, out, TAG),
                         POLYMAC_ERR_TOO_LONG);
        assert_int_equal(polymac_open(key, KEY, iv, IV, aad, AAD, out, sizes[i], out, tag, TAG),
                         POLYMAC_ERR_TOO_LONG);
    }
}

/* 256 GiB would take minutes, so the test moves the position by hand. */
static void the_keystream_runs_to_its_last_block(void **state)
{
    enum {
        BLOCKS = SIZE / BLOCK,
        LAST = BLOCKS * BLOCK
    };
    static const size_t cuts[] = {1, 63, BLOCK, 700, LAST};
    polymac_backend backend = backend_or_skip(state);
    uint8_t expected[LAST];
    pm_chacha20_portable(expected, NULL, (size_t)BLOCKS * BLOCK, key, 0 - (uint32_t)BLOCKS, iv);

    for (size_t i = 0; i < COUNT_OF(cuts); i++) {
        begin(backend);
        assert_ok(polymac_aead_encrypt(&aead, zeros, BLOCK, out));
        pm_aead_inside(&aead)->text_left = LAST;
        ((pm_chacha_state *)pm_aead_mode_state(pm_aead_inside(&aead)))->text_size =
            POLYMAC_AEAD_MAX_TEXT_SIZE - LAST;
        for (size_t at = 0; at < LAST; at += cuts[i]) {
            size_t cut = LAST - at < cuts[i] ? LAST - at : cuts[i];
            assert_ok(polymac_aead_encrypt(&aead, zeros, cut, out + at));
        }
        assert_memory_equal(out, expected, LAST);

        static polymac_aead copy;
        polymac_aead_copy(&copy, &aead);
        assert_ok(polymac_aead_final(&copy, out, TAG));
        assert_int_equal(polymac_aead_encrypt(&aead, zeros, 1, out), POLYMAC_ERR_TOO_LONG);
        assert_all_calls_answer(POLYMAC_ERR_TOO_LONG);
        assert_ok(polymac_aead_set_iv(&aead, iv, IV));
        assert_ok(polymac_aead_add_aad(&aead, aad, AAD));
        assert_seals_from(0);
    }
}

static bool state_holds_part_of(const uint8_t *secret, size_t size)
{
    enum {
        PART = 8
    };
    for (size_t from = 0; from + PART <= size; from += PART) {
        for (size_t at = 0; at + PART <= sizeof aead; at++) {
            if (aead.opaque[at] == secret[from] &&
                memcmp(aead.opaque + at, secret + from, PART) == 0) {
                return true;
            }
        }
    }
    return false;
}

static void secrets_are_wiped(void **state)
{
    polymac_backend backend = backend_or_skip(state);
    uint8_t keystream[3 * PM_CHACHA20_MAX_BATCH * BLOCK];
    pm_chacha20_portable(keystream, NULL, sizeof keystream, key, 0, iv);
    for (int finished = 0; finished <= 1; finished++) {
        memset(&aead, 0, sizeof aead);
        begin(backend);
        assert_ok(polymac_aead_encrypt(&aead, plaintext, 1001, out));
        assert_ok(polymac_aead_encrypt(&aead, plaintext, 100, out));
        assert_true(state_holds_part_of(keystream, sizeof keystream));
        if (finished) {
            assert_ok(polymac_aead_final(&aead, out, TAG));
            assert_false(state_holds_part_of(keystream, sizeof keystream));
        }
        assert_true(state_holds_part_of(key, KEY));
        polymac_aead_wipe(&aead);
        assert_false(state_holds_part_of(keystream, sizeof keystream));
        assert_false(state_holds_part_of(key, KEY));
        assert_false(state_holds_part_of(iv, IV));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_message_needs_a_key_and_a_new_iv),
                                       cmocka_unit_test(a_key_or_an_iv_abandons_the_message),
                                       cmocka_unit_test(a_rejected_call_loses_nothing),
                                       cmocka_unit_test(a_decryption_gives_out_no_tag),
                                       cmocka_unit_test(a_truncated_tag_is_checked_to_its_end),
                                       cmocka_unit_test(open_leaves_no_forged_plaintext),
                                       cmocka_unit_test(a_refused_call_writes_nothing),
                                       cmocka_unit_test(too_much_text_is_refused_at_once),
                                       ON_EACH_BACKEND(the_keystream_runs_to_its_last_block),
                                       ON_EACH_BACKEND(secrets_are_wiped)};
    return cmocka_run_group_tests(tests, set_up, NULL);
}
