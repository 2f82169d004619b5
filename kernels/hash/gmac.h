/* GMAC's hash: GHASH under the key H, with the message as its AAD. The pad is XORed in. */
#ifndef PM_HASH_GMAC_H
#define PM_HASH_GMAC_H

#include "cipher/aes.h"
#include "hash/ghash.h"

extern const pm_hash pm_hash_gmac;

/* The end of its state, and the stream that follows in a MAC. */
typedef struct PM_MAY_ALIAS pm_gmac_message {
    uint8_t sum[PM_GHASH_BLOCK];
    pm_stream stream;
    uint8_t tail[PM_GHASH_BLOCK];
    uint8_t counter[PM_AES_BLOCK_SIZE]; /* for the kernel, in place of the tail's padding */
} pm_gmac_message;

/*
 * Its finish in one kernel with the pad, which is AES of `counter`. Returns false, and does
 * nothing, where the CPU has no such kernel.
 */
bool pm_gmac_try_finish(pm_features features, pm_hash_key *base, pm_hash_state *head,
                        const pm_aes_key *aes, const uint8_t counter[16], uint8_t *tag);

#endif
