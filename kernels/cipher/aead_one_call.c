/* Sealing and opening in one call. */
#include "cipher/aead.h"

#include "util/secret.h"

static polymac_status begin(polymac_aead *aead, const polymac_cipher *cipher, const void *key,
                            size_t key_size, const void *iv, size_t iv_size, const void *aad,
                            size_t aad_size)
{
    polymac_aead_init_with(aead, cipher, POLYMAC_BACKEND_AUTO);
    polymac_status status = polymac_aead_set_key(aead, key, key_size);
    if (status == POLYMAC_OK) {
        status = polymac_aead_set_iv(aead, iv, iv_size);
    }
    return status == POLYMAC_OK ? polymac_aead_add_aad(aead, aad, aad_size) : status;
}

polymac_status polymac_cipher_seal(const polymac_cipher *cipher, const void *key, size_t key_size,
                                   const void *iv, size_t iv_size, const void *aad, size_t aad_size,
                                   const void *plaintext, size_t size, void *ciphertext, void *tag,
                                   size_t tag_capacity)
{
    if (tag_capacity < POLYMAC_AEAD_TAG_SIZE) {
        return POLYMAC_ERR_BUFFER;
    }
    if (tag == NULL) {
        return POLYMAC_ERR_NULL;
    }
    _Alignas(64) uint8_t room[PM_AEAD_MAX_SIZE];
    polymac_aead *aead = (polymac_aead *)(void *)room;
    polymac_status status = begin(aead, cipher, key, key_size, iv, iv_size, aad, aad_size);
    if (status == POLYMAC_OK) {
        status = polymac_aead_encrypt(aead, plaintext, size, ciphertext);
    }
    if (status == POLYMAC_OK) {
        status = polymac_aead_final(aead, tag, tag_capacity);
    }
    polymac_aead_wipe(aead);
    return status;
}

polymac_status polymac_cipher_open(const polymac_cipher *cipher, const void *key, size_t key_size,
                                   const void *iv, size_t iv_size, const void *aad, size_t aad_size,
                                   const void *ciphertext, size_t size, void *plaintext,
                                   const void *tag, size_t tag_size)
{
    if (tag_size != POLYMAC_AEAD_TAG_SIZE) {
        return POLYMAC_ERR_TAG_SIZE;
    }
    if (tag == NULL) {
        return POLYMAC_ERR_NULL;
    }
    /* The plaintext may be about to overwrite it. */
    uint8_t expected[POLYMAC_AEAD_TAG_SIZE];
    memcpy(expected, tag, sizeof expected);

    _Alignas(64) uint8_t room[PM_AEAD_MAX_SIZE];
    polymac_aead *aead = (polymac_aead *)(void *)room;
    polymac_status status = begin(aead, cipher, key, key_size, iv, iv_size, aad, aad_size);
    if (status == POLYMAC_OK) {
        status = polymac_aead_decrypt(aead, ciphertext, size, plaintext);
    }
    if (status == POLYMAC_OK) {
        status = polymac_aead_verify(aead, expected, sizeof expected);
    }
    if (status == POLYMAC_ERR_MISMATCH && size != 0) {
        pm_wipe(plaintext, size);
    }
    polymac_aead_wipe(aead);
    return status;
}

polymac_status polymac_seal(const void *key, size_t key_size, const void *iv, size_t iv_size,
                            const void *aad, size_t aad_size, const void *plaintext, size_t size,
                            void *ciphertext, void *tag, size_t tag_capacity)
{
    return polymac_cipher_seal(&pm_chacha20_poly1305, key, key_size, iv, iv_size, aad, aad_size,
                               plaintext, size, ciphertext, tag, tag_capacity);
}

polymac_status polymac_open(const void *key, size_t key_size, const void *iv, size_t iv_size,
                            const void *aad, size_t aad_size, const void *ciphertext, size_t size,
                            void *plaintext, const void *tag, size_t tag_size)
{
    return polymac_cipher_open(&pm_chacha20_poly1305, key, key_size, iv, iv_size, aad, aad_size,
                               ciphertext, size, plaintext, tag, tag_size);
}
