#define _POSIX_C_SOURCE 200809L

#include "planted.h"
#include "polymac.h"

#include <pthread.h>
#include <unistd.h>

WRAPS(polymac_mac_update);
WRAPS(polymac_mac_final);
WRAPS(polymac_aead_set_iv);

static void share_state(void)
{
    static volatile size_t counter;
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (is_planted("shared_counter")) {
        counter = counter + 1;
    }
    if (is_planted("lock") && pthread_mutex_lock(&lock) == 0) {
        pthread_mutex_unlock(&lock);
    }
}

static void hoard(const void *data, size_t size)
{
    static void *volatile kept;
    void *copy = malloc(size / 32 + 1);
    kept = copy != NULL ? memcpy(copy, data, size / 32) : kept;
}

static bool has_forked(void)
{
    static pid_t first;
    first = first != 0 ? first : getpid();
    return first != getpid();
}

polymac_status __wrap_polymac_mac_update(polymac_mac *mac, const void *data, size_t size)
{
    share_state();
    if (is_planted("lost_byte") && size > 1024 && size % 16 == 15) {
        size--;
    } else if (is_planted("narrow_size")) {
        size = (uint32_t)size;
    } else if (is_planted("hoard")) {
        hoard(data, size);
    } else if (is_planted("lost_on_fork") && has_forked()) {
        size = 0;
    }
    return __real_polymac_mac_update(mac, data, size);
}

polymac_status __wrap_polymac_mac_final(polymac_mac *mac, void *tag, size_t tag_capacity)
{
    polymac_status status = __real_polymac_mac_final(mac, tag, tag_capacity);
    if (status == POLYMAC_OK && is_planted("unset_byte")) {
        /* The tag stays right, so only MSan can tell. */
        const volatile uint8_t *unset = &mac->opaque[sizeof mac->opaque - 1];
        uint8_t first = *unset;
        *(uint8_t *)tag ^= first ^ *unset;
    }
    return status;
}

polymac_status __wrap_polymac_aead_set_iv(polymac_aead *aead, const void *iv, size_t iv_size)
{
    uint8_t copy[POLYMAC_AEAD_IV_SIZE];
    if (is_planted("ignored_iv_bit") && iv_size == sizeof copy) {
        iv = memcpy(copy, iv, sizeof copy);
        copy[3] &= 0x7f;
    }
    return __real_polymac_aead_set_iv(aead, iv, iv_size);
}
