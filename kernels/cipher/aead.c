/* The life of a streaming AEAD state, for every cipher. */
#include "cipher/aead.h"

#include "select/select.h"
#include "util/registers.h"
#include "util/secret.h"

static const pm_aead *inside_const(const polymac_aead *aead)
{
    return (const pm_aead *)(const void *)aead;
}

static uint8_t *stored_iv(pm_aead *aead)
{
    return (uint8_t *)pm_aead_mode_state(aead) + aead->mode->state_size;
}

size_t polymac_cipher_state_size(const polymac_cipher *cipher)
{
    return PM_AEAD_HEAD_SIZE + cipher->mode->state_size + cipher->max_iv_size;
}

int polymac_cipher_can_stream(const polymac_cipher *cipher)
{
    return cipher->mode->text != NULL;
}

polymac_status polymac_cipher_check_iv_size(const polymac_cipher *cipher, size_t iv_size)
{
    return pm_cipher_takes_iv(cipher, iv_size) ? POLYMAC_OK : POLYMAC_ERR_IV_SIZE;
}

static void abandon_message(pm_aead *aead)
{
    if (PM_UNLIKELY(aead->phase >= PM_AEAD_AAD)) {
        aead->mode->reset(pm_aead_mode_state(aead));
        aead->phase = PM_AEAD_IV_USED;
    }
}

void polymac_aead_init_with(polymac_aead *handle, const polymac_cipher *cipher,
                            polymac_backend ceiling)
{
    pm_aead *aead = pm_aead_inside(handle);
    *aead = (pm_aead){.cipher = cipher,
                      .mode = cipher->mode,
                      .features = pm_features_select(ceiling),
                      .phase = PM_AEAD_NO_IV};
    aead->mode->init(pm_aead_mode_state(aead), aead->features);
}

void polymac_aead_init(polymac_aead *handle, polymac_backend ceiling)
{
    polymac_aead_init_with(handle, &pm_chacha20_poly1305, ceiling);
}

void polymac_aead_wipe(polymac_aead *handle)
{
    pm_aead *aead = pm_aead_inside(handle);
    abandon_message(aead);
    aead->mode->wipe(pm_aead_mode_state(aead));
    pm_wipe(stored_iv(aead), aead->cipher->max_iv_size);
    aead->phase = PM_AEAD_NO_IV;
    aead->has_key = false;
    pm_guard(POLYMAC_OK);
}

void polymac_aead_copy(polymac_aead *to, const polymac_aead *from)
{
    memcpy(to, from, polymac_cipher_state_size(inside_const(from)->cipher));
    pm_guard(POLYMAC_OK);
}

polymac_backend polymac_aead_backend(const polymac_aead *handle)
{
    return pm_features_backend(inside_const(handle)->features);
}

polymac_status polymac_aead_set_key(polymac_aead *handle, const void *key, size_t key_size)
{
    pm_aead *aead = pm_aead_inside(handle);
    if (key_size != aead->cipher->key_size) {
        return POLYMAC_ERR_KEY_SIZE;
    }
    if (key == NULL) {
        return POLYMAC_ERR_NULL;
    }
    abandon_message(aead);
    aead->mode->set_key(pm_aead_mode_state(aead), key, key_size);
    pm_wipe_spills();
    aead->has_key = true;
    return pm_guard(POLYMAC_OK);
}

polymac_status polymac_aead_set_iv(polymac_aead *handle, const void *iv, size_t iv_size)
{
    pm_aead *aead = pm_aead_inside(handle);
    if (!pm_cipher_takes_iv(aead->cipher, iv_size)) {
        return POLYMAC_ERR_IV_SIZE;
    }
    if (iv == NULL) {
        return POLYMAC_ERR_NULL;
    }
    abandon_message(aead);
    /* A copy of a fixed size needs no call. */
    if (PM_LIKELY(iv_size == POLYMAC_AEAD_IV_SIZE)) {
        memcpy(stored_iv(aead), iv, POLYMAC_AEAD_IV_SIZE);
    } else {
        memcpy(stored_iv(aead), iv, iv_size);
    }
    aead->iv_size = iv_size;
    aead->phase = PM_AEAD_READY;
    return pm_guard(POLYMAC_OK); /* TLS keeps its iv secret */
}

