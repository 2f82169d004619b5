/*
 * The kernels take whole vectors. What is left of the AAD or the text is held back, and the core
 * then keeps the vector of keystream that the held text has begun to use.
 */
#include "cipher/gcm.h"

#include "hash/binary.h"
#include "util/big_endian.h"
#include "util/block.h"
#include "util/registers.h"
#include "util/secret.h"

enum {
    BLOCK = PM_AES_BLOCK_SIZE,
    USUAL_IV_SIZE = 12,
    /* The stitched loop needs the powers in its core. On less text it would not repay the copy. */
    COPY_POWERS_FROM = 1024
};

void pm_gcm_init(pm_gcm *gcm, pm_features features)
{
    /* A stitched loop needs both kinds of instruction. */
    gcm->features = (features & PM_CLMUL) != 0 ? features : 0;
    gcm->kernel = pm_gcm_select(gcm->features);
    gcm->hash = pm_ghash_select(features);
    gcm->shared = NULL;
}

void pm_gcm_set_key(pm_gcm *gcm, const uint8_t *key, size_t size)
{
    pm_aes_set_key(gcm->features, &gcm->core.key, key, size);
    memset(gcm->pad, 0, BLOCK);
    pm_aes_encrypt(gcm->features, &gcm->core.key, gcm->pad, gcm->pad, 1);
    pm_ghash_set_key(gcm->hash, &gcm->core.hash, gcm->pad);
    pm_wipe(gcm->core.sum, BLOCK);
    pm_wipe(gcm->pad, BLOCK);
}

void pm_gcm_reset(pm_gcm *gcm)
{
    pm_wipe(gcm->core.sum, BLOCK);
    pm_wipe(gcm->core.keystream, sizeof gcm->core.keystream);
    pm_wipe(gcm->pad, BLOCK);
}

void pm_gcm_wipe(pm_gcm *gcm)
{
    pm_wipe(&gcm->core, sizeof gcm->core);
    pm_wipe(gcm->pad, sizeof gcm->pad);
    pm_wipe(gcm->held, sizeof gcm->held);
}

/* ---- A shared key ---- */

/* A call, since the C library's vectors are as wide as the kernels', which then need not wait. */
static void copy(void *to, const void *from, size_t size)
{
#if defined(__GNUC__)
    __asm__("" : "+r"(size));
#endif
    memcpy(to, from, size);
}

void pm_gcm_borrow_key(pm_gcm *gcm, const pm_gcm *keyed, size_t text_size)
{
    gcm->kernel = keyed->kernel;
    gcm->hash = keyed->hash;
    gcm->features = keyed->features;
    gcm->shared = text_size < COPY_POWERS_FROM ? &keyed->core.hash : NULL;
    if (gcm->shared == NULL) {
        copy(&gcm->core.hash, &keyed->core.hash, sizeof gcm->core.hash);
    }
    copy(&gcm->core.key, &keyed->core.key, sizeof gcm->core.key);
    memset(gcm->core.sum, 0, BLOCK);
}

void pm_gcm_wipe_borrowed(pm_gcm *gcm)
{
    pm_wipe(gcm->core.counter, sizeof gcm->core.counter);
    pm_wipe_blocks(gcm->held, PM_GCM_MAX_VECTOR);
    pm_wipe(&gcm->core.key, sizeof gcm->core.key);
    if (gcm->shared == NULL) {
        pm_wipe(&gcm->core.hash, sizeof gcm->core.hash);
    }
}

/* ---- The hash ---- */

static const pm_ghash_key *powers(const pm_gcm *gcm)
{
    return gcm->shared != NULL ? gcm->shared : &gcm->core.hash;
}

static size_t held_blocks_size(const pm_gcm *gcm)
{
    return (gcm->held_size + BLOCK - 1) & ~(size_t)(BLOCK - 1);
}

static void absorb_held(pm_gcm *gcm)
{
    gcm->hash->absorb_fresh(powers(gcm), gcm->core.sum, gcm->held, held_blocks_size(gcm));
    gcm->held_size = 0;
}

static void absorb(pm_gcm *gcm, const uint8_t *data, size_t size)
{
    if (size != 0) {
        gcm->hash->absorb(powers(gcm), gcm->core.sum, data, size);
    }
}

void pm_gcm_aad(pm_gcm *gcm, const uint8_t *aad, size_t size)
{
    gcm->aad_size += size;
    if (PM_UNLIKELY(gcm->held_size != 0)) {
        for (; size != 0 && gcm->held_size != BLOCK; size--) {
            gcm->held[gcm->held_size++] = *aad++;
        }
        if (size == 0) {
            return;
        }
        absorb_held(gcm);
    }
    size_t left = size % BLOCK;
    absorb(gcm, aad, size - left);
    pm_store_block(gcm->held, pm_load_short(aad + size - left, left));
    gcm->held_size = (uint32_t)left;
}

/* ---- The start and the end ---- */

