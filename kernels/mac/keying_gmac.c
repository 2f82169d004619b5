/* The hash key and the pad of GMAC (NIST SP 800-38D), with a 12-byte iv. */
#include "hash/ghash.h"
#include "mac/keying_aes.h"

enum {
    IV_SIZE = 12
};

static PM_NOINLINE void derive_hash_key(pm_mac *mac)
{
    uint8_t block[PM_AES_BLOCK_SIZE] = {0};
    pm_aes_encrypt(mac->features, pm_mac_cipher_key(mac), block, block, 1);
    pm_mac_key_hash(mac, block);
    pm_wipe(block, sizeof block);
}

static void begin(pm_mac *mac)
{
    if (PM_UNLIKELY(!mac->hash_is_keyed)) {
        derive_hash_key(mac);
    }
    pm_mac_encrypt_iv(mac, pm_mac_cipher_key(mac));
}

/* The iv is kept as the first counter block. */
static polymac_status read_iv(pm_iv *iv, const uint8_t *bytes, size_t size)
{
    if (size != IV_SIZE) {
        return POLYMAC_ERR_IV_SIZE;
    }
    pm_iv_set_block(iv, pm_ghash_first_counter(bytes));
    return POLYMAC_OK;
}

static const pm_keying gmac = {PM_FROM_AES_KEY, .read_iv = read_iv, .begin = begin};

const pm_keying *const pm_keyings_gmac[PM_KEYING_COUNT] = {&gmac};
