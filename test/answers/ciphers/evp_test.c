/* The provider's ciphers: each rule that docs/cipher.md states. */
#include "answers/ciphers/evp.h"
#include "answers/ciphers/genuine.h"
#include "support/guard.h"

#include <openssl/core_dispatch.h>
#include <openssl/core_names.h>
#include <openssl/provider.h>

enum {
    COUNTER = EVP_GCM_TLS_EXPLICIT_IV_LEN
};

static OSSL_LIB_CTX *library;
static EVP_CIPHER_CTX *context; /* ours, and new for each test */
static int length;

static int set_up(void **state)
{
    context = evp_ours(library, cipher);
    return draw_genuine(state);
}

static int tear_down(void **state)
{
    (void)state;
    EVP_CIPHER_CTX_free(context);
    context = NULL;
    test_take_errors();
    return 0;
}

static bool keeps_iv(const polymac_cipher *candidate)
{
    return candidate == polymac_cipher_find("ChaCha20-Poly1305");
}

static bool spends_iv(const polymac_cipher *candidate)
{
    return is_gcm(candidate) || is_xchacha(candidate);
}

static bool has_records(const polymac_cipher *candidate)
{
    return keeps_iv(candidate) || is_gcm(candidate);
}

static bool needs_whole_tag(const polymac_cipher *candidate)
{
    return is_xchacha(candidate) || is_siv(candidate);
}

static bool init(const uint8_t *new_key, const uint8_t *new_iv, bool sealing)
{
    return EVP_CipherInit_ex2(context, NULL, new_key, new_iv, sealing, NULL);
}

static bool update(uint8_t *to, const uint8_t *from, size_t size)
{
    return EVP_CipherUpdate(context, to, &length, from, (int)size);
}

static bool final(void)
{
    return EVP_CipherFinal_ex(context, out, &length);
}

static bool control(int type, size_t size, void *data)
{
    return EVP_CIPHER_CTX_ctrl(context, type, (int)size, data) > 0;
}

static bool set_tag(const uint8_t *expected)
{
    return control(EVP_CTRL_AEAD_SET_TAG, TAG, (void *)expected);
}

static __attribute__((format(printf, 2, 3))) void assert_refused(bool succeeded, const char *format,
                                                                 ...)
{
    char message[200];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    const char *errors = test_take_errors();
    if (succeeded || strstr(errors, message) == NULL) {
        fail_msg("expected a failure with \"%s\", and got \"%s\"", message, errors);
    }
}

static void assert_tag_is(const uint8_t *expected)
{
    uint8_t computed[TAG];
    assert_true(control(EVP_CTRL_AEAD_GET_TAG, TAG, computed));
    assert_memory_equal(computed, expected, TAG);
}

static void feed(const uint8_t *text)
{
    assert_true(update(NULL, aad, AAD) && update(out, text, SIZE));
}

static void assert_seals(void)
{
    feed(plaintext);
    assert_memory_equal(out, ciphertext, SIZE);
    assert_true(final());
    assert_tag_is(tag);
}

/* ---- Every cipher ---- */

static void wrong_sizes_are_named(void **state)
{
    const char *right = is_gcm(cipher) ? "1 to 128" : is_xchacha(cipher) ? "24" : "12";
    size_t wrong = 20;
    OSSL_PARAM params[] = {OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_KEYLEN, &wrong), OSSL_PARAM_END};
    (void)state;
    assert_refused(control(EVP_CTRL_AEAD_SET_IVLEN, 0, NULL), "an iv of %s bytes, not 0", right);
    assert_refused(control(EVP_CTRL_AEAD_SET_IVLEN, 129, NULL), "an iv of %s bytes, not 129",
                   right);
    assert_refused(EVP_CIPHER_CTX_set_params(context, params),
                   "%s takes a key of %zu bytes, not 20", polymac_cipher_name(cipher), key_size);
    assert_refused(control(EVP_CTRL_AEAD_SET_TAG, 17, NULL), "%s16 bytes, not 17",
                   needs_whole_tag(cipher) ? "a tag of " : "1 to ");
    assert_refused(set_tag(tag), "only when decrypting");
    assert_refused(update(out, NULL, 1), "the input of 1 bytes is null");
    assert_true(init(key, iv, true));
    assert_seals();
}

