/*
 * The interface between an AEAD's life cycle and its arithmetic. No operation can fail: aead.c
 * checks the arguments, the limits and the order of the calls. A state points only at constants,
 * so a copy of it is a duplicate, and it needs no more alignment than a uint64_t.
 */
#ifndef PM_CIPHER_AEAD_MODE_H
#define PM_CIPHER_AEAD_MODE_H

#include "cpu/cpu.h"

#include <stdbool.h>

enum {
    PM_XCHACHA_IV_SIZE = 24
};

typedef struct pm_aead_mode {
    size_t state_size;

    /* Prepares uninitialised memory. It is on the path of every new context, so it does little. */
    void (*init)(void *state, pm_features features);
    /* Only between messages. */
    void (*set_key)(void *state, const uint8_t *key, size_t size);

    /* A message is a start, which needs a key, then AAD, then text, and a finish or a reset. */
    void (*start)(void *state, const uint8_t *iv, size_t size);
    /* Sizes are not 0. `out` is `in` or does not overlap it. */
    void (*aad)(void *state, const uint8_t *aad, size_t size);
    void (*text)(void *state, bool decrypt, uint8_t *out, const uint8_t *in, size_t size);
    /* Both erase the secrets that were derived from the iv. */
    void (*finish)(void *state, uint8_t tag[POLYMAC_AEAD_TAG_SIZE]);
    void (*reset)(void *state);

    /* Erases the rest, between messages. The state is then as after init. */
    void (*wipe)(void *state);
} pm_aead_mode;

extern const pm_aead_mode pm_aead_chacha;
extern const pm_aead_mode pm_aead_xchacha;
extern const pm_aead_mode pm_aead_gcm;

#endif
