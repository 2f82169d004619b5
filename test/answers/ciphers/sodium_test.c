/* XChaCha20-Poly1305 against libsodium, in both directions. */
#include "answers/ciphers/model.h"
#include "support/random.h"
#include "support/unit.h"

#include <sodium.h>

enum {
    KEY = crypto_aead_xchacha20poly1305_ietf_KEYBYTES,
    IV = crypto_aead_xchacha20poly1305_ietf_NPUBBYTES,
    TAG = crypto_aead_xchacha20poly1305_ietf_ABYTES,
    SWEEP = 2200,
    LONGEST = 70000
};

static void each_opens_what_the_other_seals(void **state)
{
    static uint8_t key[KEY], iv[IV], aad[100], text[LONGEST];
    static uint8_t ours[LONGEST + TAG], theirs[LONGEST + TAG];
    (void)state;
    assert_true(sodium_init() >= 0);
    const polymac_cipher *cipher = polymac_cipher_find("XChaCha20-Poly1305");
    test_random random = {1};
    for (size_t round = 0; round < SWEEP + 20; round++) {
        size_t size = round < SWEEP ? round : test_random_below(&random, LONGEST);
        size_t aad_size = test_random_below(&random, sizeof aad);
        test_random_fill(&random, key, KEY);
        test_random_fill(&random, iv, IV);
        test_random_fill(&random, aad, aad_size);
        test_random_fill(&random, text, size);
        assert_ok(polymac_cipher_seal(cipher, key, KEY, iv, IV, aad, aad_size, text, size, ours,
                                      ours + size, TAG));
        assert_false(crypto_aead_xchacha20poly1305_ietf_encrypt(theirs, NULL, text, size, aad,
                                                                aad_size, NULL, iv, key));
        assert_same_bytes(ours, theirs, size + TAG);

        assert_ok(polymac_cipher_open(cipher, key, KEY, iv, IV, aad, aad_size, theirs, size, theirs,
                                      theirs + size, TAG));
        assert_false(crypto_aead_xchacha20poly1305_ietf_decrypt(ours, NULL, NULL, ours, size + TAG,
                                                                aad, aad_size, iv, key));
        assert_same_bytes(ours, text, size);
        assert_same_bytes(theirs, text, size);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_opens_what_the_other_seals)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