static void a_tag_must_exist(void **state)
{
    (void)state;
    assert_true(init(key, iv, true));
    feed(plaintext);
    assert_refused(control(EVP_CTRL_AEAD_GET_TAG, TAG, out), "only after the final");

    assert_true(init(key, iv, false));
    feed(ciphertext);
    assert_refused(final(), "tag not set: set 'tag' before the final");
    assert_int_equal(set_tag(NULL), !is_gcm(cipher));
    /* Only with ChaCha20-Poly1305 can OpenSSL do without one. */
    assert_refused(final(), keeps_iv(cipher)
                                ? "'replace = no' in polymac's section, or POLYMAC_REPLACE=no"
                                : "the final of a decryption\n");
    assert_true(set_tag(tag) && final());
}

static void late_aad_is_refused(void **state)
{
    (void)state;
    assert_true(init(key, iv, true));
    assert_true(update(NULL, NULL, SIZE)); /* as for CCM */
    feed(plaintext);
    assert_refused(update(NULL, aad, 1), "all AAD must come before the text");
    assert_int_equal(EVP_Cipher(context, NULL, NULL, 0), 0);
    assert_tag_is(tag);
}

/* Else a caller could learn the right tag of a forged message. */
static void a_decryption_cannot_end_as_an_encryption(void **state)
{
    (void)state;
    assert_true(init(key, iv, false) && set_tag(tag));
    feed(ciphertext);
    assert_refused(init(NULL, NULL, true) && final(), "pass a");
    assert_true(init(NULL, NULL, false) && set_tag(tag));
    assert_refused(final(), "pass a");
}

/* OpenSSL's own functions write and read them. */
static void integers_have_any_size(void **state)
{
    (void)state;
    for (size_t turn = 2; turn < 50; turn++) {
        _Alignas(8) uint8_t bytes[25];
        unsigned type = turn % 2 != 0 ? OSSL_PARAM_INTEGER : OSSL_PARAM_UNSIGNED_INTEGER;
        OSSL_PARAM params[] = {OSSL_PARAM_DEFN("keylen", type, bytes, turn / 2), OSSL_PARAM_END};
        size_t value = 0;
        memset(bytes, 0xff, sizeof bytes);
        assert_refused(EVP_CIPHER_CTX_set_params(context, params), "%s",
                       turn % 2 != 0             ? "negative"
                       : turn / 2 > sizeof value ? "too large"
                                                 : "a key of");
        assert_true(EVP_CIPHER_CTX_get_params(context, params));
        assert_true(OSSL_PARAM_get_size_t(params, &value) && value == key_size);
        assert_true(params[0].return_size == turn / 2 && bytes[turn / 2] == 0xff);
        assert_true(EVP_CIPHER_CTX_set_params(context, params));
    }
}

/* ---- ChaCha20-Poly1305 ---- */

static void the_iv_starts_as_zeros(void **state)
{
    (void)state;
    seal_under(zeros, iv_size);
    assert_true(init(key, NULL, true));
    assert_seals();
}

