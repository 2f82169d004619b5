/* The AES key schedule, and the choice between the AES instructions and bitsliced code. */
#include "cipher/aes.h"

#include "cipher/aes_sliced.h"
#include "cpu/assembly.h"
#include "util/bytes.h"
#include "util/secret.h"

#ifdef PM_ASSEMBLY
#include PM_GENERATED(aes)
#endif

/* Words are little-endian, so RotWord turns right and the round constant is in the low byte. */
static PM_NOINLINE void expand(pm_aes_key *key, const uint8_t *bytes, size_t size)
{
    uint8_t *schedule = (uint8_t *)key->round_keys;
    memcpy(schedule, bytes, size);

    uint32_t word = pm_load_le32(bytes + size - 4);
    uint32_t constant = 1;
    size_t phase = 0; /* at mod size */
    for (size_t at = size; at < (key->rounds + 1) * PM_AES_BLOCK_SIZE; at += 4) {
        if (phase == 0) {
            word = word >> 8 | word << 24;
            pm_aes_sliced_sub_word(&word);
            word ^= constant;
            constant = constant << 1 ^ (constant >> 7) * 0x11b;
        } else if (phase == 16 && size == 32) {
            pm_aes_sliced_sub_word(&word);
        }
        word ^= pm_load_le32(schedule + at - size);
        pm_store_le32(schedule + at, word);
        phase = phase + 4 == size ? 0 : phase + 4;
    }
}

void pm_aes_set_key(pm_features features, pm_aes_key *key, const uint8_t *bytes, size_t size)
{
    key->rounds = size / 4 + 6;
#ifdef PM_ASSEMBLY
    if ((features & PM_AESNI) != 0) {
        static void (*const by_size[])(void *, const uint8_t *) = {
            PM_ON_AES(expand128), PM_ON_AES(expand192), PM_ON_AES(expand256)};
        by_size[size / 8 - 2](key->round_keys, bytes);
        return;
    }
#endif
    (void)features;
    expand(key, bytes, size);
    pm_aes_sliced_convert_key(key);
    pm_wipe_stack();
}

void pm_aes_encrypt(pm_features features, const pm_aes_key *key, uint8_t *out, const uint8_t *in,
                    size_t count)
{
#ifdef PM_ASSEMBLY
    if ((features & PM_AESNI) != 0) {
        PM_ON_AES(encrypt)(key->round_keys, key->rounds, out, in, count);
        return;
    }
#endif
    (void)features;
    pm_aes_sliced_encrypt(key, out, in, count);
    pm_wipe_stack();
}
