/* A cipher's update and final, for streamed messages and for TLS 1.2's records. */
#include "cipher.h"

#include "error.h"

#include <string.h>

static inline int result(const pmp_cipher *cipher, polymac_status status)
{
    if (PMP_LIKELY(status == POLYMAC_OK)) {
        return 1;
    }
    pmp_cipher_fail(cipher, status);
    return 0;
}

static inline int add_aad(pmp_cipher *cipher, const uint8_t *aad, size_t size)
{
    return result(cipher, polymac_aead_add_aad(pmp_cipher_state(cipher), aad, size));
}

static inline int add_text(pmp_cipher *cipher, uint8_t *out, const uint8_t *in, size_t size)
{
    polymac_aead *state = pmp_cipher_state(cipher);
    return result(cipher, cipher->settings.sealing ? polymac_aead_encrypt(state, in, size, out)
                                                   : polymac_aead_decrypt(state, in, size, out));
}

/* RFC 7905: the sequence number is XORed into the end of the iv. */
static void derive_record_nonce(pmp_cipher_settings *settings)
{
    size_t at = sizeof settings->base_iv - PMP_IV_COUNTER_SIZE;
    for (size_t i = 0; i < PMP_IV_COUNTER_SIZE; i++) {
        settings->iv[at + i] = settings->base_iv[at + i] ^ settings->header[i];
    }
}

static inline int check_key_and_iv(pmp_cipher *cipher)
{
    pmp_cipher_settings *settings = &cipher->settings;
    if (!settings->has_key) {
        return pmp_cipher_fail(cipher, POLYMAC_ERR_NO_KEY);
    }
    if (settings->iv_is_spent && (settings->sealing || !cipher->rules.keeps_iv)) {
        /* So that a final cannot report success for the message that was refused. */
        settings->phase = PMP_CIPHER_IDLE;
        return pmp_cipher_fail(cipher, POLYMAC_ERR_IV_USED);
    }
    return 1;
}

static __attribute__((noinline)) int start_unusual_message(pmp_cipher *cipher)
{
    pmp_cipher_settings *settings = &cipher->settings;
    if (!check_key_and_iv(cipher)) {
        return 0;
    }
    if (settings->is_interrupted) {
        return pmp_cipher_refuse_interrupted(cipher);
    }
    if (settings->record_is_next) {
        derive_record_nonce(settings);
        return pmp_cipher_start(cipher) &&
               add_aad(cipher, settings->header, sizeof settings->header);
    }
    return (settings->has_iv || pmp_cipher_make_iv(cipher)) && pmp_cipher_start(cipher);
}

/* Starts a message unless one is running. */
static inline __attribute__((always_inline)) int enter_message(pmp_cipher *cipher)
{
    const pmp_cipher_settings *settings = &cipher->settings;
    if (settings->phase == PMP_CIPHER_RUNNING) {
        return 1;
    }
    return PMP_LIKELY(settings->iv_is_loaded && settings->has_key && !settings->record_is_next)
               ? pmp_cipher_use_loaded_iv(cipher)
               : start_unusual_message(cipher);
}

/*
 * Takes the library's answer for a tag. As in OpenSSL's final, a wrong one leaves no error: a
 * program that drops a forged packet would find it in its next SSL_get_error().
 */
static inline int end_message(pmp_cipher *cipher, polymac_status status, size_t tag_size)
{
    pmp_cipher_settings *settings = &cipher->settings;
    if (!PMP_LIKELY(status == POLYMAC_OK) && status != POLYMAC_ERR_MISMATCH) {
        return pmp_cipher_fail(cipher, status);
    }
    bool keeps_iv = cipher->rules.keeps_iv;
    if (!keeps_iv) {
        settings->tag_size = settings->sealing ? sizeof settings->tag : tag_size;
    }
    settings->has_tag |= settings->sealing;
    settings->phase = !keeps_iv              ? PMP_CIPHER_IDLE
                      : status == POLYMAC_OK ? PMP_CIPHER_DONE
                                             : PMP_CIPHER_REJECTED;
    return status == POLYMAC_OK;
}

/* ---- TLS 1.2's records ---- */

/* RFC 7905: the record is the payload, and then the tag or room for it. */
static int start_implicit_record(pmp_cipher *cipher, size_t size, const uint8_t **iv)
{
    const uint8_t *length = cipher->settings.header + PMP_RECORD_HEADER_SIZE - 2;
    size_t announced = ((size_t)length[0] << 8 | length[1]) + POLYMAC_AEAD_TAG_SIZE;
    if (size != announced) {
        return PMP_RAISE(cipher->core, PMP_R_BAD_PARAMETER,
                         "'tlsaad' announced a record of %zu bytes with its tag, but it has %zu",
                         announced, size);
    }
    if (cipher->settings.phase == PMP_CIPHER_RUNNING) {
        return 1; /* more AAD has followed the header */
    }
    if (!check_key_and_iv(cipher)) {
        return 0;
    }
    derive_record_nonce(&cipher->settings);
    *iv = cipher->settings.iv;
    return pmp_cipher_admit(cipher);
}

/* As in OpenSSL's GCM, even a refusal uses up the header and the iv. */
static inline void use_up_header(pmp_cipher_settings *settings)
{
    settings->record_is_next = false;
    pmp_cipher_abandon(settings);
    settings->has_iv = true;
    settings->iv_is_spent = true;
}

static PMP_COLD int refuse_explicit_record(pmp_cipher *cipher)
{
    use_up_header(&cipher->settings);
    return PMP_RAISE(cipher->core, PMP_R_BAD_PARAMETER,
                     "after 'tlsaad' comes one update, in place, on 8 bytes of iv, the payload and "
                     "16 bytes of tag");
}

