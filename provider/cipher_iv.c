/* The iv that a message starts with, which may be random or counted (NIST SP 800-38D, 8.2). */
#define _DEFAULT_SOURCE /* getentropy */

#include "cipher.h"
#include "error.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#ifdef __APPLE__
#include <sys/random.h>
#endif

enum {
    MIN_FIXED_SIZE = 4,
    MIN_RANDOM_SIZE = 12
};

/* Notes the key and iv of an encryption, unless they repeat those of the last. */
static inline __attribute__((always_inline)) bool note_sealed(pmp_cipher_settings *settings,
                                                              size_t iv_size)
{
    pmp_cipher_sealed *last = &settings->last;
    if (last->iv_size == iv_size && pmp_is_same(last->iv, settings->iv, iv_size) &&
        (!last->key_was_replaced || pmp_is_same(last->key, settings->key, sizeof last->key))) {
        return false;
    }
    memcpy(last->iv, settings->iv, iv_size);
    last->iv_size = iv_size;
    pmp_cipher_drop_replaced_key(last);
    return true;
}

int pmp_cipher_admit(pmp_cipher *cipher)
{
    pmp_cipher_settings *settings = &cipher->settings;
    size_t size = settings->iv_size;
    if (settings->sealing && !cipher->rules.has_one_text &&
        !(PMP_LIKELY(size == POLYMAC_AEAD_IV_SIZE) ? note_sealed(settings, POLYMAC_AEAD_IV_SIZE)
                                                   : note_sealed(settings, size))) {
        pmp_cipher_abandon(settings);
        return pmp_cipher_fail(cipher, POLYMAC_ERR_IV_USED);
    }
    settings->phase = PMP_CIPHER_RUNNING;
    settings->iv_is_spent |= settings->sealing | !cipher->rules.keeps_iv;
    settings->iv_is_loaded = false;
    return 1;
}

int pmp_cipher_start(pmp_cipher *cipher)
{
    const pmp_cipher_settings *settings = &cipher->settings;
    if (!pmp_cipher_admit(cipher)) {
        return 0;
    }
    polymac_status status =
        polymac_aead_set_iv(pmp_cipher_state(cipher), settings->iv, settings->iv_size);
    return status == POLYMAC_OK || pmp_cipher_fail(cipher, status);
}

/* OpenSSL's generator is in libcrypto, which the module does not link. */
static int draw(const pmp_cipher *cipher, uint8_t *bytes, size_t size)
{
    return getentropy(bytes, size) == 0 ||
           PMP_RAISE(cipher->core, POLYMAC_ERR_NO_IV,
                     "getentropy() failed with errno %d, so no iv can be made", errno);
}

int pmp_cipher_make_iv(pmp_cipher *cipher)
{
    pmp_cipher_settings *settings = &cipher->settings;
    if (!cipher->rules.makes_ivs || !settings->sealing) {
        return pmp_cipher_fail(cipher, POLYMAC_ERR_NO_IV);
    }
    if (settings->iv_size < MIN_RANDOM_SIZE) {
        return PMP_RAISE(cipher->core, POLYMAC_ERR_NO_IV,
                         "pass one to init: a random iv needs at least 12 bytes, not %zu",
                         settings->iv_size);
    }
    if (!draw(cipher, settings->iv, settings->iv_size)) {
        return 0;
    }
    settings->has_iv = true;
    settings->iv_is_random = true;
    return 1;
}

int pmp_cipher_fix_iv(pmp_cipher *cipher, const uint8_t *start, size_t size)
{
    pmp_cipher_settings *settings = &cipher->settings;
    size_t iv_size = settings->iv_size;
    if (size == SIZE_MAX) {
        size = iv_size;
    } else if (size < MIN_FIXED_SIZE || size > iv_size || iv_size - size < PMP_IV_COUNTER_SIZE) {
        return PMP_RAISE(cipher->core, POLYMAC_ERR_IV_SIZE,
                         "'tlsivfixed' takes at least 4 bytes and leaves at least 8 of the iv's "
                         "%zu, so it cannot have %zu",
                         iv_size, size);
    }
    bool is_random = settings->sealing && size != iv_size;
    if (is_random && !draw(cipher, settings->iv + size, iv_size - size)) {
        return 0;
    }
    memmove(settings->iv, start, size);
    settings->has_iv = true;
    settings->iv_is_random = is_random;
    settings->iv_can_count = true;
    pmp_cipher_renew(settings);
    return 1;
}

static inline int check_counting(const pmp_cipher *cipher)
{
    const pmp_cipher_settings *settings = &cipher->settings;
    if (!settings->has_key) {
        return pmp_cipher_fail(cipher, POLYMAC_ERR_NO_KEY);
    }
    if (!settings->iv_can_count) {
        return PMP_RAISE(cipher->core, POLYMAC_ERR_NO_IV,
                         "set 'tlsivfixed' before a record, 'tlsivgen' or 'tlsivinv'");
    }
    return settings->iv_size >= PMP_IV_COUNTER_SIZE ||
           PMP_RAISE(cipher->core, POLYMAC_ERR_IV_SIZE,
                     "a counted iv needs at least 8 bytes, not %zu", settings->iv_size);
}

/*
 * The counter is big-endian, and as secret as the rest of the iv. Unrolled, this is one load and
 * one store, which the next message's load can take without waiting for the cache.
 */
static inline void increment(uint8_t counter[PMP_IV_COUNTER_SIZE])
{
    uint64_t value = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < PMP_IV_COUNTER_SIZE; i++) {
        value = value << 8 | counter[i];
    }
    value++;
#pragma GCC unroll 8
    for (size_t i = 0; i < PMP_IV_COUNTER_SIZE; i++) {
        counter[i] = (uint8_t)(value >> (56 - 8 * i));
    }
}

int pmp_cipher_count_iv(pmp_cipher *cipher, uint8_t *end, size_t size)
{
    uint8_t *past_iv = cipher->settings.iv + cipher->settings.iv_size;
    if (!check_counting(cipher) || !pmp_cipher_start(cipher)) {
        return 0;
    }
    memmove(end, past_iv - size, size);
    increment(past_iv - PMP_IV_COUNTER_SIZE);
    return 1;
}

int pmp_cipher_receive_iv(pmp_cipher *cipher, const uint8_t *end, size_t size)
{
    pmp_cipher_settings *settings = &cipher->settings;
    if (!check_counting(cipher)) {
        return 0;
    }
    if (settings->sealing) {
        return PMP_RAISE(cipher->core, POLYMAC_ERR_ORDER,
                         "'tlsivinv' can be set only when decrypting");
    }
    if (size == 0 || size > settings->iv_size) {
        return PMP_RAISE(cipher->core, POLYMAC_ERR_IV_SIZE,
                         "'tlsivinv' takes 1 to %zu bytes, not %zu", settings->iv_size, size);
    }
    memmove(settings->iv + settings->iv_size - size, end, size);
    return pmp_cipher_start(cipher);
}

const uint8_t *pmp_cipher_record_iv(pmp_cipher *cipher, uint8_t *record)
{
    pmp_cipher_settings *settings = &cipher->settings;
    if (!check_counting(cipher) || !pmp_cipher_admit(cipher)) {
        return NULL;
    }
    uint8_t *counter = settings->iv + settings->iv_size - PMP_IV_COUNTER_SIZE;
    if (!settings->sealing) {
        memcpy(counter, record, PMP_IV_COUNTER_SIZE);
        return settings->iv;
    }
    memcpy(record, counter, PMP_IV_COUNTER_SIZE);
    increment(counter);
    return settings->last.iv;
}
