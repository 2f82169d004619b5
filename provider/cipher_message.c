/* The cipher's update and final, for streamed messages and for TLS 1.2's records. */
#include "cipher.h"

#include "error.h"

#include <string.h>

static PMP_COLD int fail(const pmp_cipher *cipher, polymac_status status)
{
    const char *detail = "in ChaCha20-Poly1305";
    switch (status) {
    case POLYMAC_ERR_MISMATCH:
        /*
         * OpenSSL's cipher leaves no error either. A program that drops a forged packet and goes on
         * would find a stale one in its next SSL_get_error().
         */
        return 0;
    case POLYMAC_ERR_NO_KEY:
        detail = "pass a key of 32 bytes to init";
        break;
    case POLYMAC_ERR_IV_USED:
        detail = "pass a new iv to init before encrypting another message";
        break;
    case POLYMAC_ERR_ORDER:
        detail = "all AAD must come before the text";
        break;
    case POLYMAC_ERR_TOO_LONG:
        detail = "a ChaCha20-Poly1305 message has at most 2^38 - 64 bytes";
        break;
    default:
        break;
    }
    return PMP_RAISE(cipher->core, status, "%s", detail);
}

static int result(const pmp_cipher *cipher, polymac_status status)
{
    return status == POLYMAC_OK ? 1 : fail(cipher, status);
}

/* RFC 7905: the sequence number is XORed into the end of the iv. */
static void derive_record_nonce(pmp_cipher_settings *settings)
{
    size_t at = POLYMAC_AEAD_IV_SIZE - PMP_SEQUENCE_NUMBER_SIZE;
    for (size_t i = 0; i < PMP_SEQUENCE_NUMBER_SIZE; i++) {
        settings->nonce[at + i] = settings->iv[at + i] ^ settings->header[i];
    }
}

/* Starts a message unless one is running. Its first call to the library reports a missing key. */
static inline polymac_status enter_message(pmp_cipher *cipher)
{
    pmp_cipher_settings *settings = &cipher->settings;
    if (settings->phase == PMP_CIPHER_RUNNING) {
        return POLYMAC_OK;
    }
    if (settings->sealing && settings->nonce_is_spent) {
        /* So that a final cannot report success for the message that was refused. */
        settings->phase = PMP_CIPHER_IDLE;
        return POLYMAC_ERR_IV_USED;
    }
    settings->phase = PMP_CIPHER_RUNNING;
    settings->nonce_is_spent |= settings->sealing;
    if (settings->record_is_next) {
        derive_record_nonce(settings);
    }
    polymac_status status =
        polymac_aead_set_iv(&cipher->state, settings->nonce, sizeof settings->nonce);
    if (status == POLYMAC_OK && settings->record_is_next) {
        status = polymac_aead_add_aad(&cipher->state, settings->header, sizeof settings->header);
    }
    return status;
}

static inline polymac_status add_aad(pmp_cipher *cipher, const uint8_t *aad, size_t size)
{
    polymac_status status = enter_message(cipher);
    return status == POLYMAC_OK ? polymac_aead_add_aad(&cipher->state, aad, size) : status;
}

static inline polymac_status add_text(pmp_cipher *cipher, uint8_t *out, const uint8_t *in,
                                      size_t size)
{
    polymac_status status = enter_message(cipher);
    if (status != POLYMAC_OK) {
        return status;
    }
    return cipher->settings.sealing ? polymac_aead_encrypt(&cipher->state, in, size, out)
                                    : polymac_aead_decrypt(&cipher->state, in, size, out);
}

/* Computes the tag when sealing, and else checks the one given. */
static inline polymac_status end_message(pmp_cipher *cipher, const uint8_t *expected, size_t size)
{
    pmp_cipher_settings *settings = &cipher->settings;
    polymac_status status =
        settings->sealing ? polymac_aead_final(&cipher->state, settings->tag, sizeof settings->tag)
                          : polymac_aead_verify_truncated(&cipher->state, expected, size);
    if (status == POLYMAC_OK) {
        settings->has_tag |= settings->sealing;
        settings->phase = PMP_CIPHER_DONE;
    } else if (status == POLYMAC_ERR_MISMATCH) {
        settings->phase = PMP_CIPHER_IDLE;
    }
    return status;
}

