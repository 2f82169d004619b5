/* Laying a context out in the caller's memory, and copying it. */
#include "mac/context.h"

#include "select/select.h"
#include "util/registers.h"

typedef struct layout {
    size_t parts_at;
    size_t table_at;
} layout;

/* The vector tables are as well aligned as the caller's memory. */
static inline layout layout_of(const polymac_algorithm *algorithm)
{
    const pm_hash *hash = algorithm->hash;
    layout at;
    at.parts_at = pm_whole_lines(PM_MAC_STATE_AT + hash->state_size + sizeof(pm_stream) +
                                 pm_stream_room(hash, &algorithm->shape));
    at.table_at = at.parts_at + pm_key_cipher_room(algorithm) + hash->key_size;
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

_Static_assert(PM_MAC_STATE_AT + PM_MAX_HASH_STATE + sizeof(pm_stream) + 63 + PM_MAX_CIPHER_SIZE +
                       PM_MAX_HASH_KEY <=
                   sizeof(polymac_mac),
               "the public state is too small");

polymac_mac *polymac_mac_init_in(void *memory, size_t size, const polymac_algorithm *algorithm,
                                 polymac_backend ceiling)
{
    const layout at = layout_of(algorithm);
    if (memory == NULL || size < at.table_at) {
        return NULL;
    }
    pm_mac *mac = memory;
    const pm_keying *keying = algorithm->keyings[POLYMAC_KEYING_DEFAULT];
    pm_key_init(&mac->key, algorithm, keying, pm_features_select(ceiling), at.parts_at,
                size - at.table_at >= algorithm->hash->table_size);
    pm_mac_use_keying(mac, keying);
    mac->phase = PM_PHASE_IDLE;
    mac->check = PM_CHECK_NONE;
    mac->was_in_pieces = false;
    mac->last.keying = NULL;
    pm_stream_init(pm_mac_stream(mac));
    algorithm->hash->start(pm_key_hash(&mac->key), pm_mac_state(mac));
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
    const pm_key *key = &mac->key;
    const uint8_t *bytes = (const uint8_t *)mac;
    const pm_hash_key *hash_key = (const void *)(bytes + key->hash_at);
    const size_t table_at = key->hash_at + key->hash->key_size;
    const size_t full_size = table_at + key->hash->table_size;
    const size_t end = hash_key->keeps_table ? full_size : table_at;
    if (memory == NULL || size < end) {
        return NULL;
    }
    const size_t stream_at = PM_MAC_STATE_AT + key->hash->state_size;
    const pm_stream *stream = (const void *)(bytes + stream_at);
    const size_t tail_end = stream_at + sizeof *stream + stream->size + PM_TAIL_PADDING;
    pm_mac *copy = memcpy(memory, bytes, mac->phase == PM_PHASE_SIGNED ? key->cipher_at : tail_end);
    memcpy(pm_key_cipher(&copy->key), bytes + key->cipher_at, key->cipher_filled);
    memcpy(pm_key_hash(&copy->key), hash_key, end - key->hash_at);
    pm_key_hash(&copy->key)->keeps_table = size >= full_size;
    pm_guard(POLYMAC_OK);
    return memory;
}

void polymac_mac_copy(polymac_mac *to, const polymac_mac *from)
{
    const polymac_mac *always_fits = polymac_mac_copy_in(to, sizeof *to, from);
    (void)always_fits;
}
