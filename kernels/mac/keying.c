/* The keyings `nonce`, `fixed` and `raw`. docs/keying.md defines them. */
#include "mac/keying.h"

#include "cipher/chacha20.h"

enum {
    KEY_SIZE = 32,
    NONCE_SIZE = 12,
    BLOCK_WORDS = PM_CHACHA20_BLOCK_SIZE / 4
};

typedef enum purpose {
    PURPOSE_ONE_TIME_KEY = 0,
    PURPOSE_PAD = 1,
    PURPOSE_HASH_KEY = 2,
    PURPOSE_SUBKEY = 3
} purpose;

/* No two algorithms or purposes share a block counter. */
static uint32_t counter_for(const pm_mac *mac, purpose why)
{
    return UINT32_C(0xff000000) | (uint32_t)why << 16 | (uint32_t)mac->algorithm->id << 8;
}

/* The first half of a 24-byte iv picks a subkey, and the second half is the nonce under it. */
static inline void block_for_iv(pm_mac *mac, uint32_t counter, uint32_t block[BLOCK_WORDS])
{
    const uint8_t *key = (const uint8_t *)mac->cipher_key;
    const uint8_t *nonce = mac->iv.bytes;
    const bool is_long = mac->iv.size != NONCE_SIZE;
    uint8_t subkey[PM_CHACHA20_BLOCK_SIZE];
    if (PM_UNLIKELY(is_long)) {
        pm_chacha20_block(mac->features, subkey, key, counter_for(mac, PURPOSE_SUBKEY), nonce);
        key = subkey;
        nonce += NONCE_SIZE;
    }
    pm_chacha20_block(mac->features, (uint8_t *)block, key, counter, nonce);
    if (PM_UNLIKELY(is_long)) {
        pm_wipe(subkey, sizeof subkey);
    }
}

/* `material` is the hash key, then the pad. */
static void use_one_time_key(pm_mac *mac, const uint8_t *material, size_t size)
{
    /* Pads have 8 to 32 bytes. Two copies of a fixed size, which may overlap, beat a call. */
    size_t tag_size = mac->tag_size;
    const uint8_t *end = material + size;
    if (tag_size >= 16) {
        memcpy(mac->pad, end - tag_size, 16);
        memcpy(mac->pad + tag_size - 16, end - 16, 16);
    } else {
        memcpy(mac->pad, end - tag_size, 8);
        memcpy(mac->pad + tag_size - 8, end - 8, 8);
    }
    pm_mac_key_hash(mac, material);
}

static void begin_nonce(pm_mac *mac)
{
    uint32_t counter = mac->keying->is_rfc8439 ? 0 : counter_for(mac, PURPOSE_ONE_TIME_KEY);
    uint32_t block[BLOCK_WORDS];
    block_for_iv(mac, counter, block);
    use_one_time_key(mac, (const uint8_t *)block,
                     mac->algorithm->hash_key_size + mac->algorithm->tag_size);
    pm_wipe(block, sizeof block);
}

static PM_NOINLINE void derive_fixed_hash_key(pm_mac *mac)
{
    static const uint8_t zero_nonce[NONCE_SIZE];
    uint8_t hash_key[PM_MAX_HASH_KEY_SIZE];
    size_t size = mac->algorithm->hash_key_size;
    memset(hash_key, 0, size);
    pm_chacha20_xor(mac->features, hash_key, hash_key, size, (const uint8_t *)mac->cipher_key,
                    counter_for(mac, PURPOSE_HASH_KEY), zero_nonce);
    pm_mac_key_hash(mac, hash_key);
    pm_wipe(hash_key, size);
}

static void begin_fixed(pm_mac *mac)
{
    if (!mac->hash_is_keyed) {
        derive_fixed_hash_key(mac);
    }
    uint32_t block[BLOCK_WORDS];
    block_for_iv(mac, counter_for(mac, PURPOSE_PAD), block);
    memcpy(mac->pad, block, sizeof mac->pad);
    pm_wipe(block, sizeof block);
}

static void keep_cipher_key(pm_mac *mac, const uint8_t *key, size_t size)
{
    (void)size;
    memcpy(mac->cipher_key, key, KEY_SIZE);
}

static polymac_status read_nonce(pm_iv *iv, const uint8_t *bytes, size_t size)
{
    if (size == NONCE_SIZE) {
        memcpy(iv->bytes, bytes, NONCE_SIZE);
        memset(iv->bytes + NONCE_SIZE, 0, PM_MAX_IV_SIZE - NONCE_SIZE);
    } else if (size == PM_MAX_IV_SIZE) {
        memcpy(iv->bytes, bytes, PM_MAX_IV_SIZE);
    } else {
        return POLYMAC_ERR_IV_SIZE;
    }
    iv->size = size;
    return POLYMAC_OK;
}

#define FROM_CHACHA20                                                                              \
    .key_size = KEY_SIZE, .cipher_key_size = KEY_SIZE, .set_key = keep_cipher_key,                 \
    .read_iv = read_nonce

static const pm_keying nonce = {.name = POLYMAC_KEYING_NONCE, FROM_CHACHA20, .begin = begin_nonce};
static const pm_keying rfc8439 = {
    .name = POLYMAC_KEYING_NONCE, FROM_CHACHA20, .is_rfc8439 = true, .begin = begin_nonce};
static const pm_keying fixed = {
    .name = POLYMAC_KEYING_FIXED, FROM_CHACHA20, .keeps_hash_key = true, .begin = begin_fixed};
static const pm_keying raw = {.name = POLYMAC_KEYING_RAW, .set_key = use_one_time_key};
static const pm_keying drop_in = {.drop_in = true, .set_key = use_one_time_key};

const pm_keying *const pm_keyings_all[PM_KEYING_COUNT] = {&nonce, &nonce, &fixed, &raw};
const pm_keying *const pm_keyings_rfc8439[PM_KEYING_COUNT] = {&rfc8439, &rfc8439, &fixed, &raw};
const pm_keying *const pm_keyings_long_key[PM_KEYING_COUNT] = {&fixed, NULL, &fixed, &raw};
const pm_keying *const pm_keyings_drop_in[PM_KEYING_COUNT] = {&drop_in};
