/* The keyings whose hash key serves every message: `fixed` and `encrypted`. */
#include "hash/clhash128.h"
#include "mac/derive.h"
#include "mac/keying.h"
#include "mac/keying_aes.h"

enum {
    KEY_SIZE = PM_CHACHA20_KEY_SIZE,
    BLOCK = PM_CHACHA20_BLOCK_SIZE,
    LAZY_KEY_STEP = 8 * BLOCK
};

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
    pm_batch_set_key(key, bytes, size);
    derive_hash_key(key);
}

static void finish_fixed(pm_key *key, pm_hash_state *state, const pm_iv *iv, uint8_t *tag)
{
    uint8_t spare[BLOCK];
    const uint8_t *pad = pm_batch_find_short(key, iv);
    pad = pad != NULL ? pad : pm_derive_anew(key, pm_counter_for(key, PM_FOR_PAD), iv, spare);
    pm_finish_hash(key, state, pad, tag);
    pm_wipe(spare, sizeof spare);
}

/* The AES key of the pad, and that of the tag. */
typedef pm_aes_key encrypted_keys[2];

_Static_assert(sizeof(encrypted_keys) <= sizeof(pm_batch), "pm_key_cipher_room() relies on this");

static void set_encrypted_key(pm_key *key, const uint8_t *bytes, size_t size)
{
    pm_aes_key *keys = pm_key_cipher(key);
    uint8_t block[BLOCK];
    (void)bytes;
    (void)size;
    key->cipher_filled = sizeof(encrypted_keys);
    pm_derive_from_key(key, PM_FOR_AES_KEYS, block, 0, sizeof block);
    pm_aes_set_key(key->features, &keys[0], block, KEY_SIZE);
    pm_aes_set_key(key->features, &keys[1], block + KEY_SIZE, KEY_SIZE);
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
static void finish_encrypted(pm_key *key, pm_hash_state *state, const pm_iv *iv, uint8_t *tag)
{
    const pm_aes_key *keys = pm_key_cipher(key);
    uint8_t sum[PM_AES_BLOCK_SIZE];
    pm_finish_with_aes_pad(key, state, iv, sum);
    pm_aes_encrypt(key->features, &keys[1], tag, sum, 1);
    pm_wipe(sum, sizeof sum);
}

static bool sign_clhash128(pm_key *key, pm_hash_state *state, const uint8_t *data, size_t size,
                           const pm_iv *iv)
{
    pm_clhash128_sign(pm_key_hash(key), state, data, size, pm_key_cipher(key), iv->bytes);
    return true;
}

static const pm_whole whole_clhash128 = {.has_aes = true,
                                         .sign = sign_clhash128,
                                         .finish = pm_clhash128_take_tag,
                                         .resume = pm_clhash128_resume};

#define ENCRYPTED                                                                                  \
    .name = POLYMAC_KEYING_ENCRYPTED, .rule = PM_OPTIONAL_IV, .key_size = KEY_SIZE,                \
    .cipher_size = sizeof(encrypted_keys), .set_key = set_encrypted_key,                           \
    .read_iv = read_optional_iv, .finish = finish_encrypted

const pm_keying pm_keying_fixed = {PM_FROM_NONCE(POLYMAC_KEYING_FIXED), .set_key = set_fixed_key,
                                   .extend = extend_hash_key, .finish = finish_fixed};
const pm_keying pm_keying_encrypted = {ENCRYPTED};
const pm_keying pm_keying_encrypted_clhash128 = {ENCRYPTED, .extend = extend_hash_key,
                                                 .whole = &whole_clhash128};
