/*
 * RFC 8439, section 2.8. Block 0 of the keystream is the Poly1305 key and its pad, and the text
 * takes the blocks from 1 on. The hash sees the AAD and the ciphertext, each padded with zeros to
 * whole blocks, and then their lengths.
 *
 * A short message costs little but the fixed price of its calls to the two kernels. So block 0 is
 * not computed until the first text arrives, when it shares a call with the text's first blocks,
 * and short input to the hash is gathered for a single call.
 */
#include "cipher/aead_chacha.h"

#include "cipher/aead.h"
#include "gen/lengths.h"
#include "util/bytes.h"
#include "util/secret.h"

enum {
    BLOCK = PM_CHACHA20_BLOCK_SIZE,
    HASH_BLOCK = PM_POLY1305_BLOCK_SIZE,
    /* Long text goes in pieces, so that the second pass over each finds it in the L1 cache. */
    PIECE_SIZE = 16384,
    /* The last piece may be longer, which keeps the largest TLS record whole. */
    MAX_PIECE_SIZE = PIECE_SIZE + 2048,

    /* A batch of the kernel that does both at once. */
    STITCHED_BATCH = 8 * BLOCK
};

_Static_assert(PM_AEAD_BUFFERED_BLOCKS *BLOCK == STITCHED_BATCH, "a tail goes through the buffer");
_Static_assert(PM_STITCH_SEAL_FROM >= 2 * STITCHED_BATCH - BLOCK &&
                   PM_STITCH_OPEN_FROM >= 2 * STITCHED_BATCH - BLOCK,
               "the text must cover the buffered keystream and a batch");
_Static_assert(PM_AEAD_GATHER_SIZE % HASH_BLOCK == 0, "padding must not overflow the buffer");
_Static_assert(sizeof(pm_chacha_state) + PM_CHACHA20_NONCE_SIZE <= PM_AEAD_MODE_ROOM,
               "the state is too large");

static void clear(pm_chacha_state *message)
{
    message->hash_is_keyed = false;
    message->aad_size = 0;
    message->text_size = 0;
    message->keystream_next = 0;
    message->keystream_end = 0;
    message->keystream_dirty = 0;
    message->gathered_size = 0;
}

void pm_chacha_init(void *state, pm_features features)
{
    pm_chacha_state *message = state;
    message->features = features;
    pm_horner.init(&message->hash_key.base, &pm_poly1305_shape, features);
    pm_horner.start(&message->hash_key.base, &message->hash.base);
    clear(message);
}

static void set_key(void *state, const uint8_t *key, size_t size)
{
    pm_chacha_state *message = state;
    (void)size;
    memcpy(message->key, key, sizeof message->key);
}

static void start(void *state, const uint8_t *iv, size_t size)
{
    pm_chacha_state *message = state;
    (void)size;
    memcpy(message->nonce, iv, sizeof message->nonce);
}

static void reset(void *state)
{
    pm_chacha_state *message = state;
    if (message->hash_is_keyed) {
        pm_horner.wipe(&message->hash_key.base);
        pm_wipe(&message->hash.h, sizeof message->hash.h);
        pm_wipe(message->pad, sizeof message->pad);
        pm_wipe(message->keystream, message->keystream_dirty);
    }
    clear(message);
}

static void wipe(void *state)
{
    pm_chacha_state *message = state;
    pm_wipe(message->key, sizeof message->key);
    pm_wipe(message->nonce, sizeof message->nonce);
    pm_wipe(message->gathered, sizeof message->gathered);
}

/* ---- The keystream ---- */

static size_t buffer_batch(const pm_chacha_state *message)
{
    size_t batch = pm_chacha20_batch(message->features);
    return batch < PM_AEAD_BUFFERED_BLOCKS ? batch : PM_AEAD_BUFFERED_BLOCKS;
}

static void buffer_keystream(pm_chacha_state *message, uint32_t counter, size_t blocks, size_t skip)
{
    size_t made = pm_chacha20_blocks(message->features, message->keystream, blocks, message->key,
                                     counter, message->nonce);
    message->keystream_next = skip;
    message->keystream_end = blocks * BLOCK;
    if (message->keystream_dirty < made * BLOCK) {
        message->keystream_dirty = made * BLOCK;
    }
}

