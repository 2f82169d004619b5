/* A MAC context's life, for every algorithm and keying. */
#include "hash/horner.h"
#include "hash/poly1305.h"
#include "mac/keying.h"
#include "util/registers.h"

static bool has_one_time_key(const pm_mac *mac)
{
    return mac->keying->read_iv == NULL;
}

static inline void drop_hash_key(pm_mac *mac)
{
    pm_wipe(mac->pad, sizeof mac->pad);
    if (mac->hash_is_keyed) {
        mac->hash_is_keyed = false;
        mac->construction->wipe(pm_mac_hash(mac));
    }
}

static inline void end_running_message(pm_mac *mac)
{
    mac->phase = PM_PHASE_IDLE;
    mac->stream.size = 0;
    if (mac->keying->keeps_hash_key) {
        pm_wipe(mac->pad, sizeof mac->pad);
        mac->construction->restart(pm_mac_hash(mac));
    } else {
        drop_hash_key(mac);
    }
}

static PM_NOINLINE void abandon_message(pm_mac *mac)
{
    end_running_message(mac);
}

static inline void end_message(pm_mac *mac)
{
    if (PM_UNLIKELY(mac->phase != PM_PHASE_IDLE)) {
        abandon_message(mac);
    }
}

static void drop_key(pm_mac *mac)
{
    end_message(mac);
    drop_hash_key(mac);
    if (mac->has_key && mac->keying->cipher_key_size != 0) {
        pm_wipe(pm_mac_cipher_key(mac), mac->keying->cipher_key_size);
    }
    mac->has_key = false;
}

static void clear_check(pm_mac *mac)
{
    pm_wipe(mac->expected, sizeof mac->expected);
    mac->check = PM_CHECK_NONE;
}

void polymac_mac_wipe(polymac_mac *handle)
{
    pm_mac *mac = pm_mac_inside(handle);
    drop_key(mac);
    clear_check(mac);
    pm_stream_wipe(&mac->stream);
    pm_mac_use_keying(mac, mac->algorithm->keyings[POLYMAC_KEYING_DEFAULT]);
    pm_guard(POLYMAC_OK);
}

polymac_keying polymac_mac_keying(const polymac_mac *handle)
{
    return pm_mac_inside_const(handle)->keying->name;
}

polymac_backend polymac_mac_backend(const polymac_mac *handle)
{
    return pm_features_backend(pm_mac_inside_const(handle)->features);
}

polymac_status polymac_mac_set_keying(polymac_mac *handle, polymac_keying name)
{
    pm_mac *mac = pm_mac_inside(handle);
    const pm_keying *keying = pm_algorithm_keying(mac->algorithm, name);
    if (keying == NULL) {
        return POLYMAC_ERR_KEYING;
    }
    if (keying != mac->keying) {
        drop_key(mac);
        pm_mac_use_keying(mac, keying);
    }
    return POLYMAC_OK;
}

/* For a state with no message and no hash key. */
static inline polymac_status take_key(pm_mac *mac, const void *key, size_t key_size)
{
    mac->has_key = true;
    mac->last_iv.size = 0;
    if (PM_LIKELY(has_one_time_key(mac)) || mac->keying->iv_may_repeat) {
        mac->nonce = PM_NONCE_UNUSED;
    }
    mac->keying->set_key(mac, key, key_size);
    return POLYMAC_OK;
}

static PM_NOINLINE polymac_status replace_key(pm_mac *mac, const void *key, size_t key_size)
{
    polymac_status status = pm_keying_check_key(mac->keying, mac->algorithm, key, key_size);
    if (status != POLYMAC_OK) {
        return status;
    }
    end_message(mac);
    drop_hash_key(mac);
    return take_key(mac, key, key_size);
}

polymac_status polymac_mac_set_key(polymac_mac *handle, const void *key, size_t key_size)
{
    pm_mac *mac = pm_mac_inside(handle);
    bool is_usual = key_size == mac->key_size && key != NULL && mac->phase == PM_PHASE_IDLE &&
                    !mac->hash_is_keyed;
    return pm_guard(PM_LIKELY(is_usual) ? take_key(mac, key, key_size)
                                        : replace_key(mac, key, key_size));
}

polymac_status polymac_mac_set_iv(polymac_mac *handle, const void *bytes, size_t iv_size)
{
    pm_mac *mac = pm_mac_inside(handle);
    polymac_status status = pm_keying_read_iv(mac->keying, &mac->iv, bytes, iv_size);
    if (status != POLYMAC_OK) {
        return status;
    }
    end_message(mac);
    mac->nonce = PM_NONCE_UNUSED;
    return POLYMAC_OK;
}

