/* Signing and verifying a whole message in one call, under a prepared key or a plain one. */
#include "hash/poly1305.h"
#include "mac/key.h"
#include "select/select.h"
#include "util/block.h"
#include "util/registers.h"

enum {
    PARTS_AT = (sizeof(pm_key) + 63) / 64 * 64,
    KEY_ROOM = PARTS_AT + PM_MAX_CIPHER_SIZE + PM_MAX_HASH_KEY
};

_Static_assert(KEY_ROOM <= sizeof(polymac_key), "the public key is too small");

/* A call's arguments. It checks `expected` if `verifies` is set, and else writes to `out`. */
typedef struct request {
    const void *iv;
    size_t iv_size;
    const uint8_t *message;
    size_t size;
    bool verifies;
    uint8_t *out;
    const uint8_t *expected;
    size_t tag_size;
} request;

static inline polymac_status check(const polymac_algorithm *algorithm, const pm_keying *keying,
                                   const request *call, pm_iv *iv)
{
    polymac_status status = POLYMAC_OK;
    if (call->iv_size != 0 || keying->rule == PM_OPTIONAL_IV) {
        status = pm_keying_read_iv(keying, iv, call->iv, call->iv_size);
    } else if (keying->rule == PM_UNIQUE_IV) {
        status = POLYMAC_ERR_NO_IV;
    }
    if (PM_UNLIKELY(status != POLYMAC_OK)) {
        return status;
    }
    if (call->verifies ? call->tag_size != algorithm->tag_size
                       : call->tag_size < algorithm->tag_size) {
        return call->verifies ? POLYMAC_ERR_TAG_SIZE : POLYMAC_ERR_BUFFER;
    }
    if ((call->message == NULL && call->size != 0) ||
        (call->verifies ? call->expected : call->out) == NULL) {
        return POLYMAC_ERR_NULL;
    }
    const uint64_t length = call->size;
    return length <= PM_MAX_MESSAGE_SIZE || keying->rule == PM_DROP_IN ? POLYMAC_OK
                                                                       : POLYMAC_ERR_TOO_LONG;
}

static PM_NOINLINE polymac_status compare(const uint8_t *expected, uint8_t *computed, size_t size)
{
    bool match = pm_equal(computed, expected, size);
    pm_wipe(computed, size);
    return pm_guard(match ? POLYMAC_OK : POLYMAC_ERR_MISMATCH);
}

/* The message's state is on the stack, with its stream behind it. */
static PM_NOINLINE void stream_through(pm_key *key, const uint8_t *data, size_t size,
                                       const pm_iv *iv, uint8_t *tag)
{
    _Alignas(64) uint8_t room[PM_MAX_HASH_STATE + sizeof(pm_stream)];
    pm_hash_state *state = (pm_hash_state *)(void *)room;
    pm_stream *stream = pm_stream_after(key->hash, state);
    pm_stream_init(stream);
    key->hash->start(pm_key_hash(key), state);
    pm_begin_hash(key, iv);
    if (size != 0) {
        pm_update_hash(key, state, data, size);
    }
    key->keying->finish(key, state, iv, tag);
    pm_stream_wipe(stream);
    pm_guard(POLYMAC_OK);
}

/* It needs no further guard. */
static PM_ALWAYS_INLINE polymac_status answer(pm_key *key, const pm_iv *iv, const request *call)
{
    _Alignas(64) uint8_t room[PM_MAX_WHOLE_STATE];
    uint8_t computed[POLYMAC_MAX_TAG_SIZE];
    pm_hash_state *state = (pm_hash_state *)(void *)room;
    uint8_t *tag = call->verifies ? computed : call->out;
    if (key->whole != NULL && key->whole->sign(key, state, call->message, call->size, iv)) {
        key->whole->finish(state, tag);
    } else {
        stream_through(key, call->message, call->size, iv, tag);
    }
    return call->verifies ? compare(call->expected, computed, call->tag_size) : POLYMAC_OK;
}

/* Expands a key only as far as this message needs. */
static PM_NOINLINE polymac_status answer_with_own_key(const polymac_algorithm *algorithm,
                                                      const pm_keying *keying, pm_features features,
                                                      const void *bytes, size_t size,
                                                      const pm_iv *iv, request call)
{
    _Alignas(64) uint8_t room[KEY_ROOM];
    pm_key *key = (pm_key *)(void *)room;
    pm_key_init(key, algorithm, keying, features, PARTS_AT, true);
    pm_key_set(key, bytes, size);
    if (call.size > key->reach && keying->extend != NULL) {
        keying->extend(key, call.size);
    }
    polymac_status status = answer(key, iv, &call);
    pm_key_wipe(key);
    return pm_guard(status);
}

/* ---- Prepared keys ---- */

