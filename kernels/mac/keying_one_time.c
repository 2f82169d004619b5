/* The keyings in which each message has a hash key of its own: `raw`, `nonce` and the drop-in's. */
#include "hash/poly1305.h"
#include "hash/two_level.h"
#include "mac/derive.h"
#include "mac/keying.h"

static uint8_t *pad_of(pm_key *key)
{
    return key->one_time + sizeof key->one_time - key->tag_size;
}

/* The bytes are the hash key, then the pad. */
static void set_one_time_key(pm_key *key, const uint8_t *bytes, size_t size)
{
    pm_copy_tag(pad_of(key), bytes + size - key->tag_size, key->tag_size);
    pm_key_set_hash(key, bytes);
}

static void finish_one_time(pm_key *key, pm_hash_state *state, const pm_iv *iv, uint8_t *tag)
{
    (void)iv;
    pm_finish_hash(key, state, pad_of(key), tag);
    pm_key_wipe_hash(key);
}

typedef void key_setter(pm_key *key, const uint8_t *bytes, size_t size);

/* Poly1305's block counter is 0, as in RFC 8439 section 2.6. */
static PM_NOINLINE void derive_and_set(pm_key *key, const pm_iv *iv, key_setter *set)
{
    const bool is_rfc8439 = key->algorithm->shape.prime == pm_poly1305_shape.prime;
    const uint32_t counter = is_rfc8439 ? 0 : pm_counter_for(key, PM_FOR_ONE_TIME_KEY);
    uint8_t spare[PM_CHACHA20_BLOCK_SIZE];
    set(key, pm_derive_anew(key, counter, iv, spare),
        key->algorithm->hash_key_size + key->tag_size);
    pm_wipe(spare, sizeof spare);
    pm_guard(POLYMAC_OK);
}

static inline void set_key_of_iv(pm_key *key, const pm_iv *iv, key_setter *set)
{
    const uint8_t *block = pm_batch_find_short(key, iv);
    if (block != NULL) {
        set(key, block, key->algorithm->hash_key_size + key->tag_size);
    } else {
        derive_and_set(key, iv, set);
    }
}

static void begin_nonce(pm_key *key, const pm_iv *iv)
{
    set_key_of_iv(key, iv, set_one_time_key);
}

/* ---- Keys for a pm_whole_kernel. They reach the hash only if a message takes the stream. ---- */

static void keep_key(pm_key *key, const uint8_t *bytes, size_t size)
{
    (void)size;
    pm_copy_words_unseen(key->one_time, bytes, PM_WHOLE_KEY_SIZE);
}

static inline void keep_key_of_any_iv(pm_key *key, const pm_iv *iv)
{
    if (pm_keying_has_iv(key->keying)) {
        set_key_of_iv(key, iv, keep_key);
    }
}

static void begin_kept(pm_key *key, const pm_iv *iv)
{
    keep_key_of_any_iv(key, iv);
    pm_key_set_hash(key, key->one_time);
}

static pm_poly1305_message *poly1305_message(pm_hash_state *state)
{
    return (pm_poly1305_message *)(void *)&((pm_horner_state *)state)->h;
}

static bool sign_poly1305(pm_key *key, pm_hash_state *state, const uint8_t *data, size_t size,
                          const pm_iv *iv)
{
    (void)iv;
    pm_poly1305_message *message = poly1305_message(state);
    message->stream.length = size;
    pm_poly1305(((pm_horner_key *)pm_key_hash(key))->powers.kernels, key->one_time, message, data,
                size);
    return true;
}

static bool sign_rfc8439(pm_key *key, pm_hash_state *state, const uint8_t *data, size_t size,
                         const pm_iv *iv)
{
    set_key_of_iv(key, iv, keep_key);
    return sign_poly1305(key, state, data, size, iv);
}

static void finish_poly1305(pm_hash_state *state, uint8_t *tag)
{
    pm_poly1305_message *message = poly1305_message(state);
    message->stream.length = 0;
    pm_copy_words_unseen(tag, message->tag, sizeof message->tag);
    pm_poly1305_wipe(message);
}

/* The tail's padding covers its mark and the tag. */
static void resume_poly1305(pm_hash_state *state)
{
    pm_stream *stream = &poly1305_message(state)->stream;
    pm_stream_adopt(stream, (size_t)(stream->length % PM_POLY1305_BLOCK));
}

static bool sign_4hash(pm_key *key, pm_hash_state *state, const uint8_t *data, size_t size,
                       const pm_iv *iv)
{
    const pm_kernels *kernels = pm_two_level_kernels_of(pm_key_hash(key));
    if (!pm_two_level_takes(kernels, size)) {
        return false;
    }
    keep_key_of_any_iv(key, iv);
    pm_two_level_sign(kernels, state, data, size, key->one_time);
    return true;
}

static const pm_whole poly1305 = {
    .sign = sign_poly1305, .finish = finish_poly1305, .resume = resume_poly1305};
static const pm_whole rfc8439 = {
    .sign = sign_rfc8439, .finish = finish_poly1305, .resume = resume_poly1305};
static const pm_whole four_hash = {
    .sign = sign_4hash, .finish = pm_two_level_take_tag, .resume = pm_two_level_resume};

/* ---- The keyings ---- */

#define RAW .name = POLYMAC_KEYING_RAW, .rule = PM_ONE_TIME_KEY, .finish = finish_one_time
#define NONCE                                                                                      \
    PM_FROM_NONCE(POLYMAC_KEYING_NONCE), .set_key = pm_batch_set_key, .finish = finish_one_time
#define KEPT(kernel) .whole = &(kernel), .begin = begin_kept

const pm_keying pm_keying_raw = {RAW, .set_key = set_one_time_key};
const pm_keying pm_keying_raw_poly1305 = {RAW, KEPT(poly1305), .set_key = keep_key};
const pm_keying pm_keying_raw_4hash = {RAW, KEPT(four_hash), .set_key = keep_key};
const pm_keying pm_keying_nonce = {NONCE, .begin = begin_nonce};
const pm_keying pm_keying_rfc8439 = {NONCE, KEPT(rfc8439)};
const pm_keying pm_keying_nonce_4hash = {NONCE, KEPT(four_hash)};
const pm_keying pm_keying_drop_in = {
    .rule = PM_DROP_IN, KEPT(poly1305), .set_key = keep_key, .finish = finish_one_time};
