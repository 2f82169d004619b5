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

static PM_NOINLINE void horner(const pm_ghash_key *key, uint8_t *sum, const uint8_t *data,
                               size_t size)
{
    pm_wide factor = pm_binary_load(key->powers[PM_GHASH_POWERS - 1]);
    pm_wide x = pm_binary_load(sum);
    for (size_t at = 0; at < size; at += PM_GHASH_BLOCK) {
        x = pm_binary_dot(pm_binary_add(x, load_reversed(data + at)), factor);
    }
    pm_binary_store(sum, x);
}

static void absorb_portable(const pm_ghash_key *key, uint8_t *sum, const uint8_t *data, size_t size)
{
    horner(key, sum, data, size);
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

void pm_ghash_set_key(const pm_ghash_kernel *kernel, pm_ghash_key *key, const uint8_t *bytes)
{
    pm_wide h = load_reversed(bytes);
    uint64_t overflows = 0 - (h.high >> 63);
    pm_wide modulus = {overflows & 1, overflows & UINT64_C(0xc2) << 56};
    pm_store_block(key->powers[PM_GHASH_POWERS - 1], pm_binary_add(pm_binary_shift(h, 1), modulus));
    pm_clear_dead_registers();
    if (kernel->powers != NULL) {
        kernel->powers(key);
    }
}

void pm_ghash_finish(const pm_ghash_kernel *kernel, const pm_ghash_key *key, uint8_t *sum,
                     uint8_t *blocks, size_t size, uint64_t aad_size, uint64_t text_size,
                     const uint8_t *pad, uint8_t *tag)
{
    pm_store_block(blocks + size,
                   (pm_wide){pm_reverse_bytes(8 * aad_size), pm_reverse_bytes(8 * text_size)});
    kernel->absorb_fresh(key, sum, blocks, size + PM_GHASH_BLOCK);
    pm_store_block(tag, pm_binary_add(load_reversed(sum), pm_binary_load(pad)));
    pm_wipe(sum, PM_GHASH_BLOCK);
    pm_clear_dead_registers();
}