/* RFC 5288: the iv's counter comes first. */
static int start_explicit_record(pmp_cipher *cipher, uint8_t *out, const uint8_t *in, size_t size,
                                 const uint8_t **iv)
{
    if (out != in || size < PMP_IV_COUNTER_SIZE + POLYMAC_AEAD_TAG_SIZE) {
        return refuse_explicit_record(cipher);
    }
    use_up_header(&cipher->settings);
    *iv = pmp_cipher_record_iv(cipher, out);
    return *iv != NULL;
}

/* A record has its own verdict, so an interrupted message does not stop it. */
static __attribute__((noinline)) int process_record(pmp_cipher *cipher, uint8_t *out, size_t *outl,
                                                    const uint8_t *in, size_t inl)
{
    pmp_cipher_settings *settings = &cipher->settings;
    polymac_aead *state = pmp_cipher_state(cipher);
    bool is_explicit = cipher->rules.makes_ivs;
    const uint8_t *iv = NULL;
    if (!(is_explicit ? start_explicit_record(cipher, out, in, inl, &iv)
                      : start_implicit_record(cipher, inl, &iv))) {
        return 0;
    }
    size_t iv_size = iv != NULL ? settings->iv_size : 0;
    size_t aad_size = iv != NULL ? sizeof settings->header : 0;
    size_t at = is_explicit ? PMP_IV_COUNTER_SIZE : 0;
    size_t size = inl - at - POLYMAC_AEAD_TAG_SIZE;
    settings->record_is_next = false;
    polymac_status status =
        settings->sealing
            ? polymac_aead_seal(state, iv, iv_size, settings->header, aad_size, in + at, size,
                                out + at, settings->tag, POLYMAC_AEAD_TAG_SIZE)
            : polymac_aead_open(state, iv, iv_size, settings->header, aad_size, in + at, size,
                                out + at, in + at + size, POLYMAC_AEAD_TAG_SIZE);
    settings->phase = PMP_CIPHER_IDLE; /* even if the library refused it */
    if (!end_message(cipher, status, POLYMAC_AEAD_TAG_SIZE)) {
        return 0;
    }
    if (settings->sealing) {
        memcpy(out + at + size, settings->tag, sizeof settings->tag);
    }
    *outl = settings->sealing ? inl : size;
    return 1;
}

/* ---- What OpenSSL calls ---- */

int pmp_cipher_update(void *cctx, unsigned char *out, size_t *outl, size_t outsize,
                      const unsigned char *in, size_t inl)
{
    pmp_cipher *cipher = cctx;
    *outl = 0;
    if (inl == 0) {
        return 1;
    }
    if (in == NULL || (out != NULL && outsize < inl)) {
        return pmp_cipher_odd_update(cipher, out, outl, outsize, in, inl);
    }
    if (cipher->settings.record_is_next && (out != NULL || cipher->rules.makes_ivs)) {
        return out != NULL ? process_record(cipher, out, outl, in, inl)
                           : refuse_explicit_record(cipher);
    }
    if (!enter_message(cipher) ||
        !(out == NULL ? add_aad(cipher, in, inl) : add_text(cipher, out, in, inl))) {
        return 0;
    }
    *outl = inl;
    return 1;
}

/* Before 4.0, OpenSSL's ChaCha20-Poly1305 reports success here, and some stored data needs that. */
static PMP_COLD int refuse_missing_tag(const pmp_cipher *cipher)
{
    return PMP_RAISE(cipher->core, PMP_R_NO_TAG, "set 'tag' before the final of a decryption%s",
                     cipher->rules.keeps_iv
                         ? ". To open data that has no tag, leave the cipher to OpenSSL: set "
                           "'replace = no' in polymac's section, or POLYMAC_REPLACE=no"
                         : "");
}

/* NOLINTNEXTLINE(readability-non-const-parameter): OpenSSL fixes the type. */
int pmp_cipher_final(void *cctx, unsigned char *out, size_t *outl, size_t outsize)
{
    pmp_cipher *cipher = cctx;
    pmp_cipher_settings *settings = &cipher->settings;
    (void)out;
    (void)outsize;
    *outl = 0;
    if (settings->phase == PMP_CIPHER_DONE) {
        return !settings->is_interrupted || pmp_cipher_refuse_interrupted(cipher);
    }
    if (settings->record_is_next && cipher->rules.makes_ivs) {
        return refuse_explicit_record(cipher);
    }
    if (!settings->sealing && (!settings->has_tag || settings->tag_size == 0)) {
        return refuse_missing_tag(cipher);
    }
    if (settings->phase == PMP_CIPHER_REJECTED || !enter_message(cipher)) {
        return 0;
    }
    polymac_aead *state = pmp_cipher_state(cipher);
    polymac_status status =
        settings->sealing ? polymac_aead_final(state, settings->tag, sizeof settings->tag)
                          : polymac_aead_verify_truncated(state, settings->tag, settings->tag_size);
    return end_message(cipher, status, settings->tag_size);
}

/* EVP_Cipher(), for which no input means the final. OpenSSL's GCM counts all of a record here. */
int pmp_cipher_step(void *cctx, unsigned char *out, size_t *outl, size_t outsize,
                    const unsigned char *in, size_t inl)
{
    const pmp_cipher *cipher = cctx;
    if (in == NULL && inl == 0) {
        return pmp_cipher_final(cctx, out, outl, outsize);
    }
    if (!pmp_cipher_update(cctx, out, outl, outsize, in, inl)) {
        return 0;
    }
    *outl = cipher->rules.makes_ivs ? inl : *outl;
    return 1;
}
