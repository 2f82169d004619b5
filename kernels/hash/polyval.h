/* POLYVAL (RFC 8452), for a key that serves one message. */
#ifndef PM_HASH_POLYVAL_H
#define PM_HASH_POLYVAL_H

#include "cpu/cpu.h"
#include "util/hints.h"

enum {
    PM_POLYVAL_BLOCK = 16,
    PM_POLYVAL_POWERS = 16
};

/* As a pm_ghash_key, with fewer powers. */
typedef struct PM_MAY_ALIAS pm_polyval_key {
    uint8_t powers[PM_POLYVAL_POWERS][PM_POLYVAL_BLOCK]; /* falling, so that the key is the last */
    uint8_t halves[PM_POLYVAL_POWERS][PM_POLYVAL_BLOCK];
} pm_polyval_key;

/* `size` is a multiple of the block, and not 0. */
typedef void pm_polyval_absorb(const pm_polyval_key *key, uint8_t *sum, const uint8_t *data,
                               size_t size);

typedef struct pm_polyval_kernel {
    /* Fills the tables from the key. Null if the kernel reads only the key. */
    void (*powers)(pm_polyval_key *key);
    pm_polyval_absorb *absorb;
    /* The same with loads of one block, for blocks that C has only just written. */
    pm_polyval_absorb *absorb_fresh;
} pm_polyval_kernel;

const pm_polyval_kernel *pm_polyval_select(pm_features features);

#endif
