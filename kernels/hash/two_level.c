#include "hash/two_level.h"

#include "cpu/assembly.h"
#include "hash/powers.h"
#include "hash/stream.h"

typedef struct PM_MAY_ALIAS two_level_key {
    pm_hash_key base;
    uint8_t height;
    bool when_long;
    uint8_t tables; /* a bit for each loop that has its table */
    uint32_t group_size;
    uint32_t seen; /* bytes under this key, until they repay a table */
    uint8_t alignment[52];
    uint8_t table[PM_TWO_LEVEL_TABLE_SIZE];
    pm_powers powers;
} two_level_key;

typedef struct PM_MAY_ALIAS two_level_state {
    pm_hash_state base;
    bool has_groups;
    bool in_lanes;          /* the lanes hold the message so far, not h */
    uint16_t lanes_written; /* in bytes */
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

_Static_assert(offsetof(two_level_state, h) + offsetof(pm_two_level_message, stream) ==
                   sizeof(two_level_state),
               "the streams do not coincide");
_Static_assert(offsetof(two_level_state, h) + sizeof(pm_two_level_message) <= PM_MAX_WHOLE_STATE,
               "the message is too large");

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
    key->tables = 0;
}

static void set_key(pm_hash_key *base, const uint8_t *bytes)
{
    pm_powers_set_key(&((two_level_key *)base)->powers, bytes);
}

static uint8_t table_bit(const pm_two_level_kernels *vector)
{
    return vector->narrower != NULL ? 2 : 1;
}

/* The loop's table, or null while the key's bytes and `size` more do not repay it. */
static const uint8_t *table_if_repaid(two_level_key *key, const pm_two_level_kernels *vector,
                                      size_t size)
{
    uint8_t *table = key->table + vector->table_at;
    if ((key->tables & table_bit(vector)) != 0) {
        return table;
    }
    if (vector->absorb == NULL) {
        return NULL;
    }
    if (key->tables == 0 && size < vector->repaid_from && size + key->seen < vector->repaid_from) {
        key->seen += (uint32_t)size;
        return NULL;
    }
    pm_powers_square(&key->powers, key->height);
    vector->prepare(table, key->powers.at);
    key->tables |= table_bit(vector);
    return table;
}

static void complete(pm_hash_key *base)
{
    two_level_key *key = (two_level_key *)base;
    pm_powers_square(&key->powers, key->height);
    for (const pm_two_level_kernels *loop = vector_kernels(key); loop != NULL;
         loop = loop->narrower) {
        table_if_repaid(key, loop, SIZE_MAX);
    }
}

static void wipe(pm_hash_key *base)
{
    two_level_key *key = (two_level_key *)base;
    key->seen = 0;
    pm_powers_wipe(&key->powers);
    for (const pm_two_level_kernels *loop = vector_kernels(key); key->tables != 0;
         loop = loop->narrower) {
        if ((key->tables & table_bit(loop)) != 0) {
            pm_wipe(key->table + loop->table_at, loop->table_size);
            key->tables ^= table_bit(loop);
        }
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
    state->lanes_written = 0;
    /* One group alone does not tell which of its two hashes d-Hash will be. */
    state->base.gather_size = key->group_size + key->when_long;
}

static void restart(const pm_hash_key *base, pm_hash_state *head)
{
    two_level_state *state = (two_level_state *)head;
    if (state->lanes_written != 0) {
        pm_wipe(state->lanes, state->lanes_written);
    }
    start(base, head);
}

static void leave_lanes(const two_level_key *key, const pm_two_level_kernels *vector,
                        two_level_state *state)
{
    vector->leave(&state->h, key->powers.at, state->lanes, key->table + vector->table_at);
    PM_ASSERT_BOUND(key->powers.kernels, &state->h, 1);
    state->in_lanes = false;
}

static void enter_lanes(const pm_two_level_kernels *vector, two_level_state *state)
{
    vector->enter(state->lanes, &state->h);
    state->in_lanes = true;
    if (state->lanes_written < vector->lanes_size) {
        state->lanes_written = (uint16_t)vector->lanes_size;
    }
    state->base.gather_size = (uint32_t)vector->stride;
}

static bool narrower_is_faster(const pm_two_level_kernels *vector, size_t size)
{
    return vector->narrower != NULL && size < 2 * vector->stride &&
           (size < vector->stride || size >= vector->narrower_from);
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
    if (!goes_on && narrower_is_faster(vector, size)) {
        vector = vector->narrower;
    }
    const uint8_t *table = table_if_repaid(key, vector, size);
    if (table != NULL && !state->in_lanes && size >= vector->stride) {
        PM_ASSERT_BOUND(key->powers.kernels, &state->h, 1);
        enter_lanes(vector, state);
    }
    if (state->in_lanes) {
        left = vector->absorb(state->lanes, key->powers.at, data, size, table);
        if (goes_on) {
            return left;
        }
        leave_lanes(key, vector, state);
    }
    left = absorb_groups(key, &state->h, data + size - left, left);
    state->base.gather_size = key->group_size;
    if (table != NULL && goes_on) {
        PM_ASSERT_BOUND(key->powers.kernels, &state->h, 1);
        enter_lanes(vector, state);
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
        if (state->in_lanes) {
            leave_lanes(key, vector_kernels(key), state);
        }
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
                              .unseen_with = PM_WORDS,
                              .init = init,
                              .set_key = set_key,
                              .complete = complete,
                              .wipe = wipe,
                              .start = start,
                              .restart = restart,
                              .absorb = absorb,
                              .finish = finish};

/* ---- A whole message ---- */

static pm_two_level_message *message_in(pm_hash_state *head)
{
    return (pm_two_level_message *)(void *)&((two_level_state *)head)->h;
}

const pm_kernels *pm_two_level_kernels_of(const pm_hash_key *key)
{
    return ((const two_level_key *)key)->powers.kernels;
}

void pm_two_level_sign(const pm_kernels *kernels, pm_hash_state *state, const uint8_t *data,
                       size_t size, const uint8_t one_time_key[PM_WHOLE_KEY_SIZE])
{
    pm_two_level_message *message = message_in(state);
    message->stream.length = size;
    kernels->whole(one_time_key, message, data, size);
}

/* Erases the tag and the key's powers, and returns the size of the tail. */
static inline size_t erase_beside_tail(pm_two_level_message *message)
{
    const size_t size = (size_t)message->stream.length;
    pm_wipe(message->tag, sizeof message->tag);
    pm_wipe_blocks(&message->powers, PM_WHOLE_POWERS * sizeof message->powers.key);
    return size <= PM_WHOLE_GROUP ? size : size % PM_WHOLE_GROUP;
}

void pm_two_level_take_tag(pm_hash_state *state, uint8_t *tag)
{
    pm_two_level_message *message = message_in(state);
    pm_copy_words_unseen(tag, message->tag, sizeof message->tag);
    pm_wipe_blocks(message->tail, erase_beside_tail(message) + 16);
    pm_wipe(&message->h, sizeof message->h);
    message->stream.length = 0;
}

void pm_two_level_resume(pm_hash_state *state)
{
    pm_two_level_message *message = message_in(state);
    pm_stream_adopt(&message->stream, erase_beside_tail(message));
    if (message->stream.length > PM_WHOLE_GROUP) {
        ((two_level_state *)state)->has_groups = true;
        state->gather_size = PM_WHOLE_GROUP;
    }
}