/* Starts a message unless one is running, for a call that belongs to the given phase. */
static inline polymac_status enter_message(pm_aead *aead, pm_aead_phase phase)
{
    if (aead->phase == PM_AEAD_AAD) {
        return POLYMAC_OK;
    }
    if (!aead->has_key) {
        return POLYMAC_ERR_NO_KEY;
    }
    if (aead->phase == PM_AEAD_READY) {
        aead->phase = PM_AEAD_AAD;
        aead->text_left = aead->cipher->max_text_size;
        aead->aad_left = aead->cipher->max_aad_size;
        aead->mode->start(pm_aead_mode_state(aead), stored_iv(aead), aead->iv_size);
        pm_wipe_spills();
        return POLYMAC_OK;
    }
    if (aead->phase == phase) {
        return POLYMAC_OK;
    }
    switch (aead->phase) {
    case PM_AEAD_NO_IV:
        return POLYMAC_ERR_NO_IV;
    case PM_AEAD_IV_USED:
        return POLYMAC_ERR_IV_USED;
    case PM_AEAD_TOO_LONG:
        return POLYMAC_ERR_TOO_LONG;
    default:
        return POLYMAC_ERR_ORDER;
    }
}

polymac_status polymac_aead_add_aad(polymac_aead *handle, const void *aad, size_t size)
{
    pm_aead *aead = pm_aead_inside(handle);
    if (aad == NULL && size != 0) {
        return POLYMAC_ERR_NULL;
    }
    polymac_status status = enter_message(aead, PM_AEAD_AAD);
    if (status == POLYMAC_OK && size > aead->aad_left) {
        aead->phase = PM_AEAD_TOO_LONG;
        status = POLYMAC_ERR_TOO_LONG;
    }
    if (status == POLYMAC_OK && size != 0) {
        aead->aad_left -= size;
        aead->mode->aad(pm_aead_mode_state(aead), aad, size);
        pm_wipe_spills();
    }
    return pm_guard(status);
}

static inline polymac_status add_text(pm_aead *aead, bool decrypt, void *out, const void *in,
                                      size_t size)
{
    if (aead->mode->text == NULL) {
        return POLYMAC_ERR_TWO_PASSES;
    }
    if ((in == NULL || out == NULL) && size != 0) {
        return POLYMAC_ERR_NULL;
    }
    pm_aead_phase phase = decrypt ? PM_AEAD_DECRYPTING : PM_AEAD_ENCRYPTING;
    polymac_status status = enter_message(aead, phase);
    if (status != POLYMAC_OK) {
        return status;
    }
    if (size > aead->text_left) {
        aead->phase = PM_AEAD_TOO_LONG;
        return POLYMAC_ERR_TOO_LONG;
    }
    aead->phase = phase;
    aead->text_left -= size;
    if (size == 0) {
        return POLYMAC_OK;
    }
    aead->mode->text(pm_aead_mode_state(aead), decrypt, out, pm_aead_untangle(out, in, size), size);
    pm_wipe_spills();
    return POLYMAC_OK;
}

polymac_status polymac_aead_encrypt(polymac_aead *handle, const void *plaintext, size_t size,
                                    void *ciphertext)
{
    return pm_guard(add_text(pm_aead_inside(handle), false, ciphertext, plaintext, size));
}

polymac_status polymac_aead_decrypt(polymac_aead *handle, const void *ciphertext, size_t size,
                                    void *plaintext)
{
    return pm_guard(add_text(pm_aead_inside(handle), true, plaintext, ciphertext, size));
}

static polymac_status end_message(pm_aead *aead, pm_aead_phase phase, uint8_t *tag)
{
    polymac_status status =
        aead->mode->finish != NULL ? enter_message(aead, phase) : POLYMAC_ERR_TWO_PASSES;
    if (status == POLYMAC_OK) {
        aead->mode->finish(pm_aead_mode_state(aead), tag);
        pm_wipe_spills();
        aead->phase = PM_AEAD_IV_USED;
    }
    return status;
}

