/* The ciphers as their standards put them, on the portable block functions and POLY1305 alone. */
#ifndef TEST_CIPHER_MODEL_H
#define TEST_CIPHER_MODEL_H

#include "polymac.h"

#include <stdbool.h>

typedef struct aead_input {
    const polymac_cipher *cipher;
    const uint8_t *key;
    const uint8_t *iv;
    size_t iv_size;
    const uint8_t *aad;
    size_t aad_size;
    const uint8_t *text;
    size_t size;
} aead_input;

bool is_gcm(const polymac_cipher *cipher);
bool is_siv(const polymac_cipher *cipher);
bool is_xchacha(const polymac_cipher *cipher);
size_t cipher_count(void);

/* XORs the text with the keystream from `offset` on, which starts a block. Not for AES-GCM-SIV. */
void model_crypt(const aead_input *input, uint64_t offset, uint8_t *out);
void model_seal(const aead_input *input, uint8_t *out, uint8_t tag[POLYMAC_AEAD_TAG_SIZE]);

/* Finds the iv of 16 bytes under which GCM's 32-bit counter starts at the given value. */
void model_iv_for_counter(const polymac_cipher *cipher, const uint8_t *key, uint32_t counter,
                          uint8_t iv[16]);

#endif