/* Along with block 0 come as many blocks as leave whole batches for the rest of the text. */
static size_t odd_blocks(size_t text_size, size_t batch)
{
    return (text_size / BLOCK + (text_size % BLOCK != 0)) & (batch - 1);
}

static void take_hash_key(pm_chacha_state *message, const uint8_t *first_block)
{
    pm_horner.set_key(&message->hash_key.base, first_block);
    memcpy(message->pad, first_block + HASH_BLOCK, sizeof message->pad);
    message->hash_is_keyed = true;
}

static void key_hash(pm_chacha_state *message, size_t text_size)
{
    buffer_keystream(message, 0, 1 + odd_blocks(text_size, buffer_batch(message)), BLOCK);
    take_hash_key(message, message->keystream);
}

static uint32_t next_counter(const pm_chacha_state *message)
{
    return (uint32_t)(1 + message->text_size / BLOCK);
}

/* Returns how much of the text the buffered keystream covered. */
static size_t xor_buffered(pm_chacha_state *message, uint8_t *out, const uint8_t *in, size_t size)
{
    size_t left = message->keystream_end - message->keystream_next;
    size_t taken = size < left ? size : left;
    pm_chacha20_apply(message->features, out, in, taken,
                      message->keystream + message->keystream_next);
    message->keystream_next += taken;
    message->text_size += taken;
    return taken;
}

/*
 * The kernel drops the rest of a block in which the text ends, as most messages end there too. If
 * more text does come, that block is computed again, at the head of a batch for the buffer.
 */
static void xor_text(pm_chacha_state *message, uint8_t *out, const uint8_t *in, size_t size)
{
    size_t batch = buffer_batch(message);
    bool is_first = message->text_size == 0;
    size_t done = xor_buffered(message, out, in, size);
    if (done == size) {
        return;
    }
    size_t offset = (size_t)(message->text_size % BLOCK);
    if (offset != 0 || (!is_first && size - done < batch * BLOCK)) {
        buffer_keystream(message, next_counter(message), batch, offset);
        done += xor_buffered(message, out + done, in + done, size - done);
        if (done == size) {
            return;
        }
    }
    pm_chacha20_xor(message->features, out + done, in + done, size - done, message->key,
                    next_counter(message), message->nonce);
    message->text_size += size - done;
}

/* ---- The hash ---- */

static void gather(pm_chacha_state *message, const uint8_t *data, size_t size)
{
    memcpy(message->gathered + message->gathered_size, data, size);
    message->gathered_size += size;
}

static size_t missing_from_block(size_t size)
{
    return (0 - size) % HASH_BLOCK;
}

static void pad_gathered(pm_chacha_state *message)
{
    memset(message->gathered + message->gathered_size, 0, HASH_BLOCK);
    message->gathered_size += missing_from_block(message->gathered_size);
}

/* Returns the count of bytes left, which are less than a block. */
static size_t absorb(pm_chacha_state *message, const uint8_t *data, size_t size)
{
    return size < HASH_BLOCK
               ? size
               : pm_horner.absorb(&message->hash_key.base, &message->hash.base, data, size);
}

static void absorb_gathered(pm_chacha_state *message)
{
    absorb(message, message->gathered, message->gathered_size);
    message->gathered_size = 0;
}

static void hash(pm_chacha_state *message, const uint8_t *data, size_t size)
{
    if (size <= PM_AEAD_GATHER_SIZE - message->gathered_size) {
        gather(message, data, size);
        return;
    }
    if (!message->hash_is_keyed) {
        key_hash(message, 0);
    }
    size_t done = missing_from_block(message->gathered_size);
    if (done != 0) {
        gather(message, data, done);
    }
    absorb_gathered(message);
    done = size - absorb(message, data + done, size - done);
    if (done != size) {
        gather(message, data + done, size - done);
    }
}

/* ---- The two together ---- */

