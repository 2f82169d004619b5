/* The front that calls polymac.h. */
#include "driver/driver.h"

enum {
    TAG = POLYMAC_AEAD_TAG_SIZE
};

static int set_keying(driver *d, polymac_keying keying)
{
    return WATCHED(polymac_mac_set_keying(d->state, keying));
}

static int open_state(driver *d)
{
    d->state = d->rooms[0];
    if (d->algorithm == NULL) {
        polymac_aead_init_with(d->state, d->cipher, d->backend);
    } else if (d->mac_size == 0) {
        polymac_mac_init(d->state, d->algorithm, d->backend);
    } else if (polymac_mac_init_in(d->state, d->mac_size, d->algorithm, d->backend) != d->state) {
        return DRIVER_FAULT;
    }
    polymac_backend used =
        d->algorithm != NULL ? polymac_mac_backend(d->state) : polymac_aead_backend(d->state);
    if (d->backend != POLYMAC_BACKEND_AUTO && used != d->backend) {
        return DRIVER_FAULT;
    }
    return d->keying != POLYMAC_KEYING_DEFAULT ? set_keying(d, d->keying) : POLYMAC_OK;
}

static int init(driver *d, test_bytes key, test_bytes iv)
{
    bool is_mac = d->algorithm != NULL;
    int status = POLYMAC_OK;
    if (key.data != NULL) {
        status = is_mac ? WATCHED(polymac_mac_set_key(d->state, key.data, key.size))
                        : WATCHED(polymac_aead_set_key(d->state, key.data, key.size));
    } else if (iv.data == NULL && is_mac) {
        status = WATCHED(polymac_mac_restart(d->state));
    }
    if (status == POLYMAC_OK && iv.data != NULL) {
        status = is_mac ? WATCHED(polymac_mac_set_iv(d->state, iv.data, iv.size))
                        : WATCHED(polymac_aead_set_iv(d->state, iv.data, iv.size));
    }
    return status;
}

static int add_aad(driver *d, const uint8_t *aad, size_t size)
{
    return WATCHED(polymac_aead_add_aad(d->state, aad, size));
}

static int update(driver *d, const uint8_t *in, size_t size, uint8_t *out)
{
    if (d->algorithm != NULL) {
        return WATCHED(polymac_mac_update(d->state, in, size));
    }
    return d->checks ? WATCHED(polymac_aead_decrypt(d->state, in, size, out))
                     : WATCHED(polymac_aead_encrypt(d->state, in, size, out));
}

static int expect(driver *d, const uint8_t *tag, size_t size)
{
    return WATCHED(polymac_mac_expect(d->state, tag, size));
}

static int final(driver *d, uint8_t *tag, size_t capacity)
{
    return WATCHED(polymac_mac_final(d->state, tag, capacity));
}

static int end(driver *d, const uint8_t *in, size_t size, uint8_t *out, uint8_t *tag)
{
    if (d->algorithm != NULL) {
        size_t tag_size = driver_tag_size(d);
        return d->checks ? WATCHED(polymac_mac_verify(d->state, tag, tag_size))
                         : final(d, tag, tag_size);
    }
    if (driver_streams(d)) {
        return d->checks ? WATCHED(polymac_aead_verify(d->state, tag, TAG))
                         : WATCHED(polymac_aead_final(d->state, tag, TAG));
    }
    return d->checks
               ? WATCHED(polymac_aead_open(d->state, NULL, 0, NULL, 0, in, size, out, tag, TAG))
               : WATCHED(polymac_aead_seal(d->state, NULL, 0, NULL, 0, in, size, out, tag, TAG));
}

static void *copy(const driver *d, void *room)
{
    if (d->algorithm != NULL) {
        WATCHED_VOID(polymac_mac_copy(room, d->state));
    } else {
        WATCHED_VOID(polymac_aead_copy(room, d->state));
    }
    return room;
}

static void close_state(driver *d)
{
    if (d->algorithm != NULL) {
        WATCHED_VOID(polymac_mac_wipe(d->state));
    } else {
        WATCHED_VOID(polymac_aead_wipe(d->state));
    }
}

#define BOTH(bytes) (bytes).data, (bytes).size

static int mac_at_once(driver *d, const driver_message *m, uint8_t *tag)
{
    const test_bytes text = m->text.bytes;
    const size_t size = driver_tag_size(d);
    if (!d->prepared) {
        return d->checks ? WATCHED(polymac_verify(d->algorithm, BOTH(m->key), BOTH(m->iv),
                                                  BOTH(text), tag, size))
                         : WATCHED(polymac_sign(d->algorithm, BOTH(m->key), BOTH(m->iv), BOTH(text),
                                                tag, size));
    }
    polymac_key *key = d->rooms[0];
    int status = WATCHED(polymac_key_init(key, d->algorithm, d->keying, BOTH(m->key), d->backend));
    if (status == POLYMAC_OK) {
        status = d->checks ? WATCHED(polymac_key_verify(key, BOTH(m->iv), BOTH(text), tag, size))
                           : WATCHED(polymac_key_sign(key, BOTH(m->iv), BOTH(text), tag, size));
    }
    WATCHED_VOID(polymac_key_wipe(key));
    return status;
}

static int at_once(driver *d, const driver_message *m, uint8_t *out, uint8_t *tag)
{
    if (d->algorithm != NULL) {
        return mac_at_once(d, m, tag);
    }
#define REST BOTH(m->iv), BOTH(m->aad.bytes), BOTH(m->text.bytes), out, tag, TAG
    if (!d->prepared) {
        return d->checks ? WATCHED(polymac_cipher_open(d->cipher, BOTH(m->key), REST))
                         : WATCHED(polymac_cipher_seal(d->cipher, BOTH(m->key), REST));
    }
    polymac_cipher_key *key = d->rooms[0];
    int status = WATCHED(polymac_cipher_key_init(key, d->cipher, BOTH(m->key), d->backend));
    if (status == POLYMAC_OK) {
        status = d->checks ? WATCHED(polymac_cipher_key_open(key, REST))
                           : WATCHED(polymac_cipher_key_seal(key, REST));
    }
    WATCHED_VOID(polymac_cipher_key_wipe(key));
    return status;
}

const driver_front driver_library = {"library",  false,  open_state, init,        add_aad,
                                     update,     end,    copy,       close_state, at_once,
                                     set_keying, expect, final};
