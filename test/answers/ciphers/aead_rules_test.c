/* What the library's ciphers refuse, and what they leave behind. */
#include "answers/ciphers/each.h"
#include "answers/ciphers/model.h"
#include "cipher/aead.h"
#include "cipher/aead_chacha.h"
#include "cipher/gcm.h"
#include "support/guard.h"
#include "support/random.h"

enum {
    TAG = POLYMAC_AEAD_TAG_SIZE,
    MAX_IV = POLYMAC_AEAD_MAX_IV_SIZE,
    AAD = 13,
    SIZE = 1500
};

/* A genuine message. The key and the iv have a spare byte, for sizes that are too long. */
static uint8_t key[POLYMAC_AEAD_MAX_KEY_SIZE + 1], iv[MAX_IV + 1], aad[AAD], plaintext[SIZE],
    ciphertext[SIZE], tag[TAG + 1];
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
    assert_ok(polymac_cipher_seal(cipher, key, key_size, iv, iv_size, aad, AAD, plaintext, SIZE,
                                  ciphertext, tag, TAG));
    return 0;
}

static void begin(void)
{
    polymac_aead_init_with(&aead, cipher, test_backend());
    assert_ok(polymac_aead_set_key(&aead, key, key_size));
    assert_ok(polymac_aead_set_iv(&aead, iv, iv_size));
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
    polymac_aead_init_with(&aead, cipher, test_backend());
    assert_all_calls_answer(POLYMAC_ERR_NO_KEY);
    assert_ok(polymac_aead_set_key(&aead, zeros, key_size));
    assert_all_calls_answer(POLYMAC_ERR_NO_IV);

    assert_ok(polymac_aead_set_iv(&aead, iv, iv_size));
    assert_ok(polymac_aead_set_key(&aead, key, key_size));
    assert_ok(polymac_aead_add_aad(&aead, aad, AAD));
    assert_seals_from(0);
    assert_all_calls_answer(POLYMAC_ERR_IV_USED);

    polymac_aead_wipe(&aead);
    assert_all_calls_answer(POLYMAC_ERR_NO_KEY);
}

static void a_key_abandons_the_message(void **state)
{
    (void)state;
    begin();
    assert_ok(polymac_aead_decrypt(&aead, ciphertext, 700, out));
    assert_ok(polymac_aead_set_key(&aead, key, key_size));
    assert_all_calls_answer(POLYMAC_ERR_IV_USED);
}

static void a_rejected_call_loses_nothing(void **state)
{
    (void)state;
    uint8_t room[TAG];
    begin();
    assert_ok(polymac_aead_encrypt(&aead, plaintext, 100, out));

    assert_int_equal(polymac_aead_set_key(&aead, key, key_size - 1), POLYMAC_ERR_KEY_SIZE);
    assert_int_equal(polymac_aead_set_key(&aead, key, key_size + 1), POLYMAC_ERR_KEY_SIZE);
    assert_int_equal(polymac_aead_set_key(&aead, NULL, key_size), POLYMAC_ERR_NULL);
    assert_int_equal(polymac_aead_set_iv(&aead, iv, 0), POLYMAC_ERR_IV_SIZE);
    assert_int_equal(polymac_aead_set_iv(&aead, iv, MAX_IV + 1), POLYMAC_ERR_IV_SIZE);
    assert_int_equal(polymac_aead_set_iv(&aead, NULL, iv_size), POLYMAC_ERR_NULL);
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
    begin();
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
            begin();
            assert_ok(polymac_aead_decrypt(&aead, ciphertext, SIZE, out));
            tag[wrong] ^= 0x80;
            assert_int_equal(polymac_aead_verify_truncated(&aead, tag, size),
                             wrong < size ? POLYMAC_ERR_MISMATCH : POLYMAC_OK);
            tag[wrong] ^= 0x80;
        }
    }
}

