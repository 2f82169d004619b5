#include "hash/two_level.h"

#include "hash/powers.h"

typedef struct PM_MAY_ALIAS two_level_key {
    pm_hash_key base;
    uint8_t height;
    bool when_long;
    bool has_table;
    uint32_t group_size;
    uint32_t seen; /* bytes under this key, until it has its table */
    uint8_t alignment[52];
    uint8_t table[PM_TWO_LEVEL_TABLE_SIZE];
    pm_powers powers;
} two_level_key;

typedef struct PM_MAY_ALIAS two_level_state {
    pm_hash_state base;
    bool has_groups;
    bool in_lanes; /* the lanes hold the message so far, not h */
    bool used_lanes;
    pm_element h;
    uint8_t alignment[16];
    uint8_t lanes[PM_TWO_LEVEL_LANES_SIZE];
} two_level_state;

_Static_assert(sizeof(two_level_key) <= PM_MAX_HASH_KEY, "the key is too large");
_Static_assert(sizeof(two_level_state) + PM_MAX_GATHER_SIZE + PM_TAIL_PADDING <= PM_MAX_HASH_STATE,
               "the state is too large");
_Static_assert(offsetof(two_level_key, table) % 64 == 0 &&
                   offsetof(two_level_state, lanes) % 64 == 0,
               "slow loads");

/* ---- The key ---- */

static const pm_two_level_kernels *vector_kernels(const two_level_key *key)
{
    return &key->powers.kernels->two_level[key->height];
}

static void init(pm_hash_key *base, const pm_hash_shape *shape, pm_features features)
{
    two_level_key *key = (two_level_key *)base;
    key->powers.kernels = pm_prime_kernels(shape->prime, features);
    key->height = (uint8_t)shape->size;
    key->group_size = ((1U << shape->size) - 1) * (uint32_t)key->powers.kernels->block_size;
    key->when_long = shape->variant == PM_TWO_LEVEL_WHEN_LONG;
    key->seen = 0;
    key->has_table = false;
}

static void set_key(pm_hash_key *base, const uint8_t *bytes)
{
    pm_powers_set_key(&((two_level_key *)base)->powers, bytes);
}

static void make_table_if_repaid(two_level_key *key, size_t size)
{
    const pm_two_level_kernels *vector = vector_kernels(key);
    if (key->has_table || vector->absorb == NULL) {
        return;
    }
    if (size < vector->repaid_from - key->seen) {
        key->seen += (uint32_t)size;
        return;
    }
    pm_powers_square(&key->powers, key->height);
    vector->prepare(key->table, key->powers.at);
    key->has_table = true;
}

static void complete(pm_hash_key *base)
{
    two_level_key *key = (two_level_key *)base;
    pm_powers_square(&key->powers, key->height);
    make_table_if_repaid(key, SIZE_MAX);
}

static void wipe(pm_hash_key *base)
{
    two_level_key *key = (two_level_key *)base;
    key->seen = 0;
    pm_powers_wipe(&key->powers);
    if (key->has_table) {
        pm_wipe(key->table, vector_kernels(key)->table_size);
        key->has_table = false;
    }
}

/* ---- A message ---- */

/* A group and a byte, or the longest stride of any backend. */
static size_t buffer_size_for(const pm_hash_shape *shape)
{
    const pm_kernels *const *backends = shape->prime->backends;
    size_t size =
        (((size_t)1 << shape->size) - 1) * backends[POLYMAC_BACKEND_PORTABLE]->block_size + 1;
    for (size_t i = 0; i < sizeof shape->prime->backends / sizeof(const pm_kernels *); i++) {
        size_t stride = backends[i] != NULL ? backends[i]->two_level[shape->size].stride : 0;
        size = stride > size ? stride : size;
    }
    return size;
}

static void start(const pm_hash_key *base, pm_hash_state *head)
{
    const two_level_key *key = (const two_level_key *)base;
    two_level_state *state = (two_level_state *)head;
    pm_wipe(&state->h, sizeof state->h);
    state->has_groups = false;
    state->in_lanes = false;
    state->used_lanes = false;
    /* One group alone does not tell which of its two hashes d-Hash will be. */
    state->base.gather_size = key->group_size + key->when_long;
}

