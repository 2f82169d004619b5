/*
 * AES-GCM-SIV (RFC 8452). The key and the nonce give each message a key for POLYVAL and one for
 * AES. The tag is the encrypted hash of the AAD and the plaintext, and is also the first counter.
 */
#include "cipher/aead.h"
#include "cipher/siv_kernel.h"
#include "hash/binary.h"
#include "hash/polyval.h"
#include "util/block.h"
#include "util/registers.h"

enum {
    BLOCK = PM_AES_BLOCK_SIZE,
    /* Decrypted text is hashed in pieces of this size, while it is in the L1 cache. */
    PIECE_SIZE = 16384
};

#define TOP_BIT (UINT64_C(1) << 63)

typedef struct PM_MAY_ALIAS siv_key {
    pm_aes_key aes;
    const pm_siv_kernel *cipher;
    const pm_polyval_kernel *hash;
    pm_features features;
    uint32_t size;
} siv_key;

typedef struct PM_MAY_ALIAS siv_message {
    pm_polyval_key hash;
    uint8_t sum[BLOCK];
    uint8_t nonce[BLOCK];
    uint8_t held[2 * BLOCK]; /* a ragged end with zeros after it, and room for the lengths */
    uint8_t derived[8 * BLOCK];
    pm_siv_core core;
    pm_aes_key aes;
    uint64_t aad_size;
} siv_message;

static void choose_kernels(siv_key *key, pm_features features)
{
    key->features = features;
    key->cipher = pm_siv_select(features);
    key->hash = pm_polyval_select(features);
}

static void expand(siv_key *key, const uint8_t *bytes, size_t size)
{
    key->size = (uint32_t)size;
    pm_aes_set_key(key->features, &key->aes, bytes, size);
}

/* ---- The message's keys ---- */

static pm_wide first_halves(const uint8_t *two_blocks)
{
    return (pm_wide){pm_load_le64(two_blocks), pm_load_le64(two_blocks + BLOCK)};
}

/* They are the first halves of 4 to 6 blocks of keystream, from the counter 0 and the nonce. */
static void start_message(const siv_key *key, siv_message *message, const uint8_t *iv)
{
    static const uint8_t zeros[sizeof message->derived];
    uint8_t *derived = message->derived;
    pm_store_block(message->core.counter,
                   (pm_wide){(uint64_t)pm_load_le32(iv) << 32, pm_load_le64(iv + 4)});
    pm_store_block(message->nonce, (pm_wide){pm_load_le64(iv), pm_load_le32(iv + 8)});
    pm_clear_dead_registers();
    key->cipher->crypt(&message->core, derived, zeros,
                       key->size == BLOCK ? sizeof zeros / 2 : sizeof zeros, &key->aes,
                       (size_t)key->aes.rounds);

    pm_store_block(message->hash.powers[PM_POLYVAL_POWERS - 1], first_halves(derived));
    for (size_t at = 0; at < key->size; at += BLOCK) {
        pm_store_block(derived + at, first_halves(derived + 2 * (BLOCK + at)));
    }
    memset(message->sum, 0, BLOCK);
    message->aad_size = 0;
    pm_clear_dead_registers();
    if (key->hash->powers != NULL) {
        key->hash->powers(&message->hash);
    }
    pm_aes_set_key(key->features, &message->aes, derived, key->size);
}

/* ---- The hash ---- */

/* Hashes the whole blocks, and holds the rest. */
static void absorb(const siv_key *key, siv_message *message, const uint8_t *data, size_t size)
{
    size_t left = size % BLOCK;
    if (size != left) {
        key->hash->absorb(&message->hash, message->sum, data, size - left);
    }
    if (left != 0) {
        pm_store_block(message->held, pm_load_short(data + size - left, left));
        pm_clear_dead_registers();
    }
}

static void add_aad(const siv_key *key, siv_message *message, const uint8_t *aad, size_t size)
{
    size_t held = (size_t)(message->aad_size % BLOCK);
    message->aad_size += size;
    if (PM_UNLIKELY(held != 0)) {
        for (; size != 0 && held != BLOCK; size--) {
            message->held[held++] = *aad++;
        }
        if (held != BLOCK) {
            return;
        }
        pm_clear_dead_registers();
        key->hash->absorb_fresh(&message->hash, message->sum, message->held, BLOCK);
    }
    absorb(key, message, aad, size);
}

static void make_tag(const siv_key *key, siv_message *message, uint64_t size, uint8_t *tag)
{
    size_t held = size % BLOCK != 0 ? BLOCK : 0;
    pm_store_block(message->held + held, (pm_wide){8 * message->aad_size, 8 * size});
    key->hash->absorb_fresh(&message->hash, message->sum, message->held, held + BLOCK);
    pm_wide sum = pm_binary_add(pm_binary_load(message->sum), pm_binary_load(message->nonce));
    pm_store_block(tag, (pm_wide){sum.low, sum.high & ~TOP_BIT});
    pm_clear_dead_registers();
    pm_aes_encrypt(key->features, &message->aes, tag, tag, 1);
}