polymac_status polymac_mac_restart(polymac_mac *handle)
{
    pm_mac *mac = pm_mac_inside(handle);
    if (mac->keying->drop_in && mac->nonce == PM_NONCE_USED) {
        return POLYMAC_ERR_KEY_USED;
    }
    end_message(mac);
    if (mac->keying->iv_may_repeat) {
        mac->nonce = PM_NONCE_UNUSED;
    }
    return POLYMAC_OK;
}

static polymac_status what_is_missing(const pm_mac *mac)
{
    if (!mac->has_key) {
        return POLYMAC_ERR_NO_KEY;
    }
    if (mac->nonce == PM_NONCE_NONE) {
        return POLYMAC_ERR_NO_IV;
    }
    if (mac->keying->iv_may_repeat) {
        return POLYMAC_ERR_ORDER;
    }
    return has_one_time_key(mac) ? POLYMAC_ERR_KEY_USED : POLYMAC_ERR_IV_USED;
}

/* The nonce is unused, and there is a key. */
static inline void start_message(pm_mac *mac)
{
    mac->nonce = PM_NONCE_USED;
    mac->phase = PM_PHASE_RUNNING;
    mac->length = 0;
    if (mac->keying->begin != NULL) {
        mac->keying->begin(mac);
    }
}

/* Starts a message unless one is under way, and gives the hash one that was held. */
static polymac_status enter_message(pm_mac *mac)
{
    if (mac->phase == PM_PHASE_HELD) {
        start_message(mac);
        mac->length = mac->stream.size;
        pm_stream_release(&mac->stream, mac->construction, pm_mac_hash(mac));
    } else if (mac->phase == PM_PHASE_IDLE) {
        if (!mac->has_key || mac->nonce != PM_NONCE_UNUSED) {
            return what_is_missing(mac);
        }
        start_message(mac);
    }
    return POLYMAC_OK;
}

/* `size` is not 0, and the hash's key reaches that far. */
static inline polymac_status add_to_message(pm_mac *mac, const uint8_t *data, size_t size)
{
    mac->length += size;
    pm_stream_update(&mac->stream, mac->construction, pm_mac_hash(mac), data, size);
    return POLYMAC_OK;
}

static PM_NOINLINE polymac_status update_with_rules(pm_mac *mac, const uint8_t *data, size_t size)
{
    polymac_status status = data == NULL && size != 0 ? POLYMAC_ERR_NULL : enter_message(mac);
    if (status != POLYMAC_OK) {
        return status;
    }
    if (mac->phase == PM_PHASE_TOO_LONG ||
        (size > PM_MAX_MESSAGE_SIZE - mac->length && !mac->keying->drop_in)) {
        mac->phase = PM_PHASE_TOO_LONG;
        return POLYMAC_ERR_TOO_LONG;
    }
    if (mac->keyed_length != PM_MAX_MESSAGE_SIZE && mac->length + size > mac->keyed_length) {
        pm_mac_extend_hash_key(mac, mac->length + size);
    }
    return size != 0 ? add_to_message(mac, data, size) : POLYMAC_OK;
}

static inline polymac_status update(pm_mac *mac, const void *data, size_t size)
{
    if (PM_UNLIKELY(data == NULL || size == 0)) {
        return update_with_rules(mac, data, size);
    }
    if (mac->phase == PM_PHASE_IDLE && mac->nonce == PM_NONCE_UNUSED && mac->has_key) {
        if (size <= mac->keying->hold_size) {
            mac->nonce = PM_NONCE_USED;
            mac->phase = PM_PHASE_HELD;
            pm_stream_hold(&mac->stream, data, size);
            return POLYMAC_OK;
        }
        start_message(mac);
    }
    if (PM_UNLIKELY(mac->phase != PM_PHASE_RUNNING || size > mac->keyed_length - mac->length)) {
        return update_with_rules(mac, data, size);
    }
    return add_to_message(mac, data, size);
}

polymac_status polymac_mac_update(polymac_mac *handle, const void *data, size_t size)
{
    return pm_guard(update(pm_mac_inside(handle), data, size));
}

static inline void compute_tag(pm_mac *mac, uint8_t *tag)
{
    if (mac->keying->finish != NULL) {
        mac->keying->finish(mac, tag);
    } else {
        pm_mac_finish_hash(mac, tag);
    }
}

/* Remembers an iv that must not give a second tag. */
static inline void note_iv(pm_mac *mac)
{
    if (!mac->keying->iv_may_repeat && !has_one_time_key(mac)) {
        mac->last_iv = mac->iv;
    }
}

static bool repeats_last_iv(const pm_mac *mac)
{
    return mac->last_iv.size != 0 && mac->last_iv.size == mac->iv.size &&
           memcmp(mac->last_iv.bytes, mac->iv.bytes, sizeof mac->iv.bytes) == 0;
}

