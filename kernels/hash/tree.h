/* The hashes whose BRW tree grows with the message: BRWHash, t-BRWHash and 4-decBRWHash. */
#ifndef PM_HASH_TREE_H
#define PM_HASH_TREE_H

#include "hash/hash.h"

/* A shape's variant. Its size is t, or 0 where the tree takes every block. */
enum {
    PM_TREE_SINGLE,
    PM_TREE_DECIMATED /* four trees, which take the blocks in turn */
};

extern const pm_hash pm_tree;

#endif
