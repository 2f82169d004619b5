/* AES-GCM-SIV against the default provider's, which OpenSSL has from 3.2 on. */
#include "answers/ciphers/each.h"
#include "answers/ciphers/evp.h"
#include "support/random.h"

enum {
    TAG = POLYMAC_AEAD_TAG_SIZE,
    SWEEP = 1100,
    LONGEST = 40000
};

static OSSL_LIB_CTX *library;
static test_random dice;
static uint8_t key[POLYMAC_AEAD_MAX_KEY_SIZE], iv[POLYMAC_AEAD_IV_SIZE];
static uint8_t aad[LONGEST];

static size_t below(size_t bound)
{
    return test_random_below(&dice, bound);
}

/* What init gets, and how the rest is passed. */
typedef struct calls {
    const uint8_t *key;
    const uint8_t *iv;
    size_t aad_size;
    size_t aad_cut;
    bool by_step;
} calls;

static bool pass(EVP_CIPHER_CTX *context, const calls *how, uint8_t *out, const uint8_t *in,
                 size_t size)
{
    int written = 0;
    return how->by_step
               ? EVP_Cipher(context, out, in, (unsigned)size) == (int)size
               : EVP_CipherUpdate(context, out, &written, in, (int)size) && written == (int)size;
}

/* The tag follows the text. Returns whether the final passed. */
static bool run(EVP_CIPHER_CTX *context, bool is_ours, const calls *how, bool sealing,
                uint8_t *text, size_t size)
{
    int written = 0;
    assert_true(EVP_CipherInit_ex2(context, NULL, how->key, how->iv, sealing, NULL));
    /* OpenSSL's needs this to drop the last message's AAD. */
    assert_true(is_ours || EVP_CipherUpdate(context, NULL, &written, aad, 0));
    assert_true(sealing ||
                EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, TAG, text + size) > 0);
    for (size_t at = 0; at < how->aad_size; at += how->aad_cut) {
        size_t left = how->aad_size - at;
        assert_true(pass(context, how, NULL, aad + at, left < how->aad_cut ? left : how->aad_cut));
    }
    assert_true(pass(context, how, text, text, size));
    assert_true(!sealing ||
                EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, TAG, text + size) > 0);
    return EVP_CipherFinal_ex(context, text, &written);
}

static void compare(EVP_CIPHER_CTX *pair[2], const calls *how, size_t size)
{
    static uint8_t plaintext[LONGEST];
    static uint8_t texts[2][LONGEST + TAG];
    bool is_forged = below(4) == 0;
    size_t wrong = below(size + TAG);
    test_random_fill(&dice, aad, how->aad_size);
    test_random_fill(&dice, plaintext, size);
    for (size_t side = 0; side < 2; side++) {
        memcpy(texts[side], plaintext, size);
        assert_true(run(pair[side], side == 0, how, true, texts[side], size));
    }
    assert_same_bytes(texts[0], texts[1], size + TAG);
    for (size_t side = 0; side < 2; side++) {
        texts[side][wrong] ^= is_forged;
        assert_int_equal(run(pair[side], side == 0, how, false, texts[side], size), !is_forged);
        assert_true(is_forged || memcmp(texts[side], plaintext, size) == 0);
    }
}

static void every_length_on_reused_contexts(void **state)
{
    EVP_CIPHER_CTX *pair[2] = {evp_ours(library, cipher), evp_theirs(library, cipher)};
    (void)state;
    for (size_t size = 0; size <= SWEEP + 10; size++) {
        test_random_fill(&dice, key, sizeof key);
        test_random_fill(&dice, iv, sizeof iv);
        calls how = {size == 0 || below(3) == 0 ? key : NULL, below(4) != 0 ? iv : NULL,
                     below(2) ? SWEEP - size % SWEEP : below(20), 1 + below(300), below(4) == 0};
        compare(pair, &how, size <= SWEEP ? size : below(LONGEST));
    }
    EVP_CIPHER_CTX_free(pair[0]);
    EVP_CIPHER_CTX_free(pair[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_length_on_reused_contexts)};
    if (!OPENSSL_VERSION_PREREQ(3, 2)) {
        puts("skipped: this OpenSSL has no AES-GCM-SIV");
        return TEST_SKIPPED;
    }
    int failed = 0;
    for (polymac_backend backend = POLYMAC_BACKEND_PORTABLE; backend != POLYMAC_BACKEND_AUTO;
         backend = test_next_backend(backend)) {
        library = test_module_load(backend);
        dice = (test_random){backend};
        failed |= RUN_FOR_EACH(is_siv, tests);
        OSSL_LIB_CTX_free(library);
    }
    return failed;
}
