/* POLYVAL in plain C, and the choice of kernel. */
#include "hash/polyval.h"

#include "cpu/assembly.h"
#include "hash/binary.h"
#include "util/secret.h"

static PM_NOINLINE void horner(const pm_polyval_key *key, uint8_t *sum, const uint8_t *data,
                               size_t size)
{
    pm_wide factor = pm_binary_load(key->powers[PM_POLYVAL_POWERS - 1]);
    pm_wide x = pm_binary_load(sum);
    for (size_t at = 0; at < size; at += PM_POLYVAL_BLOCK) {
        x = pm_binary_dot(pm_binary_add(x, pm_binary_load(data + at)), factor);
    }
    pm_binary_store(sum, x);
}

static void absorb_portable(const pm_polyval_key *key, uint8_t *sum, const uint8_t *data,
                            size_t size)
{
    horner(key, sum, data, size);
    pm_wipe_stack();
}

#ifdef PM_ASSEMBLY
#include PM_GENERATED(binary)

#define KERNEL(width, vector, name, aes_name)                                                      \
    {pm_polyval_powers_##width, pm_polyval_absorb_##width, PM_ON_ONE_BLOCK(pm_polyval_absorb)}
static const pm_polyval_kernel by_width[] = {PM_EACH_WIDTH(KERNEL)};
#endif

const pm_polyval_kernel *pm_polyval_select(pm_features features)
{
    static const pm_polyval_kernel portable = {NULL, absorb_portable, absorb_portable};
#ifdef PM_ASSEMBLY
    if ((features & PM_CLMUL) != 0) {
        return &by_width[pm_features_width(features, PM_CLMUL256)];
    }
#endif
    (void)features;
    return &portable;
}
