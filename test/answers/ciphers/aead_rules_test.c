/* What the library's ciphers refuse, and what they leave behind. */
#include "answers/ciphers/genuine.h"
#include "cipher/aead.h"
#include "cipher/aead_chacha.h"
#include "cipher/gcm.h"
#include "support/guard.h"

static polymac_aead aead;

static uint64_t limit(void)
{
    return is_siv(cipher)   ? UINT64_C(1) << 36
           : is_gcm(cipher) ? (UINT64_C(1) << 36) - 32
                            : (UINT64_C(1) << 38) - 64;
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

static void assert_text_calls_answer(polymac_status status)
{
    assert_int_equal(polymac_aead_encrypt(&aead, plaintext, 1, out), status);
    assert_int_equal(polymac_aead_decrypt(&aead, ciphertext, 1, out), status);
    assert_int_equal(polymac_aead_final(&aead, out, TAG), status);
    assert_int_equal(polymac_aead_verify(&aead, tag, TAG), status);
}

static void assert_all_calls_answer(polymac_status status)
{
    assert_int_equal(polymac_aead_add_aad(&aead, aad, AAD), status);
    assert_text_calls_answer(status);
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

enum {
    BLOCK = PM_CHACHA20_BLOCK_SIZE,
    LAST = SIZE / BLOCK * BLOCK,
    THREE_BATCHES = 3 * PM_CHACHA20_MAX_BATCH * BLOCK
};

/* As if so many whole blocks had been encrypted, which would take minutes. */
static void begin_at(uint64_t position)
{
    begin();
    assert_ok(polymac_aead_encrypt(&aead, zeros, BLOCK, out));
    pm_aead *inside = pm_aead_inside(&aead);
    pm_gcm *gcm = pm_aead_mode_state(inside);
    pm_chacha_state *chacha = pm_aead_mode_state(inside);
    uint64_t *text_size = is_gcm(cipher) ? &gcm->message.core.text_size : &chacha->text_size;
    inside->text_left -= position - *text_size;
    *text_size = position;
}

/* The carry into the sign bit falls in each lane, and the text ends at each byte of a batch. */
static void chacha20_counts_past_2_to_the_31(void **state)
{
    static const uint8_t text[THREE_BATCHES];
    static uint8_t expected[THREE_BATCHES];
    static uint8_t actual[THREE_BATCHES];
    (void)state;
    for (size_t before = BLOCK; before <= THREE_BATCHES; before += BLOCK) {
        const uint64_t position = (UINT64_C(1) << 37) - BLOCK - before;
        model_crypt(&(aead_input){cipher, key, iv, iv_size, NULL, 0, text, THREE_BATCHES}, position,
                    expected);
        for (size_t size = before - before / BLOCK % BLOCK; size <= THREE_BATCHES; size += BLOCK) {
            begin_at(position);
            assert_ok(polymac_aead_encrypt(&aead, text, size, actual));
            assert_same_bytes(actual, expected, size);
        }
    }
}

static void the_keystream_runs_to_its_last_block(void **state)
{
    static const size_t cuts[] = {1, 63, BLOCK, 700, LAST};
    (void)state;
    uint8_t expected[LAST];
    model_crypt(&(aead_input){cipher, key, iv, iv_size, NULL, 0, zeros, LAST}, limit() - LAST,
                expected);

    for (size_t i = 0; i < COUNT_OF(cuts); i++) {
        begin_at(limit() - LAST);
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
    assert_int_equal(polymac_cipher_max_text_size(cipher), limit());
    assert_int_equal(polymac_cipher_can_stream(cipher), streams(cipher));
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

/* ---- All of the text in one call ---- */

typedef enum way {
    PLAIN_KEY,
    PREPARED_KEY,
    STATE
} way;

typedef struct call {
    const uint8_t *iv;
    size_t iv_size;
    const uint8_t *aad;
    uint64_t aad_size;
    const uint8_t *in;
    uint64_t size;
    uint8_t *out, *tag;
    size_t tag_size;
} call;

static polymac_cipher_key prepared;

static polymac_status answer(way by, bool sealing, call c)
{
#define REST                                                                                       \
    c.iv, c.iv_size, c.aad, (size_t)c.aad_size, c.in, (size_t)c.size, c.out, c.tag, c.tag_size
    if (by == STATE) {
        return sealing ? polymac_aead_seal(&aead, REST) : polymac_aead_open(&aead, REST);
    }
    if (by == PREPARED_KEY) {
        return sealing ? polymac_cipher_key_seal(&prepared, REST)
                       : polymac_cipher_key_open(&prepared, REST);
    }
    return sealing ? polymac_cipher_seal(cipher, key, key_size, REST)
                   : polymac_cipher_open(cipher, key, key_size, REST);
}

/* With no iv, it goes on with the state's message. */
static call rest_of_text(const uint8_t *in, size_t size, uint8_t *tag_room)
{
    return (call){.in = in, .size = size, .out = out, .tag = tag_room, .tag_size = TAG};
}

/* Text that is too long lies at an inaccessible page. AES-GCM-SIV's AAD has the text's limit. */
static void a_refused_call_touches_nothing(void **state)
{
    uint8_t room[TAG] = {0};
    test_guarded memory = test_guarded_new(1);
    uint8_t *end = memory.end;
    const struct {
        call refused;
        polymac_status status;
    } cases[] = {{{iv, 0, aad, AAD, out, SIZE, out, room, TAG}, POLYMAC_ERR_IV_SIZE},
                 {{NULL, iv_size, aad, AAD, out, SIZE, out, room, TAG}, POLYMAC_ERR_NULL},
                 {{iv, iv_size, NULL, AAD, out, SIZE, out, room, TAG}, POLYMAC_ERR_NULL},
                 {{iv, iv_size, aad, AAD, out, SIZE, out, NULL, TAG}, POLYMAC_ERR_NULL},
                 {{NULL, 0, NULL, 0, out, SIZE, NULL, room, TAG}, POLYMAC_ERR_NULL},
                 {{iv, iv_size, aad, AAD, out, SIZE, out, room, TAG - 1}, POLYMAC_ERR_BUFFER},
                 {{NULL, 0, NULL, 0, out, SIZE, out, room, TAG - 1}, POLYMAC_ERR_BUFFER},
                 {{iv, iv_size, aad, AAD, end, limit() + 1, end, end, TAG}, POLYMAC_ERR_TOO_LONG},
                 {{iv, iv_size, aad, AAD, end, UINT64_MAX, end, end, TAG}, POLYMAC_ERR_TOO_LONG},
                 {{iv, iv_size, end, limit() + 1, NULL, 0, NULL, room, TAG}, POLYMAC_ERR_TOO_LONG}};
    const size_t count = COUNT_OF(cases) - (SIZE_MAX < limit() ? 3 : !is_siv(cipher));
    (void)state;
    begin();
    assert_ok(polymac_cipher_key_init(&prepared, cipher, key, key_size, test_backend()));
    memcpy(out, plaintext, SIZE);
    for (size_t i = 0; i < count; i++) {
        polymac_status status = cases[i].status;
        for (way by = PLAIN_KEY; by <= STATE; by++) {
            assert_int_equal(answer(by, true, cases[i].refused), status);
            assert_int_equal(answer(by, false, cases[i].refused),
                             status == POLYMAC_ERR_BUFFER ? POLYMAC_ERR_TAG_SIZE : status);
        }
    }
    assert_int_equal(
        polymac_cipher_seal(cipher, key, 15, iv, iv_size, aad, AAD, out, SIZE, out, room, TAG),
        POLYMAC_ERR_KEY_SIZE);
    assert_memory_equal(out, plaintext, SIZE);
    assert_memory_equal(room, zeros, TAG);

    assert_ok(answer(STATE, true, rest_of_text(plaintext, SIZE, room)));
    assert_memory_equal(room, tag, TAG);
    assert_int_equal(answer(STATE, true, rest_of_text(plaintext, SIZE, room)), POLYMAC_ERR_IV_USED);

    if (is_siv(cipher) && SIZE_MAX > limit()) {
        begin();
        assert_int_equal(polymac_aead_add_aad(&aead, end, (size_t)limit() - AAD + 1),
                         POLYMAC_ERR_TOO_LONG);
        assert_int_equal(answer(STATE, true, rest_of_text(NULL, 0, room)), POLYMAC_ERR_TOO_LONG);
    }
    test_guarded_free(memory);
}

static void one_call_leaves_nothing_of_a_forgery(void **state)
{
    uint8_t room[TAG];
    const call empty = {iv, iv_size, .tag = room, .tag_size = TAG};
    (void)state;
    begin(); /* an iv abandons this message */
    assert_ok(polymac_cipher_key_init(&prepared, cipher, key, key_size, test_backend()));
    for (way by = PLAIN_KEY; by <= STATE; by++) {
        call opening = {iv, iv_size, aad, AAD, ciphertext, SIZE, out, tag, TAG};
        assert_ok(answer(by, false, opening));
        opening.aad_size--;
        assert_int_equal(answer(by, false, opening), POLYMAC_ERR_MISMATCH);
        assert_memory_equal(out, zeros, SIZE);

        assert_ok(answer(by, true, empty));
        assert_ok(answer(by, false, empty));
        room[0] ^= 1;
        assert_int_equal(answer(by, false, empty), POLYMAC_ERR_MISMATCH);
    }
}

static void one_call_needs_a_key(void **state)
{
    const call whole = {iv, iv_size, aad, AAD, ciphertext, SIZE, out, tag, TAG};
    (void)state;
    begin();
    polymac_aead_wipe(&aead);
    assert_int_equal(answer(STATE, false, whole), POLYMAC_ERR_NO_KEY);

    memset(&prepared, 0, sizeof prepared);
    assert_ok(polymac_cipher_key_init(&prepared, cipher, key, key_size, test_backend()));
    assert_ok(answer(PREPARED_KEY, false, whole));
    polymac_cipher_key_wipe(&prepared);
    assert_memory_equal(&prepared, &(polymac_cipher_key){{0}}, sizeof prepared);
    assert_int_equal(answer(PREPARED_KEY, true, whole), POLYMAC_ERR_NO_KEY);

    memset(&prepared, 0xa5, sizeof prepared);
    assert_int_equal(polymac_cipher_key_init(&prepared, cipher, key, key_size + 1, test_backend()),
                     POLYMAC_ERR_KEY_SIZE);
    assert_int_equal(polymac_cipher_key_init(&prepared, cipher, NULL, key_size, test_backend()),
                     POLYMAC_ERR_NULL);
    assert_int_equal(answer(PREPARED_KEY, false, whole), POLYMAC_ERR_NO_KEY);
    polymac_cipher_key_wipe(&prepared);
}

static void one_call_can_follow_aad_but_no_text(void **state)
{
    (void)state;
    begin();
    assert_int_equal(answer(STATE, false, rest_of_text(ciphertext, SIZE - 1, tag)),
                     POLYMAC_ERR_MISMATCH);
    assert_memory_equal(out, zeros, SIZE - 1);
    assert_ok(polymac_aead_set_iv(&aead, iv, iv_size));
    assert_ok(polymac_aead_add_aad(&aead, aad, 3));
    assert_ok(polymac_aead_open(&aead, NULL, 0, aad + 3, AAD - 3, ciphertext, SIZE, out, tag, TAG));

    begin();
    if (streams(cipher)) {
        assert_ok(polymac_aead_decrypt(&aead, ciphertext, 1, out));
        assert_int_equal(answer(STATE, false, rest_of_text(ciphertext + 1, SIZE - 1, tag)),
                         POLYMAC_ERR_ORDER);
    } else {
        assert_text_calls_answer(POLYMAC_ERR_TWO_PASSES);
        assert_ok(answer(STATE, false, rest_of_text(ciphertext, SIZE, tag)));
        assert_memory_equal(out, plaintext, SIZE);
    }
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

#define RULE(test) cmocka_unit_test_setup(test, draw_genuine)

int main(void)
{
    test_backend();
    const struct CMUnitTest rules[] = {
        RULE(the_table_describes_the_cipher), RULE(a_refused_call_touches_nothing),
        RULE(one_call_leaves_nothing_of_a_forgery), RULE(one_call_needs_a_key),
        RULE(one_call_can_follow_aad_but_no_text)};
    const struct CMUnitTest streamed[] = {RULE(each_message_needs_a_key_and_a_new_iv),
                                          RULE(a_key_abandons_the_message),
                                          RULE(a_rejected_call_loses_nothing),
                                          RULE(a_decryption_gives_out_no_tag),
                                          RULE(a_truncated_tag_is_checked_to_its_end),
                                          RULE(the_keystream_runs_to_its_last_block),
                                          RULE(secrets_are_wiped)};
    const struct CMUnitTest first[] = {RULE(calls_that_name_no_cipher_mean_this_one),
                                       RULE(chacha20_counts_past_2_to_the_31)};
    return RUN_FOR_EACH(is_any, rules) || RUN_FOR_EACH(streams, streamed) ||
           RUN_FOR_EACH(is_the_first, first);
}