static void restart(const pm_hash_key *base, pm_hash_state *head)
{
    two_level_state *state = (two_level_state *)head;
    if (state->used_lanes) {
        pm_wipe(state->lanes, vector_kernels((const two_level_key *)base)->lanes_size);
    }
    start(base, head);
}

static void leave_lanes(const two_level_key *key, two_level_state *state)
{
    if (state->in_lanes) {
        vector_kernels(key)->leave(&state->h, key->powers.at, state->lanes, key->table);
        PM_ASSERT_BOUND(key->powers.kernels, &state->h, 1);
        state->in_lanes = false;
    }
}

static void enter_lanes(const two_level_key *key, two_level_state *state)
{
    PM_ASSERT_BOUND(key->powers.kernels, &state->h, 1);
    vector_kernels(key)->enter(state->lanes, &state->h);
    state->in_lanes = true;
    state->used_lanes = true;
    state->base.gather_size = (uint32_t)vector_kernels(key)->stride;
}

/* Returns the count of bytes left. */
static size_t absorb_groups(two_level_key *key, pm_element *h, const uint8_t *data, size_t size)
{
    if (size < key->group_size) {
        return size;
    }
    pm_powers_square(&key->powers, key->height);
    PM_ASSERT_BOUND(key->powers.kernels, h, 1);
    return key->powers.kernels->groups[key->height](h, key->powers.at, data, size);
}

/*
 * The first update is often the only one, so it leaves no whole group to be held back. A message
 * that has had two is likely to go on: it stays in the lanes, and is gathered into whole strides.
 */
static size_t absorb(pm_hash_key *base, pm_hash_state *head, const uint8_t *data, size_t size)
{
    two_level_key *key = (two_level_key *)base;
    two_level_state *state = (two_level_state *)head;
    const pm_two_level_kernels *vector = vector_kernels(key);
    const bool goes_on = state->has_groups;
    size_t left = size;
    state->has_groups = true;
    make_table_if_repaid(key, size);
    if (key->has_table && !state->in_lanes && size >= vector->stride) {
        enter_lanes(key, state);
    }
    if (state->in_lanes) {
        left = vector->absorb(state->lanes, key->powers.at, data, size, key->table);
        if (goes_on) {
            return left;
        }
        leave_lanes(key, state);
    }
    left = absorb_groups(key, &state->h, data + size - left, left);
    state->base.gather_size = key->group_size;
    if (key->has_table && goes_on) {
        enter_lanes(key, state);
    }
    return left;
}

static void finish(pm_hash_key *base, pm_hash_state *head, pm_stream *stream, const uint8_t *pad,
                   uint8_t *tag)
{
    two_level_key *key = (two_level_key *)base;
    two_level_state *state = (two_level_state *)head;
    const pm_kernels *kernels = key->powers.kernels;
    uint8_t *tail = pm_stream_bytes(stream);
    if (key->when_long && stream->length <= key->group_size) {
        size_t left = pm_powers_horner(&key->powers, true, &state->h, tail, stream->size);
        pm_finish_marked(&key->powers, &state->h, tail + stream->size - left, left, pad, tag);
    } else {
        leave_lanes(key, state);
        size_t size = pm_block_count(kernels, stream->size) * kernels->block_size;
        size_t left = absorb_groups(key, &state->h, tail, size);
        pm_finish_with_length(&key->powers, &state->h, tail + size - left, left, stream->length,
                              pad, tag);
    }
    restart(base, head);
}

const pm_hash pm_two_level = {.key_size = sizeof(two_level_key),
                              .state_size = sizeof(two_level_state),
                              .buffer_size_for = buffer_size_for,
                              .init = init,
                              .set_key = set_key,
                              .complete = complete,
                              .wipe = wipe,
                              .start = start,
                              .restart = restart,
                              .absorb = absorb,
                              .finish = finish};
