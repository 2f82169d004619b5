/* Counter mode in plain C, and the choice of kernel. */
#include "cipher/siv_kernel.h"

#include "cipher/xor.h"
#include "cpu/assembly.h"
#include "util/bytes.h"

static PM_NOINLINE void write_counters(pm_siv_core *core, size_t block)
{
    for (size_t at = 0; at < sizeof core->keystream; at += PM_AES_BLOCK_SIZE) {
        memcpy(core->keystream + at, core->counter, PM_AES_BLOCK_SIZE);
        pm_store_le32(core->keystream + at, (uint32_t)(pm_load_le32(core->counter) + block++));
    }
}

static void crypt_portable(pm_siv_core *core, uint8_t *out, const uint8_t *in, size_t size,
                           const void *key, size_t rounds)
{
    (void)rounds;
    const size_t vector = sizeof core->keystream;
    for (size_t at = 0; at < size; at += vector) {
        write_counters(core, at / PM_AES_BLOCK_SIZE);
        pm_aes_encrypt(0, key, core->keystream, core->keystream, vector / PM_AES_BLOCK_SIZE);
        if (size - at >= vector) {
            pm_xor(out + at, in + at, core->keystream, vector);
        }
    }
}

#ifdef PM_ASSEMBLY
#include PM_GENERATED(binary)

_Static_assert(offsetof(pm_aes_key, round_keys) == 0, "the kernels take a key for its round keys");

#define KERNEL(width, vector, hash_name, name) {vector, pm_siv_crypt_##width}
static const pm_siv_kernel by_width[] = {PM_EACH_WIDTH(KERNEL)};
#endif

const pm_siv_kernel *pm_siv_select(pm_features features)
{
    static const pm_siv_kernel portable = {PM_SIV_MAX_VECTOR, crypt_portable};
#ifdef PM_ASSEMBLY
    if ((features & PM_AESNI) != 0) {
        return &by_width[pm_features_width(features, PM_VAES)];
    }
#endif
    (void)features;
    return &portable;
}
