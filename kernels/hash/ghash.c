#include "hash/ghash.h"

#include "cpu/assembly.h"
#include "hash/binary.h"
#include "util/big_endian.h"
#include "util/block.h"
#include "util/registers.h"
#include "util/secret.h"

/* ---- The kernels ---- */

static pm_wide load_reversed(const uint8_t *bytes)
{
    return (pm_wide){pm_load_be64(bytes + 8), pm_load_be64(bytes)};
}

static PM_NOINLINE void horner(pm_ghash_core *core, const uint8_t *data, size_t size)
{
    pm_wide key = pm_binary_load(core->powers[PM_GHASH_POWERS - 1]);
    pm_wide sum = pm_binary_load(core->sum);
    for (size_t at = 0; at < size; at += PM_GHASH_BLOCK) {
        sum = pm_binary_dot(pm_binary_add(sum, load_reversed(data + at)), key);
    }
    pm_binary_store(core->sum, sum);
}

static void absorb_portable(pm_ghash_core *core, const uint8_t *data, size_t size)
{
    horner(core, data, size);
    pm_wipe_stack();
}

#ifdef PM_ASSEMBLY
#include PM_GENERATED(binary)

#define KERNEL(width, vector, name, aes_name)                                                      \
    {name, pm_ghash_powers_##width, pm_ghash_absorb_##width, PM_ON_ONE_BLOCK(pm_ghash_absorb)}
static const pm_ghash_kernel by_width[] = {PM_EACH_WIDTH(KERNEL)};
#endif

const pm_ghash_kernel *pm_ghash_select(pm_features features)
{
    static const pm_ghash_kernel portable = {"portable", NULL, absorb_portable, absorb_portable};
#ifdef PM_ASSEMBLY
    if ((features & PM_CLMUL) != 0) {
        return &by_width[pm_features_width(features, PM_CLMUL256)];
    }
#endif
    (void)features;
    return &portable;
}

/* ---- The two ends, which GCM shares ---- */

void pm_ghash_set_key(const pm_ghash_kernel *kernel, pm_ghash_core *core, const uint8_t *key)
{
    pm_wide h = load_reversed(key);
    uint64_t overflows = 0 - (h.high >> 63);
    pm_wide modulus = {overflows & 1, overflows & UINT64_C(0xc2) << 56};
    pm_store_block(core->powers[PM_GHASH_POWERS - 1],
                   pm_binary_add(pm_binary_shift(h, 1), modulus));
    pm_wipe(core->sum, sizeof core->sum);
    pm_clear_dead_registers();
    if (kernel->powers != NULL) {
        kernel->powers(core);
    }
}

void pm_ghash_finish(const pm_ghash_kernel *kernel, pm_ghash_core *core, uint8_t *blocks,
                     size_t size, uint64_t aad_size, uint64_t text_size, const uint8_t *pad,
                     uint8_t *tag)
{
    pm_store_block(blocks + size,
                   (pm_wide){pm_reverse_bytes(8 * aad_size), pm_reverse_bytes(8 * text_size)});
    kernel->absorb_fresh(core, blocks, size + PM_GHASH_BLOCK);
    pm_store_block(tag, pm_binary_add(load_reversed(core->sum), pm_binary_load(pad)));
    pm_wipe(core->sum, sizeof core->sum);
    pm_clear_dead_registers();
}

/* ---- The construction ---- */

typedef struct PM_MAY_ALIAS ghash_state {
    union {
        struct {
            pm_hash_state base;
            const pm_ghash_kernel *kernel;
        };
        uint8_t line[64]; /* keeps the tables as well aligned as the state */
    };
    pm_ghash_core core;
} ghash_state;

_Static_assert(sizeof(ghash_state) <= PM_MAX_HASH_STATE, "the state is too large");

static ghash_state *inside(pm_hash_state *state)
{
    return (ghash_state *)(void *)state;
}

static void init(pm_hash_state *state, const pm_hash_shape *shape, pm_features features)
{
    (void)shape;
    state->gather_size = PM_GHASH_BLOCK;
    inside(state)->kernel = pm_ghash_select(features);
}

static void set_key(pm_hash_state *state, const uint8_t *key)
{
    pm_ghash_set_key(inside(state)->kernel, &inside(state)->core, key);
}

static size_t absorb(pm_hash_state *state, const uint8_t *data, size_t size)
{
    size_t left = size % PM_GHASH_BLOCK;
    if (size != left) {
        inside(state)->kernel->absorb(&inside(state)->core, data, size - left);
    }
    return left;
}

static void finish(pm_hash_state *state, uint8_t *tail, size_t tail_size, uint64_t length,
                   const uint8_t *pad, uint8_t *tag)
{
    pm_ghash_finish(inside(state)->kernel, &inside(state)->core, tail,
                    tail_size != 0 ? PM_GHASH_BLOCK : 0, length, 0, pad, tag);
}

static void restart(pm_hash_state *state)
{
    pm_wipe(inside(state)->core.sum, PM_GHASH_BLOCK);
}

static void wipe(pm_hash_state *state)
{
    pm_wipe(&inside(state)->core, sizeof(pm_ghash_core));
}

const pm_hash pm_hash_ghash = {.state_size = sizeof(ghash_state),
                               .buffer_size = PM_GHASH_BLOCK,
                               .init = init,
                               .set_key = set_key,
                               .absorb = absorb,
                               .finish = finish,
                               .restart = restart,
                               .wipe = wipe};
