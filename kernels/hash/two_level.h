/* d-2LHash and d-Hash: BRW within groups of 2^d - 1 blocks, and Horner's rule across them. */
#ifndef PM_HASH_TWO_LEVEL_H
#define PM_HASH_TWO_LEVEL_H

#include "hash/hash.h"

/* A shape's variant. Its size is d. */
enum {
    PM_TWO_LEVEL_ALWAYS,   /* d-2LHash */
    PM_TWO_LEVEL_WHEN_LONG /* d-Hash, which is polyHash up to one group */
};

extern const pm_hash pm_two_level;

#endif
