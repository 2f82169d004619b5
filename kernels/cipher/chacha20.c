/* ChaCha20: the choice of kernel. */
#include "cipher/chacha20.h"

#include "cipher/chacha20_portable.h"
#include "cipher/xor.h"
#include "util/secret.h"

enum {
    BLOCK = PM_CHACHA20_BLOCK_SIZE
};

#ifdef PM_X86_64
#include "gen/chacha20_x86_64.h"

#include <emmintrin.h>

/* In one store, which a kernel's load can take without waiting for the cache. */
static void set_position(uint32_t position[4], uint32_t counter, const uint8_t *nonce)
{
    int words[3];
    for (size_t i = 0; i < 3; i++) {
        memcpy(&words[i], nonce + 4 * i, 4);
        __asm__("" : "+r"(words[i])); /* a wider load could span two of the caller's stores */
    }
    _mm_storeu_si128((__m128i *)position,
                     _mm_setr_epi32((int)counter, words[0], words[1], words[2]));
}

/* The smallest kernel that makes `count` blocks. Returns how many it made. */
static size_t vector_blocks(pm_features features, uint8_t *out, size_t count, const uint8_t *key,
                            uint32_t *position)
{
    typedef void kernel(uint8_t *out, const uint8_t *key, uint32_t *position);
    static kernel *const by_pairs[] = {pm_chacha20_avx2_2, pm_chacha20_avx2_4, pm_chacha20_avx2_6,
                                       pm_chacha20_avx2_8};
    static kernel *const by_fours[] = {pm_chacha20_avx512_4, pm_chacha20_avx512_8,
                                       pm_chacha20_avx512_16};
    if ((features & PM_AVX512) != 0 && count > 2) {
        size_t index = count > 8 ? 2 : (count - 1) / 4;
        by_fours[index](out, key, position);
        return (size_t)4 << index;
    }
    by_pairs[(count - 1) / 2](out, key, position);
    return count + count % 2;
}

static void vector_xor(pm_features features, uint8_t *out, const uint8_t *in, size_t size,
                       const uint8_t *key, uint32_t *position)
{
    size_t left = (features & PM_AVX512) != 0 ? pm_chacha20_avx512_xor(out, in, size, key, position)
                                              : pm_chacha20_avx2_xor(out, in, size, key, position);
    if (left != 0) {
        _Alignas(64) uint8_t keystream[PM_CHACHA20_MAX_BATCH * BLOCK];
        size_t made = vector_blocks(features, keystream, (left + BLOCK - 1) / BLOCK, key, position);
        pm_xor(out + size - left, in + size - left, keystream, left);
        pm_wipe(keystream, made * BLOCK);
    }
}

void pm_chacha20_xor_and_hash(uint8_t *out, const uint8_t *in, size_t size, const uint8_t key[32],
                              uint32_t counter, const uint8_t nonce[12], const uint8_t *hashed,
                              const pm_element *r, pm_element *h)
{
    struct pm_stitched arguments = {.key = *r, .h = *h};
    set_position(arguments.position, counter, nonce);
    pm_chacha20_avx2_stitched(out, in, size, key, hashed, &arguments);
    *h = arguments.h;
    pm_wipe(&arguments, sizeof arguments);
}
#endif

void pm_chacha20_block(pm_features features, uint8_t out[64], const uint8_t key[32],
                       uint32_t counter, const uint8_t nonce[12])
{
#ifdef PM_X86_64
    if ((features & PM_AVX2) != 0) {
        uint32_t position[4];
        set_position(position, counter, nonce);
        pm_chacha20_avx2_1(out, key, position);
        return;
    }
#endif
    (void)features;
    pm_chacha20_portable(out, NULL, BLOCK, key, counter, nonce);
}

size_t pm_chacha20_blocks(pm_features features, uint8_t *out, size_t count, const uint8_t key[32],
                          uint32_t counter, const uint8_t nonce[12])
{
#ifdef PM_X86_64
    if ((features & PM_AVX2) != 0) {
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
#ifdef PM_X86_64
    if ((features & PM_AVX2) != 0) {
        uint32_t position[4];
        set_position(position, counter, nonce);
        vector_xor(features, out, in, size, key, position);
        return;
    }
#endif
    (void)features;
    pm_chacha20_portable(out, in, size, key, counter, nonce);
}
