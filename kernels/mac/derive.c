#include "mac/derive.h"

enum {
    BLOCK = PM_CHACHA20_BLOCK_SIZE,
    NONCE_SIZE = PM_CHACHA20_NONCE_SIZE,
    IV_WORDS = PM_MAX_IV_SIZE / 8,
    NOWHERE = PM_MAX_IV_SIZE,
    /* A batch that served so many ivs is followed by another at once. */
    WELL_USED = 4
};

_Static_assert(sizeof(pm_batch) <= PM_MAX_CIPHER_SIZE, "the batch does not fit");

void pm_batch_set_key(pm_key *key, const uint8_t *bytes, size_t size)
{
    (void)bytes;
    (void)size;
    key->cipher_filled = offsetof(pm_batch, blocks);
    memset(pm_key_cipher(key), 0, offsetof(pm_batch, blocks));
}

/* In whole words, which is how it is read. */
polymac_status pm_read_nonce(pm_iv *iv, const uint8_t *bytes, size_t size)
{
    if (size == NONCE_SIZE) {
        pm_store_le64(iv->bytes, pm_load_le64(bytes));
        pm_store_le64(iv->bytes + 8, pm_load_le32(bytes + 8));
        pm_store_le64(iv->bytes + 16, 0);
    } else if (size == PM_MAX_IV_SIZE) {
        memcpy(iv->bytes, bytes, PM_MAX_IV_SIZE);
    } else {
        return POLYMAC_ERR_IV_SIZE;
    }
    iv->size = size;
    return POLYMAC_OK;
}

void pm_derive_from_key(const pm_key *key, pm_purpose why, uint8_t *out, size_t from, size_t size)
{
    static const uint8_t zero_nonce[NONCE_SIZE];
    const uint32_t counter = pm_counter_for(key, why) + (uint32_t)(from / BLOCK);
    if (size == BLOCK) {
        pm_chacha20_block(key->features, out, key->bytes, counter, zero_nonce);
        return;
    }
    memset(out, 0, size);
    pm_chacha20_xor(key->features, out, out, size, key->bytes, counter, zero_nonce);
}

/* The first half of a 24-byte iv picks a subkey, and the second half is the nonce under it. */
static void derive_subkey(const pm_key *key, const uint8_t *iv, uint8_t subkey[BLOCK])
{
    pm_chacha20_block(key->features, subkey, key->bytes, pm_counter_for(key, PM_FOR_SUBKEY), iv);
}

static PM_NOINLINE void derive_from_long_iv(const pm_key *key, uint32_t counter, const pm_iv *iv,
                                            uint8_t block[BLOCK])
{
    uint8_t subkey[BLOCK];
    derive_subkey(key, iv->bytes, subkey);
    pm_chacha20_block(key->features, block, subkey, counter, iv->bytes + NONCE_SIZE);
    pm_wipe(subkey, sizeof subkey);
}

#ifdef PM_ASSEMBLY
/*
 * The byte in which the iv follows the last one, or NOWHERE. Only the low two bits may differ,
 * since with steps of four or more a batch would not pay.
 */
static inline size_t counting_byte(pm_batch *batch, const pm_iv *iv)
{
    uint64_t changes[IV_WORDS];
    uint64_t all = 0;
    for (size_t i = 0; i < IV_WORDS; i++) {
        changes[i] = pm_iv_word(iv->bytes, i) ^ pm_iv_word(batch->last, i);
        all |= changes[i];
    }
    pm_copy_words_unseen(batch->last, iv->bytes, sizeof batch->last);
    if (PM_LIKELY((all & ~UINT64_C(0x0303030303030303)) != 0) || batch->uses == 0) {
        return NOWHERE;
    }
    size_t found = NOWHERE;
    size_t count = 0;
    for (size_t at = 0; at < PM_MAX_IV_SIZE; at++) {
        if ((changes[at / 8] >> 8 * (at % 8) & 3) != 0) {
            found = at;
            count++;
        }
    }
    return count == 1 ? found : NOWHERE;
}

/* Where the first half of a 24-byte iv counts, the batch has the subkeys. */
static PM_NOINLINE void fill_batch(pm_key *key, uint32_t counter, const pm_iv *iv, size_t at)
{
    pm_batch *batch = pm_key_cipher(key);
    uint8_t *first = batch->first;
    uint8_t *blocks = batch->blocks;
    const size_t hash_key_size =
        key->keying->name == POLYMAC_KEYING_NONCE ? key->algorithm->hash_key_size : 0;
    const size_t count = pm_chacha20_nonce_count(key->features, hash_key_size + key->tag_size);
    batch->iv_size = (uint32_t)iv->size;
    batch->at = (uint32_t)at;
    batch->bits = (uint16_t)(count - 1);
    batch->stride = count == 8 ? BLOCK : BLOCK / 2;
    for (size_t i = 0; i < IV_WORDS; i++) {
        pm_store_le64(first + 8 * i, pm_iv_word(iv->bytes, i) & ~pm_counting_bits(batch, i));
    }
    key->cipher_filled = sizeof *batch;
    if (at < NONCE_SIZE) {
        pm_chacha20_nonces(count, blocks, key->bytes,
                           iv->size == NONCE_SIZE ? counter : pm_counter_for(key, PM_FOR_SUBKEY),
                           first, at);
        return;
    }
    uint8_t subkey[BLOCK];
    derive_subkey(key, first, subkey);
    pm_chacha20_nonces(count, blocks, subkey, counter, first + NONCE_SIZE, at - NONCE_SIZE);
    pm_wipe(subkey, sizeof subkey);
}

/* The iv's block in the batch, or in a new one that is likely to pay. Null if there is neither. */
static inline const uint8_t *find_or_fill(pm_key *key, uint32_t counter, const pm_iv *iv)
{
    pm_batch *batch = pm_key_cipher(key);
    const uint8_t *block = batch->iv_size > NONCE_SIZE ? pm_batch_find(batch, iv, IV_WORDS) : NULL;
    if (block != NULL) {
        return block;
    }
    size_t at = batch->uses >= WELL_USED ? batch->at : counting_byte(batch, iv);
    batch->uses = 1;
    if (at >= iv->size) {
        return NULL;
    }
    fill_batch(key, counter, iv, at);
    return pm_batch_block(batch, iv);
}
#endif

const uint8_t *pm_derive_anew(pm_key *key, uint32_t counter, const pm_iv *iv, uint8_t spare[BLOCK])
{
#ifdef PM_ASSEMBLY
    const bool has_batches = (key->features & PM_VECTORS) != 0 && !key->is_complete;
    const uint8_t *block = has_batches ? find_or_fill(key, counter, iv) : NULL;
    if (block != NULL) {
        const pm_batch *batch = pm_key_cipher(key);
        if (PM_LIKELY(iv->size == NONCE_SIZE) || batch->at >= NONCE_SIZE) {
            return block;
        }
        pm_chacha20_block(key->features, spare, block, counter, iv->bytes + NONCE_SIZE);
        return spare;
    }
#endif
    if (PM_LIKELY(iv->size == NONCE_SIZE)) {
        pm_chacha20_block(key->features, spare, key->bytes, counter, iv->bytes);
    } else {
        derive_from_long_iv(key, counter, iv, spare);
    }
    return spare;
}
