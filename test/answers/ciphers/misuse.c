/* Keys, ivs and records are each one of two, so that calls often lead back to the same. */
#include "answers/ciphers/model.h"
#include "answers/ciphers/sequences.h"
#include "support/require.h"

#include <openssl/err.h>
#include <string.h>

enum {
    TAG = POLYMAC_AEAD_TAG_SIZE,
    BLOCK = 16,
    COUNTER = EVP_GCM_TLS_EXPLICIT_IV_LEN,
    CALLS = 40
};

static const uint8_t keys[2][POLYMAC_AEAD_MAX_KEY_SIZE] = {{1}, {2}};
static uint8_t ivs[2][POLYMAC_AEAD_MAX_IV_SIZE] = {{3}, {3, [11] = 1}};

static sequence_dice dice;
static const polymac_cipher *cipher;
static EVP_CIPHER_CTX *context;

static struct {
    const uint8_t *key;
    bool may_restart;         /* something was set since the last text */
    uint8_t keystream[BLOCK]; /* the first since the time before, or zeros */
    bool has_forgery;         /* text was decrypted, for which no tag here is right */
    bool was_told;            /* a final has rejected it since */
    unsigned accepted;
} seen;

static bool control(int type, int size, void *data)
{
    return EVP_CIPHER_CTX_ctrl(context, type, size, data) > 0;
}

static void forget_keystream(void)
{
    memset(seen.keystream, 0, BLOCK);
}

static void note_setting(bool asks_for_a_message)
{
    seen.may_restart = true;
    seen.has_forgery &= !asks_for_a_message && !seen.was_told;
}

/* The text was zeros. AES-GCM-SIV may repeat a nonce. */
static void note_sealed(const uint8_t *keystream)
{
    TEST_REQUIRE(is_siv(cipher) || memcmp(keystream, seen.keystream, BLOCK) != 0);
    if (seen.may_restart) {
        memcpy(seen.keystream, keystream, BLOCK);
    }
    seen.may_restart = false;
}

/* AAD and `tlsivgen` can start a message, which is then the last, though its text is refused. */
static void add_text_after(bool may_have_started)
{
    uint8_t block[BLOCK] = {0};
    int size = 0;
    if (!EVP_CipherUpdate(context, block, &size, block, BLOCK)) {
        if (may_have_started) {
            forget_keystream();
        }
    } else if (EVP_CIPHER_CTX_is_encrypting(context)) {
        note_sealed(block);
    } else {
        seen.has_forgery = true;
        seen.was_told = false;
    }
}

static void add_text(void)
{
    int size = 0;
    add_text_after(dice.below(4) == 0 && EVP_CipherUpdate(context, NULL, &size, keys[0], 5));
}

static void init(void)
{
    const uint8_t *key = dice.below(2) ? keys[dice.below(2)] : NULL;
    const uint8_t *iv = dice.below(3) == 0 ? ivs[dice.below(2)] : NULL;
    int direction = dice.below(3) == 0 ? (int)dice.below(2) : -1;
    TEST_REQUIRE(EVP_CipherInit_ex2(context, NULL, key, iv, direction, NULL));
    seen.key = key != NULL ? key : seen.key;
    note_setting(iv != NULL);
    if (iv != NULL) {
        forget_keystream();
    }
}

/* A decryption gets the right tag of an empty message. */
static void final(void)
{
    uint8_t tag[TAG];
    int size = 0;
    bool sealing = EVP_CIPHER_CTX_is_encrypting(context);
    aead_input empty = {.cipher = cipher,
                        .key = seen.key,
                        .iv = ivs[dice.below(2)],
                        .iv_size = polymac_cipher_iv_size(cipher)};
    model_seal(&empty, tag, tag);
    TEST_REQUIRE(sealing || control(EVP_CTRL_AEAD_SET_TAG, TAG, tag));
    bool passed = EVP_CipherFinal_ex(context, tag, &size);
    if (sealing && passed && seen.may_restart) {
        forget_keystream();
    }
    if (!sealing) {
        TEST_REQUIRE(!passed || !seen.has_forgery);
        seen.accepted += passed;
        seen.was_told |= !passed && ERR_peek_error() == 0;
    }
}

static void fix_iv(void)
{
    int size = !is_gcm(cipher) ? POLYMAC_AEAD_IV_SIZE : dice.below(4) == 0 ? 4 : -1;
    if (control(EVP_CTRL_AEAD_SET_IV_FIXED, size, ivs[dice.below(2)])) {
        note_setting(false);
    }
}

static void count_or_receive_iv(void)
{
    uint8_t end[COUNTER] = {[COUNTER - 1] = (uint8_t)dice.below(2)};
    if (is_gcm(cipher) &&
        control(dice.below(2) ? EVP_CTRL_GCM_IV_GEN : EVP_CTRL_GCM_SET_IV_INV, COUNTER, end)) {
        note_setting(true);
        if (EVP_CIPHER_CTX_is_encrypting(context)) {
            add_text_after(true);
        }
    }
}

static void resize_iv(void)
{
    control(EVP_CTRL_AEAD_SET_IVLEN, BLOCK, NULL);
    TEST_REQUIRE(control(EVP_CTRL_AEAD_SET_IVLEN, (int)polymac_cipher_iv_size(cipher), NULL));
    note_setting(false);
}

/* The record itself may never come. */
static void record(void)
{
    uint8_t header[RECORD_HEADER_SIZE] = {[COUNTER - 1] = (uint8_t)dice.below(2)};
    uint8_t text[COUNTER + BLOCK + TAG] = {0};
    bool sealing = EVP_CIPHER_CTX_is_encrypting(context);
    size_t at = record_iv_size(cipher);
    int size = 0;
    set_record_length(header, at + BLOCK + (sealing ? 0 : TAG));
    if (!control(EVP_CTRL_AEAD_TLS1_AAD, sizeof header, header)) {
        return;
    }
    note_setting(false);
    if (dice.below(4) != 0 && EVP_CipherUpdate(context, text, &size, text, (int)at + BLOCK + TAG)) {
        TEST_REQUIRE(sealing);
        note_sealed(text + at);
    }
}

static void go_on_with_a_copy(void)
{
    EVP_CIPHER_CTX *copy = EVP_CIPHER_CTX_new();
    TEST_REQUIRE(EVP_CIPHER_CTX_copy(copy, context));
    EVP_CIPHER_CTX_free(context);
    context = copy;
}

unsigned misuse_cipher(OSSL_LIB_CTX *library, const polymac_cipher *subject, sequence_dice source)
{
    static void (*const calls[])(void) = {init,
                                          init,
                                          init,
                                          add_text,
                                          add_text,
                                          add_text,
                                          final,
                                          final,
                                          fix_iv,
                                          fix_iv,
                                          record,
                                          resize_iv,
                                          count_or_receive_iv,
                                          go_on_with_a_copy};
    dice = source;
    cipher = subject;
    context = evp_ours(library, cipher);
    memset(&seen, 0, sizeof seen);
    seen.key = keys[0];
    seen.may_restart = true;
    TEST_REQUIRE(EVP_CipherInit_ex2(context, NULL, keys[0], ivs[0], (int)dice.below(2), NULL));
    for (size_t i = 0; i < CALLS; i++) {
        calls[dice.below(COUNT_OF(calls))]();
        ERR_clear_error();
    }
    EVP_CIPHER_CTX_free(context);
    return seen.accepted;
}
