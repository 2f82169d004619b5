/* The life of a streaming ChaCha20-Poly1305 state. */
#include "cipher/aead.h"

#include "util/secret.h"

static const pm_aead *inside_const(const polymac_aead *aead)
{
    return (const pm_aead *)(const void *)aead;
}

static void abandon_message(pm_aead *aead)
{
    if (aead->phase >= PM_AEAD_AAD) {
        pm_aead_message_reset(&aead->message);
        aead->phase = PM_AEAD_IV_USED;
    }
}

void polymac_aead_init(polymac_aead *handle, polymac_backend ceiling)
{
    pm_aead *aead = pm_aead_inside(handle);
    pm_aead_message_init(&aead->message, pm_features_select(ceiling));
    aead->phase = PM_AEAD_NO_IV;
    aead->has_key = false;
}

void polymac_aead_wipe(polymac_aead *handle)
{
    pm_aead *aead = pm_aead_inside(handle);
    abandon_message(aead);
    pm_wipe(aead->message.key, sizeof aead->message.key);
    pm_wipe(aead->message.nonce, sizeof aead->message.nonce);
    pm_wipe(aead->message.gathered, sizeof aead->message.gathered);
    aead->phase = PM_AEAD_NO_IV;
    aead->has_key = false;
}

void polymac_aead_copy(polymac_aead *to, const polymac_aead *from)
{
    pm_aead *copy = pm_aead_inside(to);
    const pm_aead *original = inside_const(from);
    pm_aead_message_copy(&copy->message, &original->message);
    copy->phase = original->phase;
    copy->has_key = original->has_key;
}

polymac_backend polymac_aead_backend(const polymac_aead *handle)
{
    return pm_features_backend(inside_const(handle)->message.features);
}

polymac_status polymac_aead_set_key(polymac_aead *handle, const void *key, size_t key_size)
{
    pm_aead *aead = pm_aead_inside(handle);
    if (key_size != POLYMAC_AEAD_KEY_SIZE) {
        return POLYMAC_ERR_KEY_SIZE;
    }
    if (key == NULL) {
        return POLYMAC_ERR_NULL;
    }
    abandon_message(aead);
    memcpy(aead->message.key, key, POLYMAC_AEAD_KEY_SIZE);
    aead->has_key = true;
    return POLYMAC_OK;
}

polymac_status polymac_aead_set_iv(polymac_aead *handle, const void *iv, size_t iv_size)
{
    pm_aead *aead = pm_aead_inside(handle);
    if (iv_size != POLYMAC_AEAD_IV_SIZE) {
        return POLYMAC_ERR_IV_SIZE;
    }
    if (iv == NULL) {
        return POLYMAC_ERR_NULL;
    }
    abandon_message(aead);
    memcpy(aead->message.nonce, iv, POLYMAC_AEAD_IV_SIZE);
    aead->phase = PM_AEAD_READY;
    return POLYMAC_OK;
}

/* Starts a message unless one is running, for a call that belongs to the given phase. */
static inline polymac_status enter_message(pm_aead *aead, pm_aead_phase phase)
{
    if (!aead->has_key) {
        return POLYMAC_ERR_NO_KEY;
    }
    if (aead->phase == PM_AEAD_READY || aead->phase == PM_AEAD_AAD) {
        aead->phase = PM_AEAD_AAD;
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
    if (status == POLYMAC_OK && size != 0) {
        pm_aead_message_aad(&aead->message, aad, size);
    }
    return status;
}

static bool overlap_in_part(const void *a, const void *b, size_t size)
{
    uintptr_t distance = (uintptr_t)a - (uintptr_t)b;
    return distance != 0 && (distance < size || 0 - distance < size);
}

static inline polymac_status add_text(pm_aead *aead, pm_direction direction, void *out,
                                      const void *in, size_t size)
{
    if ((in == NULL || out == NULL) && size != 0) {
        return POLYMAC_ERR_NULL;
    }
    pm_aead_phase phase = direction == PM_ENCRYPT ? PM_AEAD_ENCRYPTING : PM_AEAD_DECRYPTING;
    polymac_status status = enter_message(aead, phase);
    if (status != POLYMAC_OK) {
        return status;
    }
    if (size > POLYMAC_AEAD_MAX_TEXT_SIZE - aead->message.text_size) {
        aead->phase = PM_AEAD_TOO_LONG;
        return POLYMAC_ERR_TOO_LONG;
    }
    aead->phase = phase;
    if (size == 0) {
        return POLYMAC_OK;
    }
    if (overlap_in_part(out, in, size)) {
        in = memmove(out, in, size);
    }
    pm_aead_message_text(&aead->message, direction, out, in, size);
    return POLYMAC_OK;
}

polymac_status polymac_aead_encrypt(polymac_aead *handle, const void *plaintext, size_t size,
                                    void *ciphertext)
{
    return add_text(pm_aead_inside(handle), PM_ENCRYPT, ciphertext, plaintext, size);
}

polymac_status polymac_aead_decrypt(polymac_aead *handle, const void *ciphertext, size_t size,
                                    void *plaintext)
{
    return add_text(pm_aead_inside(handle), PM_DECRYPT, plaintext, ciphertext, size);
}

static polymac_status end_message(pm_aead *aead, pm_aead_phase phase, uint8_t *tag)
{
    polymac_status status = enter_message(aead, phase);
    if (status == POLYMAC_OK) {
        pm_aead_message_finish(&aead->message, tag);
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
    return end_message(pm_aead_inside(handle), PM_AEAD_ENCRYPTING, tag);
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
    return status;
}

polymac_status polymac_aead_verify(polymac_aead *handle, const void *tag, size_t tag_size)
{
    if (tag_size != POLYMAC_AEAD_TAG_SIZE) {
        return POLYMAC_ERR_TAG_SIZE;
    }
    return polymac_aead_verify_truncated(handle, tag, tag_size);
}