/* ---- The text ---- */

/* `at` is where in the message's text this starts, at a whole block. */
static void crypt_text(const siv_key *key, siv_message *message, const uint8_t *tag, size_t at,
                       uint8_t *out, const uint8_t *in, size_t size)
{
    pm_wide first = pm_binary_load(tag);
    first.low = first.low >> 32 << 32 | (uint32_t)(first.low + at / BLOCK);
    pm_store_block(message->core.counter, (pm_wide){first.low, first.high | TOP_BIT});
    pm_clear_dead_registers();
    key->cipher->crypt(&message->core, out, in, size, &message->aes, (size_t)message->aes.rounds);

    const uint8_t *keystream = message->core.keystream;
    for (size_t done = size & ~(key->cipher->vector - 1); done < size;
         done += BLOCK, keystream += BLOCK) {
        size_t part = size - done < BLOCK ? size - done : BLOCK;
        pm_store_short(out + done,
                       pm_binary_add(pm_load_short(in + done, part), pm_binary_load(keystream)),
                       part);
    }
    pm_clear_dead_registers();
}

static void end_message(const siv_key *key, siv_message *message, const pm_aead_text *text,
                        uint8_t *tag)
{
    const size_t size = text->size;
    const uint8_t *in = size != 0 ? pm_aead_untangle(text->out, text->in, size) : NULL;
    if (message->aad_size % BLOCK != 0) {
        key->hash->absorb_fresh(&message->hash, message->sum, message->held, BLOCK);
    }
    if (text->decrypt) {
        for (size_t at = 0, piece = 0; at < size; at += piece) {
            piece = size - at < PIECE_SIZE ? size - at : PIECE_SIZE;
            crypt_text(key, message, tag, at, text->out + at, in + at, piece);
            absorb(key, message, text->out + at, piece);
        }
        make_tag(key, message, size, tag);
    } else {
        absorb(key, message, in, size);
        make_tag(key, message, size, tag);
        if (size != 0) {
            crypt_text(key, message, tag, 0, text->out, in, size);
        }
    }
    pm_wipe(message, sizeof *message);
}

static void run_message(const siv_key *key, siv_message *message, const pm_aead_message *input,
                        uint8_t *tag)
{
    if (input->iv != NULL) {
        start_message(key, message, input->iv);
    }
    if (input->aad_size != 0) {
        add_aad(key, message, input->aad, input->aad_size);
    }
    end_message(key, message, &input->text, tag);
}

/* ---- The mode: a whole message ---- */

static void prepare(void *key, pm_features features, const uint8_t *bytes, size_t size)
{
    choose_kernels(key, features);
    expand(key, bytes, size);
}

static void whole(const void *key, const pm_aead_message *input, uint8_t tag[POLYMAC_AEAD_TAG_SIZE])
{
    _Alignas(64) siv_message message;
    run_message(key, &message, input, tag);
}

/* ---- The mode: AAD in pieces ---- */

typedef struct PM_MAY_ALIAS siv_state {
    siv_message message; /* first, so that its tables are as well aligned as the caller's memory */
    siv_key key;
} siv_state;

_Static_assert(sizeof(siv_state) + POLYMAC_AEAD_IV_SIZE <= PM_AEAD_MODE_ROOM,
               "the state is too large");

static void init(void *state, pm_features features)
{
    choose_kernels(&((siv_state *)state)->key, features);
}

static void set_key(void *state, const uint8_t *bytes, size_t size)
{
    expand(&((siv_state *)state)->key, bytes, size);
}

static void start(void *state, const uint8_t *iv, size_t size)
{
    siv_state *self = state;
    (void)size;
    start_message(&self->key, &self->message, iv);
}

static void aad(void *state, const uint8_t *data, size_t size)
{
    siv_state *self = state;
    add_aad(&self->key, &self->message, data, size);
}

static void run(void *state, const pm_aead_message *input, uint8_t tag[POLYMAC_AEAD_TAG_SIZE])
{
    siv_state *self = state;
    run_message(&self->key, &self->message, input, tag);
}

static void reset(void *state)
{
    pm_wipe(&((siv_state *)state)->message, sizeof(siv_message));
}

static void wipe(void *state)
{
    pm_wipe(&((siv_state *)state)->key.aes, sizeof(pm_aes_key));
}

const pm_aead_mode pm_aead_siv = {.key_size = sizeof(siv_key),
                                  .prepare = prepare,
                                  .whole = whole,
                                  .state_size = sizeof(siv_state),
                                  .init = init,
                                  .set_key = set_key,
                                  .start = start,
                                  .aad = aad,
                                  .reset = reset,
                                  .run = run,
                                  .wipe = wipe};