static void a_nonce_seals_one_message(void **state)
{
    (void)state;
    assert_true(init(key, iv, true));
    feed(plaintext);
    assert_true(final());
    assert_refused(update(out, plaintext, SIZE), "the iv is used up: pass a new iv");
    assert_refused(final(), "the iv is used up");
    assert_true(init(NULL, NULL, true));
    assert_refused(final(), "the iv is used up");
    assert_tag_is(tag);

    /* It opens any number, and that does not renew it. */
    assert_true(init(NULL, NULL, false) && set_tag(tag));
    for (int i = 0; i < 2; i++) {
        feed(ciphertext);
        assert_true(final());
        assert_memory_equal(out, plaintext, SIZE);
    }
    assert_true(init(NULL, NULL, true));
    assert_refused(update(NULL, aad, AAD), "the iv is used up");

    /* Nor does the same key, even after another. A different one does. */
    assert_true(init(key, NULL, true));
    assert_refused(update(out, plaintext, SIZE), "the iv is used up");
    assert_true(init(zeros, NULL, true) && init(key, NULL, true));
    assert_refused(final(), "the iv is used up");
    key[key_size - 1] ^= 1;
    seal_under(iv, iv_size);
    assert_true(init(key, NULL, true));
    assert_seals();
    assert_true(init(zeros, NULL, true) && update(out, plaintext, 9) && init(key, NULL, true));
    assert_seals();
}

static void a_second_final_changes_nothing(void **state)
{
    (void)state;
    assert_true(init(key, iv, true));
    assert_seals();
    assert_true(final());
    assert_tag_is(tag);

    for (int genuine = 0; genuine <= 1; genuine++) {
        assert_true(init(key, iv, false) && set_tag(tag));
        feed(genuine ? ciphertext : plaintext);
        assert_int_equal(EVP_Cipher(context, NULL, NULL, 0), genuine ? 0 : -1);
        assert_int_equal(final(), genuine);
        assert_string_equal(test_take_errors(), "");
    }
    /* The verdict does not carry over to another tag. */
    assert_true(set_tag(plaintext));
    assert_false(final());
}

/* ---- The others, whose iv serves one message ---- */

static void only_a_new_iv_starts_another_message(void **state)
{
    (void)state;
    assert_true(init(key, NULL, false));
    assert_refused(update(out, ciphertext, SIZE), "no iv set: pass an iv of %zu bytes", iv_size);
    assert_refused(EVP_CIPHER_CTX_get_updated_iv(context, out, iv_size), "no iv set");
    for (int way = 0; way < 4; way++) {
        bool sealing = way % 2 != 0;
        assert_true(init(NULL, iv, sealing) && (sealing || set_tag(tag)));
        feed(sealing ? plaintext : ciphertext);
        assert_true(way < 2 ? final() : init(key, NULL, sealing));
        assert_refused(final(), "the iv is used up: pass a new iv");
        assert_true(init(key, NULL, !sealing));
        assert_refused(update(NULL, aad, AAD), "the iv is used up");
    }
    /* Nor can a forger have a second try. */
    assert_true(init(NULL, iv, false) && set_tag(plaintext));
    feed(ciphertext);
    assert_false(final());
    assert_string_equal(test_take_errors(), "");
    assert_refused(set_tag(tag) && final(), "the iv is used up");
}

static void the_iv_can_be_read(void **state)
{
    (void)state;
    const void *pointer = NULL;
    OSSL_PARAM params[] = {OSSL_PARAM_octet_ptr(OSSL_CIPHER_PARAM_IV, (void *)&pointer, MAX_IV),
                           OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_UPDATED_IV, NULL, 0),
                           OSSL_PARAM_END};
    assert_true(init(key, iv, true) && EVP_CIPHER_CTX_get_params(context, params));
    assert_memory_equal(pointer, iv, iv_size);
    assert_true(params[0].return_size == iv_size && params[1].return_size == iv_size);
    assert_refused(EVP_CIPHER_CTX_get_original_iv(context, out, iv_size - 1),
                   "'iv' needs %zu bytes", iv_size);
    assert_true(init(NULL, pointer, true));
    assert_seals();
}

static void xchacha_makes_no_iv_and_no_record(void **state)
{
    (void)state;
    assert_true(init(key, NULL, true));
    assert_refused(update(out, plaintext, SIZE), "no iv set: pass an iv of 24 bytes");
    assert_refused(control(EVP_CTRL_AEAD_TLS1_AAD, RECORD_HEADER_SIZE, out), "'tlsaad' is for TLS");
    assert_refused(control(EVP_CTRL_AEAD_SET_IV_FIXED, iv_size, iv), "'tlsivfixed' is for TLS");
}