static void a_refused_call_writes_nothing(void **state)
{
    (void)state;
    uint8_t room[TAG] = {0};
    memcpy(out, plaintext, SIZE);
    assert_int_equal(
        polymac_cipher_seal(cipher, key, 15, iv, iv_size, aad, AAD, out, SIZE, out, room, TAG),
        POLYMAC_ERR_KEY_SIZE);
    assert_int_equal(
        polymac_cipher_seal(cipher, key, key_size, iv, 0, aad, AAD, out, SIZE, out, room, TAG),
        POLYMAC_ERR_IV_SIZE);
    assert_int_equal(polymac_cipher_seal(cipher, key, key_size, iv, iv_size, NULL, AAD, out, SIZE,
                                         out, room, TAG),
                     POLYMAC_ERR_NULL);
    assert_int_equal(polymac_cipher_seal(cipher, key, key_size, iv, iv_size, aad, AAD, out, SIZE,
                                         out, room, TAG - 1),
                     POLYMAC_ERR_BUFFER);
    assert_int_equal(polymac_cipher_seal(cipher, key, key_size, iv, iv_size, aad, AAD, out, SIZE,
                                         out, NULL, TAG),
                     POLYMAC_ERR_NULL);
    assert_int_equal(polymac_cipher_open(cipher, key, key_size, iv, iv_size, aad, AAD, out, SIZE,
                                         out, tag, TAG - 1),
                     POLYMAC_ERR_TAG_SIZE);
    assert_int_equal(polymac_cipher_open(cipher, key, key_size, iv, iv_size, aad, AAD, out, SIZE,
                                         out, NULL, TAG),
                     POLYMAC_ERR_NULL);
    assert_memory_equal(out, plaintext, SIZE);
    assert_memory_equal(room, zeros, TAG);

    assert_ok(
        polymac_cipher_seal(cipher, key, key_size, iv, iv_size, NULL, 0, NULL, 0, NULL, room, TAG));
    assert_ok(
        polymac_cipher_open(cipher, key, key_size, iv, iv_size, NULL, 0, NULL, 0, NULL, room, TAG));
    assert_int_equal(
        polymac_cipher_open(cipher, key, key_size, iv, iv_size, NULL, 0, NULL, 0, NULL, tag, TAG),
        POLYMAC_ERR_MISMATCH);
}

static void a_prepared_key_can_be_absent(void **state)
{
    polymac_cipher_key prepared = {{0}};
    (void)state;
    assert_ok(polymac_cipher_key_init(&prepared, cipher, key, key_size, test_backend()));
    assert_ok(
        polymac_cipher_key_open(&prepared, iv, iv_size, aad, AAD, ciphertext, SIZE, out, tag, TAG));
    assert_int_equal(polymac_cipher_key_open(&prepared, iv, iv_size, aad, AAD - 1, ciphertext, SIZE,
                                             out, tag, TAG),
                     POLYMAC_ERR_MISMATCH);
    assert_memory_equal(out, zeros, SIZE);
    polymac_cipher_key_wipe(&prepared);
    for (size_t at = 0; at < sizeof prepared; at++) {
        assert_int_equal(prepared.opaque[at], 0);
    }
    assert_int_equal(
        polymac_cipher_key_seal(&prepared, iv, iv_size, aad, AAD, plaintext, SIZE, out, tag, TAG),
        POLYMAC_ERR_NO_KEY);

    memset(&prepared, 0xa5, sizeof prepared);
    assert_int_equal(polymac_cipher_key_init(&prepared, cipher, key, key_size + 1, test_backend()),
                     POLYMAC_ERR_KEY_SIZE);
    assert_int_equal(polymac_cipher_key_init(&prepared, cipher, NULL, key_size, test_backend()),
                     POLYMAC_ERR_NULL);
    assert_int_equal(
        polymac_cipher_key_open(&prepared, iv, iv_size, aad, AAD, ciphertext, SIZE, out, tag, TAG),
        POLYMAC_ERR_NO_KEY);
    polymac_cipher_key_wipe(&prepared);
}

