/* Checks an implementation of ChaCha20-Poly1305 against known answers. A wrong one aborts. */
#ifndef TEST_CIPHER_ANSWERS_H
#define TEST_CIPHER_ANSWERS_H

#include "polymac.h"

#include <stdbool.h>

typedef struct aead_input {
    const uint8_t *key; /* 32 bytes */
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

/* polymac_seal() or polymac_open(). It has no use for the context. */
aead_function run_one_call;

void check_rfc8439(aead_function *run, void *context);
void check_frozen_answers(aead_function *run, void *context);
/* False if the file, which is not part of the project, is absent. */
POLYMAC_MUST_CHECK bool check_wycheproof(aead_function *run, void *context);

#endif
