/* Signing and verifying a whole message in one call. */
#include "polymac.h"

static polymac_status absorb_all(polymac_mac *mac, const void *key, size_t key_size, const void *iv,
                                 size_t iv_size, const void *message, size_t message_size)
{
    polymac_status status = polymac_mac_set_key(mac, key, key_size);
    if (status == POLYMAC_OK && iv_size != 0) {
        status = polymac_mac_set_iv(mac, iv, iv_size);
    }
    return status == POLYMAC_OK ? polymac_mac_update(mac, message, message_size) : status;
}

polymac_status polymac_sign(const polymac_algorithm *algorithm, const void *key, size_t key_size,
                            const void *iv, size_t iv_size, const void *message,
                            size_t message_size, void *tag, size_t tag_capacity)
{
    if (algorithm == NULL) {
        return POLYMAC_ERR_NULL;
    }
    _Alignas(64) polymac_mac mac;
    polymac_mac_init(&mac, algorithm, POLYMAC_BACKEND_AUTO);
    polymac_status status = absorb_all(&mac, key, key_size, iv, iv_size, message, message_size);
    if (status == POLYMAC_OK) {
        status = polymac_mac_final(&mac, tag, tag_capacity);
    }
    polymac_mac_wipe(&mac);
    return status;
}

polymac_status polymac_verify(const polymac_algorithm *algorithm, const void *key, size_t key_size,
                              const void *iv, size_t iv_size, const void *message,
                              size_t message_size, const void *tag, size_t tag_size)
{
    if (algorithm == NULL) {
        return POLYMAC_ERR_NULL;
    }
    _Alignas(64) polymac_mac mac;
    polymac_mac_init(&mac, algorithm, POLYMAC_BACKEND_AUTO);
    polymac_status status = absorb_all(&mac, key, key_size, iv, iv_size, message, message_size);
    if (status == POLYMAC_OK) {
        status = polymac_mac_verify(&mac, tag, tag_size);
    }
    polymac_mac_wipe(&mac);
    return status;
}
