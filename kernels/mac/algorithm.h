/* A row of the table of algorithms. */
#ifndef PM_MAC_ALGORITHM_H
#define PM_MAC_ALGORITHM_H

#include "hash/hash.h"

enum {
    PM_KEYING_COUNT = POLYMAC_KEYING_ENCRYPTED + 1,
    PM_MAX_HASH_KEY_SIZE = 1064 /* apart from a lazy part */
};

struct polymac_algorithm {
    const char *name;
    const char *description;
    uint8_t id; /* separates the key material of algorithms that share a key */
    size_t hash_key_size;
    size_t tag_size;
    const struct pm_keying *const *keyings; /* by polymac_keying; null where there is none */
    const pm_hash *hash;
    pm_hash_shape shape;
};

/* Null if the algorithm does not have this keying. */
static inline const struct pm_keying *pm_algorithm_keying(const polymac_algorithm *algorithm,
                                                          polymac_keying keying)
{
    return (size_t)keying < PM_KEYING_COUNT ? algorithm->keyings[keying] : NULL;
}

#endif
