/* polyHash, of which Poly1305 is one: Horner's rule on marked blocks. It gathers one block. */
#ifndef PM_HASH_HORNER_H
#define PM_HASH_HORNER_H

#include "hash/hash.h"
#include "hash/powers.h"

/* What a table of key powers holds. */
typedef struct PM_MAY_ALIAS pm_horner_contents {
    uint32_t loop; /* which vector loop it is for */
    uint32_t groups;
} pm_horner_contents;

typedef struct PM_MAY_ALIAS pm_horner_key {
    pm_hash_key base;
    pm_horner_contents kept;
    uint32_t seen; /* bytes in long updates under this key, which justify the kept table's size */
    pm_powers powers;
} pm_horner_key;

typedef struct PM_MAY_ALIAS pm_horner_state {
    pm_hash_state base;
    pm_element h;
} pm_horner_state;

extern const pm_hash pm_horner;
extern const pm_hash_shape pm_poly1305_shape;

/* Members of pm_horner, for a caller that has no state, no stream and no room for a table. */
void pm_horner_init(pm_horner_key *key, const pm_kernels *kernels);
size_t pm_horner_absorb(pm_horner_key *key, pm_element *h, const uint8_t *data, size_t size);

#endif