static void a_tag_must_be_whole(void **state)
{
    (void)state;
    for (size_t size = 1; size < TAG; size++) {
        assert_true(init(key, iv, false));
        assert_refused(control(EVP_CTRL_AEAD_SET_TAG, size, tag), "a tag of 16 bytes, not %zu",
                       size);
        assert_refused(control(EVP_CTRL_AEAD_SET_TAG, size, NULL), "a tag of 16 bytes");
        assert_refused(final(), "tag not set");
    }
    assert_true(init(key, iv, true));
    assert_seals();
    assert_refused(control(EVP_CTRL_AEAD_GET_TAG, TAG - 1, out), "a tag of 16 bytes, not 15");
}

static void parameters_apply_in_any_order(void **state)
{
    size_t size = 16;
    const OSSL_PARAM parts[] = {OSSL_PARAM_octet_string("tlsivinv", iv + 8, 8),
                                OSSL_PARAM_octet_string("tlsivfixed", iv, 8),
                                OSSL_PARAM_size_t("ivlen", &size),
                                OSSL_PARAM_octet_string("tag", tag, TAG)};
    seal_under(iv, size);
    for (size_t order = 0; order < 8; order++) {
        OSSL_PARAM params[COUNT_OF(parts) + 1] = {OSSL_PARAM_END};
        for (size_t i = 0; i < COUNT_OF(parts); i++) {
            params[i] = parts[(order + (order < 4 ? i : 3 - i)) % 4];
        }
        tear_down(state);
        context = evp_ours(library, cipher);
        assert_true(init(key, NULL, false) && EVP_CIPHER_CTX_set_params(context, params));
        feed(ciphertext);
        assert_true(final());
    }
    /* The iv is read before it counts on. */
    OSSL_PARAM reads[] = {OSSL_PARAM_octet_string("tlsivgen", out, size),
                          OSSL_PARAM_octet_string("iv", out + size, size), OSSL_PARAM_END};
    assert_true(EVP_CIPHER_CTX_get_params(context, reads));
    assert_memory_equal(out + size, iv, size);
}

static bool iv_was_generated(void)
{
    unsigned value = 2;
    OSSL_PARAM params[] = {OSSL_PARAM_uint("iv-generated", &value), OSSL_PARAM_END};
    assert_true(EVP_CIPHER_CTX_get_params(context, params) && value < 2);
    return value != 0;
}

/* Makes an iv, of which `fixed` bytes are given, and checks the message sealed under it. */
static void seal_under_random_iv(uint8_t *made, size_t size, size_t fixed, bool reads_first)
{
    EVP_CIPHER_CTX_free(context);
    context = evp_ours(library, cipher);
    assert_true(control(EVP_CTRL_AEAD_SET_IVLEN, size, NULL) && init(key, NULL, true));
    assert_true(fixed == 0 || control(EVP_CTRL_AEAD_SET_IV_FIXED, fixed, iv));
    assert_true(reads_first || update(NULL, aad, AAD));
    assert_true(EVP_CIPHER_CTX_get_updated_iv(context, made, size) && iv_was_generated());
    assert_true(!reads_first || update(NULL, aad, AAD));
    assert_true(update(out, plaintext, SIZE) && final());
    assert_true(memcmp(made, iv, fixed) == 0);
    seal_under(made, size);
    assert_tag_is(tag);
    assert_refused(final(), "the iv is used up");
    assert_true(init(NULL, iv, true) && !iv_was_generated());
}

