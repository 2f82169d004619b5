/*
 * GHASH (NIST SP 800-38D). It is computed as POLYVAL on reversed bytes, with the key times x
 * (RFC 8452, appendix A).
 */
#ifndef PM_HASH_GHASH_H
#define PM_HASH_GHASH_H

#include "hash/hash.h"
#include "util/bytes.h"
#include "util/wide.h"

enum {
    PM_GHASH_BLOCK = 16,
    PM_GHASH_POWERS = 32
};

/* The key and the sum are POLYVAL's little-endian elements. */
typedef struct PM_MAY_ALIAS pm_ghash_key {
    uint8_t powers[PM_GHASH_POWERS][PM_GHASH_BLOCK]; /* falling, so that the key is the last */
    uint8_t halves[PM_GHASH_POWERS][PM_GHASH_BLOCK]; /* the XOR of each power's two halves */
} pm_ghash_key;

/* `size` is a multiple of the block, and not 0. */
typedef void pm_ghash_absorb(const pm_ghash_key *key, uint8_t *sum, const uint8_t *data,
                             size_t size);

typedef struct pm_ghash_kernel {
    const char *name;
    /* Fills the tables from the key. Null if the kernel reads only the key. */
    void (*powers)(pm_ghash_key *key);
    pm_ghash_absorb *absorb;
    /* The same with loads of one block, for blocks that C has only just written. */
    pm_ghash_absorb *absorb_fresh;
} pm_ghash_kernel;

const pm_ghash_kernel *pm_ghash_select(pm_features features);

/* The block whose encryption is the pad, in GCM and GMAC: a 12-byte iv, then a big-endian 1. */
static inline pm_wide pm_ghash_first_counter(const uint8_t iv[12])
{
    return (pm_wide){pm_load_le64(iv), pm_load_le32(iv + 8) | UINT64_C(1) << 56};
}

void pm_ghash_set_key(const pm_ghash_kernel *kernel, pm_ghash_key *key, const uint8_t *bytes);

/*
 * Hashes `size` bytes of whole blocks and then the two lengths, for which the blocks are followed
 * by room. Writes the digest XOR the pad, and leaves the sum at zero.
 */
void pm_ghash_finish(const pm_ghash_kernel *kernel, const pm_ghash_key *key, uint8_t *sum,
                     uint8_t *blocks, size_t size, uint64_t aad_size, uint64_t text_size,
                     const uint8_t *pad, uint8_t *tag);

#endif
