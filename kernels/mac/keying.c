/* The keyings `raw`, `nonce`, `fixed` and `encrypted`. docs/keying.md defines them. */
#include "mac/keying.h"

#include "mac/derive.h"
#include "mac/keying_aes.h"

enum {
    KEY_SIZE = PM_CHACHA20_KEY_SIZE,
    NONCE_SIZE = PM_CHACHA20_NONCE_SIZE,
    BLOCK = PM_CHACHA20_BLOCK_SIZE,
    LAZY_KEY_STEP = 8 * BLOCK
};

/* ---- One-time keys: `raw` and `nonce` ---- */

/* `material` is the hash key, then the pad. */
static void set_one_time_key(pm_key *key, const uint8_t *material, size_t size)
{
    pm_copy_tag(key->pad, material + size - key->tag_size, key->tag_size);
    pm_key_set_hash(key, material);
}

static void finish_one_time(pm_key *key, pm_hash_state *state, pm_stream *stream, const pm_iv *iv,
                            uint8_t *tag)
{
    (void)iv;
    key->hash->finish(pm_key_hash(key), state, stream, key->pad, tag);
    pm_key_wipe_hash(key);
}

static void set_nonce_key(pm_key *key, const uint8_t *bytes, size_t size)
{
    (void)bytes;
    (void)size;
    pm_batch_init(key);
}

/* In whole words, which is how it is read. */
static polymac_status read_nonce(pm_iv *iv, const uint8_t *bytes, size_t size)
{
    if (size == NONCE_SIZE) {
        pm_store_le64(iv->bytes, pm_load_le64(bytes));
        pm_store_le64(iv->bytes + 8, pm_load_le32(bytes + 8));
        pm_store_le64(iv->bytes + 16, 0);
    } else if (size == PM_MAX_IV_SIZE) {
        memcpy(iv->bytes, bytes, PM_MAX_IV_SIZE);
    } else {
        return POLYMAC_ERR_IV_SIZE;
    }
    iv->size = size;
    return POLYMAC_OK;
}

static inline void derive_one_time_key(pm_key *key, const pm_iv *iv, uint32_t counter)
{
    uint8_t spare[BLOCK];
    set_one_time_key(key, pm_derive_from_iv(key, counter, iv, spare),
                     key->algorithm->hash_key_size + key->tag_size);
    pm_wipe(spare, sizeof spare);
}

static void begin_nonce(pm_key *key, const pm_iv *iv)
{
    derive_one_time_key(key, iv, pm_counter_for(key, PM_FOR_ONE_TIME_KEY));
}

/* As in RFC 8439 section 2.6. */
static void begin_rfc8439(pm_key *key, const pm_iv *iv)
{
    derive_one_time_key(key, iv, 0);
}

/* ---- Lasting hash keys: `fixed` and `encrypted` ---- */

static pm_purpose hash_key_purpose(const pm_key *key)
{
    return key->keying->name == POLYMAC_KEYING_FIXED ? PM_FOR_HASH_KEY : PM_FOR_ENCRYPTED_HASH_KEY;
}

static PM_NOINLINE void derive_hash_key(pm_key *key)
{
    const size_t lazy_size = key->hash->lazy_key_size;
    const size_t size = key->algorithm->hash_key_size - lazy_size;
    uint8_t hash_key[PM_MAX_HASH_KEY_SIZE];
    pm_derive_from_key(key, hash_key_purpose(key), hash_key, lazy_size, size);
    if (lazy_size == 0) {
        pm_key_set_hash(key, hash_key);
    } else {
        key->hash_is_keyed = true;
        key->reach = 0;
        key->hash->set_key_end(pm_key_hash(key), hash_key);
    }
    pm_wipe(hash_key, size);
}

/* Beyond one unit, a whole batch of ChaCha20 costs about as much as a part. */
static void extend_hash_key(pm_key *key, uint64_t length)
{
    const size_t whole = key->hash->lazy_key_size;
    const size_t from = (size_t)key->reach;
    const size_t step = length <= PM_LAZY_KEY_UNIT ? PM_LAZY_KEY_UNIT : LAZY_KEY_STEP;
    const uint64_t wanted = (length + step - 1) & ~(uint64_t)(step - 1);
    const size_t to = wanted < whole ? (size_t)wanted : whole;
    pm_derive_from_key(key, hash_key_purpose(key), key->hash->lazy_key(pm_key_hash(key), to) + from,
                       from, to - from);
    key->reach = to < whole ? to : PM_MAX_MESSAGE_SIZE;
}