/* A byte that is the same in eight random ivs is wrongly taken for fixed once in 2^56 times. */
static void a_missing_iv_is_random(void **state)
{
    static const size_t shapes[][2] = {{12, 0}, {12, 4}, {MAX_IV, 0}, {MAX_IV, MAX_IV - COUNTER}};
    (void)state;
    assert_true(control(EVP_CTRL_AEAD_SET_IVLEN, 11, NULL) && init(key, NULL, true));
    assert_refused(update(NULL, aad, AAD), "a random iv needs at least 12 bytes, not 11");
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        uint8_t made[8][MAX_IV];
        uint8_t changes[MAX_IV] = {0};
        for (size_t round = 0; round < COUNT_OF(made); round++) {
            seal_under_random_iv(made[round], shapes[i][0], shapes[i][1], round % 2 != 0);
            for (size_t at = 0; at < shapes[i][0]; at++) {
                changes[at] |= made[round][at] ^ made[0][at];
            }
        }
        assert_null(memchr(changes + shapes[i][1], 0, shapes[i][0] - shapes[i][1]));
    }
}

/* With some of these sizes OpenSSL's own writes outside its iv. */
static void a_counted_iv_keeps_within_its_size(void **state)
{
    (void)state;
    assert_refused(control(EVP_CTRL_GCM_IV_GEN, 1, out), "no key set");
    assert_true(init(key, iv, false));
    assert_refused(control(EVP_CTRL_GCM_IV_GEN, 1, out), "set 'tlsivfixed' before");
    assert_refused(control(EVP_CTRL_AEAD_SET_IV_FIXED, 5, iv),
                   "of the iv's 12, so it cannot have 5");
    assert_refused(control(EVP_CTRL_AEAD_SET_IV_FIXED, 200, out), "so it cannot have 200");
    assert_true(control(EVP_CTRL_AEAD_SET_IV_FIXED, 4, iv));
    assert_refused(control(EVP_CTRL_GCM_SET_IV_INV, 13, out), "takes 1 to 12 bytes, not 13");
    assert_refused(control(EVP_CTRL_GCM_SET_IV_INV, 0, out), "takes 1 to 12 bytes, not 0");
    assert_refused(control(EVP_CTRL_GCM_IV_GEN, 1, NULL), "with a buffer");
    assert_true(control(EVP_CTRL_AEAD_SET_IVLEN, 7, NULL));
    assert_refused(control(EVP_CTRL_GCM_IV_GEN, 1, out), "at least 8 bytes, not 7");
}

/* ---- AES-GCM-SIV ---- */

static void the_text_is_one_update(void **state)
{
    (void)state;
    for (int way = 0; way < 4; way++) {
        bool sealing = way % 2 != 0;
        assert_true(init(key, iv, sealing) && (sealing || set_tag(tag)));
        feed(sealing ? plaintext : ciphertext);
        assert_true(update(out, plaintext, 0) && update(NULL, aad, 0));
        assert_refused(update(way < 2 ? out : NULL, plaintext, 1), "all of the text in one update");
        assert_refused(final(), "abandoned before its final");
        assert_refused(control(EVP_CTRL_AEAD_GET_TAG, TAG, out), "tag not set");
    }
}

static void no_unverified_plaintext_is_written(void **state)
{
    (void)state;
    memset(out, 1, SIZE);
    assert_true(init(key, iv, false) && update(NULL, aad, AAD));
    assert_refused(update(out, ciphertext, SIZE), "tag not set: set 'tag' before the text");
    assert_true(out[0] == 1 && memcmp(out, out + 1, SIZE - 1) == 0);
    assert_true(set_tag(tag) && update(out, ciphertext, SIZE));
    assert_true(set_tag(tag) && final() && final());
    assert_memory_equal(out, plaintext, SIZE);

    assert_true(init(NULL, NULL, false) && update(out, ciphertext, SIZE));
    assert_memory_equal(out, zeros, SIZE);
    assert_false(final() || final());
    /* A tag that comes after the text, or with no text, is not taken on trust. */
    for (int has_text = 0; has_text <= 1; has_text++) {
        assert_true(init(NULL, iv, false) && set_tag(tag));
        assert_true(update(NULL, aad, AAD) && update(out, ciphertext, has_text ? SIZE : 0));
        assert_true(set_tag(zeros));
        assert_false(final());
    }
    assert_string_equal(test_take_errors(), "");
}

