/*
 * The kernels take whole vectors. What is left of the AAD or the text is held back, and the core
 * then keeps the vector of keystream that the held text has begun to use.
 *
 * AAD of up to a block waits as the core's lead, which the first kernel on a short text takes in.
 */
#include "cipher/gcm.h"

#include "cipher/xor.h"
#include "hash/binary.h"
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
static inline void absorb_lead(const pm_gcm_key *key, pm_gcm_core *core)
{
    if (core->has_lead) {
        key->hash->absorb_fresh(&key->tables.hash, core->sum, core->lead, BLOCK);
        pm_wipe(core->lead, BLOCK);
        core->has_lead = false;
    }
}

static void absorb_held(const pm_gcm_key *key, pm_gcm_message *message)
{
    key->hash->absorb_fresh(&key->tables.hash, message->core.sum, message->core.held,
                            held_blocks_size(message));
    message->held_size = 0;
}

static PM_NOINLINE void absorb_aad(const pm_gcm_key *key, pm_gcm_message *message,
                                   const uint8_t *aad, size_t size)
{
    pm_gcm_core *core = &message->core;
    if (core->has_lead) {
        pm_copy_block(core->held, core->lead);
        pm_wipe(core->lead, BLOCK);
        core->has_lead = false;
        message->held_size = (size_t)core->aad_size - size;
    }
    if (message->held_size != 0) {
        for (; size != 0 && message->held_size != BLOCK; size--) {
            core->held[message->held_size++] = *aad++;
        }
        if (size == 0) {
            return;
        }
        absorb_held(key, message);
    }
    size_t left = size % BLOCK;
    if (size != left) {
        key->hash->absorb(&key->tables.hash, core->sum, aad, size - left);
    }
    pm_store_block(core->held, pm_load_short(aad + size - left, left));
    message->held_size = left;
}

