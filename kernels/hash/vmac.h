/*
 * VHASH, the hash of VMAC (Krovetz and Dai): NH on chunks, a polynomial hash modulo 2^127 - 1, and
 * a last product modulo 2^64 - 257. The shape's size is the number of lanes, each a word of the
 * tag.
 */
#ifndef PM_HASH_VMAC_H
#define PM_HASH_VMAC_H

#include "hash/hash.h"
#include "util/wide.h"

enum {
    PM_VMAC_UNIT = 16,
    PM_VMAC_CHUNK = 128,
    PM_VMAC_MAX_LANES = 2,
    PM_VMAC_NH_PAIRS = PM_VMAC_CHUNK / PM_VMAC_UNIT + PM_VMAC_MAX_LANES - 1,
    PM_VMAC_LAST_OFFSET = 257 /* the last modulus is 2^64 less this */
};

/* The hash key for either number of lanes, in pairs of big-endian words. */
typedef struct PM_MAY_ALIAS pm_vmac_key {
    uint8_t nh[PM_VMAC_NH_PAIRS][PM_VMAC_UNIT];
    uint8_t polynomial[PM_VMAC_MAX_LANES][PM_VMAC_UNIT];
    uint8_t last[PM_VMAC_MAX_LANES][PM_VMAC_UNIT];
} pm_vmac_key;

extern const pm_hash pm_hash_vmac;

typedef struct PM_MAY_ALIAS pm_vmac_lane {
    pm_wide key;           /* each word below 2^61 */
    uint64_t doubled_high; /* 2 key.high, since 2^128 is 2 modulo 2^127 - 1 */
    uint64_t last[2];
} pm_vmac_lane;

/* The key as the kernels take it. */
typedef struct PM_MAY_ALIAS pm_vmac_core {
    uint64_t nh[2 * PM_VMAC_NH_PAIRS]; /* lane j starts at pair j */
    pm_vmac_lane lanes[PM_VMAC_MAX_LANES];
} pm_vmac_core;

/* A kernel serves one number of lanes. Each has a sum below 2^127 + 2^64. */
typedef struct pm_vmac_kernel {
    const char *name;
    /* Hashes `count` whole chunks, at least one. */
    void (*absorb)(const pm_vmac_core *core, pm_wide *sums, const uint8_t *data, size_t count);
    /* Hashes a last chunk of 0 to 8 units. */
    void (*absorb_short)(const pm_vmac_core *core, pm_wide *sums, const uint8_t *data,
                         size_t units);
    /* `tail_bits` is the message's length in bits, modulo 1024. */
    void (*finish)(const pm_vmac_core *core, const pm_wide *sums, uint64_t tail_bits,
                   const uint8_t *pad, uint8_t *tag);
} pm_vmac_kernel;

/* By the number of lanes, less one. */
extern const pm_vmac_kernel pm_vmac_portable[PM_VMAC_MAX_LANES];

const pm_vmac_kernel *pm_vmac_select(pm_features features, unsigned lanes);

#endif
