/*
 * The arithmetic of AES-GCM (NIST SP 800-38D). Nothing here can fail: the caller checks the
 * arguments, the limits and the order of the calls. A copy of a state is a duplicate.
 */
#ifndef PM_CIPHER_GCM_H
#define PM_CIPHER_GCM_H

#include "cipher/aead_mode.h"
#include "cipher/gcm_kernel.h"

#include <stdbool.h>

typedef struct PM_MAY_ALIAS pm_gcm_key {
    pm_gcm_tables tables; /* first, so that they are as well aligned as the caller's memory */
    const pm_gcm_kernel *kernel;
    const pm_ghash_kernel *hash;
    pm_features features;
} pm_gcm_key;

typedef struct PM_MAY_ALIAS pm_gcm_message {
    pm_gcm_core core;
    size_t held_size;
} pm_gcm_message;

/* A stream with a key of its own. */
typedef struct PM_MAY_ALIAS pm_gcm {
    union {
        pm_gcm_key key;
        uint8_t lines[(sizeof(pm_gcm_key) + 63) / 64 * 64]; /* no vector then spans two */
    };
    pm_gcm_message message;
} pm_gcm;

void pm_gcm_init(pm_gcm_key *key, pm_features features);
/* `size` is 16, 24 or 32. */
void pm_gcm_set_key(pm_gcm_key *key, const uint8_t *bytes, size_t size);

/* The message may be uninitialised memory. */
void pm_gcm_start(const pm_gcm_key *key, pm_gcm_message *message, const uint8_t *iv,
                  size_t iv_size);

/* Sizes are not 0, and all AAD comes before any text. `out` is `in` or does not overlap it. */
void pm_gcm_aad(const pm_gcm_key *key, pm_gcm_message *message, const uint8_t *aad, size_t size);
void pm_gcm_text(const pm_gcm_key *key, pm_gcm_message *message, bool decrypt, uint8_t *out,
                 const uint8_t *in, size_t size);

/* Each ends the message. */
void pm_gcm_finish(const pm_gcm_key *key, pm_gcm_message *message, uint8_t tag[PM_GHASH_BLOCK]);
void pm_gcm_reset(pm_gcm_message *message);
/* Takes all of the text first, which may be empty. */
void pm_gcm_finish_with(const pm_gcm_key *key, pm_gcm_message *message, const pm_aead_text *text,
                        uint8_t tag[PM_GHASH_BLOCK]);

#endif