static void crypt_and_hash(pm_chacha_state *message, bool decrypt, uint8_t *out, const uint8_t *in,
                           size_t size)
{
    if (decrypt) {
        hash(message, in, size);
    }
    xor_text(message, out, in, size);
    if (!decrypt) {
        hash(message, out, size);
    }
}

/* A first text whose odd blocks do not fit in the state, because the batch is larger. */
static PM_NOINLINE void key_hash_and_crypt(pm_chacha_state *message, bool decrypt, uint8_t *out,
                                           const uint8_t *in, size_t size)
{
    _Alignas(64) uint8_t keystream[PM_CHACHA20_MAX_BATCH * BLOCK];
    size_t blocks = odd_blocks(size, PM_CHACHA20_MAX_BATCH);
    size_t head = size < blocks * BLOCK ? size : blocks * BLOCK;
    size_t made = pm_chacha20_blocks(message->features, keystream, 1 + blocks, message->key, 0,
                                     message->nonce);
    take_hash_key(message, keystream);
    if (decrypt) {
        hash(message, in, size);
    }
    pm_chacha20_apply(message->features, out, in, head, keystream + BLOCK);
    pm_wipe(keystream, made * BLOCK);
    message->text_size = head;
    xor_text(message, out + head, in + head, size - head);
    if (!decrypt) {
        hash(message, out, size);
    }
}

#ifdef PM_ASSEMBLY
/* Whole batches, from the next block of keystream on. The hash takes as much at `hashed`. */
static void run_stitched(pm_chacha_state *message, uint8_t *out, const uint8_t *in, size_t size,
                         const uint8_t *hashed)
{
    PM_ASSERT_BOUND(message->hash_key.powers.kernels, &message->hash.h, 1);
    pm_chacha20_xor_and_hash(out, in, size, message->key, next_counter(message), message->nonce,
                             hashed, &message->hash_key.powers.at[0], &message->hash.h);
    PM_ASSERT_BOUND(message->hash_key.powers.kernels, &message->hash.h, 1);
}

static size_t decrypt_stitched(pm_chacha_state *message, uint8_t *out, const uint8_t *in,
                               size_t size)
{
    size_t head = message->keystream_end - message->keystream_next;
    size_t run = (size - head) & ~(size_t)(STITCHED_BATCH - 1);
    if (head != 0) {
        crypt_and_hash(message, true, out, in, head);
    }
    absorb_gathered(message);
    run_stitched(message, out + head, in + head, run, in + head);
    message->text_size += run;
    return head + run;
}

/*
 * The hash takes ciphertext, so the cipher starts ahead by the buffered keystream and a batch. All
 * its later batches hide one of the hash's, which then has only that lead left, for a single call.
 */
static size_t encrypt_stitched(pm_chacha_state *message, uint8_t *out, const uint8_t *in,
                               size_t size)
{
    static const uint8_t zeros[STITCHED_BATCH];
    size_t lead = message->keystream_end - message->keystream_next + STITCHED_BATCH;
    size_t hashed = (size - lead) & ~(size_t)(STITCHED_BATCH - 1);
    size_t done = lead + hashed;
    xor_text(message, out, in, lead);
    absorb_gathered(message);
    if (hashed != 0) {
        run_stitched(message, out + lead, in + lead, hashed, out);
        message->text_size += hashed;
    }
    if (size - done >= PM_STITCH_TAIL_FROM) {
        run_stitched(message, message->keystream, zeros, STITCHED_BATCH, out + hashed);
        message->keystream_next = 0;
        message->keystream_end = STITCHED_BATCH;
        message->keystream_dirty = STITCHED_BATCH;
        hashed += STITCHED_BATCH;
    }
    if (done != size) {
        xor_text(message, out + done, in + done, size - done);
    }
    hash(message, out + hashed, size - hashed);
    return size;
}

/* Returns how much of the text it took. */
static size_t stitch(pm_chacha_state *message, bool decrypt, uint8_t *out, const uint8_t *in,
                     size_t size)
{
    size_t rest_of_block = (size_t)(0 - message->text_size) % BLOCK;
    if (rest_of_block != 0) {
        crypt_and_hash(message, decrypt, out, in, rest_of_block);
        return rest_of_block;
    }
    return decrypt ? decrypt_stitched(message, out, in, size)
                   : encrypt_stitched(message, out, in, size);
}
#endif