/* OpenSSL's would keep the AAD. */
static void any_init_starts_the_next_message_without_aad(void **state)
{
    (void)state;
    seal_under(zeros, iv_size);
    assert_true(init(key, NULL, true));
    assert_seals();
    assert_refused(update(NULL, aad, AAD), "the iv is used up: call init");
    assert_true(init(NULL, NULL, true));
    assert_seals();
    assert_true(init(key, NULL, true) && update(NULL, aad, AAD) && init(NULL, zeros, true));
    /* An init that brings nothing lets the message go on, and so does empty AAD. */
    assert_true(update(NULL, aad, 1) && init(NULL, NULL, true) && update(NULL, aad, 0));
    assert_true(update(NULL, aad + 1, AAD - 1) && update(out, plaintext, SIZE));
    assert_tag_is(tag);
    assert_true(init(NULL, NULL, true) && final());
    assert_tag_is(tag);
    assert_true(init(NULL, NULL, false));
    assert_refused(final(), "tag not set");
}

static void a_speed_test_takes_many_texts(void **state)
{
    (void)state;
    model_seal(&(aead_input){cipher, key, iv, iv_size, NULL, 0, plaintext, SIZE}, ciphertext, tag);
    assert_true(init(key, iv, true) && control(EVP_CTRL_SET_SPEED, 1, NULL));
    assert_true(update(out, zeros, SIZE) && update(out, plaintext, SIZE));
    assert_memory_equal(out, ciphertext, SIZE);
    assert_true(init(NULL, iv, false) && update(out, plaintext, SIZE) && !final());
    assert_memory_equal(out, zeros, SIZE);
}

/* ---- TLS 1.2's records ---- */

static bool fix_iv(uint8_t *whole)
{
    return control(EVP_CTRL_AEAD_SET_IV_FIXED, is_gcm(cipher) ? SIZE_MAX : iv_size, whole);
}

static void announce_record(size_t size)
{
    uint8_t header[RECORD_HEADER_SIZE] = {0, 0, 0, 0, 0, 0, 0, 7, 23, 3, 3};
    set_record_length(header, size);
    assert_true(control(EVP_CTRL_AEAD_TLS1_AAD, sizeof header, header));
}

/* RFC 7905 and RFC 5288. */
static void seal_record_with_model(uint8_t *record)
{
    uint8_t header[RECORD_HEADER_SIZE] = {0, 0, 0, 0, 0, 0, 0, 7, 23, 3, 3};
    uint8_t nonce[POLYMAC_AEAD_IV_SIZE];
    size_t at = record_iv_size(cipher);
    set_record_length(header, SIZE);
    memcpy(nonce, iv, sizeof nonce);
    nonce[sizeof nonce - 1] ^= at == 0 ? 7 : 0;
    memcpy(record, nonce + sizeof nonce - at, at);
    model_seal(
        &(aead_input){cipher, key, nonce, sizeof nonce, header, sizeof header, plaintext, SIZE},
        record + at, record + at + SIZE);
}

