#include "hash/poly1305.h"

#include "hash/horner.h"
#include "util/block.h"

enum {
    BLOCK = 16,
    KEY_SIZE = 32,
    PORTABLE_FEATURES = 0
};

static PM_NOINLINE void through_a_state(pm_features features, uint8_t *tag, const uint8_t *key,
                                        const uint8_t *data, size_t size)
{
    pm_horner_key hash_key;
    pm_horner_state state = {0};
    uint8_t tail[BLOCK];
    pm_horner.init(&hash_key.base, &pm_poly1305_shape, features);
    pm_horner_set_key(&hash_key.base, key);
    size_t left = size < BLOCK ? size : pm_horner.absorb(&hash_key.base, &state.base, data, size);
    pm_store_block(tail, pm_load_short(data + size - left, left));
    pm_finish_marked(&hash_key.powers, &state.h, tail, left, key + BLOCK, tag);
    pm_horner_wipe(&hash_key.base);
    pm_wipe(&state, sizeof state);
    pm_wipe(tail, sizeof tail);
}

void pm_poly1305_short(const pm_kernels *kernels, uint8_t tag[16], const uint8_t key[32],
                       const uint8_t *data, size_t size)
{
    const size_t left = size % BLOCK;
    if (PM_UNLIKELY(kernels->whole == NULL)) {
        through_a_state(PORTABLE_FEATURES, tag, key, data, size);
    } else if (left == 0) {
        kernels->whole(tag, key, data, size);
    } else {
        uint8_t key_and_last[KEY_SIZE + BLOCK];
        memcpy(key_and_last, key, KEY_SIZE);
        pm_store_block(key_and_last + KEY_SIZE, pm_load_marked(data + size - left, left));
        kernels->whole(tag, key_and_last, data, size);
        pm_wipe(key_and_last, sizeof key_and_last);
    }
}

void pm_poly1305(pm_features features, uint8_t tag[16], const uint8_t key[32], const uint8_t *data,
                 size_t size)
{
    if (size <= PM_POLY1305_SHORT) {
        pm_poly1305_short(pm_prime_kernels(pm_poly1305_shape.prime, features), tag, key, data,
                          size);
    } else {
        through_a_state(features, tag, key, data, size);
    }
}
