/* The ChaCha20 blocks from which our own keyings take their key material. */
#ifndef PM_MAC_DERIVE_H
#define PM_MAC_DERIVE_H

#include "cipher/chacha20.h"
#include "mac/key.h"

typedef enum pm_purpose {
    PM_FOR_ONE_TIME_KEY = 0,
    PM_FOR_PAD = 1,
    PM_FOR_HASH_KEY = 2,
    PM_FOR_SUBKEY = 3,
    PM_FOR_ENCRYPTED_HASH_KEY = 4,
    PM_FOR_AES_KEYS = 5
} pm_purpose;

/* No two algorithms or purposes share a block counter. */
static inline uint32_t pm_counter_for(const pm_key *key, pm_purpose why)
{
    return UINT32_C(0xff000000) | (uint32_t)why << 16 | (uint32_t)key->algorithm->id << 8;
}

/* The key's own keystream for a purpose, from a multiple of the block on. */
void pm_derive_from_key(const pm_key *key, pm_purpose why, uint8_t *out, size_t from, size_t size);

/*
 * One block takes nearly as long as eight side by side. So where ivs are seen to count, the blocks
 * of eight are made at once: those that differ only in the low three bits of one byte. That covers
 * counters of either byte order, counters XORed into a fixed iv, and packets out of order. AVX-512
 * makes sixteen where half a block is enough.
 */
typedef struct PM_MAY_ALIAS pm_batch {
    uint8_t last[PM_MAX_IV_SIZE];  /* the latest iv that was not in the batch */
    uint8_t first[PM_MAX_IV_SIZE]; /* the iv of block 0 */
    uint32_t iv_size;              /* of the batch's ivs, or 0 if there is none */
    uint32_t at;                   /* the byte that counts */
    uint32_t uses;
    uint16_t bits;   /* those of that byte that count */
    uint16_t stride; /* from one block to the next */
    uint8_t blocks[8 * PM_CHACHA20_BLOCK_SIZE];
} pm_batch;

/* A keying's set_key and read_iv, which make a pm_batch the key's cipher part, and take a nonce. */
void pm_batch_set_key(pm_key *key, const uint8_t *bytes, size_t size);
polymac_status pm_read_nonce(pm_iv *iv, const uint8_t *bytes, size_t size);

/* The members of a pm_keying that derives from each iv. */
#define PM_FROM_NONCE(keying)                                                                      \
    .name = (keying), .rule = PM_UNIQUE_IV, .key_size = PM_CHACHA20_KEY_SIZE,                      \
    .cipher_size = sizeof(pm_batch), .read_iv = pm_read_nonce

static inline uint64_t pm_iv_word(const uint8_t *bytes, size_t index)
{
    return pm_load_le64(bytes + 8 * index);
}

/* The bits that count, within a word of the iv. */
static inline uint64_t pm_counting_bits(const pm_batch *batch, size_t index)
{
    return (uint64_t)(batch->at / 8 == index ? batch->bits : 0) << 8 * (batch->at % 8);
}

/* For an iv that is in the batch. */
static inline const uint8_t *pm_batch_block(const pm_batch *batch, const pm_iv *iv)
{
    return batch->blocks + (size_t)(iv->bytes[batch->at] & batch->bits) * batch->stride;
}

/* The batch's block for an iv of `words` words, or null. A complete key has an empty batch. */
static inline const uint8_t *pm_batch_find(pm_batch *batch, const pm_iv *iv, size_t words)
{
    uint64_t differences = iv->size ^ batch->iv_size;
    for (size_t i = 0; i < words; i++) {
        differences |=
            (pm_iv_word(iv->bytes, i) ^ pm_iv_word(batch->first, i)) & ~pm_counting_bits(batch, i);
    }
    if (differences != 0) {
        return NULL;
    }
    batch->uses++;
    return pm_batch_block(batch, iv);
}

/* The same for the usual case, a batch of 12-byte ivs. */
static inline const uint8_t *pm_batch_find_short(pm_key *key, const pm_iv *iv)
{
    pm_batch *batch = pm_key_cipher(key);
    return batch->iv_size == PM_CHACHA20_NONCE_SIZE ? pm_batch_find(batch, iv, 2) : NULL;
}

/*
 * The block for any other iv of 12 or 24 bytes. It is in the key's batch, or else in `spare`, which
 * the caller wipes. A key is always asked with one counter.
 */
const uint8_t *pm_derive_anew(pm_key *key, uint32_t counter, const pm_iv *iv,
                              uint8_t spare[PM_CHACHA20_BLOCK_SIZE]);

#endif
