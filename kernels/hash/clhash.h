/* CLHASH (Lemire and Kaser): carry-less NH on chunks, under a polynomial hash. */
#ifndef PM_HASH_CLHASH_H
#define PM_HASH_CLHASH_H

#include "hash/hash.h"

enum {
    PM_CLHASH_UNIT = 16,
    PM_CLHASH_CHUNK = 1024,
    PM_CLHASH_KEY_SIZE = 1064,
    PM_CLHASH_TAG_SIZE = 8
};

extern const pm_hash pm_hash_clhash;

/* Numbers are little-endian. */
typedef struct PM_MAY_ALIAS pm_clhash_key {
    uint8_t units[PM_CLHASH_CHUNK];
    uint8_t polynomial[16]; /* k, with its top two bits cleared */
    uint8_t fold[16];       /* k' */
    uint8_t length[8];      /* k'' */
} pm_clhash_key;

typedef struct pm_clhash_kernel {
    const char *name;
    /*
     * `size` is a multiple of the unit, and not 0. `used` bytes of the current chunk are in the sum
     * already. That can be the whole chunk: the sum is multiplied by k only when the next begins.
     */
    void (*absorb)(const pm_clhash_key *key, uint8_t sum[16], const uint8_t *data, size_t size,
                   size_t used);
    /* Writes the digest of `length` bytes, all absorbed, plus the pad. */
    void (*finish)(const pm_clhash_key *key, const uint8_t sum[16], uint64_t length,
                   const uint8_t *pad, uint8_t *tag);
} pm_clhash_kernel;

extern const pm_clhash_kernel pm_clhash_portable;

const pm_clhash_kernel *pm_clhash_select(pm_features features);

#endif
