/* The state of ChaCha20-Poly1305, on which XChaCha20-Poly1305 builds. */
#ifndef PM_CIPHER_AEAD_CHACHA_H
#define PM_CIPHER_AEAD_CHACHA_H

#include "cipher/chacha20.h"
#include "hash/horner.h"

#include <stdbool.h>

enum {
    PM_POLY1305_BLOCK_SIZE = 16,
    /* Up to here, copying the hash's input together costs less than one more call of the hash. */
    PM_AEAD_GATHER_SIZE = 320,
    PM_AEAD_BUFFERED_BLOCKS = 8
};

typedef struct PM_MAY_ALIAS pm_chacha_state {
    pm_horner_key hash_key;
    pm_horner_state hash;

    pm_features features;
    bool hash_is_keyed;
    uint8_t key[PM_CHACHA20_KEY_SIZE];
    uint8_t nonce[PM_CHACHA20_NONCE_SIZE];
    uint8_t pad[PM_POLY1305_BLOCK_SIZE];
    uint64_t aad_size;
    uint64_t text_size;

    /* keystream[next] is for the next byte of text, unless `next` is `end`. */
    size_t keystream_next;
    size_t keystream_end;
    size_t keystream_dirty; /* how far it has been written since the last wipe */
    uint8_t keystream[PM_AEAD_BUFFERED_BLOCKS * PM_CHACHA20_BLOCK_SIZE];

    /* What the hash has yet to absorb, with room for the zero padding and the two lengths. */
    size_t gathered_size;
    uint8_t gathered[PM_AEAD_GATHER_SIZE + PM_POLY1305_BLOCK_SIZE + PM_TAIL_PADDING];
} pm_chacha_state;

/* ChaCha20 has no key schedule, and the hash's key changes with each message. */
typedef struct PM_MAY_ALIAS pm_chacha_key {
    uint8_t bytes[PM_CHACHA20_KEY_SIZE];
    pm_features features;
} pm_chacha_key;

/* Members of pm_aead_chacha. */
void pm_chacha_prepare(void *key, pm_features features, const uint8_t *bytes, size_t size);
void pm_chacha_init(void *state, pm_features features);
void pm_chacha_aad(void *state, const uint8_t *aad, size_t size);
void pm_chacha_text(void *state, bool decrypt, uint8_t *out, const uint8_t *in, size_t size);

#endif
