/*
 * The generated kernels of a prime field, as the constructions see them.
 *
 * A kernel that takes `data` and `size` hashes as many whole runs as they hold, and returns the
 * count of bytes left. `powers` is the array of a pm_powers. An output may be one of the inputs.
 *
 * A vector kernel keeps elements side by side, one in each *lane* of a register. Its table takes
 * time to make, which is *repaid* once the faster loop has saved as much: `repaid_from` is the
 * count of bytes under one key at which that happens.
 */
#ifndef PM_HASH_PRIME_H
#define PM_HASH_PRIME_H

#include "cpu/cpu.h"
#include "util/hints.h"

#include <assert.h>
#include <stdbool.h>

/* The generator reads these, and asserts that the tables of its kernels fit. */
enum {
    PM_ELEMENT_WORDS = 5,
    PM_MAX_GROUP_HEIGHT = 5,
    PM_HORNER_TABLE_SIZE = 5760,
    PM_TWO_LEVEL_TABLE_SIZE = 1280,
    PM_TWO_LEVEL_LANES_SIZE = 256,
    PM_TREE_TABLE_SIZE = 1440,
    PM_TREE_SCRATCH_SIZE = 960
};

/* A number at most `element_max`, in the low words only. The others are never read. */
typedef struct PM_MAY_ALIAS pm_element {
    uint64_t words[PM_ELEMENT_WORDS];
} pm_element;

typedef size_t pm_loop(pm_element *h, const pm_element *powers, const uint8_t *data, size_t size);

enum {
    PM_WHOLE_KEY_SIZE = 32,
    PM_WHOLE_LEAST_SIZE = 8
};

/* From a one-time key to the tag of a whole message, of at least the least size. */
typedef void pm_whole_kernel(const uint8_t *key, void *message, const uint8_t *data, size_t size);

/* Horner's rule on marked blocks, from a table with groups of key powers. */
typedef struct pm_horner_kernels {
    size_t group_size;
    size_t max_groups;
    size_t group_span; /* the bytes of message that a group covers */
    size_t least_size; /* it would not pay for less; a loop can take the first one's */
    size_t repaid_from;
    size_t powers; /* how many the kernels read */
    /* With a stride of 0, absorb makes the first group itself, from r alone and in registers. */
    bool table_is_optional;
    /* Writes the first group. */
    void (*seed)(uint8_t *table, const pm_element *powers);
    /* Appends groups at `to`, at least one, and no more than there are. */
    void (*extend)(uint8_t *to, const uint8_t *table, size_t count);
    /* `stride` is the span of the groups that are there. */
    size_t (*absorb)(pm_element *h, const pm_element *powers, const uint8_t *data, size_t size,
                     const uint8_t *table, size_t stride);
} pm_horner_kernels;

/* `groups` in several lanes, which hold the message from enter to leave. */
typedef struct pm_two_level_kernels {
    size_t stride;
    size_t table_size;
    size_t lanes_size;
    size_t repaid_from;
    /*
     * If not null, a loop with a shorter stride. It is faster below one stride of this loop, and
     * from `narrower_from` up to two. Its table comes first, and this loop's at `table_at`.
     */
    const struct pm_two_level_kernels *narrower;
    size_t narrower_from;
    size_t table_at;
    void (*prepare)(uint8_t *table, const pm_element *powers);
    void (*enter)(uint8_t *lanes, const pm_element *h);
    size_t (*absorb)(uint8_t *lanes, const pm_element *powers, const uint8_t *data, size_t size,
                     const uint8_t *table);
    void (*leave)(pm_element *h, const pm_element *powers, const uint8_t *lanes,
                  const uint8_t *table);
} pm_two_level_kernels;

/*
 * The BRW of four runs of 16 * units blocks, each without its last block. `units` is a power of
 * two. The table has a prepared level for each square that those polynomials use. The caller
 * wipes the scratch memory.
 */
typedef void pm_subtrees(pm_element *out, const uint8_t *table, const uint8_t *data, size_t units,
                         uint8_t *scratch);

