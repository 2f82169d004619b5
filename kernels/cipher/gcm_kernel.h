/* GCM's counter mode, alone and with GHASH, and its tag. */
#ifndef PM_CIPHER_GCM_KERNEL_H
#define PM_CIPHER_GCM_KERNEL_H

#include "cipher/aes.h"
#include "hash/ghash.h"

enum {
    PM_GCM_MAX_VECTOR = 64,
    /* The bytes that one reduction has powers for. */
    PM_GCM_MAX_RUN = PM_GHASH_POWERS * PM_GHASH_BLOCK
};

/* The key, which the kernels only read. */
typedef struct PM_MAY_ALIAS pm_gcm_tables {
    pm_ghash_key hash;
    pm_aes_key aes;
} pm_gcm_tables;

/* What they work on. */
typedef struct PM_MAY_ALIAS pm_gcm_core {
    uint8_t keystream[PM_GCM_MAX_VECTOR];
    /* AAD or ciphertext short of a vector, with zeros up to a block. */
    uint8_t held[PM_GCM_MAX_VECTOR];
    uint8_t sum[PM_GHASH_BLOCK];
    /* Zeros, or a message's first block, which the sum has yet to take in. */
    uint8_t lead[PM_GHASH_BLOCK];
    /* J0. Block i of the keystream is AES of this, with i added to its last 32 bits. */
    uint8_t counter[PM_AES_BLOCK_SIZE];
    uint64_t block; /* the first block of keystream for the next call */
    uint64_t aad_size;
    uint64_t text_size;
    uint64_t has_lead;
} pm_gcm_core;

/*
 * XORs the whole vectors in `size` bytes, which is not 0, with keystream. If bytes are left, the
 * core's `keystream` gets the next vector of it.
 */
typedef void pm_gcm_crypt(pm_gcm_core *core, uint8_t *out, const uint8_t *in, size_t size,
                          const pm_gcm_tables *tables, size_t rounds);

/*
 * `size` is a multiple of the batch, and not 0. Meanwhile as many bytes at `hashed` go into the
 * hash. Each batch there is read before the same batch of `out` is written, and after the one
 * before.
 */
typedef void pm_gcm_stitched(pm_gcm_core *core, uint8_t *out, const uint8_t *in, size_t size,
                             const pm_gcm_tables *tables, const uint8_t *hashed);

/* Both sizes are powers of two. A pair has one member for sealing, and then one for opening. */
typedef struct pm_gcm_kernel {
    const char *name;
    size_t vector;
    size_t batch;
    size_t stitched_from[2]; /* at least two batches, and one */
    /* XORs one batch with keystream, to get ahead of the stitched loop. */
    void (*crypt_batch)(pm_gcm_core *core, uint8_t *out, const uint8_t *in,
                        const pm_gcm_tables *tables, size_t rounds);
    pm_gcm_stitched *stitched[3]; /* for 10, 12 and 14 rounds */
    /*
     * For at most a run. Besides the XOR, it hashes and clears the lead, and hashes the whole
     * vectors of ciphertext. If there is an `end`, it goes on to XOR the bytes that are left, and
     * makes their ciphertext the core's `held`.
     */
    pm_gcm_crypt *run[2];
    /*
     * Only where loads and stores have masks, and else null. It does the same for a message's last
     * bytes, at most a run less a block, and the sum becomes the tag.
     */
    pm_gcm_crypt *end[2];
    /* Writes the tag, from the sum, `size` bytes of held blocks, and the lengths. */
    void (*finish)(const pm_gcm_core *core, uint8_t *tag, const pm_gcm_tables *tables, size_t size,
                   size_t rounds);
} pm_gcm_kernel;

/* The features have the AES instructions only together with the carry-less ones. */
const pm_gcm_kernel *pm_gcm_select(pm_features features);

#endif