/* The input is the payload, and then the tag or room for it. */
static int process_record(pmp_cipher *cipher, uint8_t *out, size_t *outl, const uint8_t *in,
                          size_t inl)
{
    pmp_cipher_settings *settings = &cipher->settings;
    size_t size = settings->payload_size;
    if (inl != size + POLYMAC_AEAD_TAG_SIZE) {
        return PMP_RAISE(cipher->core, PMP_R_BAD_PARAMETER,
                         "'tlsaad' announced a record of %zu bytes with its tag, but it has %zu",
                         size + POLYMAC_AEAD_TAG_SIZE, inl);
    }
    /* The output may be about to overwrite it. */
    uint8_t received[POLYMAC_AEAD_TAG_SIZE];
    memcpy(received, in + size, sizeof received);

    polymac_status status = add_text(cipher, out, in, size);
    if (status != POLYMAC_OK) {
        return fail(cipher, status);
    }
    settings->record_is_next = false;
    status = end_message(cipher, received, sizeof received);
    if (status != POLYMAC_OK) {
        memset(out, 0, size);
        return fail(cipher, status);
    }
    if (settings->sealing) {
        memcpy(out + size, settings->tag, sizeof settings->tag);
    }
    *outl = settings->sealing ? inl : size;
    return 1;
}

int pmp_cipher_update(void *cctx, unsigned char *out, size_t *outl, size_t outsize,
                      const unsigned char *in, size_t inl)
{
    pmp_cipher *cipher = cctx;
    polymac_status status = POLYMAC_OK;
    *outl = 0;
    if (inl == 0) {
        return 1;
    }
    if (out == NULL) {
        /* Code that also serves CCM announces the text's length with two null pointers. */
        status = in != NULL ? add_aad(cipher, in, inl) : POLYMAC_OK;
    } else if (in == NULL) {
        return PMP_RAISE(cipher->core, POLYMAC_ERR_NULL, "the input of %zu bytes is null", inl);
    } else if (outsize < inl) {
        return PMP_RAISE(cipher->core, POLYMAC_ERR_BUFFER, "the output needs %zu bytes, not %zu",
                         inl, outsize);
    } else if (cipher->settings.record_is_next) {
        return process_record(cipher, out, outl, in, inl);
    } else {
        status = add_text(cipher, out, in, inl);
    }
    if (status != POLYMAC_OK) {
        return fail(cipher, status);
    }
    *outl = inl;
    return 1;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): OpenSSL fixes the type. */
int pmp_cipher_final(void *cctx, unsigned char *out, size_t *outl, size_t outsize)
{
    pmp_cipher *cipher = cctx;
    const pmp_cipher_settings *settings = &cipher->settings;
    (void)out;
    (void)outsize;
    *outl = 0;
    if (settings->phase == PMP_CIPHER_DONE) {
        return 1;
    }
    if (!settings->sealing && (!settings->has_tag || settings->tag_size == 0)) {
        return PMP_RAISE(cipher->core, PMP_R_NO_TAG, "set 'tag' before the final of a decryption");
    }
    polymac_status status = enter_message(cipher);
    if (status == POLYMAC_OK) {
        status = end_message(cipher, settings->tag, settings->tag_size);
    }
    return result(cipher, status);
}

/* EVP_Cipher(), for which no input means the final. */
int pmp_cipher_step(void *cctx, unsigned char *out, size_t *outl, size_t outsize,
                    const unsigned char *in, size_t inl)
{
    return in == NULL && inl == 0 ? pmp_cipher_final(cctx, out, outl, outsize)
                                  : pmp_cipher_update(cctx, out, outl, outsize, in, inl);
}
