/*
 * BRW without recursion, and with no length known in advance: Algorithm 1 of Bhattacharyya, Nath
 * and Sarkar, with a slot for each level in place of the stack.
 *
 * A tree of n blocks, n a multiple of 4, is the sum of one product for each bit k of n:
 * BRW(2^k - 1 blocks) * (r^(2^k) + the next block). Adding a subtree is then a binary addition: the
 * products that it carries into become part of it.
 */
#include "hash/tree.h"

#include "hash/powers.h"

#include <assert.h>

enum {
    LANES = 4,
    MIN_HEIGHT = 2,
    MAX_LEVEL = 44, /* 2^48 bytes are fewer than 2^45 blocks */
    UNIT_HEIGHT = 4,
    UNIT = 1 << UNIT_HEIGHT,
    MAX_BLOCK_SIZE = 16,
    BUFFER_SIZE = MAX_BLOCK_SIZE * LANES * UNIT,

    /* Each of four trees has two levels fewer than one alone. */
    SLOTS = LANES * (MAX_LEVEL - 1 - MIN_HEIGHT)
};

typedef struct PM_MAY_ALIAS tree_key {
    pm_hash_key base;
    uint32_t trees;      /* 1 or 4 */
    uint32_t cut;        /* the tree takes a multiple of this many blocks */
    uint32_t levels;     /* prepared in the table */
    uint32_t high_count; /* of the high squares that are known */
    uint8_t alignment[44];
    uint8_t table[PM_TREE_TABLE_SIZE];
    pm_powers powers;
    pm_element high_squares[MAX_LEVEL - PM_MAX_GROUP_HEIGHT]; /* those above the powers */
} tree_key;

typedef struct PM_MAY_ALIAS tree_state {
    pm_hash_state base;
    uint32_t slots_written;
    uint64_t blocks; /* in each tree so far */
    bool used_scratch;
    uint8_t alignment[47];
    uint8_t scratch[PM_TREE_SCRATCH_SIZE];
    pm_element slots[SLOTS]; /* by level, then by tree */
} tree_state;

_Static_assert(sizeof(tree_key) <= PM_MAX_HASH_KEY, "the key is too large");
_Static_assert(sizeof(tree_state) + BUFFER_SIZE + PM_TAIL_PADDING <= PM_MAX_HASH_STATE,
               "the state is too large");
_Static_assert(offsetof(tree_key, table) % 64 == 0 && offsetof(tree_state, scratch) % 64 == 0,
               "slow loads");

static const pm_element one = {{1}};

static size_t slot_of(const tree_key *key, size_t tree, unsigned level)
{
    size_t slot = (size_t)(level - MIN_HEIGHT) * key->trees + tree;
    assert(slot < SLOTS);
    return slot;
}

static void init(pm_hash_key *base, const pm_hash_shape *shape, pm_features features)
{
    tree_key *key = (tree_key *)base;
    key->powers.kernels = pm_prime_kernels(shape->prime, features);
    key->trees = shape->variant == PM_TREE_DECIMATED ? LANES : 1;
    key->cut = 1U << shape->size;
    key->levels = 0;
    key->high_count = 0;
    assert(key->powers.kernels->block_size <= MAX_BLOCK_SIZE);
}

static void set_key(pm_hash_key *base, const uint8_t *bytes)
{
    pm_powers_set_key(&((tree_key *)base)->powers, bytes);
}

/* r^(2^level). */
static const pm_element *square_of_key(tree_key *key, unsigned level)
{
    if (level <= PM_MAX_GROUP_HEIGHT) {
        return pm_powers_square(&key->powers, level);
    }
    const unsigned count = level - PM_MAX_GROUP_HEIGHT;
    for (; key->high_count < count; key->high_count++) {
        pm_element *next = &key->high_squares[key->high_count];
        const pm_element *last =
            key->high_count != 0 ? next - 1 : pm_powers_square(&key->powers, PM_MAX_GROUP_HEIGHT);
        key->powers.kernels->multiply(next, last, last);
        PM_ASSERT_BOUND(key->powers.kernels, next, 1);
    }
    return &key->high_squares[count - 1];
}

static void prepare_levels(tree_key *key, unsigned height)
{
    const pm_tree_kernels *vector = &key->powers.kernels->tree;
    for (; key->levels < height; key->levels++) {
        vector->prepare(key->table + key->levels * vector->level_size,
                        square_of_key(key, key->levels));
    }
}

static void complete(pm_hash_key *base)
{
    tree_key *key = (tree_key *)base;
    square_of_key(key, MAX_LEVEL);
    prepare_levels(key, key->powers.kernels->tree.max_height);
}

