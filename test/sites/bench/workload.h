/* One thread's buffers, which all its contenders share. */
#ifndef BENCH_WORKLOAD_H
#define BENCH_WORKLOAD_H

#include "contender.h"
#include "support/random.h"

typedef struct workload {
    test_random random;
    uint8_t key[MAX_KEY_SIZE];
    _Alignas(64) uint8_t fresh[MAX_BATCH * FRESH_STRIDE + MAX_KEY_SIZE];
    uint8_t *message;
    uint8_t *output;
} workload;

/* Release it with free(). */
workload *workload_new(const options *asked);

/* A batch with new random nonces or one-time keys. It is valid until the next. */
batch workload_batch(workload *load, size_t size, size_t count);

#endif
