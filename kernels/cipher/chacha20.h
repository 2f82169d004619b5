/* The ChaCha20 of RFC 8439. */
#ifndef PM_CIPHER_CHACHA20_H
#define PM_CIPHER_CHACHA20_H

#include "cpu/assembly.h"
#include "hash/prime.h"

enum {
    PM_CHACHA20_KEY_SIZE = 32,
    PM_CHACHA20_NONCE_SIZE = 12,
    PM_CHACHA20_BLOCK_SIZE = 64,
    PM_CHACHA20_MAX_BATCH = 32
};

/* How many blocks the kernel computes side by side. It is a power of two. */
static inline size_t pm_chacha20_batch(pm_features features)
{
    if ((features & PM_AVX512) != 0) {
        return PM_CHACHA20_MAX_BATCH;
    }
    return (features & PM_VECTORS) != 0 ? 8 : 1;
}

/* One block of keystream, with the lowest latency that the features allow. */
void pm_chacha20_block(pm_features features, uint8_t out[64], const uint8_t key[32],
                       uint32_t counter, const uint8_t nonce[12]);

/*
 * XORs `size` bytes, which may be 0, with the keystream from block `counter` on. `out` is `in` or
 * does not overlap it. The counter wraps round at 2^32 and never carries into the nonce.
 */
void pm_chacha20_xor(pm_features features, uint8_t *out, const uint8_t *in, size_t size,
                     const uint8_t key[32], uint32_t counter, const uint8_t nonce[12]);

/*
 * The keystream itself, for one block up to a batch. The kernel may make more blocks than asked,
 * up to the next multiple of 8, and `out` has room for those. Returns how many it made.
 */
size_t pm_chacha20_blocks(pm_features features, uint8_t *out, size_t count, const uint8_t key[32],
                          uint32_t counter, const uint8_t nonce[12]);

/* XORs keystream that is already in memory, in the same way. */
void pm_chacha20_apply(pm_features features, uint8_t *out, const uint8_t *in, size_t size,
                       const uint8_t *keystream);

#ifdef PM_ASSEMBLY
/* How many nonces the next function takes at once, if `size` bytes of each block are needed. */
static inline size_t pm_chacha20_nonce_count(pm_features features, size_t size)
{
    return (features & PM_AVX512) != 0 && size <= PM_CHACHA20_BLOCK_SIZE / 2 ? 16 : 8;
}

/*
 * Takes the `count` nonces that differ from this one in the low bits of its byte `at`. Equal parts
 * of `out` get the start of a block: part i under the nonce XOR i. It needs PM_VECTORS.
 */
void pm_chacha20_nonces(size_t count, uint8_t out[8 * 64], const uint8_t key[32], uint32_t counter,
                        const uint8_t nonce[12], size_t at);

/*
 * pm_chacha20_xor() on whole batches of 8 blocks, while the scalar unit adds as many bytes
 * at `hashed` to a Poly1305 with the clamped key r. Each batch there is read before the same batch
 * of `out` is written.
 */
void pm_chacha20_xor_and_hash(uint8_t *out, const uint8_t *in, size_t size, const uint8_t key[32],
                              uint32_t counter, const uint8_t nonce[12], const uint8_t *hashed,
                              const pm_element *r, pm_element *h);
#endif

#endif
