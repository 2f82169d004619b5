/* The kernels in plain C, and the choice of kernel. */
#include "cipher/gcm_kernel.h"

#include "cipher/xor.h"
#include "cpu/assembly.h"
#include "util/big_endian.h"
#include "util/secret.h"

static PM_NOINLINE void write_counters(pm_gcm_core *core, size_t block)
{
    uint64_t last = pm_load_be64(core->counter + 8);
    for (size_t at = 0; at < sizeof core->keystream; at += PM_AES_BLOCK_SIZE) {
        memcpy(core->keystream + at, core->counter, 8);
        pm_store_be64(core->keystream + at + 8, last >> 32 << 32 | (uint32_t)(last + block++));
    }
}

static void crypt_portable(pm_gcm_core *core, uint8_t *out, const uint8_t *in, size_t size,
                           const pm_gcm_tables *tables, size_t rounds)
{
    (void)rounds;
    const size_t vector = sizeof core->keystream;
    for (size_t at = 0; at < size; at += vector) {
        write_counters(core, (size_t)core->block + at / PM_AES_BLOCK_SIZE);
        pm_aes_encrypt(0, &tables->aes, core->keystream, core->keystream,
                       vector / PM_AES_BLOCK_SIZE);
        if (size - at >= vector) {
            pm_xor(out + at, in + at, core->keystream, vector);
        }
    }
}

static void hash_portable(pm_gcm_core *core, const uint8_t *text, size_t size,
                          const pm_gcm_tables *tables)
{
    pm_ghash_absorb *absorb = pm_ghash_select(0)->absorb;
    if (core->has_lead) {
        absorb(&tables->hash, core->sum, core->lead, sizeof core->lead);
        pm_wipe(core->lead, sizeof core->lead);
    }
    if (size >= PM_GCM_MAX_VECTOR) {
        absorb(&tables->hash, core->sum, text, size - size % PM_GCM_MAX_VECTOR);
    }
}

static void seal_portable(pm_gcm_core *core, uint8_t *out, const uint8_t *in, size_t size,
                          const pm_gcm_tables *tables, size_t rounds)
{
    crypt_portable(core, out, in, size, tables, rounds);
    hash_portable(core, out, size, tables);
}

static void open_portable(pm_gcm_core *core, uint8_t *out, const uint8_t *in, size_t size,
                          const pm_gcm_tables *tables, size_t rounds)
{
    hash_portable(core, in, size, tables);
    crypt_portable(core, out, in, size, tables, rounds);
}

static void finish_portable(const pm_gcm_core *core, uint8_t *tag, const pm_gcm_tables *tables,
                            size_t size, size_t rounds)
{
    struct {
        uint8_t sum[PM_GHASH_BLOCK];
        uint8_t pad[PM_AES_BLOCK_SIZE];
        uint8_t blocks[PM_GCM_MAX_VECTOR + PM_GHASH_BLOCK];
    } last;
    (void)rounds;
    pm_aes_encrypt(0, &tables->aes, last.pad, core->counter, 1);
    memcpy(last.sum, core->sum, sizeof last.sum);
    memcpy(last.blocks, core->held, size);
    pm_ghash_finish(pm_ghash_select(0), &tables->hash, last.sum, last.blocks, size, core->aad_size,
                    core->text_size, last.pad, tag);
    pm_wipe(&last, sizeof last);
}

#ifdef PM_ASSEMBLY
#include PM_GENERATED(binary)

#define KERNEL(width, vector, hash_name, name)                                                     \
    {name,                                                                                         \
     vector,                                                                                       \
     (size_t)(vector) * PM_GCM_BATCH,                                                              \
     {PM_GCM_STITCHED_FROM_##width},                                                               \
     pm_gcm_batch_##width,                                                                         \
     {pm_gcm_stitched10_##width, pm_gcm_stitched12_##width, pm_gcm_stitched14_##width},            \
     {pm_gcm_seal_##width, pm_gcm_open_##width},                                                   \
     {PM_GCM_END_##width},                                                                         \
     pm_gcm_finish_##width}
static const pm_gcm_kernel by_width[] = {PM_EACH_WIDTH(KERNEL)};
#endif

const pm_gcm_kernel *pm_gcm_select(pm_features features)
{
    static const pm_gcm_kernel portable = {.name = "portable",
                                           .vector = PM_GCM_MAX_VECTOR,
                                           .stitched_from = {SIZE_MAX, SIZE_MAX},
                                           .run = {seal_portable, open_portable},
                                           .finish = finish_portable};
#ifdef PM_ASSEMBLY
    if ((features & PM_AESNI) != 0) {
        return &by_width[pm_features_width(features, PM_VAES)];
    }
#endif
    (void)features;
    return &portable;
}
