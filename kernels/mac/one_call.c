/* Signing and verifying a whole message in one call. */
#include "polymac.h"

#include <stdbool.h>

/* Checks `expected`, or else writes the tag to `out`. */
static polymac_status run(const polymac_algorithm *algorithm, const void *key, size_t key_size,
                          const void *iv, size_t iv_size, const void *message, size_t message_size,
                          bool verify, void *out, const void *expected, size_t tag_size)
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
    return run(algorithm, key, key_size, iv, iv_size, message, message_size, false, tag, NULL,
               tag_capacity);
}

polymac_status polymac_verify(const polymac_algorithm *algorithm, const void *key, size_t key_size,
                              const void *iv, size_t iv_size, const void *message,
                              size_t message_size, const void *tag, size_t tag_size)
{
    return run(algorithm, key, key_size, iv, iv_size, message, message_size, true, NULL, tag,
               tag_size);
}