static void wipe(pm_hash_key *base)
{
    tree_key *key = (tree_key *)base;
    pm_powers_wipe(&key->powers);
    if (key->high_count != 0) {
        pm_wipe(key->high_squares, key->high_count * sizeof key->high_squares[0]);
        key->high_count = 0;
    }
    if (key->levels != 0) {
        pm_wipe(key->table, key->levels * key->powers.kernels->tree.level_size);
        key->levels = 0;
    }
}

static void start(const pm_hash_key *base, pm_hash_state *head)
{
    tree_state *state = (tree_state *)head;
    head->gather_size =
        (uint32_t)((const tree_key *)base)->powers.kernels->block_size * LANES * UNIT;
    state->slots_written = 0;
    state->blocks = 0;
    state->used_scratch = false;
}

static void restart(const pm_hash_key *base, pm_hash_state *head)
{
    tree_state *state = (tree_state *)head;
    pm_wipe(state->slots, state->slots_written * sizeof state->slots[0]);
    if (state->used_scratch) {
        pm_wipe(state->scratch, ((const tree_key *)base)->powers.kernels->tree.scratch_size);
    }
    start(base, head);
}

/* Block `index` of a tree, counted from `data`. */
static const uint8_t *block_at(const tree_key *key, const uint8_t *data, size_t tree, size_t index)
{
    return data + (index * key->trees + tree) * key->powers.kernels->block_size;
}

/*
 * Adds 2^height blocks at `data` to every tree, given the BRW of all but the last of each, which
 * is overwritten. Returns the data that follows.
 */
static const uint8_t *attach(tree_key *key, tree_state *state, pm_element *subtrees,
                             unsigned height, const uint8_t *data)
{
    const pm_kernels *kernels = key->powers.kernels;
    size_t count = (size_t)1 << height;
    assert((state->blocks & (count - 1)) == 0);
    unsigned level = height;
    PM_ASSERT_BOUND(kernels, subtrees, key->trees);
    for (; (state->blocks >> level & 1) != 0; level++) {
        for (size_t tree = 0; tree < key->trees; tree++) {
            kernels->add(&subtrees[tree], &subtrees[tree],
                         &state->slots[slot_of(key, tree, level)]);
            PM_ASSERT_BOUND(kernels, &subtrees[tree], 1);
        }
    }
    const pm_element *square = square_of_key(key, level);
    for (size_t tree = 0; tree < key->trees; tree++) {
        kernels->node(&state->slots[slot_of(key, tree, level)], &subtrees[tree], square,
                      block_at(key, data, tree, count - 1));
        PM_ASSERT_BOUND(kernels, &state->slots[slot_of(key, tree, level)], 1);
    }
    uint32_t written = (uint32_t)slot_of(key, key->trees - 1, level) + 1;
    state->slots_written = written > state->slots_written ? written : state->slots_written;
    state->blocks += count;
    return block_at(key, data, 0, count);
}

/* The BRW of a tree's next 2^height - 1 blocks, by the scalar kernel, which wants them in a row. */
static void scalar_subtree(tree_key *key, pm_element *out, size_t tree, unsigned height,
                           const uint8_t *data)
{
    const pm_kernels *kernels = key->powers.kernels;
    size_t count = ((size_t)1 << height) - 1;
    size_t size = count * kernels->block_size;
    *out = (pm_element){{0}};
    pm_powers_square(&key->powers, height);
    if (key->trees == 1) {
        kernels->groups[height](out, key->powers.at, data, size);
        return;
    }
    uint8_t row[UNIT * MAX_BLOCK_SIZE];
    for (size_t i = 0; i < count; i++) {
        /* A fixed size copies faster. The byte too many is in a block or in the tail's padding. */
        memcpy(row + i * kernels->block_size, block_at(key, data, tree, i), MAX_BLOCK_SIZE);
    }
    kernels->groups[height](out, key->powers.at, row, size);
    pm_wipe(row, size + 1);
}

/* Adds `count` blocks, a multiple of 4, to every tree. Returns the data that follows. */
static const uint8_t *scalar_blocks(tree_key *key, tree_state *state, const uint8_t *data,
                                    size_t count)
{
    pm_element subtrees[LANES];
    for (unsigned height = UNIT_HEIGHT; height >= MIN_HEIGHT; height--) {
        for (; count >> height != 0; count -= (size_t)1 << height) {
            for (size_t tree = 0; tree < key->trees; tree++) {
                scalar_subtree(key, &subtrees[tree], tree, height, data);
            }
            data = attach(key, state, subtrees, height, data);
        }
    }
    pm_wipe(subtrees, sizeof subtrees);
    return data;
}

