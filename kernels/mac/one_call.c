/* Signing and verifying a whole message in one call. */
#include "hash/poly1305.h"
#include "mac/keying.h"
#include "select/select.h"
#include "util/registers.h"

enum {
    POLY1305_KEY_SIZE = 32,
    POLY1305_TAG_SIZE = 16
};

/* POLY1305 needs no context. It gets one only where that has an error to name. */
static bool is_plain_poly1305(const polymac_algorithm *algorithm, const void *key, size_t key_size,
                              size_t iv_size, const void *message, const void *tag)
{
    return algorithm != NULL && algorithm->keyings == pm_keyings_drop_in && key != NULL &&
           key_size == POLY1305_KEY_SIZE && iv_size == 0 && message != NULL && tag != NULL;
}

/* Checks `expected`, or else writes the tag to `out`. */
static PM_NOINLINE polymac_status run(const polymac_algorithm *algorithm, const void *key,
                                      size_t key_size, const void *iv, size_t iv_size,
                                      const void *message, size_t message_size, bool verify,
                                      void *out, const void *expected, size_t tag_size)
{
    if (algorithm == NULL) {
        return POLYMAC_ERR_NULL;
    }
    _Alignas(64) polymac_mac mac;
    polymac_mac_init(&mac, algorithm, POLYMAC_BACKEND_AUTO);
    polymac_status status = polymac_mac_set_key(&mac, key, key_size);
    if (status == POLYMAC_OK && iv_size != 0) {
        status = polymac_mac_set_iv(&mac, iv, iv_size);
    }
    if (status == POLYMAC_OK) {
        status = polymac_mac_update(&mac, message, message_size);
    }
    if (status == POLYMAC_OK) {
        status = verify ? polymac_mac_verify(&mac, expected, tag_size)
                        : polymac_mac_final(&mac, out, tag_size);
    }
    polymac_mac_wipe(&mac);
    return status;
}

polymac_status polymac_sign(const polymac_algorithm *algorithm, const void *key, size_t key_size,
                            const void *iv, size_t iv_size, const void *message,
                            size_t message_size, void *tag, size_t tag_capacity)
{
    if (is_plain_poly1305(algorithm, key, key_size, iv_size, message, tag) &&
        tag_capacity >= POLY1305_TAG_SIZE) {
        pm_features features = pm_features_select(POLYMAC_BACKEND_AUTO);
        pm_poly1305(features, tag, key, message, message_size);
        return pm_guard(POLYMAC_OK);
    }
    return run(algorithm, key, key_size, iv, iv_size, message, message_size, false, tag, NULL,
               tag_capacity);
}

polymac_status polymac_verify(const polymac_algorithm *algorithm, const void *key, size_t key_size,
                              const void *iv, size_t iv_size, const void *message,
                              size_t message_size, const void *tag, size_t tag_size)
{
    if (is_plain_poly1305(algorithm, key, key_size, iv_size, message, tag) &&
        tag_size == POLY1305_TAG_SIZE) {
        uint8_t computed[POLY1305_TAG_SIZE];
        pm_features features = pm_features_select(POLYMAC_BACKEND_AUTO);
        pm_poly1305(features, computed, key, message, message_size);
        bool match = pm_equal(computed, tag, sizeof computed);
        pm_wipe(computed, sizeof computed);
        return pm_guard(match ? POLYMAC_OK : POLYMAC_ERR_MISMATCH);
    }
    return run(algorithm, key, key_size, iv, iv_size, message, message_size, true, NULL, tag,
               tag_size);
}