/* The record ends at an inaccessible page. */
static void a_forged_record_is_wiped(void **state)
{
    (void)state;
    const size_t at = record_iv_size(cipher);
    const size_t whole = at + SIZE + TAG;
    uint8_t genuine[COUNTER + SIZE + TAG];
    seal_record_with_model(genuine);
    test_guarded memory = test_guarded_new(whole);
    uint8_t *record = memory.end - whole;

    /* The header counts even if the iv is set after it. */
    assert_true(init(key, NULL, true));
    announce_record(at + SIZE);
    assert_true(fix_iv(iv));
    memcpy(record + at, plaintext, SIZE);
    assert_true(update(record, record, whole));
    assert_memory_equal(record, genuine, whole);
    assert_refused(update(record, record, whole), "the iv is used up");

    assert_true(init(NULL, NULL, false));
    for (size_t wrong = 0; wrong < whole; wrong++) {
        uint8_t *to = wrong % 2 != 0 || is_gcm(cipher) ? record : out;
        memcpy(record, genuine, whole);
        record[wrong] ^= 1;
        announce_record(whole);
        assert_false(update(to, record, whole));
        assert_same_bytes(to + at, zeros, SIZE);
        assert_string_equal(test_take_errors(), "");
    }
    assert_refused(final(), keeps_iv(cipher) ? "tag not set" : "the iv is used up");

    memcpy(record, genuine, whole);
    announce_record(whole);
    assert_true(update(record, record, whole));
    assert_int_equal(length, SIZE);
    assert_memory_equal(record + at, plaintext, SIZE);
    assert_int_equal(final(), keeps_iv(cipher));
    test_guarded_free(memory);
}

static void tlsivfixed_does_not_restart_a_message(void **state)
{
    (void)state;
    assert_true(init(key, iv, true) && update(out, plaintext, SIZE) && fix_iv(iv));
    assert_refused(update(out, plaintext, SIZE), "abandoned before its final: pass an iv to init");
    assert_true(init(NULL, iv, true));
    assert_seals();
    assert_refused(fix_iv(iv) && update(out, plaintext, SIZE), "the iv is used up");
    iv[0] ^= 1;
    seal_under(iv, iv_size);
    assert_true(fix_iv(iv));
    assert_seals();

    model_seal(&(aead_input){cipher, key, iv, iv_size, NULL, 0, NULL, 0}, out, tag);
    assert_true(init(key, iv, false) && update(out, plaintext, SIZE) && fix_iv(iv));
    assert_true(set_tag(tag));
    assert_refused(final(), "abandoned before its final");
    assert_true(init(NULL, iv, false) && final());
}

static void a_misshapen_record_is_named(void **state)
{
    (void)state;
    assert_true(init(key, iv, false));
    assert_refused(control(EVP_CTRL_AEAD_TLS1_AAD, 5, aad), "13 bytes, not 5");
    assert_refused(control(EVP_CTRL_AEAD_TLS1_AAD, 13, NULL), "must point to its 13 bytes");
    assert_refused(control(EVP_CTRL_AEAD_TLS1_AAD, 13, (void *)zeros),
                   "a record of 0 bytes, and the shortest has %zu", record_iv_size(cipher) + TAG);
    assert_refused(control(EVP_CTRL_AEAD_SET_IV_FIXED, 12, NULL), "must point to its 12 bytes");
    assert_refused(control(EVP_CTRL_AEAD_SET_IV_FIXED, 3, iv),
                   is_gcm(cipher) ? "cannot have 3" : "an iv of 12 bytes, not 3");
    announce_record(SIZE + TAG);
    assert_refused(update(out, plaintext, SIZE),
                   is_gcm(cipher) ? "one update, in place"
                                  : "a record of 1516 bytes with its tag, but it has 1500");
}

/* ---- Below EVP ---- */

static const OSSL_DISPATCH *find_function(const OSSL_DISPATCH *functions, int id)
{
    while (functions->function_id != id) {
        assert_int_not_equal(functions->function_id, 0);
        functions++;
    }
    return functions;
}