static polymac_status release_tag(pm_mac *mac, uint8_t *tag)
{
    if (repeats_last_iv(mac)) {
        return POLYMAC_ERR_IV_REPEATED;
    }
    compute_tag(mac, tag);
    return POLYMAC_OK;
}

/* The right tag of a forged message must not leak, so only a match reaches the caller's buffer. */
static PM_NOINLINE polymac_status check_tag(pm_mac *mac, uint8_t *tag)
{
    if (mac->check == PM_CHECK_LOST) {
        return POLYMAC_ERR_TAG_LOST;
    }
    uint8_t computed[POLYMAC_MAX_TAG_SIZE];
    compute_tag(mac, computed);
    bool match = pm_equal(computed, mac->expected, mac->tag_size);
    pm_wipe(computed, sizeof computed);
    if (!match) {
        return POLYMAC_ERR_MISMATCH;
    }
    memcpy(tag, mac->expected, mac->tag_size);
    return POLYMAC_OK;
}

static PM_NOINLINE polymac_status final_with_rules(pm_mac *mac, void *tag, size_t tag_capacity)
{
    if (tag_capacity < mac->tag_size) {
        return POLYMAC_ERR_BUFFER;
    }
    if (tag == NULL) {
        return POLYMAC_ERR_NULL;
    }
    polymac_status status = enter_message(mac);
    if (status != POLYMAC_OK) {
        return status;
    }

    if (mac->phase == PM_PHASE_TOO_LONG) {
        status = POLYMAC_ERR_TOO_LONG;
    } else {
        status = mac->check == PM_CHECK_NONE ? release_tag(mac, tag) : check_tag(mac, tag);
    }
    if (status == POLYMAC_OK) {
        note_iv(mac);
    }
    if (mac->check != PM_CHECK_NONE) {
        clear_check(mac);
    }
    end_message(mac);
    return status;
}

static PM_NOINLINE polymac_status final_with_iv(pm_mac *mac, void *tag, size_t tag_capacity)
{
    if (PM_UNLIKELY(repeats_last_iv(mac))) {
        return final_with_rules(mac, tag, tag_capacity);
    }
    note_iv(mac);
    compute_tag(mac, tag);
    end_running_message(mac);
    return POLYMAC_OK;
}

/* The usual case is a message under way, room for its tag, no check, and a new iv. */
static inline polymac_status final(pm_mac *mac, void *tag, size_t tag_capacity)
{
    if (PM_UNLIKELY(tag == NULL || tag_capacity < mac->tag_size || mac->check != PM_CHECK_NONE)) {
        return final_with_rules(mac, tag, tag_capacity);
    }
    if (mac->phase == PM_PHASE_HELD) {
        size_t size = mac->stream.size;
        mac->phase = PM_PHASE_IDLE;
        mac->stream.size = 0;
        pm_poly1305_short(pm_horner_kernels_of(pm_mac_hash(mac)), tag, mac->pad,
                          pm_stream_bytes(&mac->stream), size);
        pm_wipe(mac->pad, sizeof mac->pad);
        return POLYMAC_OK;
    }
    if (PM_UNLIKELY(mac->phase != PM_PHASE_RUNNING)) {
        return final_with_rules(mac, tag, tag_capacity);
    }
    if (!has_one_time_key(mac)) {
        return final_with_iv(mac, tag, tag_capacity);
    }
    pm_mac_finish_hash(mac, tag);
    end_running_message(mac);
    return POLYMAC_OK;
}

polymac_status polymac_mac_final(polymac_mac *handle, void *tag, size_t tag_capacity)
{
    return pm_guard(final(pm_mac_inside(handle), tag, tag_capacity));
}

polymac_status polymac_mac_expect(polymac_mac *handle, const void *tag, size_t tag_size)
{
    pm_mac *mac = pm_mac_inside(handle);
    mac->check = PM_CHECK_LOST;
    if (tag_size != mac->tag_size) {
        return POLYMAC_ERR_TAG_SIZE;
    }
    if (tag == NULL) {
        return POLYMAC_ERR_NULL;
    }
    memcpy(mac->expected, tag, tag_size);
    mac->check = PM_CHECK_ARMED;
    return pm_guard(POLYMAC_OK);
}

polymac_status polymac_mac_verify(polymac_mac *handle, const void *tag, size_t tag_size)
{
    uint8_t discarded[POLYMAC_MAX_TAG_SIZE];
    polymac_status status = polymac_mac_expect(handle, tag, tag_size);
    if (status == POLYMAC_OK) {
        status = polymac_mac_final(handle, discarded, sizeof discarded);
    }
    pm_wipe(discarded, sizeof discarded);
    return status;
}
