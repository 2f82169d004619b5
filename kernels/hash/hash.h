/*
 * The interface between a MAC and a hash construction, which has a key and, apart from it, the
 * state of one message.
 *
 * A key grows: absorb and finish add its powers and tables once a message would repay them. A
 * complete key has them all, and from then on is only read.
 *
 * No operation can fail. Keys and states point only at constants, so a copy is a duplicate.
 */
#ifndef PM_HASH_HASH_H
#define PM_HASH_HASH_H

#include "cpu/cpu.h"
#include "util/hints.h"

#include <stdbool.h>

enum {
    PM_LAZY_KEY_UNIT = 128,
    PM_TAIL_PADDING = 32,
    PM_MAX_GATHER_SIZE = 4032,
    /* The largest key with its table, and the largest state with its stream's bytes. */
    PM_MAX_HASH_KEY = 6080,
    PM_MAX_HASH_STATE = 8704,
    /* The same for what a whole message's kernel uses of those. */
    PM_MAX_WHOLE_STATE = 640
};

/* The first member of every construction's key. */
typedef struct PM_MAY_ALIAS pm_hash_key {
    /*
     * Room for the construction's table follows the key. Init clears this, and a caller that has
     * the room may set it at any time. Without it a table lasts for one absorb, on the stack.
     */
    bool keeps_table;
} pm_hash_key;

/* The first member of every construction's state. */
typedef struct PM_MAY_ALIAS pm_hash_state {
    /* How many bytes the caller gathers, out of short updates, for the next absorb. */
    uint32_t gather_size;
} pm_hash_state;

/* A message's length, and the tail that the hash could not take yet. The tail's bytes follow. */
typedef struct PM_MAY_ALIAS pm_stream {
    uint64_t length;
    uint32_t size;
    uint32_t dirty; /* how far the bytes have been written since the last wipe */
} pm_stream;

static inline uint8_t *pm_stream_bytes(pm_stream *stream)
{
    return (uint8_t *)stream + sizeof *stream;
}

/* What the table of algorithms says about one member of a family. */
typedef struct pm_hash_shape {
    const struct pm_prime *prime;
    unsigned size;    /* the d of d-2LHash, the t of t-BRWHash, the lanes of VMAC */
    unsigned variant; /* the construction's own enumeration */
} pm_hash_shape;

typedef struct pm_hash {
    size_t key_size;
    size_t table_size; /* the optional room that follows the key */
    size_t state_size;
    /* At least the largest gather size. Where that depends on the shape, the function says. */
    size_t buffer_size;
    size_t (*buffer_size_for)(const pm_hash_shape *shape);

    /* With any of these features, only assembly sees what absorb does, so it needs no guard. */
    pm_features unseen_with;

    /* Chooses the kernels. It is on the path of every new context, so it does little. */
    void (*init)(pm_hash_key *key, const pm_hash_shape *shape, pm_features features);
    /* For a key that is new or wiped. */
    void (*set_key)(pm_hash_key *key, const uint8_t *bytes);
    /* Optional, for a key that grows. It must have room for its table. */
    void (*complete)(pm_hash_key *key);
    /* Erases a key that was set, touching only what was filled. */
    void (*wipe)(pm_hash_key *key);

    /* Makes uninitialised memory the start of a message. The key need not be set yet. */
    void (*start)(const pm_hash_key *key, pm_hash_state *state);
    /* Erases a message, and goes back to the start. */
    void (*restart)(const pm_hash_key *key, pm_hash_state *state);

    /*
     * Hashes a prefix of the data, which has at least the gather size, and returns the count of
     * bytes left. That is below the gather size, which the call may change. Of data of exactly that
     * size, at most one byte is left.
     */
    size_t (*absorb)(pm_hash_key *key, pm_hash_state *state, const uint8_t *data, size_t size);

    /*
     * Hashes the stream's tail, writes the digest combined with the pad, and restarts. The tail is
     * followed by PM_TAIL_PADDING bytes, zero unless it is empty; those may be overwritten.
     */
    void (*finish)(pm_hash_key *key, pm_hash_state *state, pm_stream *stream, const uint8_t *pad,
                   uint8_t *tag);

    /*
     * Optional, for a long key whose first `lazy_key_size` bytes meet the message byte for byte, so
     * that a short message needs few of them. In place of set_key, set_key_end takes the rest of
     * the key. Before a message grows, the caller fills as much of the lazy part as it will reach,
     * in multiples of PM_LAZY_KEY_UNIT: lazy_key() notes the new size, and says where that part is.
     */
    size_t lazy_key_size;
    void (*set_key_end)(pm_hash_key *key, const uint8_t *end);
    uint8_t *(*lazy_key)(pm_hash_key *key, size_t size);
} pm_hash;

#endif
