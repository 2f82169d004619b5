#include "hash/poly1305.h"

#include "hash/stream.h"

_Static_assert(offsetof(pm_horner_state, h) + offsetof(pm_poly1305_message, stream) ==
                   sizeof(pm_horner_state),
               "the streams do not coincide");

PM_NOINLINE void pm_poly1305_in_steps(const pm_kernels *kernels, const uint8_t *key,
                                      pm_poly1305_message *message, const uint8_t *data,
                                      size_t size)
{
    const uint8_t *pad = key + PM_POLY1305_BLOCK;
    const size_t left = size % PM_POLY1305_BLOCK;
    pm_horner_key hash_key;
    pm_horner_init(&hash_key, kernels);
    pm_powers_set_key(&hash_key.powers, key);
    pm_clear_dead_registers();
    message->h = (pm_element){{0}};
    if (left != 0) {
        pm_stream_short_block(message->tail, data + size - left, left, true);
    }
    if (size != left) {
        pm_horner_absorb(&hash_key, &message->h, data, size);
    }
    if (left != 0) {
        kernels->finish_block(message->tag, &message->h, pad, hash_key.powers.at, message->tail);
    } else {
        kernels->finish(message->tag, &message->h, pad);
    }
    pm_powers_wipe(&hash_key.powers);
    pm_guard(POLYMAC_OK);
}
