#include "hash/horner.h"

#include "cpu/assembly.h"
#include "gen/lengths.h"

#include <assert.h>

enum {
    /* So many bytes justify the largest table. */
    ENOUGH = 1 << 24,
    MAX_BLOCK_SIZE = 32,
    /* Whole cache lines, so that a kept table is as well aligned as the key. */
    KEY_SIZE = (sizeof(pm_horner_key) + 63) / 64 * 64
};

_Static_assert(KEY_SIZE + PM_HORNER_TABLE_SIZE <= PM_MAX_HASH_KEY, "the key is too large");

const pm_hash_shape pm_poly1305_shape = {.prime = &pm_prime1305_clamped};

/* ---- The key ---- */

static uint8_t *kept_table(pm_horner_key *key)
{
    return (uint8_t *)key + KEY_SIZE;
}

void pm_horner_init(pm_horner_key *key, const pm_kernels *kernels)
{
    key->powers.kernels = kernels;
    key->base.keeps_table = false;
    key->kept = (pm_horner_contents){0, 0};
    key->seen = 0;
}

static void init(pm_hash_key *key, const pm_hash_shape *shape, pm_features features)
{
    pm_horner_init((pm_horner_key *)key, pm_prime_kernels(shape->prime, features));
}

static void set_key(pm_hash_key *key, const uint8_t *bytes)
{
    pm_powers_set_key(&((pm_horner_key *)key)->powers, bytes);
}

static void wipe_table(const pm_kernels *kernels, uint8_t *table, pm_horner_contents *has)
{
    const pm_horner_kernels *vector = &kernels->horner[has->loop];
    if (has->groups != 0) {
        pm_wipe_table(table, has->groups * vector->group_size);
    }
    *has = (pm_horner_contents){0, 0};
}

static bool pays(const pm_horner_kernels *vector, size_t size, size_t seen)
{
    return vector->absorb != NULL && size >= vector->least_size && seen >= vector->repaid_from;
}

/*
 * Fills the table as far as `seen` bytes justify, which repay the first loop's. A stride ends with
 * a carry, which costs about as much as a group of the table. So for n spans of message the total
 * is least with about the square root of n groups.
 */
static void grow_table(pm_powers *powers, uint8_t *table, pm_horner_contents *has, size_t size,
                       size_t seen)
{
    if (has->loop == 0 && pays(&powers->kernels->horner[1], size, seen)) {
        wipe_table(powers->kernels, table, has);
        has->loop = 1;
    }
    const pm_horner_kernels *vector = &powers->kernels->horner[has->loop];
    if (has->groups == 0) {
        pm_powers_need(powers, vector->powers);
        vector->seed(table, powers->at);
        has->groups = 1;
    }
    uint32_t wanted = has->groups;
    while (wanted < vector->max_groups && vector->group_span * wanted * wanted < seen) {
        wanted++;
    }
    assert(wanted <= vector->max_groups); /* the bounds hold for no longer stride */
    while (has->groups < wanted) {
        uint32_t count = wanted < 2 * has->groups ? wanted - has->groups : has->groups;
        vector->extend(table + has->groups * vector->group_size, table, count);
        has->groups += count;
    }
}

static void complete(pm_hash_key *base)
{
    pm_horner_key *key = (pm_horner_key *)base;
    key->seen = ENOUGH;
    pm_powers_need(&key->powers, PM_WIDE_POWERS);
    if (pays(&key->powers.kernels->horner[0], ENOUGH, ENOUGH)) {
        grow_table(&key->powers, kept_table(key), &key->kept, ENOUGH, ENOUGH);
    }
}

static void wipe(pm_hash_key *base)
{
    pm_horner_key *key = (pm_horner_key *)base;
    key->seen = 0;
    pm_powers_wipe(&key->powers);
    if (key->kept.groups != 0) {
        wipe_table(key->powers.kernels, kept_table(key), &key->kept);
    }
}

/* ---- A message ---- */