/* Returns how much of the text it took. */
static size_t take_text(pm_chacha_state *message, bool decrypt, uint8_t *out, const uint8_t *in,
                        size_t size)
{
#ifdef PM_ASSEMBLY
    if (size >= (decrypt ? PM_STITCH_OPEN_FROM : PM_STITCH_SEAL_FROM) &&
        (message->features & PM_VECTORS) != 0 && (message->features & PM_AVX512) == 0) {
        return stitch(message, decrypt, out, in, size);
    }
#endif
    /* A piece uses up the buffered keystream and then whole batches. */
    size_t buffered = message->keystream_end - message->keystream_next;
    size_t piece = size <= MAX_PIECE_SIZE ? size : buffered + PIECE_SIZE;
    crypt_and_hash(message, decrypt, out, in, piece);
    return piece;
}

void pm_chacha_aad(void *state, const uint8_t *aad, size_t size)
{
    pm_chacha_state *message = state;
    message->aad_size += size;
    hash(message, aad, size);
}

void pm_chacha_text(void *state, bool decrypt, uint8_t *out, const uint8_t *in, size_t size)
{
    pm_chacha_state *message = state;
    if (message->text_size == 0) {
        pad_gathered(message);
    }
    if (!message->hash_is_keyed) {
        if (PM_UNLIKELY(odd_blocks(size, pm_chacha20_batch(message->features)) >=
                        PM_AEAD_BUFFERED_BLOCKS) &&
            size <= MAX_PIECE_SIZE) {
            key_hash_and_crypt(message, decrypt, out, in, size);
            return;
        }
        key_hash(message, size);
    }
    while (size != 0) {
        size_t taken = take_text(message, decrypt, out, in, size);
        out += taken;
        in += taken;
        size -= taken;
    }
}

static void finish(void *state, uint8_t tag[POLYMAC_AEAD_TAG_SIZE])
{
    pm_chacha_state *message = state;
    if (!message->hash_is_keyed) {
        key_hash(message, 0);
    }
    pad_gathered(message);
    uint8_t *lengths = message->gathered + message->gathered_size;
    pm_store_le64(lengths, message->aad_size);
    pm_store_le64(lengths + 8, message->text_size);
    message->gathered_size += HASH_BLOCK;
    absorb_gathered(message);
    pm_finish_marked(&message->hash_key.powers, &message->hash.h, NULL, 0, message->pad, tag);
    reset(message);
}

/* ---- A whole message ---- */

static void run(void *state, const pm_aead_message *message, uint8_t tag[POLYMAC_AEAD_TAG_SIZE])
{
    pm_aead_run_steps(&pm_aead_chacha, state, message, tag);
}

void pm_chacha_prepare(void *key, pm_features features, const uint8_t *bytes, size_t size)
{
    pm_chacha_key *self = key;
    (void)size;
    memcpy(self->bytes, bytes, sizeof self->bytes);
    self->features = features;
}

static void whole(const void *key, const pm_aead_message *message,
                  uint8_t tag[POLYMAC_AEAD_TAG_SIZE])
{
    const pm_chacha_key *self = key;
    _Alignas(64) pm_chacha_state state;
    pm_chacha_init(&state, self->features);
    set_key(&state, self->bytes, sizeof self->bytes);
    run(&state, message, tag);
    wipe(&state);
}

const pm_aead_mode pm_aead_chacha = {.key_size = sizeof(pm_chacha_key),
                                     .prepare = pm_chacha_prepare,
                                     .whole = whole,
                                     .state_size = sizeof(pm_chacha_state),
                                     .init = pm_chacha_init,
                                     .set_key = set_key,
                                     .start = start,
                                     .aad = pm_chacha_aad,
                                     .text = pm_chacha_text,
                                     .finish = finish,
                                     .reset = reset,
                                     .run = run,
                                     .wipe = wipe};
