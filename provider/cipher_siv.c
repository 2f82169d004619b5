/*
 * AES-GCM-SIV's update and final. The one update of text does all of the work, and the final only
 * reports it. As in OpenSSL's, a forged text fails there, but its output is zeros from the start.
 */
#include "cipher.h"

#include "error.h"

/* The message is lost, so its final must not succeed. */
static PMP_COLD int refuse_late_data(pmp_cipher *cipher)
{
    pmp_cipher_abandon(&cipher->settings);
    cipher->settings.has_tag &= !cipher->settings.sealing;
    return PMP_RAISE(cipher->core, POLYMAC_ERR_TWO_PASSES,
                     "%s takes any AAD, and then all of the text in one update",
                     polymac_cipher_name(cipher->algorithm));
}

/* Starts a message unless one is running that can take more. */
static int enter_message(pmp_cipher *cipher)
{
    pmp_cipher_settings *settings = &cipher->settings;
    bool is_running = settings->phase == PMP_CIPHER_RUNNING;
    if (is_running && !settings->has_text) {
        return 1;
    }
    if (!settings->has_key) {
        return pmp_cipher_fail(cipher, POLYMAC_ERR_NO_KEY);
    }
    if (settings->is_interrupted) {
        return pmp_cipher_refuse_interrupted(cipher);
    }
    if (is_running && !settings->is_speed_test) {
        return refuse_late_data(cipher);
    }
    if (settings->iv_is_spent && !settings->is_speed_test) {
        settings->phase = PMP_CIPHER_IDLE;
        return PMP_RAISE(cipher->core, POLYMAC_ERR_IV_USED, "call init before another message");
    }
    settings->has_text = false;
    settings->has_tag &= !settings->sealing;
    return settings->iv_is_loaded ? pmp_cipher_use_loaded_iv(cipher) : pmp_cipher_start(cipher);
}

static int add_aad(pmp_cipher *cipher, const uint8_t *aad, size_t size)
{
    polymac_status status = polymac_aead_add_aad(pmp_cipher_state(cipher), aad, size);
    return status == POLYMAC_OK || pmp_cipher_fail(cipher, status);
}

static int add_text(pmp_cipher *cipher, uint8_t *out, const uint8_t *in, size_t size)
{
    pmp_cipher_settings *settings = &cipher->settings;
    polymac_aead *state = pmp_cipher_state(cipher);
    if (!settings->sealing && !settings->has_tag && !settings->is_speed_test) {
        return PMP_RAISE(cipher->core, PMP_R_NO_TAG, "set 'tag' before the text of a decryption");
    }
    polymac_status status = settings->sealing
                                ? polymac_aead_seal(state, NULL, 0, NULL, 0, in, size, out,
                                                    settings->tag, sizeof settings->tag)
                                : polymac_aead_open(state, NULL, 0, NULL, 0, in, size, out,
                                                    settings->tag, sizeof settings->tag);
    if (status != POLYMAC_OK && status != POLYMAC_ERR_MISMATCH) {
        return pmp_cipher_fail(cipher, status);
    }
    settings->has_text = true;
    settings->has_tag |= settings->sealing;
    settings->is_genuine = status == POLYMAC_OK;
    return 1;
}

/* The tag can be read straight after an encryption's text, even if that is empty. */
static bool is_empty_text(const pmp_cipher_settings *settings, const uint8_t *out,
                          const uint8_t *in)
{
    return settings->sealing && out != NULL && in != NULL &&
           (settings->phase == PMP_CIPHER_RUNNING ? !settings->has_text : !settings->iv_is_spent);
}

int pmp_siv_update(void *cctx, unsigned char *out, size_t *outl, size_t outsize,
                   const unsigned char *in, size_t inl)
{
    pmp_cipher *cipher = cctx;
    *outl = 0;
    if (inl == 0 && !is_empty_text(&cipher->settings, out, in)) {
        return 1;
    }
    if (in == NULL || (out != NULL && outsize < inl)) {
        return pmp_cipher_odd_update(cipher, out, outl, outsize, in, inl);
    }
    if (!enter_message(cipher) ||
        !(out == NULL ? add_aad(cipher, in, inl) : add_text(cipher, out, in, inl))) {
        return 0;
    }
    *outl = inl;
    return 1;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): OpenSSL fixes the type. */
int pmp_siv_final(void *cctx, unsigned char *out, size_t *outl, size_t outsize)
{
    pmp_cipher *cipher = cctx;
    pmp_cipher_settings *settings = &cipher->settings;
    (void)out;
    (void)outsize;
    *outl = 0;
    if (settings->phase == PMP_CIPHER_DONE || settings->phase == PMP_CIPHER_REJECTED) {
        return settings->phase == PMP_CIPHER_DONE;
    }
    bool has_text = settings->phase == PMP_CIPHER_RUNNING && settings->has_text;
    if (!has_text && !(enter_message(cipher) && add_text(cipher, NULL, NULL, 0))) {
        return 0;
    }
    settings->phase = settings->is_genuine ? PMP_CIPHER_DONE : PMP_CIPHER_REJECTED;
    return settings->is_genuine;
}

int pmp_siv_step(void *cctx, unsigned char *out, size_t *outl, size_t outsize,
                 const unsigned char *in, size_t inl)
{
    return in == NULL && inl == 0 ? pmp_siv_final(cctx, out, outl, outsize)
                                  : pmp_siv_update(cctx, out, outl, outsize, in, inl);
}
