#include "hash/two_level.h"

#include "hash/powers.h"

typedef struct PM_MAY_ALIAS two_level_state {
    pm_hash_state base;
    pm_element h;
    uint32_t group_size;
    uint8_t height;
    bool when_long;
    bool has_groups; /* of this message */
    bool goes_on;    /* an earlier update had a group */
    bool prepared;
    bool in_lanes; /* the lanes hold the message so far, not h */
    uint32_t seen; /* bytes under this key, until the lanes are prepared */
    uint8_t lanes[PM_TWO_LEVEL_LANES_SIZE];
    pm_powers powers;
} two_level_state;

_Static_assert(sizeof(two_level_state) <= PM_MAX_HASH_STATE, "the state is too large");
_Static_assert(sizeof(size_t) < 8 || offsetof(two_level_state, lanes) % 64 == 0, "slow loads");

static two_level_state *inside(pm_hash_state *state)
{
    return (two_level_state *)state;
}

static const pm_two_level_kernels *vector_kernels(const two_level_state *state)
{
    return &state->powers.kernels->two_level[state->height];
}

/* Two groups, or the longest stride of any backend. */
static size_t buffer_size_for(const pm_hash_shape *shape)
{
    const pm_kernels *const *backends = shape->prime->backends;
    size_t size =
        2 * (((size_t)1 << shape->size) - 1) * backends[POLYMAC_BACKEND_PORTABLE]->block_size;
    for (size_t i = 0; i < sizeof shape->prime->backends / sizeof(const pm_kernels *); i++) {
        size_t stride = backends[i] != NULL ? backends[i]->two_level[shape->size].stride : 0;
        size = stride > size ? stride : size;
    }
    return size;
}

static void restart(pm_hash_state *base)
{
    two_level_state *state = inside(base);
    pm_wipe(&state->h, sizeof state->h);
    state->has_groups = false;
    state->goes_on = false;
    state->in_lanes = false;
    /* One group alone does not tell which of its two hashes d-Hash will be. */
    state->base.gather_size = state->group_size * (state->when_long ? 2 : 1);
}

static void init(pm_hash_state *base, const pm_hash_shape *shape, pm_features features)
{
    two_level_state *state = inside(base);
    state->powers.kernels = pm_prime_kernels(shape->prime, features);
    state->height = (uint8_t)shape->size;
    state->group_size = ((1U << shape->size) - 1) * (uint32_t)state->powers.kernels->block_size;
    state->when_long = shape->variant == PM_TWO_LEVEL_WHEN_LONG;
    state->seen = 0;
    state->prepared = false;
    restart(base);
}

static void set_key(pm_hash_state *base, const uint8_t *key)
{
    pm_powers_set_key(&inside(base)->powers, key);
}

static void leave_lanes(two_level_state *state)
{
    if (state->in_lanes) {
        vector_kernels(state)->leave(&state->h, state->powers.at, state->lanes);
        PM_ASSERT_BOUND(state->powers.kernels, &state->h, 1);
        state->in_lanes = false;
    }
}

static void enter_lanes(two_level_state *state)
{
    PM_ASSERT_BOUND(state->powers.kernels, &state->h, 1);
    vector_kernels(state)->enter(state->lanes, &state->h);
    state->in_lanes = true;
    state->base.gather_size = (uint32_t)vector_kernels(state)->stride;
}

static void prepare_lanes_if_worthwhile(two_level_state *state, size_t size)
{
    const pm_two_level_kernels *vector = vector_kernels(state);
    if (state->prepared || vector->absorb == NULL) {
        return;
    }
    if (size < vector->repaid_from - state->seen) {
        state->seen += (uint32_t)size;
        return;
    }
    pm_powers_square(&state->powers, state->height);
    vector->prepare(state->lanes, state->powers.at);
    state->prepared = true;
}

/* Returns the count of bytes left. */
static size_t absorb_groups(two_level_state *state, const uint8_t *data, size_t size)
{
    if (size < state->group_size) {
        return size;
    }
    pm_powers_square(&state->powers, state->height);
    PM_ASSERT_BOUND(state->powers.kernels, &state->h, 1);
    return state->powers.kernels->groups[state->height](&state->h, state->powers.at, data, size);
}

/*
 * The first update is often the only one, so it leaves no whole group to be held back. A message
 * that has had two is likely to go on: it stays in the lanes, and is gathered into whole strides.
 */
static PM_NOINLINE size_t absorb_long(two_level_state *state, const uint8_t *data, size_t size)
{
    const pm_two_level_kernels *vector = vector_kernels(state);
    bool goes_on = state->goes_on;
    size_t left = size;
    state->has_groups = true;
    state->goes_on = true;
    prepare_lanes_if_worthwhile(state, size);
    if (state->prepared && !state->in_lanes && size >= vector->stride) {
        enter_lanes(state);
    }
    if (state->in_lanes) {
        left = vector->absorb(state->lanes, state->powers.at, data, size);
        if (goes_on) {
            return left;
        }
        leave_lanes(state);
    }
    left = absorb_groups(state, data + size - left, left);
    state->base.gather_size = state->group_size;
    if (state->prepared && goes_on) {
        enter_lanes(state);
    }
    return left;
}

static size_t absorb(pm_hash_state *base, const uint8_t *data, size_t size)
{
    two_level_state *state = inside(base);
    bool undecided = state->when_long && !state->has_groups;
    return size < state->group_size + undecided ? size : absorb_long(state, data, size);
}

static void finish(pm_hash_state *base, uint8_t *tail, size_t tail_size, uint64_t length,
                   const uint8_t *pad, uint8_t *tag)
{
    two_level_state *state = inside(base);
    const pm_kernels *kernels = state->powers.kernels;
    if (state->when_long && length <= state->group_size) {
        size_t left = pm_powers_horner(&state->powers, true, &state->h, tail, tail_size);
        pm_finish_marked(&state->powers, &state->h, tail + tail_size - left, left, pad, tag);
        return;
    }
    leave_lanes(state);
    size_t size = pm_block_count(kernels, tail_size) * kernels->block_size;
    size_t left = absorb_groups(state, tail, size);
    pm_finish_with_length(&state->powers, &state->h, tail + size - left, left, length, pad, tag);
}

static void wipe(pm_hash_state *base)
{
    two_level_state *state = inside(base);
    restart(base);
    state->seen = 0;
    pm_powers_wipe(&state->powers);
    if (state->prepared) {
        pm_wipe(state->lanes, vector_kernels(state)->state_size);
        state->prepared = false;
    }
}

const pm_hash pm_two_level = {.state_size = sizeof(two_level_state),
                              .buffer_size_for = buffer_size_for,
                              .init = init,
                              .set_key = set_key,
                              .absorb = absorb,
                              .finish = finish,
                              .restart = restart,
                              .wipe = wipe};
