/* What the keyings that use AES share. */
#ifndef PM_MAC_KEYING_AES_H
#define PM_MAC_KEYING_AES_H

#include "cipher/aes.h"
#include "mac/keying.h"
#include "util/block.h"

_Static_assert(sizeof(pm_aes_key) <= PM_MAX_CIPHER_KEY_STATE, "the AES key does not fit");

static inline void pm_mac_set_aes_key(pm_mac *mac, const uint8_t *key, size_t size)
{
    pm_aes_set_key(mac->features, pm_mac_cipher_key(mac), key, size);
}

/* The members of a pm_keying whose key is one for AES, of 16, 24 or 32 bytes. */
#define PM_FROM_AES_KEY                                                                            \
    .name = POLYMAC_KEYING_DEFAULT, .key_size = 32, .key_steps = 2,                                \
    .cipher_key_size = sizeof(pm_aes_key), .keeps_hash_key = true, .set_key = pm_mac_set_aes_key

/* Keeps an iv as an AES block. */
static inline void pm_iv_set_block(pm_iv *iv, pm_wide block)
{
    pm_store_block(iv->bytes, block);
    pm_store_le64(iv->bytes + PM_AES_BLOCK_SIZE, 0);
    iv->size = PM_AES_BLOCK_SIZE;
}

/* Makes the pad of that block. It does not wait for the hash, so the core overlaps the two. */
static inline void pm_mac_encrypt_iv(pm_mac *mac, const pm_aes_key *key)
{
    pm_aes_encrypt(mac->features, key, mac->pad, mac->iv.bytes, 1);
}

#endif
