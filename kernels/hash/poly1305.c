#include "hash/poly1305.h"

#include "hash/horner.h"
#include "util/block.h"

enum {
    BLOCK = 16
};

static PM_NOINLINE void through_a_state(pm_features features, uint8_t *tag, const uint8_t *key,
                                        const uint8_t *data, size_t size)
{
    pm_horner_state state;
    uint8_t tail[BLOCK + PM_TAIL_PADDING] = {0};
    pm_horner.init(&state.base, &pm_poly1305_shape, features);
    pm_horner.set_key(&state.base, key);
    size_t left = pm_horner.absorb(&state.base, data, size);
    memcpy(tail, data + size - left, left);
    pm_horner.finish(&state.base, tail, left, size, key + BLOCK, tag);
    pm_horner.wipe(&state.base);
    pm_wipe(tail, sizeof tail);
}

void pm_poly1305_short(const pm_kernels *kernels, uint8_t tag[16], const uint8_t key[32],
                       const uint8_t *data, size_t size)
{
    const size_t left = size % BLOCK;
    pm_element h = {{0}};
    pm_element r;
    kernels->load_key(&r, key);
    if (size >= BLOCK) {
        kernels->marked(&h, &r, data, size);
    }
    PM_ASSERT_BOUND(kernels, &h, 1);
    if (left == 0) {
        kernels->finish(tag, &h, key + BLOCK);
    } else {
        uint8_t last[BLOCK];
        pm_store_block(last, pm_load_marked(data + size - left, left));
        kernels->finish_block(tag, &h, key + BLOCK, &r, last);
        pm_wipe(last, sizeof last);
    }
    pm_wipe(&h, sizeof h);
    pm_wipe(&r, sizeof r);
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
