/* polyHash, of which Poly1305 is one: Horner's rule on marked blocks. Its granule is a block. */
#ifndef PM_HASH_HORNER_H
#define PM_HASH_HORNER_H

#include "hash/hash.h"
#include "hash/powers.h"

typedef struct pm_horner_state {
    pm_hash_state base;
    uint32_t groups; /* in the table */
    uint32_t loop;   /* which vector loop the table is for */
    uint64_t seen;   /* bytes in long updates under this key, which justify the table */
    pm_element h;
    uint8_t table[PM_HORNER_TABLE_SIZE];
    pm_powers powers;
} pm_horner_state;

extern const pm_hash pm_horner;
extern const pm_hash_shape pm_poly1305_shape;

#endif