polymac_status polymac_aead_final(polymac_aead *handle, void *tag, size_t tag_capacity)
{
    if (tag_capacity < POLYMAC_AEAD_TAG_SIZE) {
        return POLYMAC_ERR_BUFFER;
    }
    if (tag == NULL) {
        return POLYMAC_ERR_NULL;
    }
    return pm_guard(end_message(pm_aead_inside(handle), PM_AEAD_ENCRYPTING, tag));
}

polymac_status polymac_aead_verify_truncated(polymac_aead *handle, const void *tag, size_t tag_size)
{
    if (tag_size == 0 || tag_size > POLYMAC_AEAD_TAG_SIZE) {
        return POLYMAC_ERR_TAG_SIZE;
    }
    if (tag == NULL) {
        return POLYMAC_ERR_NULL;
    }
    uint8_t computed[POLYMAC_AEAD_TAG_SIZE];
    polymac_status status = end_message(pm_aead_inside(handle), PM_AEAD_DECRYPTING, computed);
    if (status == POLYMAC_OK && !pm_equal(computed, tag, tag_size)) {
        status = POLYMAC_ERR_MISMATCH;
    }
    pm_wipe(computed, sizeof computed);
    return pm_guard(status);
}

polymac_status polymac_aead_verify(polymac_aead *handle, const void *tag, size_t tag_size)
{
    if (tag_size != POLYMAC_AEAD_TAG_SIZE) {
        return POLYMAC_ERR_TAG_SIZE;
    }
    return polymac_aead_verify_truncated(handle, tag, tag_size);
}

/* ---- All of the text in one call ---- */

static inline polymac_status start_whole(pm_aead *aead, const pm_aead_message *message)
{
    polymac_status status =
        aead->has_key ? pm_aead_check_start(aead->cipher, message) : POLYMAC_ERR_NO_KEY;
    if (status == POLYMAC_OK) {
        abandon_message(aead);
    }
    return status;
}

static inline polymac_status go_on_whole(pm_aead *aead, const pm_aead_message *message)
{
    polymac_status status = enter_message(aead, PM_AEAD_AAD);
    if (status == POLYMAC_OK &&
        (message->text.size > aead->text_left || message->aad_size > aead->aad_left)) {
        aead->phase = PM_AEAD_TOO_LONG;
        return POLYMAC_ERR_TOO_LONG;
    }
    return status;
}

/* When sealing, the tag is written. */
static inline polymac_status run(pm_aead *aead, const pm_aead_message *message, const void *tag,
                                 size_t tag_size)
{
    polymac_status status = pm_aead_check_whole(message, tag, tag_size);
    if (status == POLYMAC_OK) {
        status = message->iv != NULL || message->iv_size != 0 ? start_whole(aead, message)
                                                              : go_on_whole(aead, message);
    }
    if (status != POLYMAC_OK) {
        return status;
    }
    pm_aead_tags tags;
    pm_aead_take_tag(&tags, &message->text, tag);
    aead->mode->run(pm_aead_mode_state(aead), message, tags.computed);
    pm_wipe_spills();
    aead->phase = PM_AEAD_IV_USED;
    return pm_aead_settle(&tags, &message->text, (void *)tag);
}

polymac_status polymac_aead_seal(polymac_aead *handle, const void *iv, size_t iv_size,
                                 const void *aad, size_t aad_size, const void *plaintext,
                                 size_t size, void *ciphertext, void *tag, size_t tag_capacity)
{
    const pm_aead_message message = {
        iv, iv_size, aad, aad_size, {false, ciphertext, plaintext, size}};
    return pm_guard(run(pm_aead_inside(handle), &message, tag, tag_capacity));
}

polymac_status polymac_aead_open(polymac_aead *handle, const void *iv, size_t iv_size,
                                 const void *aad, size_t aad_size, const void *ciphertext,
                                 size_t size, void *plaintext, const void *tag, size_t tag_size)
{
    const pm_aead_message message = {
        iv, iv_size, aad, aad_size, {true, plaintext, ciphertext, size}};
    return pm_guard(run(pm_aead_inside(handle), &message, tag, tag_size));
}