static void restart(const pm_hash_key *key, pm_hash_state *state)
{
    (void)key;
    pm_wipe(&((pm_horner_state *)state)->h, sizeof(pm_element));
}

static void start(const pm_hash_key *key, pm_hash_state *state)
{
    state->gather_size = (uint32_t)((const pm_horner_key *)key)->powers.kernels->block_size;
    restart(key, state);
}

static inline size_t absorb_vector(pm_powers *powers, uint8_t *table, pm_horner_contents *has,
                                   pm_element *h, const uint8_t *data, size_t size, size_t seen)
{
    grow_table(powers, table, has, size, seen);
    const pm_horner_kernels *vector = &powers->kernels->horner[has->loop];
    size_t left =
        vector->absorb(h, powers->at, data, size, table, has->groups * vector->group_span);
    PM_ASSERT_BOUND(powers->kernels, h, 1);
    return left;
}

static PM_NOINLINE size_t absorb_with_own_table(pm_powers *powers, pm_element *h,
                                                const uint8_t *data, size_t size)
{
    _Alignas(64) uint8_t table[PM_HORNER_TABLE_SIZE];
    pm_horner_contents has = {0, 0};
    size_t left = absorb_vector(powers, table, &has, h, data, size, size);
    wipe_table(powers->kernels, table, &has);
    return left;
}

static PM_NOINLINE size_t absorb_long(pm_horner_key *key, pm_element *h, const uint8_t *data,
                                      size_t size)
{
    const pm_kernels *kernels = key->powers.kernels;
    const bool keeps_table = key->base.keeps_table;
    const bool is_first = !keeps_table || key->seen == 0;
    size_t left = size;
    if (keeps_table && key->seen < ENOUGH) {
        key->seen += size < ENOUGH ? (uint32_t)size : ENOUGH;
    }
    if (pays(&kernels->horner[0], size, keeps_table ? key->seen : size)) {
        /* The first update is often the only one. */
        if (is_first && kernels->horner[0].table_is_optional) {
            left = kernels->horner[0].absorb(h, key->powers.at, data, size, NULL, 0);
        } else if (keeps_table) {
            left =
                absorb_vector(&key->powers, kept_table(key), &key->kept, h, data, size, key->seen);
        } else {
            left = absorb_with_own_table(&key->powers, h, data, size);
        }
    }
    return left < kernels->block_size
               ? left
               : pm_powers_horner(&key->powers, true, h, data + size - left, left);
}

size_t pm_horner_absorb(pm_horner_key *key, pm_element *h, const uint8_t *data, size_t size)
{
    PM_ASSERT_BOUND(key->powers.kernels, h, 1);
    return size < PM_HORNER_SHORT ? key->powers.kernels->marked(h, key->powers.at, data, size)
                                  : absorb_long(key, h, data, size);
}

static size_t absorb(pm_hash_key *key, pm_hash_state *state, const uint8_t *data, size_t size)
{
    return pm_horner_absorb((pm_horner_key *)key, &((pm_horner_state *)state)->h, data, size);
}

static void finish(pm_hash_key *key, pm_hash_state *state, pm_stream *stream, const uint8_t *pad,
                   uint8_t *tag)
{
    pm_element *h = &((pm_horner_state *)state)->h;
    pm_finish_marked(&((pm_horner_key *)key)->powers, h, pm_stream_bytes(stream), stream->size, pad,
                     tag);
    pm_wipe(h, sizeof *h);
}

const pm_hash pm_horner = {.key_size = KEY_SIZE,
                           .table_size = PM_HORNER_TABLE_SIZE,
                           .state_size = sizeof(pm_horner_state),
                           .buffer_size = MAX_BLOCK_SIZE,
                           .unseen_with = PM_WORDS,
                           .init = init,
                           .set_key = set_key,
                           .complete = complete,
                           .wipe = wipe,
                           .start = start,
                           .restart = restart,
                           .absorb = absorb,
                           .finish = finish};
