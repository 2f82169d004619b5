/* A key's powers, computed when first needed, and the scalar steps that every prime hash shares. */
#ifndef PM_HASH_POWERS_H
#define PM_HASH_POWERS_H

#include "hash/prime.h"
#include "util/bytes.h"
#include "util/secret.h"

enum {
    PM_WIDE_POWERS = 4
};

typedef struct PM_MAY_ALIAS pm_powers {
    const pm_kernels *kernels;
    size_t count;
    pm_element at[PM_MAX_GROUP_HEIGHT + 2]; /* r, r^2, r^3, r^4, r^8, r^16, r^32 */
} pm_powers;

static inline void pm_powers_set_key(pm_powers *powers, const uint8_t *key)
{
    powers->count = 1;
    powers->kernels->load_key(&powers->at[0], key);
}

static inline void pm_powers_wipe(pm_powers *powers)
{
    pm_wipe(&powers->at[0], sizeof powers->at[0]);
    if (powers->count > 1) {
        pm_wipe(&powers->at[1], (powers->count - 1) * sizeof powers->at[0]);
    }
}

void pm_powers_extend(pm_powers *powers, size_t count);

static inline void pm_powers_need(pm_powers *powers, size_t count)
{
    if (powers->count < count) {
        pm_powers_extend(powers, count);
    }
}

/* r^(2^level), and with it every lower square. The level is at most a group's height. */
static inline const pm_element *pm_powers_square(pm_powers *powers, unsigned level)
{
    size_t index = level < 2 ? level : level + 1;
    pm_powers_need(powers, index + 1);
    return &powers->at[index];
}

/* Horner's rule on every whole block, marked or plain. Returns the count of bytes left. */
size_t pm_powers_horner(pm_powers *powers, bool marked, pm_element *h, const uint8_t *data,
                        size_t size);

/*
 * Ends polyHash. The tail is at most one short block, which takes its mark here, in a whole word:
 * a load that spans two fresh stores would wait until all earlier work is done.
 */
static inline void pm_finish_marked(const pm_powers *powers, pm_element *h, uint8_t *tail,
                                    size_t tail_size, const uint8_t *pad, uint8_t *tag)
{
    PM_ASSERT_BOUND(powers->kernels, h, 1);
    if (tail_size == 0) {
        powers->kernels->finish(tag, h, pad);
        return;
    }
    uint8_t *word = tail + (tail_size & ~(size_t)7);
    pm_store_le64(word, pm_load_le64(word) | UINT64_C(1) << 8 * (tail_size & 7));
    powers->kernels->finish_block(tag, h, pad, powers->at, tail);
}

/*
 * Ends a BRW hash, whose digest is r * Horner(r; h, the plain blocks, the length in bits). The
 * blocks are followed by room for one more, which takes the length.
 */
void pm_finish_with_length(pm_powers *powers, pm_element *h, uint8_t *blocks, size_t size,
                           uint64_t length, const uint8_t *pad, uint8_t *tag);

#endif
