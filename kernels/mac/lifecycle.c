/* A MAC context's life, for every algorithm and keying. docs/keying.md has the rules. */
#include "mac/context.h"
#include "util/block.h"
#include "util/registers.h"

static inline pm_rule rule_of(const pm_mac *mac)
{
    return mac->key.keying->rule;
}

/* Hands a message that was taken to be whole over to the stream. */
static inline void resume_message(pm_mac *mac)
{
    if (mac->phase == PM_PHASE_SIGNED) {
        pm_key *key = &mac->key;
        mac->phase = PM_PHASE_RUNNING;
        key->whole->resume(pm_mac_state(mac));
        if (pm_keying_is_one_time(key->keying)) {
            pm_key_set_hash(key, key->one_time);
        }
    }
}

static PM_NOINLINE void erase_message(pm_mac *mac)
{
    pm_key *key = &mac->key;
    resume_message(mac);
    mac->phase = PM_PHASE_IDLE;
    pm_stream_restart(pm_mac_stream(mac));
    key->hash->restart(pm_key_hash(key), pm_mac_state(mac));
    if (pm_keying_is_one_time(key->keying)) {
        pm_key_wipe_hash(key);
    }
    pm_guard(POLYMAC_OK);
}

static inline void abandon_message(pm_mac *mac)
{
    if (PM_UNLIKELY(mac->phase != PM_PHASE_IDLE)) {
        erase_message(mac);
    }
}

void polymac_mac_wipe(polymac_mac *handle)
{
    pm_mac *mac = pm_mac_inside(handle);
    abandon_message(mac);
    pm_key_wipe(&mac->key);
    pm_stream_wipe(pm_mac_stream(mac));
    pm_wipe(mac->expected, sizeof mac->expected);
    pm_wipe(mac->last.key, sizeof mac->last.key);
    pm_wipe(mac->last.tag, sizeof mac->last.tag);
    mac->last.keying = NULL;
    mac->check = PM_CHECK_NONE;
    pm_mac_use_keying(mac, mac->key.algorithm->keyings[POLYMAC_KEYING_DEFAULT]);
    pm_guard(POLYMAC_OK);
}

polymac_keying polymac_mac_keying(const polymac_mac *handle)
{
    return pm_mac_inside_const(handle)->key.keying->name;
}

polymac_backend polymac_mac_backend(const polymac_mac *handle)
{
    return pm_features_backend(pm_mac_inside_const(handle)->key.features);
}

/* ---- Keys and ivs ---- */

polymac_status polymac_mac_set_keying(polymac_mac *handle, polymac_keying name)
{
    pm_mac *mac = pm_mac_inside(handle);
    const pm_keying *keying = pm_algorithm_keying(mac->key.algorithm, name);
    if (keying == NULL) {
        return POLYMAC_ERR_KEYING;
    }
    if (keying != mac->key.keying) {
        abandon_message(mac);
        pm_key_wipe(&mac->key);
        pm_mac_use_keying(mac, keying);
    }
    return POLYMAC_OK;
}

/* A one-time key for a whole message's kernel is only copied, unseen. */
static inline polymac_status after_set_key(const pm_key *key)
{
    return key->whole != NULL && !pm_keying_has_iv(key->keying) ? POLYMAC_OK : pm_guard(POLYMAC_OK);
}

static PM_NOINLINE polymac_status set_key_with_rules(pm_mac *mac, const uint8_t *bytes, size_t size)
{
    pm_key *key = &mac->key;
    polymac_status status = pm_keying_check_key(key->keying, key->algorithm, bytes, size);
    if (status != POLYMAC_OK) {
        return status;
    }
    abandon_message(mac);
    mac->check = mac->check == PM_CHECK_SPENT ? PM_CHECK_NONE : mac->check;
    mac->nonce = rule_of(mac) == PM_UNIQUE_IV ? mac->nonce : PM_NONCE_UNUSED;
    /* Most callers pass their key to every init. The same key keeps all that was derived. */
    if (!pm_keying_has_iv(key->keying) || size != key->size || !pm_equal(bytes, key->bytes, size)) {
        pm_key_wipe(key);
        pm_key_set(key, bytes, size);
    }
    return after_set_key(key);
}

