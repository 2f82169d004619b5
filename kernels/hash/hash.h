/*
 * The interface between a context's life cycle and a hash construction.
 *
 * No operation can fail. A state points only at constants, so a copy of it is a duplicate.
 */
#ifndef PM_HASH_HASH_H
#define PM_HASH_HASH_H

#include "cpu/cpu.h"
#include "util/hints.h"

#include <stdbool.h>

enum {
    PM_MAX_GATHER_SIZE = 4032,
    PM_LAZY_KEY_UNIT = 128,
    PM_TAIL_PADDING = 32,
    PM_MAX_HASH_STATE = 11392
};

/*
 * The first member of every construction's state, which with its table has at most
 * PM_MAX_HASH_STATE bytes.
 */
typedef struct PM_MAY_ALIAS pm_hash_state {
    /* How many bytes the caller gathers, out of short updates, for the next absorb. */
    uint32_t gather_size;
    /*
     * Room for the construction's table follows the state. Init clears this, and a caller that has
     * the room may set it at any time. Without it a table lasts for one absorb, on the stack.
     */
    bool keeps_table;
} pm_hash_state;

/* What the table of algorithms says about one member of a family. */
typedef struct pm_hash_shape {
    const struct pm_prime *prime;
    unsigned size;    /* the d of d-2LHash, the t of t-BRWHash, the lanes of VMAC */
    unsigned variant; /* the construction's own enumeration */
} pm_hash_shape;

typedef struct pm_hash {
    size_t state_size;
    size_t table_size; /* the optional room that follows the state */
    /* The largest gather size that it asks for. Where that depends on the shape, the function says.
     */
    size_t buffer_size;
    size_t (*buffer_size_for)(const pm_hash_shape *shape);

    /* Prepares uninitialised memory. It is on the path of every new context, so it does little. */
    void (*init)(pm_hash_state *state, const pm_hash_shape *shape, pm_features features);

    /* Keys a new or wiped state, which is then at the start of a message. */
    void (*set_key)(pm_hash_state *state, const uint8_t *key);

    /*
     * Hashes a prefix of the data, and returns the count of bytes left. That is below the gather
     * size, which the call may change. Data of exactly that size is always taken whole.
     */
    size_t (*absorb)(pm_hash_state *state, const uint8_t *data, size_t size);

    /*
     * Hashes the tail, which absorb left, and writes the digest combined with the pad. The tail is
     * followed by PM_TAIL_PADDING bytes, zero unless it is empty; both may be overwritten. `length`
     * counts the whole message. Next comes restart or wipe.
     */
    void (*finish)(pm_hash_state *state, uint8_t *tail, size_t tail_size, uint64_t length,
                   const uint8_t *pad, uint8_t *tag);

    /* Goes back to the start of a message, keeping the key and what was computed from it. */
    void (*restart)(pm_hash_state *state);

    /* Erases the secrets of a keyed state, touching only what was filled. */
    void (*wipe)(pm_hash_state *state);

    /*
     * Optional, for a long key whose first `lazy_key_size` bytes meet the message byte for byte, so
     * that a short message needs few of them. In place of set_key, set_key_end takes the rest of
     * the key. Before a message grows, the caller fills as much of the lazy part as it will reach,
     * in multiples of PM_LAZY_KEY_UNIT: lazy_key() notes the new size, and says where that part is.
     */
    size_t lazy_key_size;
    void (*set_key_end)(pm_hash_state *state, const uint8_t *end);
    uint8_t *(*lazy_key)(pm_hash_state *state, size_t size);
} pm_hash;

#endif
