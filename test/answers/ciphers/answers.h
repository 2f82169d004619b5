/* Checks an implementation of the ciphers against known answers. A wrong one aborts. */
#ifndef TEST_CIPHER_ANSWERS_H
#define TEST_CIPHER_ANSWERS_H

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

/* Seals, writing 16 bytes of tag, or opens, reading them. Returns whether that succeeded. */
typedef bool aead_function(void *context, bool sealing, const aead_input *input, uint8_t *out,
                           uint8_t *tag);

/* polymac_cipher_seal() or polymac_cipher_open(). It has no use for the context. */
aead_function run_one_call;

/* The standards' answers and our frozen ones. Each cipher must have some of each that exist. */
void check_own_answers(aead_function *run, void *context);
/* BoringSSL's, which are not part of the project. A missing file marks the test as skipped. */
void check_outside_answers(aead_function *run, void *context);

bool is_gcm(const polymac_cipher *cipher);
bool is_siv(const polymac_cipher *cipher);
bool is_xchacha(const polymac_cipher *cipher);
size_t cipher_count(void);

#endif
