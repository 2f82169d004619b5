/* What a polymac_mac holds. The life cycle and the keyings share it. */
#ifndef PM_MAC_STATE_H
#define PM_MAC_STATE_H

#include "hash/stream.h"
#include "mac/algorithm.h"

enum {
    PM_MAX_IV_SIZE = 24,
    PM_MAX_CIPHER_KEY_STATE = 512
};

/* An iv in the form that its keying gives it, so that equal nonces compare equal. */
typedef struct pm_iv {
    uint8_t bytes[PM_MAX_IV_SIZE]; /* zero beyond `size` */
    size_t size;                   /* 0 for none */
} pm_iv;

/* The iv, or the key if it is a one-time key. */
typedef enum pm_ticket {
    PM_TICKET_NONE,
    PM_TICKET_UNUSED,
    PM_TICKET_USED
} pm_ticket;

typedef enum pm_phase {
    PM_PHASE_IDLE,
    PM_PHASE_RUNNING,
    PM_PHASE_TOO_LONG
} pm_phase;

/* What the next final does with its tag. */
typedef enum pm_check {
    PM_CHECK_NONE,
    PM_CHECK_ARMED,
    PM_CHECK_LOST
} pm_check;

typedef struct pm_mac {
    /* First, so that its vector tables are as well aligned as the caller's memory. */
    union {
        pm_hash_state state;
        uint64_t storage[PM_MAX_HASH_STATE / 8];
    } hash;

    const polymac_algorithm *algorithm;
    const struct pm_keying *keying;
    /* From those two, since every message needs them. */
    const pm_hash *construction;
    size_t key_size;
    size_t tag_size;

    pm_features features;
    pm_ticket ticket;
    pm_phase phase;
    pm_check check;
    bool has_key;
    bool hash_is_keyed;
    uint64_t length;
    uint8_t pad[POLYMAC_MAX_TAG_SIZE];
    uint8_t expected[POLYMAC_MAX_TAG_SIZE];
    pm_iv iv;
    pm_iv last_iv; /* of the last tag released under this key */

    /* The key of the cipher that derives the hash key and the pad, in its keying's form. */
    uint64_t cipher_key[PM_MAX_CIPHER_KEY_STATE / 8];

    pm_stream stream; /* last: a copy stops where its bytes do */
} pm_mac;

_Static_assert(sizeof(pm_mac) <= sizeof(polymac_mac), "the public state is too small");

static inline void pm_mac_key_hash(pm_mac *mac, const uint8_t *hash_key)
{
    mac->hash_is_keyed = true;
    mac->construction->set_key(&mac->hash.state, hash_key);
}

#endif