static void set_fixed_key(pm_key *key, const uint8_t *bytes, size_t size)
{
    set_nonce_key(key, bytes, size);
    derive_hash_key(key);
}

static void finish_fixed(pm_key *key, pm_hash_state *state, pm_stream *stream, const pm_iv *iv,
                         uint8_t *tag)
{
    uint8_t spare[BLOCK];
    const uint8_t *pad = pm_derive_from_iv(key, pm_counter_for(key, PM_FOR_PAD), iv, spare);
    key->hash->finish(pm_key_hash(key), state, stream, pad, tag);
    pm_wipe(spare, sizeof spare);
}

typedef struct PM_MAY_ALIAS encrypted_keys {
    pm_aes_key pad;
    pm_aes_key tag;
} encrypted_keys;

_Static_assert(sizeof(encrypted_keys) <= sizeof(pm_batch), "pm_key_cipher_room() relies on this");

static void set_encrypted_key(pm_key *key, const uint8_t *bytes, size_t size)
{
    encrypted_keys *keys = pm_key_cipher(key);
    uint8_t block[BLOCK];
    (void)bytes;
    (void)size;
    key->cipher_filled = sizeof *keys;
    pm_derive_from_key(key, PM_FOR_AES_KEYS, block, 0, sizeof block);
    pm_aes_set_key(key->features, &keys->pad, block, KEY_SIZE);
    pm_aes_set_key(key->features, &keys->tag, block + KEY_SIZE, KEY_SIZE);
    pm_wipe(block, sizeof block);
    derive_hash_key(key);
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

/* The sum of digest and pad never reaches the caller's memory. */
static void finish_encrypted(pm_key *key, pm_hash_state *state, pm_stream *stream, const pm_iv *iv,
                             uint8_t *tag)
{
    const encrypted_keys *keys = pm_key_cipher(key);
    uint8_t sum[PM_AES_BLOCK_SIZE];
    pm_finish_with_aes_pad(key, state, stream, iv, sum);
    pm_aes_encrypt(key->features, &keys->tag, tag, sum, 1);
    pm_wipe(sum, sizeof sum);
}

/* ---- The keyings, and their sets ---- */

#define ONE_TIME_KEY .set_key = set_one_time_key, .finish = finish_one_time
#define FROM_NONCE(keying)                                                                         \
    .name = (keying), .rule = PM_UNIQUE_IV, .key_size = KEY_SIZE, .cipher_size = sizeof(pm_batch), \
    .read_iv = read_nonce

static const pm_keying drop_in = {.rule = PM_DROP_IN, ONE_TIME_KEY};
static const pm_keying raw = {.name = POLYMAC_KEYING_RAW, .rule = PM_ONE_TIME_KEY, ONE_TIME_KEY};
static const pm_keying nonce = {FROM_NONCE(POLYMAC_KEYING_NONCE), .set_key = set_nonce_key,
                                .begin = begin_nonce, .finish = finish_one_time};
static const pm_keying rfc8439 = {FROM_NONCE(POLYMAC_KEYING_NONCE), .set_key = set_nonce_key,
                                  .begin = begin_rfc8439, .finish = finish_one_time};
static const pm_keying fixed = {FROM_NONCE(POLYMAC_KEYING_FIXED), .set_key = set_fixed_key,
                                .extend = extend_hash_key, .finish = finish_fixed};
static const pm_keying encrypted = {.name = POLYMAC_KEYING_ENCRYPTED,
                                    .rule = PM_OPTIONAL_IV,
                                    .key_size = KEY_SIZE,
                                    .cipher_size = sizeof(encrypted_keys),
                                    .set_key = set_encrypted_key,
                                    .read_iv = read_optional_iv,
                                    .extend = extend_hash_key,
                                    .finish = finish_encrypted};

const pm_keying *const pm_keyings_all[PM_KEYING_COUNT] = {&nonce, &nonce, &fixed, &raw, &encrypted};
const pm_keying *const pm_keyings_odd_tag[PM_KEYING_COUNT] = {&nonce, &nonce, &fixed, &raw};
const pm_keying *const pm_keyings_rfc8439[PM_KEYING_COUNT] = {&rfc8439, &rfc8439, &fixed, &raw,
                                                              &encrypted};
const pm_keying *const pm_keyings_long_key[PM_KEYING_COUNT] = {&fixed, NULL, &fixed, &raw};
const pm_keying *const pm_keyings_long_key_encrypted[PM_KEYING_COUNT] = {&encrypted, NULL, &fixed,
                                                                         &raw, &encrypted};
const pm_keying *const pm_keyings_drop_in[PM_KEYING_COUNT] = {&drop_in};
