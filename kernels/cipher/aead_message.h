/*
 * The arithmetic of one ChaCha20-Poly1305 message. Nothing here can fail: aead.c checks the
 * arguments, the limits and the order of the calls.
 */
#ifndef PM_CIPHER_AEAD_MESSAGE_H
#define PM_CIPHER_AEAD_MESSAGE_H

#include "cipher/chacha20.h"
#include "hash/horner.h"

#include <stdbool.h>

enum {
    PM_POLY1305_BLOCK_SIZE = 16,
    /* Up to here, copying the hash's input together costs less than one more call of the hash. */
    PM_AEAD_GATHER_SIZE = 320
};

typedef enum pm_direction {
    PM_ENCRYPT,
    PM_DECRYPT
} pm_direction;

typedef struct pm_aead_message {
    /* First, so that its vector tables are as well aligned as the caller's memory. */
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
    uint8_t keystream[PM_CHACHA20_MAX_BATCH * PM_CHACHA20_BLOCK_SIZE];

    /* What the hash has yet to absorb, with room for the zero padding and the two lengths. */
    size_t gathered_size;
    uint8_t gathered[PM_AEAD_GATHER_SIZE + PM_POLY1305_BLOCK_SIZE + PM_TAIL_PADDING];
} pm_aead_message;

/* Leaves the state at the start of a message. The caller fills in the key and the nonce. */
void pm_aead_message_init(pm_aead_message *message, pm_features features);
void pm_aead_message_copy(pm_aead_message *to, const pm_aead_message *from);
/* Goes back to the start, and erases what was derived from the nonce. */
void pm_aead_message_reset(pm_aead_message *message);

/* Sizes are not 0, and all AAD comes before any text. `out` is `in` or does not overlap it. */
void pm_aead_message_aad(pm_aead_message *message, const uint8_t *aad, size_t size);
void pm_aead_message_text(pm_aead_message *message, pm_direction direction, uint8_t *out,
                          const uint8_t *in, size_t size);
/* Writes the tag and resets. */
void pm_aead_message_finish(pm_aead_message *message, uint8_t tag[POLYMAC_AEAD_TAG_SIZE]);

#endif
