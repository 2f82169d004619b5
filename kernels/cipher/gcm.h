/*
 * The arithmetic of AES-GCM (NIST SP 800-38D). Nothing here can fail: the caller checks the
 * arguments, the limits and the order of the calls. A copy of a state is a duplicate.
 */
#ifndef PM_CIPHER_GCM_H
#define PM_CIPHER_GCM_H

#include "cipher/gcm_kernel.h"

#include <stdbool.h>

typedef struct PM_MAY_ALIAS pm_gcm {
    pm_gcm_core core; /* first, so that its tables are as well aligned as the caller's memory */
    const pm_gcm_kernel *kernel;
    const pm_ghash_kernel *hash;
    const pm_ghash_key *shared; /* null, or the powers to use in place of the core's */
    pm_features features;
    uint32_t held_size;
    uint64_t aad_size;
    uint64_t text_size;
    uint8_t pad[PM_AES_BLOCK_SIZE];
    /* AAD or ciphertext short of a vector, with zeros up to a block, and room for the lengths. */
    uint8_t held[PM_GCM_MAX_VECTOR + PM_GHASH_BLOCK];
} pm_gcm;

void pm_gcm_init(pm_gcm *gcm, pm_features features);
/* `size` is 16, 24 or 32. */
void pm_gcm_set_key(pm_gcm *gcm, const uint8_t *key, size_t size);
/* Starts a message. It needs the key, and no message may be running. */
void pm_gcm_start(pm_gcm *gcm, const uint8_t *iv, size_t iv_size);

/* Sizes are not 0, and all AAD comes before any text. `out` is `in` or does not overlap it. */
void pm_gcm_aad(pm_gcm *gcm, const uint8_t *aad, size_t size);
void pm_gcm_text(pm_gcm *gcm, bool decrypt, uint8_t *out, const uint8_t *in, size_t size);

/* Each ends the message. */
void pm_gcm_finish(pm_gcm *gcm, uint8_t tag[PM_GHASH_BLOCK]);
void pm_gcm_reset(pm_gcm *gcm);

/* Erases every secret. The state is then as after init. */
void pm_gcm_wipe(pm_gcm *gcm);

/*
 * Readies uninitialised memory for one message under a key that is only read. The cipher's kernels
 * take their key and their state at one address, so part of the key is copied.
 */
void pm_gcm_borrow_key(pm_gcm *gcm, const pm_gcm *keyed, size_t text_size);
/* Once that message has ended. */
void pm_gcm_wipe_borrowed(pm_gcm *gcm);

#endif
