/* One thread's buffers, which all its contenders share. */
#ifndef TIMING_WORKLOAD_H
#define TIMING_WORKLOAD_H

#include "contender.h"

enum {
    MAX_STRIDE = 32
};

typedef struct workload {
    uint64_t random;
    uint8_t key[MAX_KEY_SIZE];
    _Alignas(64) uint8_t fresh[MAX_BATCH * MAX_STRIDE + MAX_KEY_SIZE];
    uint8_t tags[MAX_BATCH][POLYMAC_AEAD_TAG_SIZE];
    uint8_t *message;
    uint8_t *output;
    uint8_t *sealed;
} workload;

/* The first 12 bytes are those of the ciphers' known answers. */
extern const uint8_t workload_aad[AAD_SIZE];

/* Release it with free(). */
workload *workload_new(const plan *asked);

/*
 * A batch with new nonces or one-time keys, and any tags to open with. It is valid until the next.
 * Counted ivs go on from the counter, which each context has for itself.
 */
batch workload_batch(workload *load, const contender *who, size_t size, size_t count,
                     uint64_t *counter);

#endif