polymac_status polymac_key_init(polymac_key *handle, const polymac_algorithm *algorithm,
                                polymac_keying name, const void *bytes, size_t size,
                                polymac_backend ceiling)
{
    pm_key *key = (pm_key *)(void *)handle;
    *key = (pm_key){0};
    polymac_status status = algorithm != NULL
                                ? polymac_algorithm_check_key(algorithm, name, bytes, size)
                                : POLYMAC_ERR_NULL;
    if (status != POLYMAC_OK) {
        return status;
    }
    const pm_keying *keying = pm_algorithm_keying(algorithm, name);
    if (!pm_keying_has_iv(keying)) {
        return POLYMAC_ERR_ONE_TIME_KEY;
    }
    pm_key_init(key, algorithm, keying, pm_features_select(ceiling), PARTS_AT, true);
    pm_key_set(key, bytes, size);
    if (key->reach != PM_MAX_MESSAGE_SIZE) {
        keying->extend(key, PM_MAX_MESSAGE_SIZE);
    }
    if (key->hash_is_keyed && key->hash->complete != NULL) {
        key->hash->complete(pm_key_hash(key));
    }
    key->is_complete = true;
    return pm_guard(POLYMAC_OK);
}

void polymac_key_wipe(polymac_key *handle)
{
    pm_key_wipe((pm_key *)(void *)handle);
    pm_guard(POLYMAC_OK);
}

static PM_ALWAYS_INLINE polymac_status answer_prepared(const polymac_key *handle,
                                                       const request *call)
{
    /* What could grow a key leaves a complete one alone. */
    pm_key *key = (pm_key *)(void *)handle;
    pm_iv iv;
    polymac_status status =
        key->size != 0 ? check(key->algorithm, key->keying, call, &iv) : POLYMAC_ERR_NO_KEY;
    if (PM_UNLIKELY(status != POLYMAC_OK)) {
        return status;
    }
    return key->hash_is_keyed ? answer(key, &iv, call)
                              : answer_with_own_key(key->algorithm, key->keying, key->features,
                                                    key->bytes, key->size, &iv, *call);
}

polymac_status polymac_key_sign(const polymac_key *key, const void *iv, size_t iv_size,
                                const void *message, size_t message_size, void *tag,
                                size_t tag_capacity)
{
    return answer_prepared(
        key, &(request){iv, iv_size, message, message_size, false, tag, NULL, tag_capacity});
}

polymac_status polymac_key_verify(const polymac_key *key, const void *iv, size_t iv_size,
                                  const void *message, size_t message_size, const void *tag,
                                  size_t tag_size)
{
    return answer_prepared(
        key, &(request){iv, iv_size, message, message_size, true, NULL, tag, tag_size});
}

/* ---- Plain keys ---- */

static inline polymac_status answer_plain(const polymac_algorithm *algorithm, const void *bytes,
                                          size_t size, const request *call)
{
    if (algorithm == NULL) {
        return POLYMAC_ERR_NULL;
    }
    const pm_keying *keying = algorithm->keyings[POLYMAC_KEYING_DEFAULT];
    pm_iv iv;
    polymac_status status = pm_keying_check_key(keying, algorithm, bytes, size);
    status = status == POLYMAC_OK ? check(algorithm, keying, call, &iv) : status;
    if (PM_UNLIKELY(status != POLYMAC_OK)) {
        return status;
    }
    const pm_features features = pm_features_select(POLYMAC_BACKEND_AUTO);
    if (keying->rule != PM_DROP_IN) {
        return answer_with_own_key(algorithm, keying, features, bytes, size, &iv, *call);
    }
    pm_poly1305_message message;
    pm_poly1305(pm_prime_kernels(algorithm->shape.prime, features), bytes, &message, call->message,
                call->size);
    if (call->verifies) {
        status = compare(call->expected, message.tag, sizeof message.tag);
    } else {
        pm_copy_words_unseen(call->out, message.tag, sizeof message.tag);
    }
    pm_poly1305_wipe(&message);
    return status;
}

polymac_status polymac_sign(const polymac_algorithm *algorithm, const void *key, size_t key_size,
                            const void *iv, size_t iv_size, const void *message,
                            size_t message_size, void *tag, size_t tag_capacity)
{
    return answer_plain(
        algorithm, key, key_size,
        &(request){iv, iv_size, message, message_size, false, tag, NULL, tag_capacity});
}

polymac_status polymac_verify(const polymac_algorithm *algorithm, const void *key, size_t key_size,
                              const void *iv, size_t iv_size, const void *message,
                              size_t message_size, const void *tag, size_t tag_size)
{
    return answer_plain(algorithm, key, key_size,
                        &(request){iv, iv_size, message, message_size, true, NULL, tag, tag_size});
}
