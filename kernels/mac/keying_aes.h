/* What the keyings that use AES share. Their cipher part starts with the pad's pm_aes_key. */
#ifndef PM_MAC_KEYING_AES_H
#define PM_MAC_KEYING_AES_H

#include "cipher/aes.h"
#include "mac/key.h"
#include "util/block.h"

_Static_assert(sizeof(pm_aes_key) <= PM_MAX_CIPHER_SIZE, "the AES key does not fit");

static inline void pm_key_set_aes(pm_key *key, const uint8_t *bytes, size_t size)
{
    key->cipher_filled = sizeof(pm_aes_key);
    pm_aes_set_key(key->features, pm_key_cipher(key), bytes, size);
}

/* The members of a pm_keying whose key is one for AES, of 16, 24 or 32 bytes. */
#define PM_FROM_AES_KEY                                                                            \
    .name = POLYMAC_KEYING_DEFAULT, .rule = PM_UNIQUE_IV, .key_size = 32, .key_steps = 2,          \
    .cipher_size = sizeof(pm_aes_key)

/* Keeps an iv as an AES block. */
static inline void pm_iv_set_block(pm_iv *iv, pm_wide block)
{
    pm_store_block(iv->bytes, block);
    pm_store_le64(iv->bytes + PM_AES_BLOCK_SIZE, 0);
    iv->size = PM_AES_BLOCK_SIZE;
}

/* The pad is AES of that block. It does not wait for the hash, so the core overlaps the two. */
static inline void pm_finish_with_aes_pad(pm_key *key, pm_hash_state *state, const pm_iv *iv,
                                          uint8_t *tag)
{
    uint8_t pad[PM_AES_BLOCK_SIZE];
    pm_aes_encrypt(key->features, pm_key_cipher(key), pad, iv->bytes, 1);
    pm_finish_hash(key, state, pad, tag);
    pm_wipe(pad, sizeof pad);
}

#endif