/* Takes the four largest subtrees that fit both the data and the tree so far. */
static const uint8_t *vector_blocks(tree_key *key, tree_state *state, const uint8_t *data,
                                    size_t size)
{
    const pm_tree_kernels *vector = &key->powers.kernels->tree;
    unsigned height = UNIT_HEIGHT;
    while (height < vector->max_height && (state->blocks >> height & 1) == 0 &&
           size >> (height + 1 - UNIT_HEIGHT) >= state->base.gather_size) {
        height++;
    }
    prepare_levels(key, height);

    pm_element subtrees[LANES];
    pm_subtrees *kernel = key->trees == 1 ? vector->side_by_side : vector->decimated;
    kernel(subtrees, key->table, data, (size_t)1 << (height - UNIT_HEIGHT), state->scratch);
    state->used_scratch = true;
    for (size_t lane = 0; lane < LANES; lane += key->trees) {
        data = attach(key, state, &subtrees[lane], height, data);
    }
    pm_wipe(subtrees, sizeof subtrees);
    return data;
}

static size_t absorb(pm_hash_key *base, pm_hash_state *head, const uint8_t *data, size_t size)
{
    tree_key *key = (tree_key *)base;
    tree_state *state = (tree_state *)head;
    const uint8_t *next = data;
    size_t left = size;
    while (left >= head->gather_size) {
        next = key->powers.kernels->tree.prepare != NULL
                   ? vector_blocks(key, state, next, left)
                   : scalar_blocks(key, state, next, key->trees == 1 ? LANES * UNIT : UNIT);
        left = size - (size_t)(next - data);
    }
    return left;
}

/* A whole tree: the BRW of its last `count` blocks, fewer than 4, and the products that wait. */
static void tree_value(tree_key *key, tree_state *state, pm_element *out, size_t tree,
                       const uint8_t *data, size_t count)
{
    const pm_kernels *kernels = key->powers.kernels;
    *out = (pm_element){{0}};
    if (count == 3) {
        scalar_subtree(key, out, tree, MIN_HEIGHT, data);
        PM_ASSERT_BOUND(kernels, out, 1);
    } else {
        for (size_t i = 0; i < count; i++) {
            kernels->node(out, i + 1 < count ? &key->powers.at[0] : &one, out,
                          block_at(key, data, tree, i));
            PM_ASSERT_BOUND(kernels, out, 1);
        }
    }
    for (unsigned level = MIN_HEIGHT; state->blocks >> level != 0; level++) {
        if ((state->blocks >> level & 1) != 0) {
            kernels->add(out, out, &state->slots[slot_of(key, tree, level)]);
            PM_ASSERT_BOUND(kernels, out, 1);
        }
    }
}

static void finish(pm_hash_key *base, pm_hash_state *head, pm_stream *stream, const uint8_t *pad,
                   uint8_t *tag)
{
    tree_key *key = (tree_key *)base;
    tree_state *state = (tree_state *)head;
    uint8_t *tail = pm_stream_bytes(stream);
    const pm_kernels *kernels = key->powers.kernels;
    size_t blocks = pm_block_count(kernels, stream->size);
    size_t count = blocks & ~((size_t)key->cut - 1); /* for each tree */
    if (key->trees != 1) {
        count = (blocks + LANES - 1) / LANES;
        blocks = LANES * count;
        memset(tail + stream->size, 0, (blocks + 1) * kernels->block_size - stream->size);
    }
    const uint8_t *last = scalar_blocks(key, state, tail, count - count % 4);

    /* Four trees are joined by Horner's rule in the first square that none of them has used. */
    pm_element value[2];
    tree_value(key, state, &value[0], 0, last, count % 4);
    for (size_t tree = 1; tree < key->trees; tree++) {
        unsigned level = 0;
        while ((state->blocks + count % 4) >> level != 0) {
            level++;
        }
        tree_value(key, state, &value[1], tree, last, count % 4);
        kernels->multiply(&value[0], &value[0], square_of_key(key, level));
        PM_ASSERT_BOUND(kernels, value, 2);
        kernels->add(&value[0], &value[0], &value[1]);
        PM_ASSERT_BOUND(kernels, value, 1);
    }

    size_t taken = count * key->trees * kernels->block_size;
    pm_finish_with_length(&key->powers, &value[0], tail + taken,
                          blocks * kernels->block_size - taken, stream->length, pad, tag);
    pm_wipe(value, sizeof value);
    restart(base, head);
}

const pm_hash pm_tree = {.key_size = sizeof(tree_key),
                         .state_size = sizeof(tree_state),
                         .buffer_size = BUFFER_SIZE,
                         .init = init,
                         .set_key = set_key,
                         .complete = complete,
                         .wipe = wipe,
                         .start = start,
                         .restart = restart,
                         .absorb = absorb,
                         .finish = finish};
