/* Laying a context out in the caller's memory, and copying it. */
#include "mac/keying.h"
#include "select/select.h"
#include "util/registers.h"

typedef struct layout {
    size_t cipher_key_at;
    size_t hash_at;
    size_t table_at;
} layout;

/* The hash's vector tables are as well aligned as the caller's memory. */
static inline layout layout_of(const polymac_algorithm *algorithm)
{
    /* No keying keeps more of its cipher than `encrypted`, or else than the default. */
    const pm_keying *largest = algorithm->keyings[POLYMAC_KEYING_ENCRYPTED];
    largest = largest != NULL ? largest : algorithm->keyings[POLYMAC_KEYING_DEFAULT];
    size_t room = largest->hold_size != 0 ? largest->hold_size + PM_TAIL_PADDING
                                          : pm_stream_room(algorithm->hash, &algorithm->shape);
    layout at;
    at.cipher_key_at = (sizeof(pm_mac) + room + 15) & ~(size_t)15;
    at.hash_at = (at.cipher_key_at + largest->cipher_key_size + 63) & ~(size_t)63;
    at.table_at = at.hash_at + algorithm->hash->state_size;
    return at;
}

size_t polymac_mac_min_size(const polymac_algorithm *algorithm)
{
    return layout_of(algorithm).table_at;
}

size_t polymac_mac_size(const polymac_algorithm *algorithm)
{
    return layout_of(algorithm).table_at + algorithm->hash->table_size;
}

polymac_mac *polymac_mac_init_in(void *memory, size_t size, const polymac_algorithm *algorithm,
                                 polymac_backend ceiling)
{
    const layout at = layout_of(algorithm);
    if (memory == NULL || size < at.table_at) {
        return NULL;
    }
    pm_mac *mac = memory;
    mac->algorithm = algorithm;
    mac->construction = algorithm->hash;
    mac->tag_size = (uint32_t)algorithm->tag_size;
    mac->cipher_key_at = (uint32_t)at.cipher_key_at;
    mac->hash_at = (uint32_t)at.hash_at;
    mac->features = pm_features_select(ceiling);
    mac->phase = PM_PHASE_IDLE;
    mac->check = PM_CHECK_NONE;
    mac->has_key = false;
    mac->hash_is_keyed = false;
    pm_mac_use_keying(mac, algorithm->keyings[POLYMAC_KEYING_DEFAULT]);
    pm_stream_init(&mac->stream);
    algorithm->hash->init(pm_mac_hash(mac), &algorithm->shape, mac->features);
    pm_mac_hash(mac)->keeps_table = size - at.table_at >= algorithm->hash->table_size;
    return memory;
}

void polymac_mac_init(polymac_mac *mac, const polymac_algorithm *algorithm, polymac_backend ceiling)
{
    const polymac_mac *always_fits = polymac_mac_init_in(mac, sizeof *mac, algorithm, ceiling);
    (void)always_fits;
}

polymac_mac *polymac_mac_copy_in(void *memory, size_t size, const polymac_mac *from)
{
    const pm_mac *mac = pm_mac_inside_const(from);
    const uint8_t *bytes = (const uint8_t *)mac;
    const pm_hash_state *hash = (const void *)(bytes + mac->hash_at);
    const size_t table_at = mac->hash_at + mac->construction->state_size;
    const size_t full_size = table_at + mac->construction->table_size;
    const size_t end = hash->keeps_table ? full_size : table_at;
    if (memory == NULL || size < end) {
        return NULL;
    }
    pm_mac *copy = memcpy(memory, bytes, sizeof *mac + mac->stream.size + PM_TAIL_PADDING);
    if (mac->has_key) {
        memcpy(pm_mac_cipher_key(copy), bytes + mac->cipher_key_at, mac->keying->cipher_key_size);
    }
    memcpy(pm_mac_hash(copy), hash, end - mac->hash_at);
    pm_mac_hash(copy)->keeps_table = size >= full_size;
    pm_guard(POLYMAC_OK);
    return memory;
}

void polymac_mac_copy(polymac_mac *to, const polymac_mac *from)
{
    const polymac_mac *always_fits = polymac_mac_copy_in(to, sizeof *to, from);
    (void)always_fits;
}