static uint64_t limit(void)
{
    return is_siv(cipher)   ? UINT64_C(1) << 36
           : is_gcm(cipher) ? (UINT64_C(1) << 36) - 32
                            : (UINT64_C(1) << 38) - 64;
}

/* No byte is touched: the text is at an inaccessible page. */
static void too_much_text_is_refused_unread(void **state)
{
    (void)state;
    assert_int_equal(polymac_cipher_max_text_size(cipher), limit());
    test_guarded memory = test_guarded_new(1);
    const uint64_t sizes[] = {limit() + 1, UINT64_MAX};
    for (size_t i = 0; i < COUNT_OF(sizes) && sizes[i] <= SIZE_MAX; i++) {
        size_t size = (size_t)sizes[i];
        assert_int_equal(polymac_cipher_seal(cipher, key, key_size, iv, iv_size, aad, AAD,
                                             memory.end, size, memory.end, memory.end, TAG),
                         POLYMAC_ERR_TOO_LONG);
        assert_int_equal(polymac_cipher_open(cipher, key, key_size, iv, iv_size, aad, AAD,
                                             memory.end, size, memory.end, tag, TAG),
                         POLYMAC_ERR_TOO_LONG);
    }
    test_guarded_free(memory);
}

/* So much text would take minutes. A whole number of blocks has been encrypted. */
static void skip_to(uint64_t position)
{
    pm_aead *inside = pm_aead_inside(&aead);
    pm_gcm *gcm = pm_aead_mode_state(inside);
    pm_chacha_state *chacha = pm_aead_mode_state(inside);
    uint64_t *text_size = is_gcm(cipher) ? &gcm->message.core.text_size : &chacha->text_size;
    inside->text_left -= position - *text_size;
    *text_size = position;
}

