/* A genuine message, sealed by the model under the cipher that is being tested. */
#ifndef TEST_CIPHER_GENUINE_H
#define TEST_CIPHER_GENUINE_H

#include "answers/ciphers/each.h"
#include "support/random.h"

enum {
    TAG = POLYMAC_AEAD_TAG_SIZE,
    MAX_IV = POLYMAC_AEAD_MAX_IV_SIZE,
    AAD = 13,
    SIZE = 1500
};

/* The key, the iv and the tag have a spare byte, for sizes that are too long. */
static uint8_t key[POLYMAC_AEAD_MAX_KEY_SIZE + 1], iv[MAX_IV + 1], aad[AAD];
static uint8_t plaintext[SIZE], ciphertext[SIZE], tag[TAG + 1];
static const uint8_t zeros[SIZE];
static uint8_t out[SIZE + 2 * TAG]; /* with room for a record of TLS 1.2 */

static inline void seal_under(const uint8_t *nonce, size_t size)
{
    model_seal(&(aead_input){cipher, key, nonce, size, aad, AAD, plaintext, SIZE}, ciphertext, tag);
}

/* A test's setup. */
static inline int draw_genuine(void **state)
{
    (void)state;
    test_random random = {1};
    test_random_fill(&random, key, sizeof key);
    test_random_fill(&random, iv, sizeof iv);
    test_random_fill(&random, aad, AAD);
    test_random_fill(&random, plaintext, SIZE);
    seal_under(iv, iv_size);
    return 0;
}

#endif
