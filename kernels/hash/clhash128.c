/* CLHASH-128 as a construction. A kernel can stop and resume at any run. */
#include "hash/clhash128.h"

#include "cpu/assembly.h"
#include "util/secret.h"

enum {
    RUN = PM_CLHASH128_RUN,
    CHUNK = PM_CLHASH128_CHUNK
};

typedef struct PM_MAY_ALIAS clhash128_state {
    union {
        struct {
            pm_hash_state base;
            const pm_clhash128_kernel *kernel;
            size_t used;  /* of the current chunk */
            size_t keyed; /* how many bytes of the run keys are set */
        };
        uint8_t line[64]; /* keeps the key as well aligned as the state */
    };
    pm_clhash128_core core;
} clhash128_state;

#ifdef PM_ASSEMBLY
#include PM_GENERATED(binary)

#define KERNEL(width, vector, name, aes_name)                                                      \
    {name, pm_clhash128_powers_##width, pm_clhash128_absorb_##width, pm_clhash128_finish_##width}
static const pm_clhash128_kernel by_width[] = {PM_EACH_WIDTH(KERNEL)};
#endif

_Static_assert(sizeof(clhash128_state) <= PM_MAX_HASH_STATE, "the state is too large");
_Static_assert(PM_LAZY_KEY_UNIT % RUN == 0, "a short run reads all of its key");

const pm_clhash128_kernel *pm_clhash128_select(pm_features features)
{
#ifdef PM_ASSEMBLY
    if ((features & PM_CLMUL) != 0) {
        return &by_width[pm_features_width(features, PM_CLMUL256)];
    }
#endif
    (void)features;
    return &pm_clhash128_portable;
}

static clhash128_state *inside(pm_hash_state *state)
{
    return (clhash128_state *)(void *)state;
}

static void init(pm_hash_state *state, const pm_hash_shape *shape, pm_features features)
{
    (void)shape;
    state->gather_size = RUN;
    inside(state)->kernel = pm_clhash128_select(features);
}

static void restart(pm_hash_state *state)
{
    clhash128_state *self = inside(state);
    self->used = 0;
    pm_wipe(self->core.sum, sizeof self->core.sum);
}

static uint8_t *lazy_key(pm_hash_state *state, size_t size)
{
    inside(state)->keyed = size;
    return inside(state)->core.run_keys;
}

static void set_key_end(pm_hash_state *state, const uint8_t *end)
{
    clhash128_state *self = inside(state);
    self->keyed = 0;
    memcpy(self->core.parity_key, end, RUN);
    memcpy(self->core.powers[PM_CLHASH128_POWERS - 1], end + RUN, 16);
    if (self->kernel->powers != NULL) {
        self->kernel->powers(&self->core);
    }
    restart(state);
}

static void set_key(pm_hash_state *state, const uint8_t *key)
{
    set_key_end(state, key + CHUNK);
    memcpy(lazy_key(state, CHUNK), key, CHUNK);
}

static size_t absorb(pm_hash_state *state, const uint8_t *data, size_t size)
{
    clhash128_state *self = inside(state);
    size_t whole = size - size % RUN;
    if (whole != 0) {
        self->kernel->absorb(&self->core, data, whole, self->used);
        self->used = (self->used + whole) % CHUNK;
    }
    return size - whole;
}

/* The kernel masks what follows the tail, as zeros stored now would hold up its loads. */
static void finish(pm_hash_state *state, uint8_t *tail, size_t tail_size, uint64_t length,
                   const uint8_t *pad, uint8_t *tag)
{
#define FOUR(x) x, x, x, x
    static const uint64_t ones_then_zeros[2 * RUN / 8] = {FOUR(UINT64_MAX), FOUR(UINT64_MAX),
                                                          FOUR(UINT64_MAX), FOUR(UINT64_MAX)};
    clhash128_state *self = inside(state);
    self->kernel->finish(&self->core, tail, (const uint8_t *)ones_then_zeros + RUN - tail_size,
                         length, pad, tag);
}

static void wipe(pm_hash_state *state)
{
    clhash128_state *self = inside(state);
    const size_t rest = offsetof(pm_clhash128_core, parity_key);
    pm_wipe_table(self->core.run_keys, self->keyed);
    pm_wipe((uint8_t *)&self->core + rest, sizeof self->core - rest);
}

const pm_hash pm_hash_clhash128 = {.state_size = sizeof(clhash128_state),
                                   .buffer_size = RUN,
                                   .init = init,
                                   .set_key = set_key,
                                   .absorb = absorb,
                                   .finish = finish,
                                   .restart = restart,
                                   .wipe = wipe,
                                   .lazy_key_size = CHUNK,
                                   .set_key_end = set_key_end,
                                   .lazy_key = lazy_key};
