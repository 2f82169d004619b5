/* The key derivation and the pad of draft-krovetz-vmac-01. */
#include "mac/keying_vmac.h"

#include "mac/keying_aes.h"
#include "util/big_endian.h"

/* The first byte of the blocks from which each layer's key is derived. */
enum {
    KDF_NH = 0x80,
    KDF_POLYNOMIAL = 0xc0,
    KDF_LAST = 0xe0
};

PM_NOINLINE void
pm_vmac_choose_last_keys(pm_vmac_key *key,
                         const uint8_t candidates[PM_VMAC_CANDIDATES * PM_VMAC_UNIT])
{
    uint64_t chosen[PM_VMAC_MAX_LANES][2] = {{0}};
    /* From the last candidate to the first, each acceptable one pushes the others up a lane. */
    for (size_t i = PM_VMAC_CANDIDATES; i-- != 0;) {
        const uint8_t *pair = candidates + i * PM_VMAC_UNIT;
        const uint64_t words[2] = {pm_load_be64(pair), pm_load_be64(pair + 8)};
        uint64_t rejected = pm_mask(pm_carry(words[0], PM_VMAC_LAST_OFFSET) |
                                    pm_carry(words[1], PM_VMAC_LAST_OFFSET));
        for (size_t w = 0; w < 2; w++) {
            chosen[1][w] = (chosen[1][w] & rejected) | (chosen[0][w] & ~rejected);
            chosen[0][w] = (chosen[0][w] & rejected) | (words[w] & ~rejected);
        }
    }
    for (size_t j = 0; j < PM_VMAC_MAX_LANES; j++) {
        pm_store_be64(key->last[j], chosen[j][0]);
        pm_store_be64(key->last[j] + 8, chosen[j][1]);
    }
}

/* Fills zeroed memory with the blocks of one layer, each its label and a counter, encrypted. */
static void derive(pm_key *key, uint8_t label, void *memory, size_t size)
{
    uint8_t *blocks = memory;
    size_t count = size / PM_AES_BLOCK_SIZE;
    for (size_t i = 0; i < count; i++) {
        blocks[i * PM_AES_BLOCK_SIZE] = label;
        blocks[i * PM_AES_BLOCK_SIZE + PM_AES_BLOCK_SIZE - 1] = (uint8_t)i;
    }
    pm_aes_encrypt(key->features, pm_key_cipher(key), blocks, blocks, count);
}

static PM_NOINLINE void derive_hash_key(pm_key *key)
{
    pm_vmac_key derived = {0};
    uint8_t candidates[PM_VMAC_CANDIDATES * PM_VMAC_UNIT] = {0};
    derive(key, KDF_NH, derived.nh, sizeof derived.nh);
    derive(key, KDF_POLYNOMIAL, derived.polynomial, sizeof derived.polynomial);
    derive(key, KDF_LAST, candidates, sizeof candidates);
    pm_vmac_choose_last_keys(&derived, candidates);
    pm_key_set_hash(key, (const uint8_t *)&derived);
    pm_wipe(&derived, sizeof derived);
    pm_wipe(candidates, sizeof candidates);
}

static void set_key(pm_key *key, const uint8_t *bytes, size_t size)
{
    pm_key_set_aes(key, bytes, size);
    derive_hash_key(key);
    pm_wipe_stack();
}

/* With one lane, two nonces in a row share a block, and the odd one takes its second word. */
static void finish(pm_key *key, pm_hash_state *state, const pm_iv *iv, uint8_t *tag)
{
    const uint64_t high = pm_load_le64(iv->bytes + 8);
    const uint64_t odd = key->algorithm->shape.size == 1 ? high >> 56 & 1 : 0;
    uint8_t block[PM_AES_BLOCK_SIZE];
    pm_store_block(block, (pm_wide){pm_load_le64(iv->bytes), high ^ odd << 56});
    pm_aes_encrypt(key->features, pm_key_cipher(key), block, block, 1);
    pm_finish_hash(key, state, block + 8 * odd, tag);
    pm_wipe(block, sizeof block);
}

/* The nonce is a big-endian number, so it is kept at full width. */
static polymac_status read_iv(pm_iv *iv, const uint8_t *bytes, size_t size)
{
    if (size == 0 || size > PM_AES_BLOCK_SIZE) {
        return POLYMAC_ERR_IV_SIZE;
    }
    /* Blocks with the top bit set belong to the key derivation. */
    if (size == PM_AES_BLOCK_SIZE && bytes[0] >= KDF_NH) {
        return POLYMAC_ERR_IV_RANGE;
    }
    memset(iv->bytes, 0, sizeof iv->bytes);
    memcpy(iv->bytes + PM_AES_BLOCK_SIZE - size, bytes, size);
    iv->size = PM_AES_BLOCK_SIZE;
    return POLYMAC_OK;
}

const pm_keying pm_keying_vmac = {PM_FROM_AES_KEY, .set_key = set_key, .read_iv = read_iv,
                                  .finish = finish};
