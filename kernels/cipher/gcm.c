/*
 * The kernels take whole vectors. What is left of the AAD or the text is held back, and the core
 * then keeps the vector of keystream that the held text has begun to use.
 *
 * AAD of up to a block waits as the core's lead, and shares the reduction of a short text.
 */
#include "cipher/gcm.h"

#include "cipher/xor.h"
#include "hash/binary.h"
#include "util/big_endian.h"
#include "util/block.h"
#include "util/registers.h"
#include "util/secret.h"

enum {
    BLOCK = PM_AES_BLOCK_SIZE,
    USUAL_IV_SIZE = 12
};

void pm_gcm_init(pm_gcm_key *key, pm_features features)
{
    /* A stitched loop needs both kinds of instruction. */
    key->features = (features & PM_CLMUL) != 0 ? features : 0;
    key->kernel = pm_gcm_select(key->features);
    key->hash = pm_ghash_select(features);
}

void pm_gcm_set_key(pm_gcm_key *key, const uint8_t *bytes, size_t size)
{
    uint8_t block[BLOCK] = {0};
    pm_aes_set_key(key->features, &key->tables.aes, bytes, size);
    pm_aes_encrypt(key->features, &key->tables.aes, block, block, 1);
    pm_ghash_set_key(key->hash, &key->tables.hash, block);
    pm_wipe(block, BLOCK);
}

void pm_gcm_reset(pm_gcm_message *message)
{
    pm_wipe(message->core.sum, BLOCK);
    pm_wipe(message->core.keystream, sizeof message->core.keystream);
}

/* ---- The hash ---- */

static size_t held_blocks_size(const pm_gcm_message *message)
{
    return (message->held_size + BLOCK - 1) & ~(size_t)(BLOCK - 1);
}

/* Before any kernel that knows nothing of the lead. */
static inline void absorb_lead(const pm_gcm_key *key, pm_gcm_message *message)
{
    if (message->has_lead) {
        key->hash->absorb_fresh(&key->tables.hash, message->core.sum, message->core.lead, BLOCK);
        pm_wipe(message->core.lead, BLOCK);
        message->has_lead = false;
    }
}

static void absorb_held(const pm_gcm_key *key, pm_gcm_message *message)
{
    absorb_lead(key, message);
    key->hash->absorb_fresh(&key->tables.hash, message->core.sum, message->core.held,
                            held_blocks_size(message));
    message->held_size = 0;
}

static inline void absorb_vectors(const pm_gcm_key *key, pm_gcm_message *message,
                                  const uint8_t *data, size_t size)
{
    if (size == 0) {
        return;
    }
    if (message->has_lead && size <= PM_GCM_MAX_RUN) {
        key->kernel->hash(&message->core, data, size, &key->tables);
        message->has_lead = false;
    } else {
        absorb_lead(key, message);
        key->hash->absorb(&key->tables.hash, message->core.sum, data, size);
    }
}

static inline void hold_aad(pm_gcm_message *message, const uint8_t *aad, size_t size)
{
    pm_store_block(message->core.held, pm_load_short(aad, size));
    message->held_size = (uint32_t)size;
}

static PM_NOINLINE void absorb_aad(const pm_gcm_key *key, pm_gcm_message *message,
                                   const uint8_t *aad, size_t size)
{
    if (message->held_size != 0) {
        for (; size != 0 && message->held_size != BLOCK; size--) {
            message->core.held[message->held_size++] = *aad++;
        }
        if (size == 0) {
            return;
        }
        absorb_held(key, message);
    }
    size_t left = size % BLOCK;
    if (size != left) {
        key->hash->absorb(&key->tables.hash, message->core.sum, aad, size - left);
    }
    hold_aad(message, aad + size - left, left);
}

void pm_gcm_aad(const pm_gcm_key *key, pm_gcm_message *message, const uint8_t *aad, size_t size)
{
    message->aad_size += size;
    if (PM_LIKELY(message->held_size == 0 && size <= BLOCK)) {
        hold_aad(message, aad, size);
    } else {
        absorb_aad(key, message, aad, size);
    }
}

static inline void end_aad(const pm_gcm_key *key, pm_gcm_message *message)
{
    if (message->held_size == 0) {
        return;
    }
    if (PM_LIKELY(message->aad_size <= BLOCK && key->kernel->hash != NULL)) {
        pm_copy_block(message->core.lead, message->core.held);
        message->has_lead = true;
        message->held_size = 0;
    } else {
        absorb_held(key, message);
    }
}

