/* The one list of algorithms. Registration, the tests and the benchmark walk it. */
#include "hash/clhash.h"
#include "mac/keying.h"
#include "mac/keying_vmac.h"

#define VMAC(bits)                                                                                 \
    {.name = "VMAC-" #bits,                                                                        \
     .description = "VMAC with AES and a " #bits "-bit tag (draft-krovetz-vmac-01)",               \
     .hash_key_size = sizeof(pm_vmac_key),                                                         \
     .tag_size = (bits) / 8,                                                                       \
     .keyings = pm_keyings_vmac,                                                                   \
     .hash = &pm_hash_vmac,                                                                        \
     .shape = {.size = (bits) / 64}}

static const polymac_algorithm algorithms[] = {
    {.name = "CLHASH",
     .description = "Carry-less CLHASH (Lemire and Kaser) with a 64-bit tag",
     .id = 0x40,
     .hash_key_size = PM_CLHASH_KEY_SIZE,
     .tag_size = PM_CLHASH_TAG_SIZE,
     .keyings = pm_keyings_long_key,
     .hash = &pm_hash_clhash},
    VMAC(64),
    VMAC(128),
};

const polymac_algorithm *polymac_algorithm_at(size_t index)
{
    return index < sizeof algorithms / sizeof algorithms[0] ? &algorithms[index] : NULL;
}
