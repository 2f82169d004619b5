/* Counter mode in plain C, and the choice of kernel. */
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

#ifdef PM_ASSEMBLY
#include PM_GENERATED(binary)

#define KERNEL(width, vector, hash_name, name)                                                     \
    {name,                                                                                         \
     vector,                                                                                       \
     (size_t)(vector) * PM_GCM_BATCH_##width,                                                      \
     pm_gcm_crypt_##width,                                                                         \
     {pm_gcm_stitched10_##width, pm_gcm_stitched12_##width, pm_gcm_stitched14_##width},            \
     pm_gcm_hash_##width,                                                                          \
     pm_gcm_finish_##width}
static const pm_gcm_kernel by_width[] = {PM_EACH_WIDTH(KERNEL)};
#endif

const pm_gcm_kernel *pm_gcm_select(pm_features features)
{
    static const pm_gcm_kernel portable = {
        "portable", PM_GCM_MAX_VECTOR, PM_GCM_MAX_VECTOR, crypt_portable, {NULL}, NULL, NULL};
#ifdef PM_ASSEMBLY
    if ((features & PM_AESNI) != 0) {
        return &by_width[pm_features_width(features, PM_VAES)];
    }
#endif
    (void)features;
    return &portable;
}
