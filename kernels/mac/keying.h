/* A keying: how a key and an iv become a hash key and a pad. */
#ifndef PM_MAC_KEYING_H
#define PM_MAC_KEYING_H

#include "mac/state.h"

typedef struct pm_keying {
    polymac_keying name;

    /* Keys have `key_size` bytes, or up to `key_steps` times 8 fewer. 0 means hash key and pad. */
    size_t key_size;
    size_t key_steps;
    /* How much of pm_mac_cipher_key() set_key fills. */
    size_t cipher_key_size;
    /* For POLY1305: a first update of up to this size waits for final, which needs no state. */
    size_t hold_size;
    /* The hash key depends on the key alone, so it outlives a message. */
    bool keeps_hash_key;
    /* Behaves like OpenSSL's POLY1305: a used key refuses a restart, and length has no limit. */
    bool drop_in;
    /* The iv is optional, and a message does not use it up. */
    bool iv_may_repeat;
    /* The one-time key comes from block 0, as in RFC 8439 section 2.6. */
    bool is_rfc8439;

    /* Takes a key of a valid size. */
    void (*set_key)(pm_mac *mac, const uint8_t *key, size_t size);
    /* Checks an iv, and only then writes all of a pm_iv. Null for a one-time key. */
    polymac_status (*read_iv)(pm_iv *iv, const uint8_t *bytes, size_t size);
    /* Sets the pad, and keys the hash if it is not keyed. Null if set_key did both. */
    void (*begin)(pm_mac *mac);
    /* Optional. Writes the tag, in place of pm_mac_finish_hash(). It may set the pad for begin. */
    void (*finish)(pm_mac *mac, uint8_t *tag);
} pm_keying;

/* The sets of keyings that the table of algorithms chooses from, by polymac_keying. */
extern const pm_keying *const pm_keyings_all[PM_KEYING_COUNT];
extern const pm_keying *const pm_keyings_odd_tag[PM_KEYING_COUNT];
extern const pm_keying *const pm_keyings_rfc8439[PM_KEYING_COUNT];
extern const pm_keying *const pm_keyings_long_key[PM_KEYING_COUNT];
extern const pm_keying *const pm_keyings_long_key_encrypted[PM_KEYING_COUNT];
extern const pm_keying *const pm_keyings_drop_in[PM_KEYING_COUNT];
extern const pm_keying *const pm_keyings_gmac[PM_KEYING_COUNT];

/* Derives more of a lazy hash key, for a message of `length` bytes. */
void pm_mac_extend_hash_key(pm_mac *mac, uint64_t length);

static inline size_t pm_keying_key_size(const pm_keying *keying, const polymac_algorithm *algorithm)
{
    return keying->key_size != 0 ? keying->key_size
                                 : algorithm->hash_key_size + algorithm->tag_size;
}

/* For a context with no key. It is then without an iv too, which may be an empty one. */
static inline void pm_mac_use_keying(pm_mac *mac, const pm_keying *keying)
{
    mac->keying = keying;
    mac->key_size = (uint32_t)pm_keying_key_size(keying, mac->algorithm);
    mac->nonce = PM_NONCE_NONE;
    if (keying->iv_may_repeat) {
        keying->read_iv(&mac->iv, NULL, 0);
    }
}

static inline polymac_status pm_keying_check_key(const pm_keying *keying,
                                                 const polymac_algorithm *algorithm,
                                                 const void *key, size_t size)
{
    size_t largest = pm_keying_key_size(keying, algorithm);
    if (size != largest &&
        (size > largest || size % 8 != 0 || largest - size > 8 * keying->key_steps)) {
        return POLYMAC_ERR_KEY_SIZE;
    }
    return key != NULL ? POLYMAC_OK : POLYMAC_ERR_NULL;
}

static inline polymac_status pm_keying_read_iv(const pm_keying *keying, pm_iv *iv,
                                               const void *bytes, size_t size)
{
    if (keying->read_iv == NULL) {
        return POLYMAC_ERR_IV_REFUSED;
    }
    if (bytes == NULL && size != 0) {
        return POLYMAC_ERR_NULL;
    }
    return keying->read_iv(iv, bytes, size);
}

#endif
