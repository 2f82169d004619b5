#include "hash/powers.h"

#include <assert.h>

void pm_powers_extend(pm_powers *powers, size_t count)
{
    assert(count <= sizeof powers->at / sizeof powers->at[0]);
    pm_element *at = powers->at;
    size_t known = powers->count;
    if (known < PM_WIDE_POWERS) {
        powers->kernels->first_powers(at);
        known = PM_WIDE_POWERS;
    }
    for (; known < count; known++) {
        powers->kernels->multiply(&at[known], &at[known - 1], &at[known - 1]);
    }
    powers->count = known;
    PM_ASSERT_BOUND(powers->kernels, at, known);
}

size_t pm_powers_horner(pm_powers *powers, bool marked, pm_element *h, const uint8_t *data,
                        size_t size)
{
    const pm_kernels *kernels = powers->kernels;
    size_t left = size;
    PM_ASSERT_BOUND(kernels, h, 1);
    if (size >= kernels->wide_from ||
        (powers->count >= PM_WIDE_POWERS && size >= 4 * kernels->block_size)) {
        pm_powers_need(powers, PM_WIDE_POWERS);
        left = (marked ? kernels->wide_marked : kernels->wide_plain)(h, powers->at, data, size);
        PM_ASSERT_BOUND(kernels, h, 1);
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
    PM_ASSERT_BOUND(kernels, h, 1);
    kernels->multiply(h, h, &powers->at[0]);
    pm_powers_horner(powers, false, h, blocks, size);
    PM_ASSERT_BOUND(kernels, h, 1);
    kernels->finish_block(tag, h, pad, powers->at, blocks + size);
}
