/*
 * An expanded key, and the keying that made it. Each part is as large as the algorithm needs:
 *
 *     pm_key | ... | what the keying keeps of its cipher | the hash's key | the hash's table
 *
 * A context lets its key grow with use. A complete key is only read.
 */
#ifndef PM_MAC_KEY_H
#define PM_MAC_KEY_H

#include "cpu/assembly.h"
#include "hash/stream.h"
#include "mac/algorithm.h"

#define PM_MAX_MESSAGE_SIZE (UINT64_C(1) << 48)

enum {
    PM_MAX_IV_SIZE = 24,
    PM_MAX_LASTING_KEY_SIZE = 32,
    PM_MAX_CIPHER_SIZE = 576
};

/* An iv in the form that its keying gives it, so that equal nonces compare equal. */
typedef struct PM_MAY_ALIAS pm_iv {
    uint8_t bytes[PM_MAX_IV_SIZE]; /* zero beyond `size` */
    size_t size;
} pm_iv;

typedef struct PM_MAY_ALIAS pm_key {
    const polymac_algorithm *algorithm;
    const struct pm_keying *keying;
    const struct pm_whole *whole; /* the keying's, or null if this CPU has no kernel for it */
    const pm_hash *hash;
    pm_features features;
    uint32_t tag_size;
    uint32_t cipher_at;
    uint32_t cipher_filled; /* how much of that part has been written */
    uint32_t hash_at;
    uint16_t size; /* of the key that the caller gave, or 0 if there is none */
    bool hash_is_keyed;
    bool is_complete;
    /* How long a message the hash's key can serve: all, unless it is lazy or absent. */
    uint64_t reach;
    uint8_t bytes[PM_MAX_LASTING_KEY_SIZE]; /* the caller's, unless it is a one-time key */
    /* The end of a one-time key, given or derived: its pad, or all that a pm_whole_kernel takes. */
    uint8_t one_time[POLYMAC_MAX_TAG_SIZE];
} pm_key;

/* What makes one message differ from the next. docs/keying.md has the rules for each. */
typedef enum pm_rule {
    PM_DROP_IN, /* a one-time key as in OpenSSL: once used it refuses a restart; any length */
    PM_ONE_TIME_KEY,
    PM_UNIQUE_IV,
    PM_OPTIONAL_IV
} pm_rule;

/*
 * Most messages come in one piece. EVP hands that over before it asks for the tag, so one kernel
 * goes from the first byte to the tag at once, and leaves in the state what more data would need.
 *
 * The caller needs no guard after sign or finish: their C touches no secret, or else calls it. The
 * same holds for the keying's set_key, if that takes a one-time key. Sign leaves such a key in
 * `one_time`: the caller erases it at the finish, or gives it to the hash on resuming.
 */
typedef struct pm_whole {
    bool has_aes; /* its kernel mixes AES with carry-less products; else it needs only words */
    /*
     * Takes a first update within the key's reach, and reads nothing of the state or the stream. It
     * does nothing and returns false for a size that it leaves to the stream.
     */
    bool (*sign)(pm_key *key, pm_hash_state *state, const uint8_t *data, size_t size,
                 const pm_iv *iv);
    /* Then either: writes the tag, and erases what sign wrote in the state. */
    void (*finish)(pm_hash_state *state, uint8_t *tag);
    /* Or: erases the tag, and leaves the state as if the stream had taken the update. */
    void (*resume)(pm_hash_state *state);
} pm_whole;

/* How a key and an iv become a hash key and a pad. */
typedef struct pm_keying {
    polymac_keying name;
    pm_rule rule;
    /* Keys have `key_size` bytes, or up to `key_steps` times 8 fewer. 0 means hash key and pad. */
    size_t key_size;
    size_t key_steps;
    size_t cipher_size; /* the most that it keeps */

    /* Takes a key of a valid size. A hash key that it sets serves every message. */
    void (*set_key)(pm_key *key, const uint8_t *bytes, size_t size);
    /* Checks an iv, and only then writes all of a pm_iv. Null for a one-time key. */
    polymac_status (*read_iv)(pm_iv *iv, const uint8_t *bytes, size_t size);
    /* Optional. Derives more of a lazy hash key, for a message of `length` bytes. */
    void (*extend)(pm_key *key, uint64_t length);

    /* Optional, for messages in one piece. */
    const pm_whole *whole;

    /*
     * Any other goes through the stream, which follows the hash's state. Begin is optional, and
     * gives the hash a one-time key. Finish writes the tag, restarts the state and the stream, and
     * erases such a key.
     */
    void (*begin)(pm_key *key, const pm_iv *iv);
    void (*finish)(pm_key *key, pm_hash_state *state, const pm_iv *iv, uint8_t *tag);
} pm_keying;

static inline bool pm_keying_has_iv(const pm_keying *keying)
{
    return keying->rule >= PM_UNIQUE_IV;
}

/* Whether each message has a hash key of its own. */
static inline bool pm_keying_is_one_time(const pm_keying *keying)
{
    return !pm_keying_has_iv(keying) || keying->name == POLYMAC_KEYING_NONCE;
}

static inline size_t pm_keying_key_size(const pm_keying *keying, const polymac_algorithm *algorithm)
{
    return keying->key_size != 0 ? keying->key_size
                                 : algorithm->hash_key_size + algorithm->tag_size;
}