/* ---- The start and the end ---- */

static PM_NOINLINE void hash_iv(const pm_gcm_key *key, pm_gcm_message *message, const uint8_t *iv,
                                size_t iv_size)
{
    static const uint8_t no_pad[BLOCK];
    pm_gcm_core *core = &message->core;
    absorb_aad(key, message, iv, iv_size);
    pm_ghash_finish(key->hash, &key->tables.hash, core->sum, core->held, held_blocks_size(message),
                    0, iv_size, no_pad, core->counter);
    message->held_size = 0;
}

void pm_gcm_start(const pm_gcm_key *key, pm_gcm_message *message, const uint8_t *iv, size_t iv_size)
{
    memset(message->core.sum, 0, BLOCK);
    memset(message->core.lead, 0, BLOCK);
    message->aad_size = 0;
    message->text_size = 0;
    message->held_size = 0;
    message->has_lead = false;
    if (PM_LIKELY(iv_size == USUAL_IV_SIZE)) {
        pm_store_block(message->core.counter, pm_ghash_first_counter(iv));
    } else {
        hash_iv(key, message, iv, iv_size);
    }
}

static PM_NOINLINE void write_tag_portably(const pm_gcm_key *key, pm_gcm_message *message,
                                           uint8_t *tag)
{
    pm_gcm_core *core = &message->core;
    pm_aes_encrypt(key->features, &key->tables.aes, core->keystream, core->counter, 1);
    pm_ghash_finish(key->hash, &key->tables.hash, core->sum, core->held, held_blocks_size(message),
                    message->aad_size, message->text_size, core->keystream, tag);
}

/* The hash still lacks these whole vectors, and then what is held. */
static inline void write_tag(const pm_gcm_key *key, pm_gcm_message *message, const uint8_t *data,
                             size_t size, uint8_t *tag)
{
    pm_gcm_core *core = &message->core;
    size_t held = held_blocks_size(message);
    if (PM_UNLIKELY(size + held + BLOCK > PM_GCM_MAX_RUN || key->kernel->finish == NULL)) {
        absorb_vectors(key, message, data, size);
        size = 0;
    }
    if (PM_UNLIKELY(key->kernel->finish == NULL)) {
        write_tag_portably(key, message, tag);
        return;
    }
    pm_store_block(core->held + held, (pm_wide){pm_reverse_bytes(8 * message->aad_size),
                                                pm_reverse_bytes(8 * message->text_size)});
    key->kernel->finish(core, data, size, &key->tables, (size_t)key->tables.aes.rounds,
                        held + BLOCK);
    pm_copy_block(tag, core->sum);
}

void pm_gcm_finish(const pm_gcm_key *key, pm_gcm_message *message, uint8_t tag[PM_GHASH_BLOCK])
{
    write_tag(key, message, NULL, 0, tag);
    pm_gcm_reset(message);
}

/* ---- The text ---- */

/* Ciphertext that starts a vector and does not fill it. */
static inline void hold_ciphertext(pm_gcm_message *message, const uint8_t *in, size_t size)
{
    size_t at = 0;
    for (; size - at >= BLOCK; at += BLOCK) {
        pm_copy_block(message->core.held + at, in + at);
    }
    if (at != size) {
        pm_store_block(message->core.held + at, pm_load_short(in + at, size - at));
    }
    message->held_size = (uint32_t)size;
}

/* The same for text in either direction, which takes the kept keystream. */
static PM_NOINLINE void hold_text(pm_gcm_message *message, bool decrypt, uint8_t *out,
                                  const uint8_t *in, size_t size)
{
    uint8_t *held = message->core.held;
    const uint8_t *keystream = message->core.keystream;
    size_t at = 0;
    message->held_size = (uint32_t)size;
    for (; size - at >= BLOCK; at += BLOCK) {
        if (decrypt) {
            pm_copy_block(held + at, in + at);
        }
        pm_xor(out + at, in + at, keystream + at, BLOCK);
        if (!decrypt) {
            pm_copy_block(held + at, out + at);
        }
    }
    if (at != size) {
        size_t part = size - at;
        pm_wide read = pm_load_short(in + at, part);
        pm_wide written = pm_binary_add(read, pm_load_short(keystream + at, part));
        pm_store_short(out + at, written, part);
        pm_store_block(held + at, decrypt ? read : written);
    }
    pm_clear_dead_registers();
}

