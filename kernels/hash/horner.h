/* polyHash, of which Poly1305 is one: Horner's rule on marked blocks. It gathers one block. */
#ifndef PM_HASH_HORNER_H
#define PM_HASH_HORNER_H

#include "gen/lengths.h"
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

/* Members of pm_horner, for a caller that knows its hash and so can save the calls. */

static inline void pm_horner_set_key(pm_hash_key *key, const uint8_t *bytes)
{
    pm_powers_set_key(&((pm_horner_key *)key)->powers, bytes);
}

void pm_horner_wipe_tables(pm_horner_key *key);

static inline void pm_horner_wipe(pm_hash_key *base)
{
    pm_horner_key *key = (pm_horner_key *)base;
    key->seen = 0;
    pm_wipe(&key->powers.at[0], sizeof(pm_element));
    if (PM_UNLIKELY(key->powers.count > 1 || key->kept.groups != 0)) {
        pm_horner_wipe_tables(key);
    }
}

/* Absorbs the first update under a one-time Poly1305 key, which has no wide scalar loop. */
static inline void pm_horner_begin(pm_hash_key *key, pm_hash_state *state, const uint8_t *data,
                                   size_t size)
{
    const pm_powers *powers = &((pm_horner_key *)key)->powers;
    if (size >= powers->kernels->horner[0].repaid_from && size >= PM_HORNER_SHORT) {
        pm_horner.absorb(key, state, data, size);
    } else if (size != 0) {
        powers->kernels->marked(&((pm_horner_state *)state)->h, powers->at, data, size);
    }
}

#endif