static inline polymac_status pm_keying_check_key(const pm_keying *keying,
                                                 const polymac_algorithm *algorithm,
                                                 const void *key, size_t size)
{
    size_t largest = pm_keying_key_size(keying, algorithm);
    if (PM_UNLIKELY(size != largest) &&
        (size > largest || size % 8 != 0 || largest - size > 8 * keying->key_steps)) {
        return POLYMAC_ERR_KEY_SIZE;
    }
    return key != NULL ? POLYMAC_OK : POLYMAC_ERR_NULL;
}

static inline polymac_status pm_keying_read_iv(const pm_keying *keying, pm_iv *iv,
                                               const void *bytes, size_t size)
{
    if (!pm_keying_has_iv(keying)) {
        return POLYMAC_ERR_IV_REFUSED;
    }
    if (bytes == NULL && size != 0) {
        return POLYMAC_ERR_NULL;
    }
    return keying->read_iv(iv, bytes, size);
}

/* ---- The parts ---- */

static inline void *pm_key_cipher(pm_key *key)
{
    return (uint8_t *)key + key->cipher_at;
}

static inline pm_hash_key *pm_key_hash(pm_key *key)
{
    return (void *)((uint8_t *)key + key->hash_at);
}

static inline size_t pm_whole_lines(size_t size)
{
    return (size + 63) & ~(size_t)63;
}

/* The room for the cipher's part under any keying of the algorithm, in whole cache lines. */
static inline size_t pm_key_cipher_room(const polymac_algorithm *algorithm)
{
    /* No keying keeps more than `fixed`, or else than the default. */
    const pm_keying *largest = algorithm->keyings[POLYMAC_KEYING_FIXED];
    largest = largest != NULL ? largest : algorithm->keyings[POLYMAC_KEYING_DEFAULT];
    return pm_whole_lines(largest->cipher_size);
}

static inline void pm_key_use_keying(pm_key *key, const pm_keying *keying)
{
    const pm_whole *whole = keying->whole;
    key->keying = keying;
    const bool runs = whole != NULL && (whole->has_aes ? pm_features_mix_aes(key->features)
                                                       : (key->features & PM_WORDS) != 0);
    key->whole = runs ? whole : NULL;
}

/* Lays out a key with nothing in it, whose parts start `parts_at` bytes from it. */
static inline void pm_key_init(pm_key *key, const polymac_algorithm *algorithm,
                               const pm_keying *keying, pm_features features, size_t parts_at,
                               bool has_table_room)
{
    key->algorithm = algorithm;
    key->hash = algorithm->hash;
    key->features = features;
    pm_key_use_keying(key, keying);
    key->tag_size = (uint32_t)algorithm->tag_size;
    key->cipher_at = (uint32_t)parts_at;
    key->cipher_filled = 0;
    key->hash_at = (uint32_t)(parts_at + pm_key_cipher_room(algorithm));
    key->size = 0;
    key->reach = 0;
    key->hash_is_keyed = false;
    key->is_complete = false;
    key->hash->init(pm_key_hash(key), &algorithm->shape, features);
    pm_key_hash(key)->keeps_table = has_table_room;
}

/* ---- Filling and erasing ---- */

/* The size is valid, and the pm_key is new or wiped. */
static inline void pm_key_set(pm_key *key, const uint8_t *bytes, size_t size)
{
    key->size = (uint16_t)size;
    key->reach = PM_MAX_MESSAGE_SIZE;
    if (pm_keying_has_iv(key->keying)) {
        memset(key->bytes, 0, sizeof key->bytes);
        memcpy(key->bytes, bytes, size);
    }
    key->keying->set_key(key, bytes, size);
}

static inline void pm_key_set_hash(pm_key *key, const uint8_t *hash_key)
{
    key->hash_is_keyed = true;
    key->hash->set_key(pm_key_hash(key), hash_key);
    pm_clear_dead_registers();
}

static inline void pm_key_wipe_hash(pm_key *key)
{
    pm_wipe(key->one_time, sizeof key->one_time);
    if (key->hash_is_keyed) {
        key->hash_is_keyed = false;
        key->hash->wipe(pm_key_hash(key));
    }
}

static inline void pm_key_wipe(pm_key *key)
{
    pm_key_wipe_hash(key);
    pm_wipe(key->bytes, sizeof key->bytes);
    if (key->cipher_filled != 0) {
        pm_wipe(pm_key_cipher(key), key->cipher_filled);
    }
    key->cipher_filled = 0;
    key->size = 0;
    key->reach = 0;
}

/* ---- A message in the stream ---- */

static inline void pm_begin_hash(pm_key *key, const pm_iv *iv)
{
    if (key->keying->begin != NULL) {
        key->keying->begin(key, iv);
    }
}

/* `size` is not 0. */
static inline void pm_update_hash(pm_key *key, pm_hash_state *state, const uint8_t *data,
                                  size_t size)
{
    pm_stream_update(pm_stream_after(key->hash, state), key->hash, pm_key_hash(key), state, data,
                     size);
}

static inline void pm_finish_hash(pm_key *key, pm_hash_state *state, const uint8_t *pad,
                                  uint8_t *tag)
{
    pm_stream *stream = pm_stream_after(key->hash, state);
    key->hash->finish(pm_key_hash(key), state, stream, pad, tag);
    pm_stream_restart(stream);
}

#endif
