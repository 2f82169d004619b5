/* Poly1305 of a whole message, from its one-time key to its tag. */
#ifndef PM_HASH_POLY1305_H
#define PM_HASH_POLY1305_H

#include "hash/horner.h"

enum {
    PM_POLY1305_BLOCK = 16
};

/* In a MAC, this lies over the end of a pm_horner_state, and over its stream. */
typedef struct PM_MAY_ALIAS pm_poly1305_message {
    pm_element h; /* of the whole blocks */
    pm_stream stream;
    uint8_t tail[PM_POLY1305_BLOCK]; /* a short block, if there is one, with its mark */
    uint8_t tag[PM_POLY1305_BLOCK];
} pm_poly1305_message;

/* The same in C, for the sizes and the backends that have no kernel. */
void pm_poly1305_in_steps(const pm_kernels *kernels, const uint8_t *key,
                          pm_poly1305_message *message, const uint8_t *data, size_t size);

/* Fills all but the stream, and needs no guard. The kernels are those of pm_poly1305_shape. */
static inline void pm_poly1305(const pm_kernels *kernels, const uint8_t *key,
                               pm_poly1305_message *message, const uint8_t *data, size_t size)
{
    pm_whole_kernel *kernel =
        size < kernels->whole_below ? kernels->whole : kernels->whole_in_lanes;
    if (PM_LIKELY(kernel != NULL && size >= PM_WHOLE_LEAST_SIZE)) {
        kernel(key, message, data, size);
    } else {
        pm_poly1305_in_steps(kernels, key, message, data, size);
    }
}

static inline void pm_poly1305_wipe(pm_poly1305_message *message)
{
    pm_wipe(&message->h, sizeof message->h);
    pm_wipe_blocks((uint8_t *)message + offsetof(pm_poly1305_message, tail),
                   sizeof message->tail + sizeof message->tag);
}

#endif
