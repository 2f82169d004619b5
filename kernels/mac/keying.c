/* The keyings `nonce`, `fixed`, `raw` and `encrypted`. docs/keying.md defines them. */
#include "mac/keying.h"

#include "cipher/chacha20.h"
#include "hash/poly1305.h"
#include "mac/keying_aes.h"

enum {
    KEY_SIZE = 32,
    NONCE_SIZE = 12,
    BLOCK_WORDS = PM_CHACHA20_BLOCK_SIZE / 4,
    LAZY_KEY_STEP = 8 * PM_CHACHA20_BLOCK_SIZE
};

typedef enum purpose {
    PURPOSE_ONE_TIME_KEY = 0,
    PURPOSE_PAD = 1,
    PURPOSE_HASH_KEY = 2,
    PURPOSE_SUBKEY = 3,
    PURPOSE_ENCRYPTED_HASH_KEY = 4,
    PURPOSE_AES_KEYS = 5
} purpose;

static const uint8_t zero_nonce[NONCE_SIZE];

/* No two algorithms or purposes share a block counter. */
static uint32_t counter_for(const pm_mac *mac, purpose why)
{
    return UINT32_C(0xff000000) | (uint32_t)why << 16 | (uint32_t)mac->algorithm->id << 8;
}

/* The first half of a 24-byte iv picks a subkey, and the second half is the nonce under it. */
static inline void block_for_iv(pm_mac *mac, uint32_t counter, uint32_t block[BLOCK_WORDS])
{
    const uint8_t *key = pm_mac_cipher_key(mac);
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

/* Part of the hash key of `fixed` or `encrypted`, from a multiple of the block on. */
static void derive_key_bytes(pm_mac *mac, uint8_t *out, size_t from, size_t size)
{
    purpose why =
        mac->keying->name == POLYMAC_KEYING_FIXED ? PURPOSE_HASH_KEY : PURPOSE_ENCRYPTED_HASH_KEY;
    memset(out, 0, size);
    pm_chacha20_xor(mac->features, out, out, size, pm_mac_cipher_key(mac),
                    counter_for(mac, why) + (uint32_t)(from / PM_CHACHA20_BLOCK_SIZE), zero_nonce);
}

static PM_NOINLINE void derive_hash_key(pm_mac *mac)
{
    const size_t lazy_size = mac->construction->lazy_key_size;
    const size_t size = mac->algorithm->hash_key_size - lazy_size;
    uint8_t hash_key[PM_MAX_HASH_KEY_SIZE];
    derive_key_bytes(mac, hash_key, lazy_size, size);
    if (lazy_size == 0) {
        pm_mac_key_hash(mac, hash_key);
    } else {
        mac->hash_is_keyed = true;
        mac->keyed_length = 0;
        mac->construction->set_key_end(pm_mac_hash(mac), hash_key);
    }
    pm_wipe(hash_key, size);
}

/* Beyond one unit, a whole batch of ChaCha20 costs about as much as a part. */
void pm_mac_extend_hash_key(pm_mac *mac, uint64_t length)
{
    const size_t whole = mac->construction->lazy_key_size;
    const size_t from = (size_t)mac->keyed_length;
    const size_t step = length <= PM_LAZY_KEY_UNIT ? PM_LAZY_KEY_UNIT : LAZY_KEY_STEP;
    const uint64_t wanted = (length + step - 1) & ~(uint64_t)(step - 1);
    const size_t to = wanted < whole ? (size_t)wanted : whole;
    derive_key_bytes(mac, mac->construction->lazy_key(pm_mac_hash(mac), to) + from, from,
                     to - from);
    mac->keyed_length = to < whole ? to : PM_MAX_MESSAGE_SIZE;
}

static void need_hash_key(pm_mac *mac)
{
    if (PM_UNLIKELY(!mac->hash_is_keyed)) {
        derive_hash_key(mac);
    }
}

static void begin_fixed(pm_mac *mac)
{
    need_hash_key(mac);
    uint32_t block[BLOCK_WORDS];
    block_for_iv(mac, counter_for(mac, PURPOSE_PAD), block);
    memcpy(mac->pad, block, sizeof mac->pad);
    pm_wipe(block, sizeof block);
}

static void keep_cipher_key(pm_mac *mac, const uint8_t *key, size_t size)
{
    (void)size;
    memcpy(pm_mac_cipher_key(mac), key, KEY_SIZE);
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

/* POLY1305's key waits in the pad's place, since a short message never keys the hash. */
static void hold_key(pm_mac *mac, const uint8_t *key, size_t size)
{
    (void)size;
    memcpy(mac->pad, key, KEY_SIZE);
}

static void use_held_key(pm_mac *mac)
{
    pm_mac_key_hash(mac, mac->pad);
    memcpy(mac->pad, mac->pad + KEY_SIZE / 2, KEY_SIZE / 2);
}

/* ---- `encrypted` ---- */

typedef struct PM_MAY_ALIAS encrypted_keys {
    uint8_t chacha20[KEY_SIZE]; /* first, where the other keyings have it */
    pm_aes_key pad;
    pm_aes_key tag;
} encrypted_keys;

_Static_assert(sizeof(encrypted_keys) <= PM_MAX_CIPHER_KEY_STATE, "the AES keys do not fit");

static void derive_aes_keys(pm_mac *mac, const uint8_t *key, size_t size)
{
    encrypted_keys *keys = pm_mac_cipher_key(mac);
    uint8_t block[PM_CHACHA20_BLOCK_SIZE];
    keep_cipher_key(mac, key, size);
    pm_chacha20_block(mac->features, block, key, counter_for(mac, PURPOSE_AES_KEYS), zero_nonce);
    pm_aes_set_key(mac->features, &keys->pad, block, KEY_SIZE);
    pm_aes_set_key(mac->features, &keys->tag, block + KEY_SIZE, KEY_SIZE);
    pm_wipe(block, sizeof block);
}

/* The iv is kept as the pad's AES block: its bytes, then 0x01, then zeros. */
static polymac_status read_optional_iv(pm_iv *iv, const uint8_t *bytes, size_t size)
{
    if (size >= PM_AES_BLOCK_SIZE) {
        return POLYMAC_ERR_IV_SIZE;
    }
    pm_iv_set_block(iv, pm_load_marked(bytes, size));
    return POLYMAC_OK;
}

/*
 * The pad is made only now, since its rounds would keep the stores of a short message from
 * retiring. The sum never reaches the caller's memory: it waits behind the pad.
 */
static void finish_encrypted(pm_mac *mac, uint8_t *tag)
{
    const encrypted_keys *keys = pm_mac_cipher_key(mac);
    uint8_t *sum = mac->pad + PM_AES_BLOCK_SIZE;
    pm_mac_encrypt_iv(mac, &keys->pad);
    pm_mac_finish_hash(mac, sum);
    pm_aes_encrypt(mac->features, &keys->tag, tag, sum, 1);
}

/* ---- The keyings, and their sets ---- */

#define FROM_CHACHA20                                                                              \
    .key_size = KEY_SIZE, .cipher_key_size = KEY_SIZE, .set_key = keep_cipher_key,                 \
    .read_iv = read_nonce

static const pm_keying nonce = {.name = POLYMAC_KEYING_NONCE, FROM_CHACHA20, .begin = begin_nonce};
static const pm_keying rfc8439 = {
    .name = POLYMAC_KEYING_NONCE, FROM_CHACHA20, .is_rfc8439 = true, .begin = begin_nonce};
static const pm_keying fixed = {
    .name = POLYMAC_KEYING_FIXED, FROM_CHACHA20, .keeps_hash_key = true, .begin = begin_fixed};
static const pm_keying raw = {.name = POLYMAC_KEYING_RAW, .set_key = use_one_time_key};
static const pm_keying drop_in = {
    .drop_in = true, .hold_size = PM_POLY1305_SHORT, .set_key = hold_key, .begin = use_held_key};
static const pm_keying encrypted = {.name = POLYMAC_KEYING_ENCRYPTED,
                                    .key_size = KEY_SIZE,
                                    .cipher_key_size = sizeof(encrypted_keys),
                                    .keeps_hash_key = true,
                                    .iv_may_repeat = true,
                                    .set_key = derive_aes_keys,
                                    .read_iv = read_optional_iv,
                                    .begin = need_hash_key,
                                    .finish = finish_encrypted};

const pm_keying *const pm_keyings_all[PM_KEYING_COUNT] = {&nonce, &nonce, &fixed, &raw, &encrypted};
const pm_keying *const pm_keyings_odd_tag[PM_KEYING_COUNT] = {&nonce, &nonce, &fixed, &raw};
const pm_keying *const pm_keyings_rfc8439[PM_KEYING_COUNT] = {&rfc8439, &rfc8439, &fixed, &raw,
                                                              &encrypted};
const pm_keying *const pm_keyings_long_key[PM_KEYING_COUNT] = {&fixed, NULL, &fixed, &raw};
const pm_keying *const pm_keyings_long_key_encrypted[PM_KEYING_COUNT] = {&encrypted, NULL, &fixed,
                                                                         &raw, &encrypted};
const pm_keying *const pm_keyings_drop_in[PM_KEYING_COUNT] = {&drop_in};
