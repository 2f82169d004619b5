/* VHASH as a construction. */
#include "hash/vmac.h"

#include "cpu/assembly.h"
#include "util/big_endian.h"
#include "util/secret.h"

#define POLYNOMIAL_KEY_MASK UINT64_C(0x1fffffff1fffffff)

typedef struct PM_MAY_ALIAS vmac_key {
    pm_hash_key base;
    const pm_vmac_kernel *kernel;
    pm_vmac_core core;
} vmac_key;

typedef struct PM_MAY_ALIAS vmac_state {
    pm_hash_state base;
    pm_wide sums[PM_VMAC_MAX_LANES];
} vmac_state;

#ifdef PM_ASSEMBLY
#include PM_GENERATED(vmac)

#define KERNEL(lanes)                                                                              \
    {PM_WORDS_NAME, PM_ON_WORDS(pm_vmac_absorb, lanes), PM_ON_WORDS(pm_vmac_absorb_short, lanes),  \
     PM_ON_WORDS(pm_vmac_finish, lanes)}
static const pm_vmac_kernel on_words[PM_VMAC_MAX_LANES] = {KERNEL(1), KERNEL(2)};
#endif

const pm_vmac_kernel *pm_vmac_select(pm_features features, unsigned lanes)
{
#ifdef PM_ASSEMBLY
    if ((features & PM_WORDS) != 0) {
        return &on_words[lanes - 1];
    }
#endif
    (void)features;
    return &pm_vmac_portable[lanes - 1];
}

static void init(pm_hash_key *base, const pm_hash_shape *shape, pm_features features)
{
    ((vmac_key *)base)->kernel = pm_vmac_select(features, shape->size);
}

static void set_key(pm_hash_key *base, const uint8_t *bytes)
{
    const pm_vmac_key *key = (const pm_vmac_key *)(const void *)bytes;
    pm_vmac_core *core = &((vmac_key *)base)->core;
    for (size_t i = 0; i < PM_VMAC_NH_PAIRS; i++) {
        core->nh[2 * i] = pm_load_be64(key->nh[i]);
        core->nh[2 * i + 1] = pm_load_be64(key->nh[i] + 8);
    }
    for (size_t j = 0; j < PM_VMAC_MAX_LANES; j++) {
        pm_vmac_lane *lane = &core->lanes[j];
        lane->key.high = pm_load_be64(key->polynomial[j]) & POLYNOMIAL_KEY_MASK;
        lane->key.low = pm_load_be64(key->polynomial[j] + 8) & POLYNOMIAL_KEY_MASK;
        lane->doubled_high = 2 * lane->key.high;
        lane->last[0] = pm_load_be64(key->last[j]);
        lane->last[1] = pm_load_be64(key->last[j] + 8);
    }
}

static void wipe(pm_hash_key *base)
{
    pm_wipe(&((vmac_key *)base)->core, sizeof(pm_vmac_core));
}

/* The polynomial's leading coefficient is 1. */
static void start(const pm_hash_key *base, pm_hash_state *head)
{
    vmac_state *state = (vmac_state *)head;
    (void)base;
    head->gather_size = PM_VMAC_CHUNK;
    pm_wipe(state->sums, sizeof state->sums);
    for (size_t j = 0; j < PM_VMAC_MAX_LANES; j++) {
        state->sums[j].low = 1;
    }
}

static size_t absorb(pm_hash_key *base, pm_hash_state *head, const uint8_t *data, size_t size)
{
    const vmac_key *key = (vmac_key *)base;
    key->kernel->absorb(&key->core, ((vmac_state *)head)->sums, data, size / PM_VMAC_CHUNK);
    return size % PM_VMAC_CHUNK;
}

static void finish(pm_hash_key *base, pm_hash_state *head, pm_stream *stream, const uint8_t *pad,
                   uint8_t *tag)
{
    const vmac_key *key = (vmac_key *)base;
    pm_wide *sums = ((vmac_state *)head)->sums;
    /* The empty message is one empty chunk. */
    if (stream->size != 0 || stream->length == 0) {
        size_t units = (stream->size + PM_VMAC_UNIT - 1) / PM_VMAC_UNIT;
        key->kernel->absorb_short(&key->core, sums, pm_stream_bytes(stream), units);
    }
    key->kernel->finish(&key->core, sums, 8 * (uint64_t)stream->size, pad, tag);
    start(base, head);
}

const pm_hash pm_hash_vmac = {.key_size = sizeof(vmac_key),
                              .state_size = sizeof(vmac_state),
                              .buffer_size = PM_VMAC_CHUNK,
                              .init = init,
                              .set_key = set_key,
                              .wipe = wipe,
                              .start = start,
                              .restart = start,
                              .absorb = absorb,
                              .finish = finish};
