/* A key that is only read. */
#include "mac/keying.h"
#include "util/registers.h"

typedef struct PM_MAY_ALIAS prepared {
    const polymac_algorithm *algorithm;
    polymac_keying keying;
    polymac_backend ceiling;
    size_t size;
    uint8_t bytes[32];
} prepared;

polymac_status polymac_key_init(polymac_key *key, const polymac_algorithm *algorithm,
                                polymac_keying keying, const void *bytes, size_t size,
                                polymac_backend ceiling)
{
    prepared *self = (void *)key;
    *self = (prepared){algorithm, keying, ceiling, 0, {0}};
    polymac_status status = polymac_algorithm_check_key(algorithm, keying, bytes, size);
    if (status != POLYMAC_OK) {
        return status;
    }
    if (pm_algorithm_keying(algorithm, keying)->read_iv == NULL) {
        return POLYMAC_ERR_ONE_TIME_KEY;
    }
    self->size = size;
    memcpy(self->bytes, bytes, size);
    polymac_clear_registers();
    return POLYMAC_OK;
}

void polymac_key_wipe(polymac_key *key)
{
    prepared *self = (void *)key;
    pm_wipe(self->bytes, sizeof self->bytes);
    self->size = 0;
}

static polymac_status hash(polymac_mac *mac, const prepared *self, const void *iv, size_t iv_size,
                           const void *message, size_t size)
{
    polymac_mac_init(mac, self->algorithm, self->ceiling);
    polymac_status status =
        self->size != 0 ? polymac_mac_set_keying(mac, self->keying) : POLYMAC_ERR_NO_KEY;
    status = status == POLYMAC_OK ? polymac_mac_set_key(mac, self->bytes, self->size) : status;
    status = status == POLYMAC_OK ? polymac_mac_set_iv(mac, iv, iv_size) : status;
    return status == POLYMAC_OK ? polymac_mac_update(mac, message, size) : status;
}

polymac_status polymac_key_sign(const polymac_key *key, const void *iv, size_t iv_size,
                                const void *message, size_t message_size, void *tag,
                                size_t tag_capacity)
{
    polymac_mac mac;
    polymac_status status = hash(&mac, (const void *)key, iv, iv_size, message, message_size);
    status = status == POLYMAC_OK ? polymac_mac_final(&mac, tag, tag_capacity) : status;
    polymac_mac_wipe(&mac);
    return status;
}

polymac_status polymac_key_verify(const polymac_key *key, const void *iv, size_t iv_size,
                                  const void *message, size_t message_size, const void *tag,
                                  size_t tag_size)
{
    polymac_mac mac;
    polymac_status status = hash(&mac, (const void *)key, iv, iv_size, message, message_size);
    status = status == POLYMAC_OK ? polymac_mac_verify(&mac, tag, tag_size) : status;
    polymac_mac_wipe(&mac);
    return status;
}
