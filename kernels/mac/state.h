/*
 * What a polymac_mac holds. The life cycle and the keyings share it. Each part is as large as the
 * algorithm needs:
 *
 *     pm_mac | the stream's bytes | the cipher's key | the hash's state | the hash's table
 */
#ifndef PM_MAC_STATE_H
#define PM_MAC_STATE_H

#include "hash/stream.h"
#include "mac/algorithm.h"

#define PM_MAX_MESSAGE_SIZE (UINT64_C(1) << 48)

enum {
    PM_MAX_IV_SIZE = 24,
    PM_MAX_CIPHER_KEY_STATE = 576
};

/* An iv in the form that its keying gives it, so that equal nonces compare equal. */
typedef struct PM_MAY_ALIAS pm_iv {
    uint8_t bytes[PM_MAX_IV_SIZE]; /* zero beyond `size` */
    size_t size;                   /* 0 for none */
} pm_iv;

/* Of what a message uses up: its iv, or its key if that is a one-time key. */
typedef enum pm_nonce {
    PM_NONCE_NONE,
    PM_NONCE_UNUSED,
    PM_NONCE_USED
} pm_nonce;

typedef enum pm_phase {
    PM_PHASE_IDLE,
    PM_PHASE_RUNNING,
    PM_PHASE_HELD, /* the whole message so far is in the stream, and the hash has no key */
    PM_PHASE_TOO_LONG
} pm_phase;

/* What the next final does with its tag. */
typedef enum pm_check {
    PM_CHECK_NONE,
    PM_CHECK_ARMED,
    PM_CHECK_LOST
} pm_check;

typedef struct PM_MAY_ALIAS pm_mac {
    const polymac_algorithm *algorithm;
    const struct pm_keying *keying;
    /* From those two, since every message needs them. */
    const pm_hash *construction;
    uint32_t key_size;
    uint32_t tag_size;
    uint32_t cipher_key_at;
    uint32_t hash_at;

    pm_features features;
    pm_nonce nonce;
    pm_phase phase;
    pm_check check;
    bool has_key;
    bool hash_is_keyed;
    uint64_t length;
    /* How long a message the hash's key can serve: PM_MAX_MESSAGE_SIZE, unless it is lazy. */
    uint64_t keyed_length;
    uint8_t pad[POLYMAC_MAX_TAG_SIZE];
    uint8_t expected[POLYMAC_MAX_TAG_SIZE];
    pm_iv iv;
    pm_iv last_iv; /* of the last tag released under this key */

    pm_stream stream; /* last, as its bytes follow */
} pm_mac;

_Static_assert(offsetof(pm_mac, stream) + sizeof(pm_stream) == sizeof(pm_mac), "no padding");
_Static_assert((sizeof(pm_mac) + PM_MAX_GATHER_SIZE + PM_TAIL_PADDING + 15 +
                PM_MAX_CIPHER_KEY_STATE + 63) /
                           64 * 64 +
                       PM_MAX_HASH_STATE <=
                   sizeof(polymac_mac),
               "the public state is too small");

static inline pm_mac *pm_mac_inside(polymac_mac *handle)
{
    return (pm_mac *)(void *)handle;
}

static inline const pm_mac *pm_mac_inside_const(const polymac_mac *handle)
{
    return (const pm_mac *)(const void *)handle;
}

/* The key of the cipher that derives the hash key and the pad, in its keying's form. */
static inline void *pm_mac_cipher_key(pm_mac *mac)
{
    return (uint8_t *)mac + mac->cipher_key_at;
}

static inline pm_hash_state *pm_mac_hash(pm_mac *mac)
{
    return (void *)((uint8_t *)mac + mac->hash_at);
}

static inline void pm_mac_key_hash(pm_mac *mac, const uint8_t *hash_key)
{
    mac->hash_is_keyed = true;
    mac->keyed_length = PM_MAX_MESSAGE_SIZE;
    mac->construction->set_key(pm_mac_hash(mac), hash_key);
}

/* Writes the digest of the message, combined with the pad. */
static inline void pm_mac_finish_hash(pm_mac *mac, uint8_t *out)
{
    pm_stream_finish(&mac->stream, mac->construction, pm_mac_hash(mac), mac->length, mac->pad, out);
}

#endif
