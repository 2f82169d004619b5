/* GCM's counter mode, alone and stitched with GHASH, and the hash of a message's last bytes. */
#ifndef PM_CIPHER_GCM_KERNEL_H
#define PM_CIPHER_GCM_KERNEL_H

#include "cipher/aes.h"
#include "hash/ghash.h"

enum {
    PM_GCM_MAX_VECTOR = 64,
    /* The bytes that one reduction has powers for, after the lead. */
    PM_GCM_MAX_RUN = (PM_GHASH_POWERS - 1) * PM_GHASH_BLOCK
};

/* The key, which the kernels only read. */
typedef struct PM_MAY_ALIAS pm_gcm_tables {
    pm_ghash_key hash;
    pm_aes_key aes;
} pm_gcm_tables;

/* What they work on. */
typedef struct PM_MAY_ALIAS pm_gcm_core {
    uint8_t sum[PM_GHASH_BLOCK];
    /* Zeros, or a message's first block, which the sum has yet to take in. */
    uint8_t lead[PM_GHASH_BLOCK];
    /* J0. Block i of the keystream is AES of this, with i added to its last 32 bits. */
    uint8_t counter[PM_AES_BLOCK_SIZE];
    uint8_t keystream[PM_GCM_MAX_VECTOR];
    /* AAD or ciphertext short of a vector, with zeros up to a block, and room for the lengths. */
    uint8_t held[PM_GCM_MAX_VECTOR + PM_GHASH_BLOCK];
    uint64_t block; /* the first block of keystream for the next call */
} pm_gcm_core;

/*
 * `size` is a multiple of the batch, and not 0. Meanwhile as many bytes at `hashed` go into the
 * hash. Each batch there is read before the same batch of `out` is written, and after the one
 * before.
 */
typedef void pm_gcm_stitched(pm_gcm_core *core, uint8_t *out, const uint8_t *in, size_t size,
                             const pm_gcm_tables *tables, const uint8_t *hashed);

/* Both sizes are powers of two. In plain C, all functions but `crypt` are null. */
typedef struct pm_gcm_kernel {
    const char *name;
    size_t vector;
    size_t batch;
    /*
     * XORs the whole vectors in `size` bytes, which is not 0, with keystream. If bytes are left,
     * the core's `keystream` gets the next vector of it.
     */
    void (*crypt)(pm_gcm_core *core, uint8_t *out, const uint8_t *in, size_t size,
                  const pm_gcm_tables *tables, size_t rounds);
    pm_gcm_stitched *stitched[3]; /* for 10, 12 and 14 rounds */
    /* Hashes and clears the lead, and then hashes whole vectors: at least one, at most a run. */
    void (*hash)(pm_gcm_core *core, const uint8_t *data, size_t size, const pm_gcm_tables *tables);
    /*
     * The same, where `size` may be 0, and the run ends with `held_size` bytes of held blocks, the
     * last of which has the lengths. The sum becomes the tag.
     */
    void (*finish)(pm_gcm_core *core, const uint8_t *data, size_t size, const pm_gcm_tables *tables,
                   size_t rounds, size_t held_size);
} pm_gcm_kernel;

/* The features have the AES instructions only together with the carry-less ones. */
const pm_gcm_kernel *pm_gcm_select(pm_features features);

#endif