static void the_keystream_runs_to_its_last_block(void **state)
{
    enum {
        BLOCK = PM_CHACHA20_BLOCK_SIZE,
        LAST = SIZE / BLOCK * BLOCK
    };
    static const size_t cuts[] = {1, 63, BLOCK, 700, LAST};
    (void)state;
    uint8_t expected[LAST];
    model_crypt(&(aead_input){cipher, key, iv, iv_size, NULL, 0, zeros, LAST}, limit() - LAST,
                expected);

    for (size_t i = 0; i < COUNT_OF(cuts); i++) {
        begin();
        assert_ok(polymac_aead_encrypt(&aead, zeros, BLOCK, out));
        skip_to(limit() - LAST);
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
        assert_ok(polymac_aead_set_iv(&aead, iv, iv_size));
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

/* test/secrets looks for what else was derived from the key. */
static void secrets_are_wiped(void **state)
{
    (void)state;
    uint8_t keystream[SIZE];
    model_crypt(&(aead_input){cipher, key, iv, iv_size, NULL, 0, zeros, SIZE}, 0, keystream);
    for (int finished = 0; finished <= 1; finished++) {
        memset(&aead, 0, sizeof aead);
        begin();
        assert_ok(polymac_aead_encrypt(&aead, plaintext, 1001, out));
        assert_ok(polymac_aead_encrypt(&aead, plaintext, 100, out));
        assert_true(state_holds_part_of(keystream, sizeof keystream));
        if (finished) {
            assert_ok(polymac_aead_final(&aead, out, TAG));
            assert_false(state_holds_part_of(keystream, sizeof keystream));
        }
        assert_true(state_holds_part_of(iv, iv_size));
        assert_true(state_holds_part_of(key, key_size) || is_gcm(cipher)); /* it may be sliced */
        polymac_aead_wipe(&aead);
        assert_false(state_holds_part_of(keystream, sizeof keystream));
        assert_false(state_holds_part_of(key, key_size));
        assert_false(state_holds_part_of(iv, iv_size));
    }
}

static void the_table_describes_the_cipher(void **state)
{
    (void)state;
    assert_ptr_equal(polymac_cipher_find(polymac_cipher_name(cipher)), cipher);
    assert_true(polymac_cipher_state_size(cipher) <= sizeof(polymac_aead));
    assert_true(key_size <= POLYMAC_AEAD_MAX_KEY_SIZE);
    begin();
    for (size_t size = 0; size <= MAX_IV + 1; size++) {
        bool is_taken = is_gcm(cipher) ? size != 0 && size <= MAX_IV : size == iv_size;
        polymac_status expected = is_taken ? POLYMAC_OK : POLYMAC_ERR_IV_SIZE;
        assert_int_equal(polymac_cipher_check_iv_size(cipher, size), expected);
        assert_int_equal(polymac_aead_set_iv(&aead, iv, size), expected);
        assert_int_equal(polymac_aead_set_key(&aead, zeros, size),
                         size == key_size ? POLYMAC_OK : POLYMAC_ERR_KEY_SIZE);
    }
}

static void one_call_takes_all_of_the_text(void **state)
{
    uint8_t computed[TAG];
    (void)state;
    begin();
    assert_int_equal(
        polymac_aead_seal(&aead, NULL, 0, NULL, 0, plaintext, SIZE, out, computed, TAG - 1),
        POLYMAC_ERR_BUFFER);
    assert_int_equal(
        polymac_aead_open(&aead, NULL, 0, NULL, 0, ciphertext, SIZE, out, tag, TAG - 1),
        POLYMAC_ERR_TAG_SIZE);
    assert_int_equal(polymac_aead_open(&aead, NULL, 0, NULL, 0, ciphertext, SIZE, NULL, tag, TAG),
                     POLYMAC_ERR_NULL);
    assert_ok(polymac_aead_seal(&aead, NULL, 0, NULL, 0, plaintext, SIZE, out, computed, TAG));
    assert_memory_equal(computed, tag, TAG);
    assert_int_equal(
        polymac_aead_seal(&aead, NULL, 0, NULL, 0, plaintext, SIZE, out, computed, TAG),
        POLYMAC_ERR_IV_USED);
    begin();
    assert_int_equal(
        polymac_aead_open(&aead, NULL, 0, NULL, 0, ciphertext, SIZE - 1, out, tag, TAG),
        POLYMAC_ERR_MISMATCH);
    assert_memory_equal(out, zeros, SIZE - 1);

    /* An iv abandons a message, and without one the AAD goes on. */
    begin();
    assert_int_equal(polymac_aead_open(&aead, iv, 0, aad, AAD, ciphertext, SIZE, out, tag, TAG),
                     POLYMAC_ERR_IV_SIZE);
    assert_int_equal(
        polymac_aead_open(&aead, NULL, iv_size, aad, AAD, ciphertext, SIZE, out, tag, TAG),
        POLYMAC_ERR_NULL);
    assert_ok(polymac_aead_open(&aead, iv, iv_size, aad, AAD, ciphertext, SIZE, out, tag, TAG));
    assert_ok(polymac_aead_set_iv(&aead, iv, iv_size));
    assert_ok(polymac_aead_add_aad(&aead, aad, 3));
    assert_ok(polymac_aead_open(&aead, NULL, 0, aad + 3, AAD - 3, ciphertext, SIZE, out, tag, TAG));
    polymac_aead_wipe(&aead);
    assert_int_equal(
        polymac_aead_open(&aead, iv, iv_size, aad, AAD, ciphertext, SIZE, out, tag, TAG),
        POLYMAC_ERR_NO_KEY);

    begin();
    assert_int_equal(polymac_cipher_can_stream(cipher), streams(cipher));
    if (streams(cipher)) {
        assert_ok(polymac_aead_decrypt(&aead, ciphertext, 1, out));
        assert_int_equal(
            polymac_aead_open(&aead, NULL, 0, NULL, 0, ciphertext + 1, SIZE - 1, out, tag, TAG),
            POLYMAC_ERR_ORDER);
    }
}

static void two_passes_cannot_stream(void **state)
{
    (void)state;
    begin();
    assert_int_equal(polymac_aead_encrypt(&aead, plaintext, SIZE, out), POLYMAC_ERR_TWO_PASSES);
    assert_int_equal(polymac_aead_decrypt(&aead, ciphertext, SIZE, out), POLYMAC_ERR_TWO_PASSES);
    assert_int_equal(polymac_aead_final(&aead, out, TAG), POLYMAC_ERR_TWO_PASSES);
    assert_int_equal(polymac_aead_verify(&aead, tag, TAG), POLYMAC_ERR_TWO_PASSES);
    assert_ok(polymac_aead_open(&aead, NULL, 0, NULL, 0, ciphertext, SIZE, out, tag, TAG));
    assert_memory_equal(out, plaintext, SIZE);
}

/* AAD has the text's limit. */
static void too_much_aad_is_refused_unread(void **state)
{
    (void)state;
    test_guarded memory = test_guarded_new(1);
    if (SIZE_MAX > limit()) {
        size_t most = (size_t)limit();
        assert_int_equal(polymac_cipher_seal(cipher, key, key_size, iv, iv_size, memory.end,
                                             most + 1, NULL, 0, NULL, out, TAG),
                         POLYMAC_ERR_TOO_LONG);
        begin();
        assert_int_equal(polymac_aead_add_aad(&aead, memory.end, most - AAD + 1),
                         POLYMAC_ERR_TOO_LONG);
        assert_int_equal(polymac_aead_seal(&aead, NULL, 0, NULL, 0, NULL, 0, NULL, out, TAG),
                         POLYMAC_ERR_TOO_LONG);
    }
    test_guarded_free(memory);
}

static bool is_the_first(const polymac_cipher *candidate)
{
    return candidate == polymac_cipher_find("chacha20-poly1305");
}

static void calls_that_name_no_cipher_mean_this_one(void **state)
{
    (void)state;
    uint8_t computed[TAG];
    assert_ok(
        polymac_seal(key, key_size, iv, iv_size, aad, AAD, plaintext, SIZE, out, computed, TAG));
    assert_memory_equal(computed, tag, TAG);
    assert_ok(polymac_open(key, key_size, iv, iv_size, aad, AAD, out, SIZE, out, tag, TAG));
    assert_memory_equal(out, plaintext, SIZE);
    polymac_aead_init(&aead, test_backend());
    assert_int_equal(polymac_aead_backend(&aead), test_backend());
    assert_ok(polymac_aead_set_key(&aead, key, key_size));
    assert_ok(polymac_aead_set_iv(&aead, iv, iv_size));
    assert_ok(polymac_aead_add_aad(&aead, aad, AAD));
    assert_seals_from(0);
    assert_true(polymac_cipher_find(NULL) == NULL && polymac_cipher_find("ChaCha20") == NULL);
}

#define RULE(test) cmocka_unit_test_setup(test, set_up)

int main(void)
{
    test_backend();
    const struct CMUnitTest rules[] = {
        RULE(the_table_describes_the_cipher), RULE(a_refused_call_writes_nothing),
        RULE(a_prepared_key_can_be_absent), RULE(one_call_takes_all_of_the_text),
        RULE(too_much_text_is_refused_unread)};
    const struct CMUnitTest streamed[] = {RULE(each_message_needs_a_key_and_a_new_iv),
                                          RULE(a_key_abandons_the_message),
                                          RULE(a_rejected_call_loses_nothing),
                                          RULE(a_decryption_gives_out_no_tag),
                                          RULE(a_truncated_tag_is_checked_to_its_end),
                                          RULE(the_keystream_runs_to_its_last_block),
                                          RULE(secrets_are_wiped)};
    const struct CMUnitTest siv[] = {RULE(two_passes_cannot_stream),
                                     RULE(too_much_aad_is_refused_unread)};
    const struct CMUnitTest first[] = {RULE(calls_that_name_no_cipher_mean_this_one)};
    return RUN_FOR_EACH(is_any, rules) || RUN_FOR_EACH(streams, streamed) ||
           RUN_FOR_EACH(is_siv, siv) || RUN_FOR_EACH(is_the_first, first);
}
