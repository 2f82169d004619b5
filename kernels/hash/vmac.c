/* VHASH as a construction. */
#include "hash/vmac.h"

#include "cpu/assembly.h"
#include "util/big_endian.h"
#include "util/secret.h"

#define POLYNOMIAL_KEY_MASK UINT64_C(0x1fffffff1fffffff)

typedef struct PM_MAY_ALIAS vmac_state {
    pm_hash_state base;
    const pm_vmac_kernel *kernel;
    pm_vmac_core core;
} vmac_state;

_Static_assert(sizeof(vmac_state) <= PM_MAX_HASH_STATE, "the state is too large");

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

static vmac_state *inside(pm_hash_state *state)
{
    return (vmac_state *)(void *)state;
}

static void vmac_init(pm_hash_state *state, const pm_hash_shape *shape, pm_features features)
{
    state->gather_size = PM_VMAC_CHUNK;
    inside(state)->kernel = pm_vmac_select(features, shape->size);
}

/* The polynomial's leading coefficient is 1. */
static void vmac_restart(pm_hash_state *state)
{
    for (size_t j = 0; j < PM_VMAC_MAX_LANES; j++) {
        inside(state)->core.lanes[j].sum = (pm_wide){1, 0};
    }
}

static void vmac_set_key(pm_hash_state *state, const uint8_t *bytes)
{
    const pm_vmac_key *key = (const pm_vmac_key *)(const void *)bytes;
    pm_vmac_core *core = &inside(state)->core;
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
    vmac_restart(state);
}

static size_t vmac_absorb(pm_hash_state *state, const uint8_t *data, size_t size)
{
    vmac_state *self = inside(state);
    size_t count = size / PM_VMAC_CHUNK;
    if (count != 0) {
        self->kernel->absorb(&self->core, data, count);
    }
    return size % PM_VMAC_CHUNK;
}

static void vmac_finish(pm_hash_state *state, uint8_t *tail, size_t tail_size, uint64_t length,
                        const uint8_t *pad, uint8_t *tag)
{
    vmac_state *self = inside(state);
    /* The empty message is one empty chunk. */
    if (tail_size != 0 || length == 0) {
        size_t units = (tail_size + PM_VMAC_UNIT - 1) / PM_VMAC_UNIT;
        self->kernel->absorb_short(&self->core, tail, units);
    }
    self->kernel->finish(&self->core, 8 * (uint64_t)tail_size, pad, tag);
}

static void vmac_wipe(pm_hash_state *state)
{
    pm_wipe(&inside(state)->core, sizeof(pm_vmac_core));
}

const pm_hash pm_hash_vmac = {.state_size = sizeof(vmac_state),
                              .buffer_size = PM_VMAC_CHUNK,
                              .init = vmac_init,
                              .set_key = vmac_set_key,
                              .absorb = vmac_absorb,
                              .finish = vmac_finish,
                              .restart = vmac_restart,
                              .wipe = vmac_wipe};
