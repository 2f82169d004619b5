/* CLHASH as a construction. A kernel can stop and resume at any unit, so little is held back. */
#include "hash/clhash.h"

#include "cpu/assembly.h"
#include "util/secret.h"

typedef struct PM_MAY_ALIAS clhash_state {
    union {
        struct {
            pm_hash_state base;
            const pm_clhash_kernel *kernel;
            size_t used; /* of the current chunk; 0 only at the start of a message */
        };
        uint8_t line[64]; /* keeps the key as well aligned as the state */
    };
    pm_clhash_core core;
} clhash_state;

_Static_assert(sizeof(clhash_state) <= PM_MAX_HASH_STATE, "the state is too large");
_Static_assert(sizeof((pm_clhash_core){0}.key) == PM_CLHASH_KEY_SIZE, "the key is copied whole");

#ifdef PM_ASSEMBLY
#include PM_GENERATED(clhash)

static const pm_clhash_kernel clmul128 = {"clmul128", PM_ON_ONE_BLOCK(pm_clhash_absorb),
                                          PM_ON_ONE_BLOCK(pm_clhash_finish)};
#endif
#ifdef PM_X86_64
static const pm_clhash_kernel clmul256 = {"clmul256", pm_clhash_absorb_256, pm_clhash_finish_128};
#endif

const pm_clhash_kernel *pm_clhash_select(pm_features features)
{
#ifdef PM_X86_64
    if ((features & PM_CLMUL256) != 0) {
        return &clmul256;
    }
#endif
#ifdef PM_ASSEMBLY
    if ((features & PM_CLMUL) != 0) {
        return &clmul128;
    }
#endif
    (void)features;
    return &pm_clhash_portable;
}

static clhash_state *inside(pm_hash_state *state)
{
    return (clhash_state *)(void *)state;
}

static void clhash_init(pm_hash_state *state, const pm_hash_shape *shape, pm_features features)
{
    (void)shape;
    state->gather_size = PM_CLHASH_UNIT;
    inside(state)->kernel = pm_clhash_select(features);
}

static void clhash_restart(pm_hash_state *state)
{
    clhash_state *self = inside(state);
    self->used = 0;
    pm_wipe(self->core.sum, sizeof self->core.sum);
}

static void clhash_set_key(pm_hash_state *state, const uint8_t *key)
{
    pm_clhash_core *core = &inside(state)->core;
    memcpy(&core->key, key, sizeof core->key);
    core->key.polynomial[15] &= 0x3f;
    clhash_restart(state);
}

static size_t clhash_absorb(pm_hash_state *state, const uint8_t *data, size_t size)
{
    clhash_state *self = inside(state);
    size_t whole = size - size % PM_CLHASH_UNIT;
    if (whole != 0) {
        self->kernel->absorb(&self->core, data, whole, self->used);
        self->used = (self->used + whole - 1) % PM_CLHASH_CHUNK + 1;
    }
    return size - whole;
}

static void clhash_finish(pm_hash_state *state, uint8_t *tail, size_t tail_size, uint64_t length,
                          const uint8_t *pad, uint8_t *tag)
{
    clhash_state *self = inside(state);
    if (tail_size != 0) {
        self->kernel->absorb(&self->core, tail, PM_CLHASH_UNIT, self->used);
    }
    self->kernel->finish(&self->core, length, pad, tag);
}

static void clhash_wipe(pm_hash_state *state)
{
    pm_wipe(&inside(state)->core, sizeof(pm_clhash_core));
}

const pm_hash pm_hash_clhash = {.state_size = sizeof(clhash_state),
                                .buffer_size = PM_CLHASH_UNIT,
                                .init = clhash_init,
                                .set_key = clhash_set_key,
                                .absorb = clhash_absorb,
                                .finish = clhash_finish,
                                .restart = clhash_restart,
                                .wipe = clhash_wipe};