/* The usual case is a one-time key that follows one whose message has ended. */
polymac_status polymac_mac_set_key(polymac_mac *handle, const void *bytes, size_t size)
{
    pm_mac *mac = pm_mac_inside(handle);
    pm_key *key = &mac->key;
    if (PM_UNLIKELY(mac->nonce != PM_NONCE_USED || mac->phase != PM_PHASE_IDLE ||
                    mac->check != PM_CHECK_NONE || pm_keying_has_iv(key->keying) ||
                    size != key->size || bytes == NULL)) {
        return set_key_with_rules(mac, bytes, size);
    }
    mac->nonce = PM_NONCE_UNUSED;
    key->keying->set_key(key, bytes, size);
    return after_set_key(key);
}

polymac_status polymac_mac_set_iv(polymac_mac *handle, const void *bytes, size_t size)
{
    pm_mac *mac = pm_mac_inside(handle);
    polymac_status status = pm_keying_read_iv(mac->key.keying, &mac->iv, bytes, size);
    if (status != POLYMAC_OK) {
        return status;
    }
    abandon_message(mac);
    mac->nonce = PM_NONCE_UNUSED;
    return POLYMAC_OK;
}

polymac_status polymac_mac_restart(polymac_mac *handle)
{
    pm_mac *mac = pm_mac_inside(handle);
    if (rule_of(mac) == PM_DROP_IN && mac->nonce == PM_NONCE_USED) {
        return POLYMAC_ERR_KEY_USED;
    }
    abandon_message(mac);
    if (rule_of(mac) == PM_OPTIONAL_IV) {
        mac->nonce = PM_NONCE_UNUSED;
    }
    return POLYMAC_OK;
}

/* ---- Updates ---- */

static PM_NOINLINE polymac_status what_is_missing(const pm_mac *mac)
{
    if (mac->key.size == 0) {
        return POLYMAC_ERR_NO_KEY;
    }
    if (mac->nonce == PM_NONCE_NONE) {
        return POLYMAC_ERR_NO_IV;
    }
    if (rule_of(mac) == PM_OPTIONAL_IV) {
        return POLYMAC_ERR_ORDER;
    }
    return rule_of(mac) == PM_UNIQUE_IV ? POLYMAC_ERR_IV_USED : POLYMAC_ERR_KEY_USED;
}

static inline polymac_status feed_stream(pm_mac *mac, const uint8_t *data, size_t size)
{
    pm_key *key = &mac->key;
    pm_update_hash(key, pm_mac_state(mac), data, size);
    return (key->features & key->hash->unseen_with) != 0 ? POLYMAC_OK : pm_guard(POLYMAC_OK);
}

static PM_NOINLINE polymac_status begin_stream(pm_mac *mac, const uint8_t *data, size_t size)
{
    mac->phase = PM_PHASE_RUNNING;
    mac->was_in_pieces = false;
    if (mac->key.keying->begin != NULL) {
        pm_begin_hash(&mac->key, &mac->iv);
        pm_guard(POLYMAC_OK);
    }
    return size != 0 ? feed_stream(mac, data, size) : POLYMAC_OK;
}

/* The first update, within the key's reach. It may be empty. */
static inline polymac_status begin_message(pm_mac *mac, const uint8_t *data, size_t size)
{
    const pm_whole *whole = mac->key.whole;
    mac->nonce = PM_NONCE_USED;
    mac->phase = PM_PHASE_SIGNED;
    return whole != NULL && !mac->was_in_pieces &&
                   whole->sign(&mac->key, pm_mac_state(mac), data, size, &mac->iv)
               ? POLYMAC_OK
               : begin_stream(mac, data, size);
}

static inline polymac_status continue_message(pm_mac *mac, const uint8_t *data, size_t size)
{
    mac->was_in_pieces = true;
    return feed_stream(mac, data, size);
}

static polymac_status check_ready(const pm_mac *mac)
{
    return mac->phase != PM_PHASE_IDLE || (mac->key.size != 0 && mac->nonce == PM_NONCE_UNUSED)
               ? POLYMAC_OK
               : what_is_missing(mac);
}