typedef struct pm_tree_kernels {
    size_t level_size;
    size_t scratch_size;
    unsigned max_height;
    void (*prepare)(uint8_t *level, const pm_element *square);
    pm_subtrees *side_by_side; /* the runs follow one another */
    pm_subtrees *decimated;    /* run i has blocks i, i + 4, ... */
} pm_tree_kernels;

typedef struct pm_kernels {
    size_t block_size;
    size_t block_reciprocal; /* 2^20 / block_size, rounded up */

    void (*load_key)(pm_element *r, const uint8_t *key);
    /*
     * h = (h + block) * r, for at least one block. The wide loops take four at a time, and need the
     * powers up to r^4, which `wide_from` bytes repay.
     */
    pm_loop *marked;
    pm_loop *wide_marked;
    size_t wide_from;
    /* r^2, r^3 and r^4, after r. */
    void (*first_powers)(pm_element *powers);
    /* Reduces fully, cuts the digest to its size, and adds the pad. */
    void (*finish)(uint8_t *tag, const pm_element *h, const uint8_t *pad);
    /* The same after one more step, on a plain block with zeros up to a multiple of 8 bytes. */
    void (*finish_block)(uint8_t *tag, const pm_element *h, const uint8_t *pad,
                         const pm_element *powers, const uint8_t *data);
    /*
     * Only in assembly: Poly1305 for the clamped key (hash/poly1305.h), and 4-Hash for 2^127 - 1
     * (hash/two_level.h). From `whole_below` on a vector loop is faster, which Poly1305 has in the
     * same form for AVX-512.
     */
    pm_whole_kernel *whole;
    pm_whole_kernel *whole_in_lanes;
    size_t whole_below;

    /* Only for the primes that have BRW hashes. */
    pm_loop *plain;
    pm_loop *wide_plain;
    void (*multiply)(pm_element *out, const pm_element *a, const pm_element *b);
    void (*add)(pm_element *out, const pm_element *a, const pm_element *b);
    /* out = a * (b + the plain block) */
    void (*node)(pm_element *out, const pm_element *a, const pm_element *b, const uint8_t *data);
    /* For d from 2: h = h * r^(2^d) + BRW(2^d - 1 plain blocks). */
    pm_loop *groups[PM_MAX_GROUP_HEIGHT + 1];

    /* Only for the vector backends; else zero. */
    pm_horner_kernels horner[2]; /* the second, if any, is faster and has a dearer table */
    pm_two_level_kernels two_level[PM_MAX_GROUP_HEIGHT + 1];
    pm_tree_kernels tree;

    pm_element element_max;
} pm_kernels;

typedef struct pm_prime {
    const pm_kernels *backends[PM_BACKEND_COUNT]; /* null where there are none */
} pm_prime;

extern const pm_prime pm_prime1271, pm_prime1305, pm_prime1305_clamped, pm_prime1163, pm_prime1223,
    pm_prime1503, pm_prime1743, pm_prime2663;

static inline const pm_kernels *pm_prime_kernels(const pm_prime *prime, pm_features features)
{
    polymac_backend backend = pm_features_backend(features);
    while (prime->backends[backend] == NULL) {
        backend = pm_backend_below(backend);
    }
    return prime->backends[backend];
}

#ifndef NDEBUG
static inline bool pm_within_bound(const pm_kernels *kernels, const pm_element *x, size_t count)
{
    const uint64_t *max = kernels->element_max.words;
    size_t words = PM_ELEMENT_WORDS;
    while (max[words - 1] == 0) {
        words--;
    }
    bool within = true;
    for (size_t at = 0; at < count; at++) {
        bool above = false;
        for (size_t i = 0; i < words; i++) {
            above = (x[at].words[i] > max[i]) | ((x[at].words[i] == max[i]) & above);
        }
        within &= !above;
    }
    return within;
}
#endif

/* For elements that pass between kernels. It looks at secrets, so only debug builds have it. */
#define PM_ASSERT_BOUND(kernels, elements, count) assert(pm_within_bound(kernels, elements, count))

/* The blocks in a tail of at most 2^15 bytes, a short one included. No division is needed. */
static inline size_t pm_block_count(const pm_kernels *kernels, size_t size)
{
    return (size_t)((uint64_t)(size + kernels->block_size - 1) * kernels->block_reciprocal >> 20);
}

#endif