static PM_NOINLINE void hash_iv(pm_gcm *gcm, const uint8_t *iv, size_t iv_size)
{
    static const uint8_t no_pad[BLOCK];
    pm_gcm_aad(gcm, iv, iv_size);
    pm_ghash_finish(gcm->hash, powers(gcm), gcm->core.sum, gcm->held, held_blocks_size(gcm), 0,
                    iv_size, no_pad, gcm->core.counter);
    gcm->held_size = 0;
    gcm->aad_size = 0;
}

void pm_gcm_start(pm_gcm *gcm, const uint8_t *iv, size_t iv_size)
{
    gcm->held_size = 0;
    gcm->aad_size = 0;
    gcm->text_size = 0;
    if (PM_LIKELY(iv_size == USUAL_IV_SIZE)) {
        pm_store_block(gcm->core.counter, pm_ghash_first_counter(iv));
    } else {
        hash_iv(gcm, iv, iv_size);
    }
    pm_aes_encrypt(gcm->features, &gcm->core.key, gcm->pad, gcm->core.counter, 1);
}

void pm_gcm_finish(pm_gcm *gcm, uint8_t tag[PM_GHASH_BLOCK])
{
    pm_ghash_finish(gcm->hash, powers(gcm), gcm->core.sum, gcm->held, held_blocks_size(gcm),
                    gcm->aad_size, gcm->text_size, gcm->pad, tag);
    pm_gcm_reset(gcm);
}

/* ---- The text ---- */

/* Text that starts a vector and does not fill it. */
static void hold_text(pm_gcm *gcm, bool decrypt, uint8_t *out, const uint8_t *in, size_t size)
{
    for (size_t at = 0; at < size; at += BLOCK) {
        size_t part = size - at < BLOCK ? size - at : BLOCK;
        pm_wide read = pm_load_short(in + at, part);
        pm_wide written = pm_binary_add(read, pm_load_short(gcm->core.keystream + at, part));
        pm_store_short(out + at, written, part);
        pm_store_block(gcm->held + at, decrypt ? read : written);
    }
    gcm->held_size = (uint32_t)size;
    pm_clear_dead_registers();
}

/* Text that follows held text. Returns how much of it the kept keystream covered. */
static PM_NOINLINE size_t continue_vector(pm_gcm *gcm, bool decrypt, uint8_t *out,
                                          const uint8_t *in, size_t size)
{
    size_t start = gcm->held_size;
    size_t room = gcm->kernel->vector - start;
    size_t taken = size < room ? size : room;
    memset(gcm->held + start, 0, room);
    for (size_t i = 0; i < taken; i++) {
        uint8_t read = in[i];
        out[i] = read ^ gcm->core.keystream[start + i];
        gcm->held[start + i] = decrypt ? read : out[i];
    }
    pm_clear_dead_registers();
    gcm->held_size += (uint32_t)taken;
    if (taken == room) {
        absorb_held(gcm);
    }
    return taken;
}

/* The hash takes ciphertext, so in encrypting it runs one batch behind the cipher. */
static void crypt_vectors(pm_gcm *gcm, bool decrypt, uint8_t *out, const uint8_t *in, size_t size,
                          size_t block)
{
    const pm_gcm_kernel *kernel = gcm->kernel;
    size_t rounds = (size_t)gcm->core.key.rounds;
    pm_gcm_stitched *stitched = kernel->stitched[rounds / 2 - 5];
    const uint8_t *ciphertext = decrypt ? in : out;
    size_t whole = size & ~(kernel->vector - 1);
    size_t lead = decrypt ? 0 : kernel->batch;
    size_t done = 0;
    size_t hashed = 0;
    if (size >= lead + kernel->batch && stitched != NULL && gcm->shared == NULL) {
        done = size & ~(kernel->batch - 1);
        hashed = done - lead;
        if (lead != 0) {
            kernel->crypt(&gcm->core, out, in, lead, block, rounds);
        }
        stitched(&gcm->core, out + lead, in + lead, hashed, block + lead / BLOCK, ciphertext);
    }
    if (decrypt) {
        absorb(gcm, ciphertext + hashed, whole - hashed);
    }
    if (done != size) {
        kernel->crypt(&gcm->core, out + done, in + done, size - done, block + done / BLOCK, rounds);
    }
    if (!decrypt) {
        absorb(gcm, ciphertext + hashed, whole - hashed);
    }
    if (whole != size) {
        hold_text(gcm, decrypt, out + whole, in + whole, size - whole);
    }
}

void pm_gcm_text(pm_gcm *gcm, bool decrypt, uint8_t *out, const uint8_t *in, size_t size)
{
    size_t taken = 0;
    if (gcm->held_size != 0) {
        if (PM_LIKELY(gcm->text_size == 0)) {
            absorb_held(gcm); /* the end of the AAD */
        } else {
            taken = continue_vector(gcm, decrypt, out, in, size);
        }
    }
    size_t block = (size_t)(1 + (gcm->text_size + taken) / BLOCK);
    gcm->text_size += size;
    if (PM_LIKELY(taken != size)) {
        crypt_vectors(gcm, decrypt, out + taken, in + taken, size - taken, block);
    }
}
