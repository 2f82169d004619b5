/* AES, bitsliced and with the AES instructions, against libcrypto. */
#include "cipher/aes.h"

#include "answers/primitives/common.h"

#include <openssl/evp.h>

enum {
    MAX_BLOCKS = 13
};

static void libcrypto_encrypt(const uint8_t *key, size_t key_size, uint8_t *blocks, size_t size)
{
    const EVP_CIPHER *ciphers[] = {EVP_aes_128_ecb(), EVP_aes_192_ecb(), EVP_aes_256_ecb()};
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    int written = 0;
    assert_true(EVP_EncryptInit_ex(context, ciphers[key_size / 8 - 2], NULL, key, NULL));
    assert_true(EVP_EncryptUpdate(context, blocks, &written, blocks, (int)size));
    assert_int_equal(written, size);
    EVP_CIPHER_CTX_free(context);
}

/* Every key size with every fill of a batch, unaligned, and with nothing written past the end. */
static void matches_libcrypto(void **state)
{
    pm_features features = forced_features(state);
    test_random random = {197};
    for (size_t trial = 0; trial < (size_t)30 * MAX_BLOCKS; trial++) {
        size_t key_size = 16 + 8 * (trial % 3);
        size_t count = 1 + trial % MAX_BLOCKS;
        uint8_t bytes[32];
        uint8_t ours[(MAX_BLOCKS + 1) * PM_AES_BLOCK_SIZE];
        uint8_t theirs[sizeof ours];
        test_random_fill(&random, bytes, sizeof bytes);
        test_random_fill(&random, ours, sizeof ours);
        memcpy(theirs, ours, sizeof ours);

        pm_aes_key key;
        pm_aes_set_key(features, &key, bytes, key_size);
        pm_aes_encrypt(features, &key, ours + 1, ours + 1, count);
        libcrypto_encrypt(bytes, key_size, theirs + 1, count * PM_AES_BLOCK_SIZE);
        assert_memory_equal(ours, theirs, sizeof ours);

        /* The first round key is the key itself, which only the AES instructions take as bytes. */
        assert_int_equal(memcmp(key.round_keys[0].bytes, bytes, PM_AES_BLOCK_SIZE) == 0,
                         features == PM_AESNI);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FEATURES(matches_libcrypto, 0),
        WITH_FEATURES(matches_libcrypto, PM_AESNI),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