/* Text that follows held text. Returns how much of it the kept keystream covered. */
static PM_NOINLINE size_t continue_vector(const pm_gcm_key *key, pm_gcm_message *message,
                                          const pm_aead_text *text)
{
    pm_gcm_core *core = &message->core;
    size_t start = message->held_size;
    size_t room = key->kernel->vector - start;
    size_t taken = text->size < room ? text->size : room;
    memset(core->held + start, 0, room);
    for (size_t i = 0; i < taken; i++) {
        uint8_t read = text->in[i];
        text->out[i] = read ^ core->keystream[start + i];
        core->held[start + i] = text->decrypt ? read : text->out[i];
    }
    pm_clear_dead_registers();
    message->held_size += (uint32_t)taken;
    if (taken == room) {
        absorb_held(key, message);
    }
    return taken;
}

/* Bytes of a text that are encrypted or decrypted, and that are hashed. */
typedef struct progress {
    size_t done;
    size_t hashed;
} progress;

/* The hash takes ciphertext, so in encrypting it runs one batch behind the cipher. */
static PM_NOINLINE progress stitch(const pm_gcm_key *key, pm_gcm_message *message,
                                   const pm_aead_text *text, size_t from)
{
    const pm_gcm_kernel *kernel = key->kernel;
    pm_gcm_core *core = &message->core;
    size_t rounds = (size_t)key->tables.aes.rounds;
    size_t ahead = text->decrypt ? 0 : kernel->batch;
    size_t size = ((text->size - from) & ~(kernel->batch - 1)) - ahead;
    uint8_t *out = text->out + from;
    const uint8_t *in = text->in + from;
    absorb_lead(key, message);
    if (ahead != 0) {
        kernel->crypt(core, out, in, ahead, &key->tables, rounds);
        core->block += ahead / BLOCK;
    }
    kernel->stitched[rounds / 2 - 5](core, out + ahead, in + ahead, size, &key->tables,
                                     text->decrypt ? in : out);
    core->block += size / BLOCK;
    return (progress){from + ahead + size, from + size};
}

/* Takes the text from byte `from`, which starts a vector. With a tag, that ends the message. */
static inline void take_text(const pm_gcm_key *key, pm_gcm_message *message,
                             const pm_aead_text *text, size_t from, uint8_t *tag)
{
    const pm_gcm_kernel *kernel = key->kernel;
    progress at = {from, from};
    if (text->size - from >= (text->decrypt ? 1 : 2) * kernel->batch &&
        kernel->stitched[0] != NULL) {
        at = stitch(key, message, text, from);
    }
    size_t ragged = (text->size - from) & (kernel->vector - 1);
    size_t whole = text->size - ragged;
    if (text->decrypt && tag != NULL) {
        hold_ciphertext(message, text->in + whole, ragged);
        write_tag(key, message, text->in + at.hashed, whole - at.hashed, tag);
    } else if (text->decrypt) {
        absorb_vectors(key, message, text->in + at.hashed, whole - at.hashed);
    }
    if (at.done != text->size) {
        kernel->crypt(&message->core, text->out + at.done, text->in + at.done, text->size - at.done,
                      &key->tables, (size_t)key->tables.aes.rounds);
    }
    if (!text->decrypt && tag == NULL) {
        absorb_vectors(key, message, text->out + at.hashed, whole - at.hashed);
    }
    if (ragged != 0) {
        hold_text(message, text->decrypt, text->out + whole, text->in + whole, ragged);
    }
    if (!text->decrypt && tag != NULL) {
        write_tag(key, message, text->out + at.hashed, whole - at.hashed, tag);
    }
}

void pm_gcm_text(const pm_gcm_key *key, pm_gcm_message *message, const pm_aead_text *text)
{
    size_t taken = 0;
    if (PM_LIKELY(message->text_size == 0)) {
        end_aad(key, message);
    } else if (message->held_size != 0) {
        taken = continue_vector(key, message, text);
    }
    message->core.block = 1 + (message->text_size + taken) / BLOCK;
    message->text_size += text->size;
    if (PM_LIKELY(taken != text->size)) {
        take_text(key, message, text, taken, NULL);
    }
}

void pm_gcm_finish_with(const pm_gcm_key *key, pm_gcm_message *message, const pm_aead_text *text,
                        uint8_t tag[PM_GHASH_BLOCK])
{
    end_aad(key, message);
    message->core.block = 1;
    message->text_size = text->size;
    take_text(key, message, text, 0, tag);
    pm_gcm_reset(message);
}
