/* ChaCha20: the choice of kernel. */
#include "cipher/chacha20.h"

#include "cipher/chacha20_portable.h"
#include "cipher/xor.h"
#include "util/block.h"
#include "util/secret.h"

enum {
    BLOCK = PM_CHACHA20_BLOCK_SIZE
};

#ifdef PM_ASSEMBLY
#include PM_GENERATED(chacha20)

#define KERNEL(variant) PM_ON_VECTORS(pm_chacha20, variant)

/* In one store, which a kernel's load can take without waiting for the cache. */
static void set_position(uint32_t position[4], uint32_t counter, const uint8_t *nonce)
{
    uint32_t words[3];
    for (size_t i = 0; i < 3; i++) {
        memcpy(&words[i], nonce + 4 * i, 4);
        __asm__("" : "+r"(words[i])); /* a wider load could span two of the caller's stores */
    }
    pm_store_block((uint8_t *)position, (pm_wide){counter | (uint64_t)words[0] << 32,
                                                  words[1] | (uint64_t)words[2] << 32});
}

/* The smallest kernel that makes `count` blocks. Returns how many it made. */
static size_t vector_blocks(pm_features features, uint8_t *out, size_t count, const uint8_t *key,
                            uint32_t *position)
{
    typedef void kernel(uint8_t *out, const uint8_t *key, uint32_t *position);
    static kernel *const by_pairs[] = {KERNEL(2), KERNEL(4), KERNEL(6), KERNEL(8)};
#ifdef PM_X86_64
    static const struct {
        kernel *run;
        size_t count;
    } by_fours[] = {{pm_chacha20_avx512_4, 4},   {pm_chacha20_avx512_8, 8},
                    {pm_chacha20_avx512_16, 16}, {pm_chacha20_avx512_16, 16},
                    {pm_chacha20_avx512_20, 20}, {pm_chacha20_avx512_24, 24},
                    {pm_chacha20_avx512_32, 32}, {pm_chacha20_avx512_32, 32}};
    if ((features & PM_AVX512) != 0 && count <= 2) {
        pm_chacha20_avx512_2(out, key, position);
        return 2;
    }
    if ((features & PM_AVX512) != 0) {
        by_fours[(count - 1) / 4].run(out, key, position);
        return by_fours[(count - 1) / 4].count;
    }
#endif
    (void)features;
    by_pairs[(count - 1) / 2](out, key, position);
    return count + count % 2;
}

static void vector_xor(pm_features features, uint8_t *out, const uint8_t *in, size_t size,
                       const uint8_t *key, uint32_t *position)
{
    size_t (*xor_batches)(uint8_t *, const uint8_t *, size_t, const uint8_t *, uint32_t *) =
        KERNEL(xor);
#ifdef PM_X86_64
    xor_batches = (features & PM_AVX512) != 0 ? pm_chacha20_avx512_xor : xor_batches;
#endif
    size_t left = xor_batches(out, in, size, key, position);
    if (left != 0) {
        _Alignas(64) uint8_t keystream[PM_CHACHA20_MAX_BATCH * BLOCK];
        size_t made = vector_blocks(features, keystream, (left + BLOCK - 1) / BLOCK, key, position);
        pm_chacha20_apply(features, out + size - left, in + size - left, left, keystream);
        pm_wipe(keystream, made * BLOCK);
    }
}

void pm_chacha20_nonces(size_t count, uint8_t out[8 * 64], const uint8_t key[32], uint32_t counter,
                        const uint8_t nonce[12], size_t at)
{
    const uint64_t bits = (uint64_t)(count - 1) << 8 * ((at + 4) % 8);
    uint32_t position[8];
    set_position(position, counter, nonce);
    pm_store_block((uint8_t *)&position[4], at < 4 ? (pm_wide){bits, 0} : (pm_wide){0, bits});
#ifdef PM_X86_64
    if (count == 16) {
        pm_chacha20_avx512_nonces(out, key, position);
        return;
    }
#endif
    KERNEL(nonces)(out, key, position);
}

void pm_chacha20_xor_and_hash(uint8_t *out, const uint8_t *in, size_t size, const uint8_t key[32],
                              uint32_t counter, const uint8_t nonce[12], const uint8_t *hashed,
                              const pm_element *r, pm_element *h)
{
    struct pm_stitched arguments = {.key = *r, .h = *h};
    set_position(arguments.position, counter, nonce);
    KERNEL(stitched)(out, in, size, key, hashed, &arguments);
    *h = arguments.h;
    pm_wipe(&arguments, sizeof arguments);
}
#endif

void pm_chacha20_apply(pm_features features, uint8_t *out, const uint8_t *in, size_t size,
                       const uint8_t *keystream)
{
#ifdef PM_X86_64
    if ((features & PM_AVX512) != 0) {
        pm_chacha20_avx512_apply(out, in, size, keystream);
        return;
    }
#endif
    (void)features;
    pm_xor(out, in, keystream, size);
}

/* On AArch64, the scalar unit makes one block sooner than a vector can. */
void pm_chacha20_block(pm_features features, uint8_t out[64], const uint8_t key[32],
                       uint32_t counter, const uint8_t nonce[12])
{
#ifdef PM_X86_64
    if ((features & PM_AVX2) != 0) {
        uint32_t position[4];
        set_position(position, counter, nonce);
        ((features & PM_AVX512) != 0 ? pm_chacha20_avx512_1 : KERNEL(1))(out, key, position);
        return;
    }
#endif
    (void)features;
    pm_chacha20_portable(out, NULL, BLOCK, key, counter, nonce);
}

size_t pm_chacha20_blocks(pm_features features, uint8_t *out, size_t count, const uint8_t key[32],
                          uint32_t counter, const uint8_t nonce[12])
{
#ifdef PM_ASSEMBLY
    if ((features & (count > 1 ? PM_VECTORS : PM_AVX2)) != 0) {
        uint32_t position[4];
        set_position(position, counter, nonce);
        return vector_blocks(features, out, count, key, position);
    }
#endif
    (void)features;
    pm_chacha20_portable(out, NULL, count * BLOCK, key, counter, nonce);
    return count;
}

void pm_chacha20_xor(pm_features features, uint8_t *out, const uint8_t *in, size_t size,
                     const uint8_t key[32], uint32_t counter, const uint8_t nonce[12])
{
#ifdef PM_ASSEMBLY
    if ((features & PM_VECTORS) != 0) {
        uint32_t position[4];
        set_position(position, counter, nonce);
        vector_xor(features, out, in, size, key, position);
        return;
    }
#endif
    (void)features;
    pm_chacha20_portable(out, in, size, key, counter, nonce);
}
