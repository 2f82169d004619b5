/* ChaCha20 in C. */
#include "cipher/chacha20_portable.h"

#include "cipher/chacha20.h"
#include "cipher/xor.h"
#include "util/bytes.h"
#include "util/secret.h"

enum {
    WORDS = 16,
    COUNTER_WORD = 12,
    DOUBLE_ROUNDS = 10
};

static inline uint32_t rotate(uint32_t word, unsigned bits)
{
    return word << bits | word >> (32 - bits);
}

static inline void quarter_round(uint32_t x[WORDS], size_t a, size_t b, size_t c, size_t d)
{
    x[a] += x[b];
    x[d] = rotate(x[d] ^ x[a], 16);
    x[c] += x[d];
    x[b] = rotate(x[b] ^ x[c], 12);
    x[a] += x[b];
    x[d] = rotate(x[d] ^ x[a], 8);
    x[c] += x[d];
    x[b] = rotate(x[b] ^ x[c], 7);
}

static inline void permute(uint32_t x[WORDS])
{
    for (unsigned round = 0; round < DOUBLE_ROUNDS; round++) {
        quarter_round(x, 0, 4, 8, 12);
        quarter_round(x, 1, 5, 9, 13);
        quarter_round(x, 2, 6, 10, 14);
        quarter_round(x, 3, 7, 11, 15);
        quarter_round(x, 0, 5, 10, 15);
        quarter_round(x, 1, 6, 11, 12);
        quarter_round(x, 2, 7, 8, 13);
        quarter_round(x, 3, 4, 9, 14);
    }
}

/* A null `in` stands for zeros. Secrets stay in the frame, which the caller wipes. */
static PM_NOINLINE void xor_in_frame(uint8_t *out, const uint8_t *in, size_t size,
                                     const uint8_t *key, uint32_t counter, const uint8_t *nonce)
{
    uint32_t input[WORDS] = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574};
    for (size_t i = 0; i < 8; i++) {
        input[4 + i] = pm_load_le32(key + 4 * i);
    }
    input[COUNTER_WORD] = counter;
    for (size_t i = 0; i < 3; i++) {
        input[COUNTER_WORD + 1 + i] = pm_load_le32(nonce + 4 * i);
    }

    for (size_t at = 0; at < size; at += PM_CHACHA20_BLOCK_SIZE) {
        uint32_t x[WORDS];
        uint8_t block[PM_CHACHA20_BLOCK_SIZE];
        memcpy(x, input, sizeof x);
        permute(x);
        for (size_t i = 0; i < WORDS; i++) {
            pm_store_le32(block + 4 * i, x[i] + input[i]);
        }
        input[COUNTER_WORD]++;

        size_t length = size - at < sizeof block ? size - at : sizeof block;
        if (in != NULL) {
            pm_xor(out + at, in + at, block, length);
        } else {
            memcpy(out + at, block, length);
        }
    }
}

void pm_chacha20_portable(uint8_t *out, const uint8_t *in, size_t size, const uint8_t *key,
                          uint32_t counter, const uint8_t *nonce)
{
    xor_in_frame(out, in, size, key, counter, nonce);
    pm_wipe_stack();
}