static PM_NOINLINE polymac_status update_with_rules(pm_mac *mac, const uint8_t *data, size_t size)
{
    pm_key *key = &mac->key;
    polymac_status status = data == NULL && size != 0 ? POLYMAC_ERR_NULL : check_ready(mac);
    if (status != POLYMAC_OK) {
        return status;
    }
    const uint64_t length = pm_mac_stream(mac)->length;
    const bool is_too_long = mac->phase == PM_PHASE_TOO_LONG ||
                             (size > PM_MAX_MESSAGE_SIZE - length && rule_of(mac) != PM_DROP_IN);
    const size_t taken = is_too_long ? 0 : size;
    if (key->reach != PM_MAX_MESSAGE_SIZE && length + taken > key->reach) {
        key->keying->extend(key, length + taken);
    }
    if (mac->phase == PM_PHASE_IDLE) {
        begin_message(mac, data, taken);
    } else if (taken != 0) {
        resume_message(mac);
        continue_message(mac, data, taken);
    }
    if (is_too_long) {
        resume_message(mac);
        mac->phase = PM_PHASE_TOO_LONG;
    }
    return pm_guard(is_too_long ? POLYMAC_ERR_TOO_LONG : POLYMAC_OK);
}

/* The usual case is some data, within the key's reach. Without a key, nothing is. */
polymac_status polymac_mac_update(polymac_mac *handle, const void *data, size_t size)
{
    pm_mac *mac = pm_mac_inside(handle);
    const uint64_t last_byte = (uint64_t)size - 1;
    if (PM_LIKELY(mac->nonce == PM_NONCE_UNUSED && mac->phase == PM_PHASE_IDLE && data != NULL &&
                  last_byte < mac->key.reach)) {
        return begin_message(mac, data, size);
    }
    if (PM_LIKELY(mac->phase == PM_PHASE_RUNNING && data != NULL &&
                  last_byte < mac->key.reach - pm_mac_stream(mac)->length)) {
        return continue_message(mac, data, size);
    }
    return update_with_rules(mac, data, size);
}

/* ---- Tags ---- */

static inline void end_message(pm_mac *mac, uint8_t *tag)
{
    pm_key *key = &mac->key;
    const bool is_signed = mac->phase == PM_PHASE_SIGNED;
    mac->phase = PM_PHASE_IDLE;
    if (is_signed) {
        pm_wipe(key->one_time, sizeof key->one_time);
        key->whole->finish(pm_mac_state(mac), tag);
    } else {
        key->keying->finish(key, pm_mac_state(mac), &mac->iv, tag);
    }
}

static inline bool repeats_last_iv(const pm_mac *mac)
{
    return mac->last.keying == mac->key.keying && mac->last.iv.size == mac->iv.size &&
           memcmp(mac->last.iv.bytes, mac->iv.bytes, sizeof mac->iv.bytes) == 0;
}

/* Gives out the tag in `last`, and notes what it was made under. */
static inline void release_tag(pm_mac *mac, uint8_t *tag)
{
    pm_record *last = &mac->last;
    last->keying = mac->key.keying;
    last->key_size = mac->key.size;
    last->iv.size = mac->iv.size;
    pm_copy_words_unseen(last->iv.bytes, mac->iv.bytes, sizeof last->iv.bytes);
    pm_copy_words_unseen(last->key, mac->key.bytes, sizeof last->key);
    pm_copy_tag(tag, last->tag, mac->key.tag_size);
}

/* Whether this tag may leave the context, as a signature or as the result of a check. */
static polymac_status judge(const pm_mac *mac, const uint8_t *computed)
{
    const pm_key *key = &mac->key;
    switch (mac->check) {
    case PM_CHECK_ARMED:
        return pm_equal(computed, mac->expected, key->tag_size) ? POLYMAC_OK : POLYMAC_ERR_MISMATCH;
    case PM_CHECK_LOST:
        return POLYMAC_ERR_TAG_LOST;
    case PM_CHECK_SPENT:
        return POLYMAC_ERR_NO_TAG;
    default:
        return repeats_last_iv(mac) && mac->last.key_size == key->size &&
                       pm_equal(mac->last.key, key->bytes, key->size) &&
                       !pm_equal(mac->last.tag, computed, key->tag_size)
                   ? POLYMAC_ERR_IV_REPEATED
                   : POLYMAC_OK;
    }
}

