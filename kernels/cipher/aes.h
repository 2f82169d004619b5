/* The forward direction of AES (FIPS 197), in constant time. */
#ifndef PM_CIPHER_AES_H
#define PM_CIPHER_AES_H

#include "cpu/cpu.h"
#include "util/hints.h"

enum {
    PM_AES_BLOCK_SIZE = 16,
    PM_AES_MAX_ROUNDS = 14
};

/* An expanded key. Its form depends on the features, so use it under those that made it. */
typedef struct PM_MAY_ALIAS pm_aes_key {
    union {
        uint8_t bytes[PM_AES_BLOCK_SIZE];
        uint16_t planes[8]; /* bit i of plane j is bit j of byte i */
    } round_keys[PM_AES_MAX_ROUNDS + 1];
    uint64_t rounds;
} pm_aes_key;

/* `size` is 16, 24 or 32. */
void pm_aes_set_key(pm_features features, pm_aes_key *key, const uint8_t *bytes, size_t size);

/* Encrypts `count` blocks, at least one, each on its own. `out` is `in` or does not overlap it. */
void pm_aes_encrypt(pm_features features, const pm_aes_key *key, uint8_t *out, const uint8_t *in,
                    size_t count);

#endif
