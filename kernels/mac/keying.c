/* The keyings `raw`, `nonce`, `fixed` and `encrypted`. docs/keying.md defines them. */
#include "mac/keying.h"

#include "cpu/assembly.h"
#include "hash/clhash128.h"
#include "hash/poly1305.h"
#include "mac/derive.h"
#include "mac/keying_aes.h"

enum {
    KEY_SIZE = PM_CHACHA20_KEY_SIZE,
    NONCE_SIZE = PM_CHACHA20_NONCE_SIZE,
    BLOCK = PM_CHACHA20_BLOCK_SIZE,
    LAZY_KEY_STEP = 8 * BLOCK
};

/* ---- One-time keys: `raw` and `nonce` ---- */

static uint8_t *pad_of(pm_key *key)
{
    return key->one_time + sizeof key->one_time - key->tag_size;
}

/* The bytes are the hash key, then the pad. */
static void set_one_time_key(pm_key *key, const uint8_t *bytes, size_t size)
{
    pm_copy_tag(pad_of(key), bytes + size - key->tag_size, key->tag_size);
    pm_key_set_hash(key, bytes);
}

static void finish_one_time(pm_key *key, pm_hash_state *state, const pm_iv *iv, uint8_t *tag)
{
    (void)iv;
    pm_finish_hash(key, state, pad_of(key), tag);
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

typedef void key_setter(pm_key *key, const uint8_t *bytes, size_t size);

static PM_NOINLINE void derive_and_set(pm_key *key, uint32_t counter, const pm_iv *iv,
                                       key_setter *set)
{
    uint8_t spare[BLOCK];
    set(key, pm_derive_anew(key, counter, iv, spare),
        key->algorithm->hash_key_size + key->tag_size);
    pm_wipe(spare, sizeof spare);
}

/* Returns whether the batch had the key, so that nothing was derived. */
static inline bool set_key_of_iv(pm_key *key, uint32_t counter, const pm_iv *iv, key_setter *set)
{
    const uint8_t *block = pm_batch_find_short(key, iv);
    if (block == NULL) {
        derive_and_set(key, counter, iv, set);
        return false;
    }
    set(key, block, key->algorithm->hash_key_size + key->tag_size);
    return true;
}

static void begin_nonce(pm_key *key, const pm_iv *iv)
{
    set_key_of_iv(key, pm_counter_for(key, PM_FOR_ONE_TIME_KEY), iv, set_one_time_key);
}

/* ---- Poly1305's, which reach the hash only if a message comes in pieces ---- */

static void set_poly1305_key(pm_key *key, const uint8_t *bytes, size_t size)
{
    (void)size;
    pm_copy_unseen(key->one_time, bytes, PM_POLY1305_KEY_SIZE);
}

static void begin_poly1305(pm_key *key, const pm_iv *iv)
{
    (void)iv;
    pm_key_set_hash(key, key->one_time);
}

static bool has_words(pm_features features)
{
    return (features & PM_WORDS) != 0;
}

static pm_poly1305_message *poly1305_message(pm_hash_state *state)
{
    return (pm_poly1305_message *)(void *)&((pm_horner_state *)state)->h;
}

static void sign_poly1305(pm_key *key, pm_hash_state *state, const uint8_t *data, size_t size,
                          const pm_iv *iv)
{
    (void)iv;
    pm_poly1305_message *message = poly1305_message(state);
    message->stream.length = size;
    pm_poly1305(((pm_horner_key *)pm_key_hash(key))->powers.kernels, key->one_time, message, data,
                size);
}

static void finish_poly1305(pm_key *key, pm_hash_state *state, uint8_t *tag)
{
    pm_poly1305_message *message = poly1305_message(state);
    message->stream.length = 0;
    pm_copy_unseen(tag, message->tag, sizeof message->tag);
    pm_poly1305_wipe(message);
    pm_wipe(key->one_time, sizeof key->one_time);
}

static void resume_poly1305(pm_key *key, pm_hash_state *state)
{
    pm_poly1305_message *message = poly1305_message(state);
    pm_stream_adopt(&message->stream, PM_POLY1305_BLOCK);
    message->tail[message->stream.size] = 0; /* the mark */
    begin_poly1305(key, NULL);
}

/* The block counter is 0, as in RFC 8439 section 2.6. */
static void begin_rfc8439(pm_key *key, const pm_iv *iv)
{
    set_key_of_iv(key, 0, iv, set_poly1305_key);
    begin_poly1305(key, iv);
}

static void sign_rfc8439(pm_key *key, pm_hash_state *state, const uint8_t *data, size_t size,
                         const pm_iv *iv)
{
    if (!set_key_of_iv(key, 0, iv, set_poly1305_key)) {
        pm_guard(POLYMAC_OK);
    }
    sign_poly1305(key, state, data, size, iv);
}

static const pm_whole whole_poly1305 = {has_words, sign_poly1305, finish_poly1305, resume_poly1305};
static const pm_whole whole_rfc8439 = {has_words, sign_rfc8439, finish_poly1305, resume_poly1305};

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

static void sign_clhash128(pm_key *key, pm_hash_state *state, const uint8_t *data, size_t size,
                           const pm_iv *iv)
{
    pm_clhash128_sign(pm_key_hash(key), state, data, size, pm_key_cipher(key), iv->bytes);
}

static void finish_clhash128(pm_key *key, pm_hash_state *state, uint8_t *tag)
{
    (void)key;
    pm_clhash128_take_tag(state, tag);
}

static void resume_clhash128(pm_key *key, pm_hash_state *state)
{
    (void)key;
    pm_clhash128_resume(state);
}

static const pm_whole whole_clhash128 = {pm_features_mix_aes, sign_clhash128, finish_clhash128,
                                         resume_clhash128};

/* ---- The keyings, and their sets ---- */

#define RAW .name = POLYMAC_KEYING_RAW, .rule = PM_ONE_TIME_KEY
#define FROM_NONCE(keying)                                                                         \
    .name = (keying), .rule = PM_UNIQUE_IV, .key_size = KEY_SIZE, .cipher_size = sizeof(pm_batch), \
    .read_iv = read_nonce
#define ENCRYPTED                                                                                  \
    .name = POLYMAC_KEYING_ENCRYPTED, .rule = PM_OPTIONAL_IV, .key_size = KEY_SIZE,                \
    .cipher_size = sizeof(encrypted_keys), .set_key = set_encrypted_key,                           \
    .read_iv = read_optional_iv, .finish = finish_encrypted
#define POLY1305_KEY                                                                               \
    .set_key = set_poly1305_key, .whole = &whole_poly1305, .begin = begin_poly1305,                \
    .finish = finish_one_time

static const pm_keying raw = {RAW, .set_key = set_one_time_key, .finish = finish_one_time};
static const pm_keying nonce = {FROM_NONCE(POLYMAC_KEYING_NONCE), .set_key = set_nonce_key,
                                .begin = begin_nonce, .finish = finish_one_time};
static const pm_keying fixed = {FROM_NONCE(POLYMAC_KEYING_FIXED), .set_key = set_fixed_key,
                                .extend = extend_hash_key, .finish = finish_fixed};
static const pm_keying encrypted = {ENCRYPTED};

static const pm_keying drop_in = {.rule = PM_DROP_IN, POLY1305_KEY};
static const pm_keying raw_poly1305 = {RAW, POLY1305_KEY};
static const pm_keying rfc8439 = {FROM_NONCE(POLYMAC_KEYING_NONCE), .set_key = set_nonce_key,
                                  .whole = &whole_rfc8439, .begin = begin_rfc8439,
                                  .finish = finish_one_time};
static const pm_keying encrypted_clhash128 = {ENCRYPTED, .extend = extend_hash_key,
                                              .whole = &whole_clhash128};

const pm_keying *const pm_keyings_all[PM_KEYING_COUNT] = {&nonce, &nonce, &fixed, &raw, &encrypted};
const pm_keying *const pm_keyings_odd_tag[PM_KEYING_COUNT] = {&nonce, &nonce, &fixed, &raw};
const pm_keying *const pm_keyings_rfc8439[PM_KEYING_COUNT] = {&rfc8439, &rfc8439, &fixed,
                                                              &raw_poly1305, &encrypted};
const pm_keying *const pm_keyings_long_key[PM_KEYING_COUNT] = {&fixed, NULL, &fixed, &raw};
const pm_keying *const pm_keyings_clhash128[PM_KEYING_COUNT] = {&encrypted_clhash128, NULL, &fixed,
                                                                &raw, &encrypted_clhash128};
const pm_keying *const pm_keyings_drop_in[PM_KEYING_COUNT] = {&drop_in};
