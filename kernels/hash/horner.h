/* polyHash, of which Poly1305 is one: Horner's rule on marked blocks. It gathers one block. */
#ifndef PM_HASH_HORNER_H
#define PM_HASH_HORNER_H

#include "hash/hash.h"
#include "hash/powers.h"

typedef struct PM_MAY_ALIAS pm_horner_state {
    pm_hash_state base;
    uint32_t groups; /* in the table */
    uint32_t loop;   /* which vector loop the table is for */
    uint64_t seen;   /* bytes in long updates since the table was empty, which justify its size */
    pm_element h;
    pm_powers powers;
} pm_horner_state;

static inline const pm_kernels *pm_horner_kernels_of(const pm_hash_state *state)
{
    return ((const pm_horner_state *)state)->powers.kernels;
}

extern const pm_hash pm_horner;
extern const pm_hash_shape pm_poly1305_shape;

#endif