/* The right tag of a forged message must not leak, nor a second one under an iv. */
static PM_NOINLINE polymac_status final_with_rules(pm_mac *mac, void *tag, size_t tag_capacity)
{
    if (tag_capacity < mac->key.tag_size) {
        return POLYMAC_ERR_BUFFER;
    }
    polymac_status status = tag != NULL ? check_ready(mac) : POLYMAC_ERR_NULL;
    if (status != POLYMAC_OK) {
        return status;
    }
    if (mac->phase == PM_PHASE_IDLE) {
        begin_message(mac, NULL, 0);
    }
    const bool is_too_long = mac->phase == PM_PHASE_TOO_LONG;
    uint8_t computed[POLYMAC_MAX_TAG_SIZE];
    end_message(mac, computed);
    status = is_too_long ? POLYMAC_ERR_TOO_LONG : judge(mac, computed);
    if (status == POLYMAC_OK && rule_of(mac) == PM_UNIQUE_IV) {
        pm_copy_tag(mac->last.tag, computed, mac->key.tag_size);
        release_tag(mac, tag);
    } else if (status == POLYMAC_OK) {
        pm_copy_tag(tag, computed, mac->key.tag_size);
    }
    pm_wipe(computed, sizeof computed);
    pm_wipe(mac->expected, sizeof mac->expected);
    mac->check = mac->check != PM_CHECK_NONE ? PM_CHECK_SPENT : PM_CHECK_NONE;
    return status;
}

/* The usual case is a message under way, room for its tag, no check, and a new iv. */
polymac_status polymac_mac_final(polymac_mac *handle, void *tag, size_t tag_capacity)
{
    pm_mac *mac = pm_mac_inside(handle);
    const bool is_signed = mac->phase == PM_PHASE_SIGNED;
    const bool is_recorded = rule_of(mac) == PM_UNIQUE_IV;
    if (PM_UNLIKELY((!is_signed && mac->phase != PM_PHASE_RUNNING) || mac->check != PM_CHECK_NONE ||
                    tag == NULL || tag_capacity < mac->key.tag_size ||
                    (is_recorded && repeats_last_iv(mac)))) {
        return pm_guard(final_with_rules(mac, tag, tag_capacity));
    }
    if (is_recorded) {
        end_message(mac, mac->last.tag);
        release_tag(mac, tag);
    } else {
        end_message(mac, tag);
    }
    return is_signed ? POLYMAC_OK : pm_guard(POLYMAC_OK);
}

polymac_status polymac_mac_expect(polymac_mac *handle, const void *tag, size_t tag_size)
{
    pm_mac *mac = pm_mac_inside(handle);
    mac->check = PM_CHECK_LOST;
    if (tag_size != mac->key.tag_size) {
        return POLYMAC_ERR_TAG_SIZE;
    }
    if (tag == NULL) {
        return POLYMAC_ERR_NULL;
    }
    pm_copy_tag(mac->expected, tag, tag_size);
    mac->check = PM_CHECK_ARMED;
    return pm_guard(POLYMAC_OK);
}

/* A caller who has a call of its own for checking cannot take a signature for a check. */
polymac_status polymac_mac_verify(polymac_mac *handle, const void *tag, size_t tag_size)
{
    pm_mac *mac = pm_mac_inside(handle);
    uint8_t discarded[POLYMAC_MAX_TAG_SIZE];
    polymac_status status = polymac_mac_expect(handle, tag, tag_size);
    if (status == POLYMAC_OK) {
        status = final_with_rules(mac, discarded, sizeof discarded);
    }
    if (mac->check == PM_CHECK_SPENT) {
        mac->check = PM_CHECK_NONE;
    }
    pm_wipe(discarded, sizeof discarded);
    return pm_guard(status);
}
