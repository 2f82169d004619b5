#include "hash/powers.h"

#include <assert.h>

void pm_powers_extend(pm_powers *powers, size_t count)
{
    assert(count <= sizeof powers->at / sizeof powers->at[0]);
    pm_element *at = powers->at;
    for (size_t i = powers->count; i < count; i++) {
        /* r^3 = r^2 * r, r^4 = r^2 * r^2, and each other one is the square of the one before. */
        const pm_element *factor = &at[i == 3 ? 1 : i - 1];
        powers->kernels->multiply(&at[i], factor, i == 2 ? &at[0] : factor);
    }
    powers->count = count;
}

size_t pm_powers_horner(pm_powers *powers, bool marked, pm_element *h, const uint8_t *data,
                        size_t size)
{
    const pm_kernels *kernels = powers->kernels;
    size_t left = size;
    if (size >= kernels->wide_from ||
        (powers->count >= PM_WIDE_POWERS && size >= 4 * kernels->block_size)) {
        pm_powers_need(powers, PM_WIDE_POWERS);
        left = (marked ? kernels->wide_marked : kernels->wide_plain)(h, powers->at, data, size);
    }
    if (left < kernels->block_size) {
        return left;
    }
    return (marked ? kernels->marked : kernels->plain)(h, powers->at, data + size - left, left);
}

void pm_finish_with_length(pm_powers *powers, pm_element *h, uint8_t *blocks, size_t size,
                           uint64_t length, const uint8_t *pad, uint8_t *tag)
{
    const pm_kernels *kernels = powers->kernels;
    pm_store_le64(blocks + size, 8 * length);
    pm_store_le64(blocks + size + 8, 0);
    kernels->multiply(h, h, &powers->at[0]);
    pm_powers_horner(powers, false, h, blocks, size);
    kernels->finish_block(tag, h, pad, powers->at, blocks + size);
}
