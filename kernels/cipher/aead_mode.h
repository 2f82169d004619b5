/*
 * The interface between an AEAD's life cycles and its arithmetic. No operation can fail: aead.c and
 * aead_key.c check the arguments, the limits and the order of the calls. A key or a state points
 * only at constants, so a copy of it is a duplicate. It needs no more alignment than a uint64_t.
 */
#ifndef PM_CIPHER_AEAD_MODE_H
#define PM_CIPHER_AEAD_MODE_H

#include "cpu/cpu.h"

#include <stdbool.h>
#include <string.h>

enum {
    PM_XCHACHA_IV_SIZE = 24
};

/* All of a message's text. `out` may overlap `in`. */
typedef struct pm_aead_text {
    bool decrypt;
    uint8_t *out;
    const uint8_t *in;
    size_t size;
} pm_aead_text;

typedef struct pm_aead_message {
    const uint8_t *iv;
    size_t iv_size;
    const uint8_t *aad;
    size_t aad_size;
    pm_aead_text text;
} pm_aead_message;

typedef struct pm_aead_mode {
    /* ---- A whole message, under a key that it only reads ---- */

    size_t key_size;
    void (*prepare)(void *key, pm_features features, const uint8_t *bytes, size_t size);
    /* Writes the right tag. When decrypting, it replaces the one that came with the text. */
    void (*whole)(const void *key, const pm_aead_message *message,
                  uint8_t tag[POLYMAC_AEAD_TAG_SIZE]);

    /* ---- A message in pieces, in a state that has its own key ---- */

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
    /*
     * All of that in one call, with the tag as in `whole`. The iv is null if the message has
     * started. A mode that makes two passes has no `text` and no `finish`.
     */
    void (*run)(void *state, const pm_aead_message *message, uint8_t tag[POLYMAC_AEAD_TAG_SIZE]);

    /* Erases the rest, between messages. The state is then as after init. */
    void (*wipe)(void *state);
} pm_aead_mode;

extern const pm_aead_mode pm_aead_chacha;
extern const pm_aead_mode pm_aead_xchacha;
extern const pm_aead_mode pm_aead_gcm;
extern const pm_aead_mode pm_aead_siv;

/* Returns input that is `out` or does not overlap it. */
static inline const uint8_t *pm_aead_untangle(uint8_t *out, const uint8_t *in, size_t size)
{
    uintptr_t distance = (uintptr_t)out - (uintptr_t)in;
    return distance != 0 && (distance < size || 0 - distance < size) ? memmove(out, in, size) : in;
}

/* A mode's `run` by its own steps, which are then direct calls. */
static inline void pm_aead_run_steps(const pm_aead_mode *mode, void *state,
                                     const pm_aead_message *message, uint8_t *tag)
{
    const pm_aead_text *text = &message->text;
    if (message->iv != NULL) {
        mode->start(state, message->iv, message->iv_size);
    }
    if (message->aad_size != 0) {
        mode->aad(state, message->aad, message->aad_size);
    }
    if (text->size != 0) {
        mode->text(state, text->decrypt, text->out,
                   pm_aead_untangle(text->out, text->in, text->size), text->size);
    }
    mode->finish(state, tag);
}

#endif