void pm_gcm_aad(const pm_gcm_key *key, pm_gcm_message *message, const uint8_t *aad, size_t size)
{
    pm_gcm_core *core = &message->core;
    core->aad_size += size;
    if (PM_LIKELY(core->aad_size == size && size <= BLOCK)) {
        pm_store_block(core->lead, pm_load_short(aad, size));
        core->has_lead = true;
    } else {
        absorb_aad(key, message, aad, size);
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
    message->core.aad_size = 0;
    message->core.text_size = 0;
    message->core.has_lead = false;
    message->held_size = 0;
    if (PM_LIKELY(iv_size == USUAL_IV_SIZE)) {
        pm_store_block(message->core.counter, pm_ghash_first_counter(iv));
    } else {
        hash_iv(key, message, iv, iv_size);
    }
}

void pm_gcm_finish(const pm_gcm_key *key, pm_gcm_message *message, uint8_t tag[PM_GHASH_BLOCK])
{
    absorb_lead(key, &message->core);
    key->kernel->finish(&message->core, tag, &key->tables, held_blocks_size(message),
                        (size_t)key->tables.aes.rounds);
    pm_gcm_reset(message);
}

/* ---- The text ---- */

/* Text that starts a vector and does not fill it. It takes the kept keystream. */
static PM_NOINLINE void hold_text(pm_gcm_message *message, bool decrypt, uint8_t *out,
                                  const uint8_t *in, size_t size)
{
    uint8_t *held = message->core.held;
    const uint8_t *keystream = message->core.keystream;
    size_t at = 0;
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
    if (text->decrypt) {
        memcpy(core->held + start, text->in, taken);
    }
    pm_xor(text->out, text->in, core->keystream + start, taken);
    if (!text->decrypt) {
        memcpy(core->held + start, text->out, taken);
    }
    message->held_size += taken;
    if (taken == room) {
        absorb_held(key, message);
    }
    return taken;
}

/* The hash takes ciphertext, so in encrypting it runs one batch behind the cipher. */
static size_t stitch(const pm_gcm_key *key, pm_gcm_core *core, const pm_aead_text *text)
{
    const pm_gcm_kernel *kernel = key->kernel;
    const size_t rounds = (size_t)key->tables.aes.rounds;
    const size_t ahead = text->decrypt ? 0 : kernel->batch;
    const size_t size = (text->size & ~(kernel->batch - 1)) - ahead;
    absorb_lead(key, core);
    if (ahead != 0) {
        kernel->crypt_batch(core, text->out, text->in, &key->tables, rounds);
        core->block += ahead / BLOCK;
    }
    kernel->stitched[rounds / 2 - 5](core, text->out + ahead, text->in + ahead, size, &key->tables,
                                     text->decrypt ? text->in : text->out);
    core->block += size / BLOCK;
    if (ahead != 0) {
        key->hash->absorb(&key->tables.hash, core->sum, text->out + size, ahead);
    }
    return ahead + size;
}

/* At most a run, which starts a vector. */
static inline void take_run(const pm_gcm_key *key, pm_gcm_message *message, bool decrypt,
                            uint8_t *out, const uint8_t *in, size_t size)
{
    const pm_gcm_kernel *kernel = key->kernel;
    const size_t left = size & (kernel->vector - 1);
    message->held_size = left;
    kernel->run[decrypt](&message->core, out, in, size, &key->tables,
                         (size_t)key->tables.aes.rounds);
    message->core.has_lead = false;
    if (left != 0 && kernel->end[0] == NULL) {
        hold_text(message, decrypt, out + size - left, in + size - left, left);
    }
}

static inline void skip(pm_aead_text *text, size_t size)
{
    *text = (pm_aead_text){text->decrypt, text->out + size, text->in + size, text->size - size};
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it is written through the structure. */
static PM_NOINLINE void take_any_text(const pm_gcm_key *key, pm_gcm_message *message, bool decrypt,
                                      uint8_t *out, const uint8_t *in, size_t size)
{
    pm_gcm_core *core = &message->core;
    pm_aead_text text = {decrypt, out, in, size};
    if (message->held_size != 0 && core->text_size == 0) {
        absorb_held(key, message);
    } else if (message->held_size != 0) {
        skip(&text, continue_vector(key, message, &text));
    }
    core->text_size += size;
    core->block = 1 + (core->text_size - text.size) / BLOCK;
    if (text.size >= key->kernel->stitched_from[decrypt]) {
        skip(&text, stitch(key, core, &text));
    }
    while (text.size != 0) {
        const size_t run = text.size < PM_GCM_MAX_RUN ? text.size : PM_GCM_MAX_RUN;
        take_run(key, message, decrypt, text.out, text.in, run);
        core->block += PM_GCM_MAX_RUN / BLOCK;
        skip(&text, run);
    }
}

void pm_gcm_text(const pm_gcm_key *key, pm_gcm_message *message, bool decrypt, uint8_t *out,
                 const uint8_t *in, size_t size)
{
    pm_gcm_core *core = &message->core;
    if (PM_UNLIKELY(message->held_size != 0 || size > PM_GCM_MAX_RUN)) {
        take_any_text(key, message, decrypt, out, in, size);
        return;
    }
    core->block = 1 + core->text_size / BLOCK;
    core->text_size += size;
    take_run(key, message, decrypt, out, in, size);
}

void pm_gcm_finish_with(const pm_gcm_key *key, pm_gcm_message *message, const pm_aead_text *text,
                        uint8_t tag[PM_GHASH_BLOCK])
{
    pm_gcm_core *core = &message->core;
    pm_gcm_crypt *end = key->kernel->end[text->decrypt];
    const uint8_t *in = pm_aead_untangle(text->out, text->in, text->size);
    const size_t last = text->size % PM_GCM_MAX_RUN;
    const size_t before = text->size - last;
    if (end == NULL || last == 0 || last > PM_GCM_MAX_RUN - BLOCK) {
        if (text->size != 0) {
            pm_gcm_text(key, message, text->decrypt, text->out, in, text->size);
        }
        pm_gcm_finish(key, message, tag);
        return;
    }
    if (PM_UNLIKELY(before != 0 || message->held_size != 0)) {
        take_any_text(key, message, text->decrypt, text->out, in, before);
    }
    core->block = 1 + before / BLOCK;
    core->text_size = text->size;
    end(core, text->out + before, in + before, last, &key->tables, (size_t)key->tables.aes.rounds);
    pm_copy_block(tag, core->sum);
    pm_gcm_reset(message);
}
