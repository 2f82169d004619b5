/* GCM's counter mode, alone and stitched with GHASH. */
#ifndef PM_CIPHER_GCM_KERNEL_H
#define PM_CIPHER_GCM_KERNEL_H

#include "cipher/aes.h"
#include "hash/ghash.h"

enum {
    PM_GCM_MAX_VECTOR = 64
};

/* What the kernels work on. */
typedef struct PM_MAY_ALIAS pm_gcm_core {
    pm_ghash_key hash;
    uint8_t sum[PM_GHASH_BLOCK];
    /* J0. Block i of the keystream is AES of this, with i added to its last 32 bits. */
    uint8_t counter[PM_AES_BLOCK_SIZE];
    uint8_t keystream[PM_GCM_MAX_VECTOR];
    pm_aes_key key;
} pm_gcm_core;

/*
 * `size` is a multiple of the batch, and not 0. Meanwhile as many bytes at `hashed` go into the
 * hash. Each batch there is read before the same batch of `out` is written, and after the one
 * before.
 */
typedef void pm_gcm_stitched(pm_gcm_core *core, uint8_t *out, const uint8_t *in, size_t size,
                             size_t block, const uint8_t *hashed);

/* `block` is the number of the first block of keystream to use. Both sizes are powers of two. */
typedef struct pm_gcm_kernel {
    const char *name;
    size_t vector;
    size_t batch;
    /*
     * XORs the whole vectors in `size` bytes, which is not 0, with keystream. If bytes are left,
     * the core's `keystream` gets the next vector of it.
     */
    void (*crypt)(pm_gcm_core *core, uint8_t *out, const uint8_t *in, size_t size, size_t block,
                  size_t rounds);
    pm_gcm_stitched *stitched[3]; /* for 10, 12 and 14 rounds, or null */
} pm_gcm_kernel;

/* The features have the AES instructions only together with the carry-less ones. */
const pm_gcm_kernel *pm_gcm_select(pm_features features);

#endif
