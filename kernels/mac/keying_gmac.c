/* The hash key and the pad of GMAC (NIST SP 800-38D), with a 12-byte iv. */
#include "hash/gmac.h"
#include "mac/keying.h"
#include "mac/keying_aes.h"

enum {
    IV_SIZE = 12
};

static void set_key(pm_key *key, const uint8_t *bytes, size_t size)
{
    uint8_t block[PM_AES_BLOCK_SIZE] = {0};
    pm_key_set_aes(key, bytes, size);
    pm_aes_encrypt(key->features, pm_key_cipher(key), block, block, 1);
    pm_key_set_hash(key, block);
    pm_wipe(block, sizeof block);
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

static bool sign(pm_key *key, pm_hash_state *state, const uint8_t *data, size_t size,
                 const pm_iv *iv)
{
    pm_gmac_sign(pm_key_hash(key), state, data, size, pm_key_cipher(key), iv->bytes);
    return true;
}

static const pm_whole whole = {
    .has_aes = true, .sign = sign, .finish = pm_gmac_take_tag, .resume = pm_gmac_resume};
const pm_keying pm_keying_gmac = {PM_FROM_AES_KEY, .set_key = set_key, .read_iv = read_iv,
                                  .whole = &whole, .finish = pm_finish_with_aes_pad};