/* EVP's lengths are ints, and it picks the sizes itself, so these go to the provider's table. */
static void sizes_that_evp_cannot_pass(void **state)
{
    (void)state;
    const OSSL_PROVIDER *provider = EVP_CIPHER_get0_provider(EVP_CIPHER_CTX_get0_cipher(context));
    const OSSL_DISPATCH *table = evp_row(context)->implementation;
    OSSL_FUNC_cipher_encrypt_init_fn *raw_init =
        OSSL_FUNC_cipher_encrypt_init(find_function(table, OSSL_FUNC_CIPHER_ENCRYPT_INIT));
    OSSL_FUNC_cipher_update_fn *raw_update =
        OSSL_FUNC_cipher_update(find_function(table, OSSL_FUNC_CIPHER_UPDATE));
    void *raw = OSSL_FUNC_cipher_newctx(find_function(table, OSSL_FUNC_CIPHER_NEWCTX))(
        OSSL_PROVIDER_get0_provider_ctx(provider));

    size_t written = 0;
    assert_refused(raw_init(raw, key, key_size - 1, iv, iv_size, NULL),
                   "a key of %zu bytes, not %zu", key_size, key_size - 1);
    assert_refused(raw_init(raw, key, key_size, zeros, 129, NULL), " bytes, not 129");
    assert_true(raw_init(raw, key, key_size, iv, iv_size, NULL));
    assert_refused(raw_update(raw, out, &written, 9, plaintext, 10), "needs 10 bytes, not 9");
    size_t head = streams(cipher) ? 10 : 0;
    assert_true(head == 0 || raw_update(raw, out, &written, head, plaintext, head));
    assert_memory_equal(out, ciphertext, head);
    uint64_t limit = polymac_cipher_max_text_size(cipher);
    if (SIZE_MAX > limit) {
        size_t size = (size_t)limit - head + 1;
        assert_refused(raw_update(raw, out, &written, size, out, size), "at most %zu bytes",
                       (size_t)limit);
        assert_refused(OSSL_FUNC_cipher_final(find_function(table, OSSL_FUNC_CIPHER_FINAL))(
                           raw, out, &written, 0),
                       "message too long");
    }
    OSSL_FUNC_cipher_freectx(find_function(table, OSSL_FUNC_CIPHER_FREECTX))(raw);
}

#define RULE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    library = test_module_load(test_backend());
    const struct CMUnitTest all[] = {RULE(wrong_sizes_are_named), RULE(sizes_that_evp_cannot_pass),
                                     RULE(integers_have_any_size),
                                     RULE(a_decryption_cannot_end_as_an_encryption)};
    const struct CMUnitTest kept[] = {RULE(the_iv_starts_as_zeros), RULE(a_nonce_seals_one_message),
                                      RULE(a_second_final_changes_nothing)};
    const struct CMUnitTest spent[] = {RULE(only_a_new_iv_starts_another_message),
                                       RULE(the_iv_can_be_read)};
    const struct CMUnitTest streamed[] = {RULE(a_tag_must_exist), RULE(late_aad_is_refused)};
    const struct CMUnitTest whole_tag[] = {RULE(a_tag_must_be_whole)};
    const struct CMUnitTest siv[] = {
        RULE(the_text_is_one_update), RULE(no_unverified_plaintext_is_written),
        RULE(any_init_starts_the_next_message_without_aad), RULE(a_speed_test_takes_many_texts)};
    const struct CMUnitTest xchacha[] = {RULE(xchacha_makes_no_iv_and_no_record)};
    const struct CMUnitTest gcm[] = {RULE(a_missing_iv_is_random),
                                     RULE(parameters_apply_in_any_order),
                                     RULE(a_counted_iv_keeps_within_its_size)};
    const struct CMUnitTest records[] = {RULE(a_forged_record_is_wiped),
                                         RULE(tlsivfixed_does_not_restart_a_message),
                                         RULE(a_misshapen_record_is_named)};
    int failed = RUN_FOR_EACH(is_any, all) || RUN_FOR_EACH(streams, streamed) ||
                 RUN_FOR_EACH(needs_whole_tag, whole_tag) || RUN_FOR_EACH(is_siv, siv) ||
                 RUN_FOR_EACH(keeps_iv, kept) || RUN_FOR_EACH(spends_iv, spent) ||
                 RUN_FOR_EACH(is_xchacha, xchacha) || RUN_FOR_EACH(is_gcm, gcm) ||
                 RUN_FOR_EACH(has_records, records);
    OSSL_LIB_CTX_free(library);
    return failed;
}
