#include "hash/horner.h"

#include <assert.h>

enum {
    /* Below this, no loop is faster than the plainest. */
    SHORT_SIZE = 128,
    MAX_BLOCK_SIZE = 32,
    /* Whole cache lines, so that a kept table is as well aligned as the state. */
    STATE_SIZE = (sizeof(pm_horner_state) + 63) / 64 * 64
};

_Static_assert(STATE_SIZE + PM_HORNER_TABLE_SIZE <= PM_MAX_HASH_STATE, "the state is too large");

const pm_hash_shape pm_poly1305_shape = {.prime = &pm_prime1305_clamped};

static pm_horner_state *inside(pm_hash_state *state)
{
    return (pm_horner_state *)state;
}

static uint8_t *kept_table(pm_horner_state *state)
{
    return (uint8_t *)state + STATE_SIZE;
}

static void restart(pm_hash_state *base)
{
    pm_wipe(&inside(base)->h, sizeof(pm_element));
}

static void init(pm_hash_state *base, const pm_hash_shape *shape, pm_features features)
{
    pm_horner_state *state = inside(base);
    state->powers.kernels = pm_prime_kernels(shape->prime, features);
    state->base.gather_size = (uint32_t)state->powers.kernels->block_size;
    state->base.keeps_table = false;
    state->groups = 0;
    state->loop = 0;
    state->seen = 0;
    restart(base);
}

static void set_key(pm_hash_state *base, const uint8_t *key)
{
    pm_powers_set_key(&inside(base)->powers, key);
}

static void wipe_table(pm_horner_state *state, uint8_t *table)
{
    const pm_horner_kernels *vector = &state->powers.kernels->horner[state->loop];
    size_t groups = state->groups;
    state->groups = 0;
    state->loop = 0;
    if (groups != 0) {
        pm_wipe_table(table, vector->header_size + groups * vector->group_size);
    }
}

/*
 * A stride ends with a carry, which costs about as much as a group of the table. So for n spans of
 * message the total is least with about the square root of n groups.
 */
static void grow_table(pm_horner_state *state, uint8_t *table, const pm_horner_kernels *vector)
{
    if (state->groups == 0) {
        pm_powers_need(&state->powers, vector->powers);
        vector->seed(table, state->powers.at);
        state->groups = 1;
    }
    uint32_t wanted = state->groups;
    while (wanted < vector->max_groups && vector->group_span * wanted * wanted < state->seen) {
        wanted++;
    }
    assert(wanted <= vector->max_groups); /* the bounds hold for no longer stride */
    while (state->groups < wanted) {
        uint32_t count = wanted < 2 * state->groups ? wanted - state->groups : state->groups;
        vector->extend(table + vector->header_size + state->groups * vector->group_size, table,
                       count);
        state->groups += count;
    }
}

static bool pays(const pm_horner_kernels *vector, size_t size, uint64_t seen)
{
    return vector->absorb != NULL && size >= vector->least_size && seen >= vector->repaid_from;
}

/* The first loop pays for this much data. */
static size_t absorb_vector(pm_horner_state *state, uint8_t *table, const uint8_t *data,
                            size_t size)
{
    const pm_horner_kernels *loops = state->powers.kernels->horner;
    if (state->loop == 0 && pays(&loops[1], size, state->seen)) {
        wipe_table(state, table);
        state->loop = 1;
    }
    const pm_horner_kernels *vector = &loops[state->loop];
    grow_table(state, table, vector);
    size_t left = vector->absorb(&state->h, state->powers.at, data, size, table,
                                 state->groups * vector->group_span);
    PM_ASSERT_BOUND(state->powers.kernels, &state->h, 1);
    return left;
}

static PM_NOINLINE size_t absorb_with_own_table(pm_horner_state *state, const uint8_t *data,
                                                size_t size)
{
    _Alignas(64) uint8_t table[PM_HORNER_TABLE_SIZE];
    size_t left = absorb_vector(state, table, data, size);
    wipe_table(state, table);
    return left;
}

static PM_NOINLINE size_t absorb_long(pm_horner_state *state, const uint8_t *data, size_t size)
{
    const bool keeps_table = state->base.keeps_table;
    size_t left = size;
    state->seen = keeps_table ? state->seen + size : size;
    if (pays(&state->powers.kernels->horner[0], size, state->seen)) {
        left = keeps_table ? absorb_vector(state, kept_table(state), data, size)
                           : absorb_with_own_table(state, data, size);
    }
    return left < state->base.gather_size
               ? left
               : pm_powers_horner(&state->powers, true, &state->h, data + size - left, left);
}

static size_t absorb(pm_hash_state *base, const uint8_t *data, size_t size)
{
    pm_horner_state *state = inside(base);
    PM_ASSERT_BOUND(state->powers.kernels, &state->h, 1);
    if (size >= SHORT_SIZE) {
        return absorb_long(state, data, size);
    }
    return size < base->gather_size
               ? size
               : state->powers.kernels->marked(&state->h, state->powers.at, data, size);
}

static void finish(pm_hash_state *base, uint8_t *tail, size_t tail_size, uint64_t length,
                   const uint8_t *pad, uint8_t *tag)
{
    (void)length;
    pm_finish_marked(&inside(base)->powers, &inside(base)->h, tail, tail_size, pad, tag);
}

static PM_NOINLINE void wipe_tables(pm_horner_state *state)
{
    pm_powers_wipe(&state->powers);
    if (state->groups != 0) {
        wipe_table(state, kept_table(state));
    }
}

static void wipe(pm_hash_state *base)
{
    pm_horner_state *state = inside(base);
    restart(base);
    state->seen = 0;
    pm_wipe(&state->powers.at[0], sizeof(pm_element));
    if (PM_UNLIKELY(state->powers.count > 1 || state->groups != 0)) {
        wipe_tables(state);
    }
}

const pm_hash pm_horner = {.state_size = STATE_SIZE,
                           .table_size = PM_HORNER_TABLE_SIZE,
                           .buffer_size = MAX_BLOCK_SIZE,
                           .init = init,
                           .set_key = set_key,
                           .absorb = absorb,
                           .finish = finish,
                           .restart = restart,
                           .wipe = wipe};
