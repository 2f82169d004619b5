/*
 * What a polymac_mac holds: a key, a message, and how far the calls have come. Each part is as
 * large as the algorithm needs:
 *
 *     pm_mac | the hash's state | its stream | the key's parts
 */
#ifndef PM_MAC_CONTEXT_H
#define PM_MAC_CONTEXT_H

#include "mac/key.h"

/* Of what a message uses up: its iv, or its key if that is a one-time key. */
typedef enum pm_nonce {
    PM_NONCE_NONE,
    PM_NONCE_UNUSED,
    PM_NONCE_USED
} pm_nonce;

typedef enum pm_phase {
    PM_PHASE_IDLE,
    PM_PHASE_SIGNED, /* the first update went through the key's `whole` */
    PM_PHASE_RUNNING,
    PM_PHASE_TOO_LONG
} pm_phase;

/* What the next final does with its tag. */
typedef enum pm_check {
    PM_CHECK_NONE,
    PM_CHECK_ARMED,
    PM_CHECK_LOST, /* the tag to check was rejected */
    PM_CHECK_SPENT /* the last final was a check, so this one must not sign */
} pm_check;

/* The last tag that a context released under an iv that must be unique. */
typedef struct PM_MAY_ALIAS pm_record {
    const pm_keying *keying; /* null if there is none */
    size_t key_size;
    pm_iv iv;
    uint8_t key[PM_MAX_LASTING_KEY_SIZE];
    uint8_t tag[POLYMAC_MAX_TAG_SIZE];
} pm_record;

typedef struct PM_MAY_ALIAS pm_mac {
    pm_key key;
    pm_nonce nonce;
    pm_phase phase;
    pm_check check;
    bool was_in_pieces; /* the last message had several updates, so the next is likely to */
    pm_iv iv;
    uint8_t expected[POLYMAC_MAX_TAG_SIZE];
    pm_record last;
} pm_mac;

enum {
    PM_MAC_STATE_AT = (sizeof(pm_mac) + 63) / 64 * 64
};

static inline pm_mac *pm_mac_inside(polymac_mac *handle)
{
    return (pm_mac *)(void *)handle;
}

static inline const pm_mac *pm_mac_inside_const(const polymac_mac *handle)
{
    return (const pm_mac *)(const void *)handle;
}

static inline pm_hash_state *pm_mac_state(pm_mac *mac)
{
    return (void *)((uint8_t *)mac + PM_MAC_STATE_AT);
}

static inline pm_stream *pm_mac_stream(pm_mac *mac)
{
    return pm_stream_after(mac->key.hash, pm_mac_state(mac));
}

/* For a context with no key. It is then without an iv too, which may be an empty one. */
static inline void pm_mac_use_keying(pm_mac *mac, const pm_keying *keying)
{
    pm_key_use_keying(&mac->key, keying);
    mac->nonce = PM_NONCE_NONE;
    if (keying->rule == PM_OPTIONAL_IV) {
        keying->read_iv(&mac->iv, NULL, 0);
    }
}

#endif
