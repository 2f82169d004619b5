/* Keys of the type EVP_SKEY, which OpenSSL has from 3.5 on. */
#include "answers/ciphers/each.h"
#include "answers/ciphers/evp.h"
#include "answers/ciphers/model.h"

#if OPENSSL_VERSION_PREREQ(3, 5)

enum {
    TAG = POLYMAC_AEAD_TAG_SIZE,
    SIZE = 100
};

static const char preference[] = "?polymac.preferred=yes";
static uint8_t key[] = "A key of up to thirty-two bytes..";
static const uint8_t text[SIZE] = "An iv, and a text that starts with it.";
static OSSL_LIB_CTX *library;

static EVP_SKEY *import(const char *type, size_t size)
{
    return EVP_SKEY_import_raw_key(library, type, key, size, preference);
}

static void a_key_under_the_ciphers_name_works(void **state)
{
    uint8_t expected[SIZE + TAG];
    uint8_t out[SIZE + TAG];
    int size = 0;
    (void)state;
    model_seal(&(aead_input){cipher, key, text, iv_size, NULL, 0, text, SIZE}, expected,
               expected + SIZE);
    EVP_SKEY *skey = import(polymac_cipher_name(cipher), key_size);
    EVP_CIPHER_CTX *context = evp_ours(library, cipher);
    assert_string_equal(EVP_SKEY_get0_provider_name(skey), "polymac");
    assert_true(EVP_CipherInit_SKEY(context, NULL, skey, text, iv_size, 1, NULL) &&
                EVP_CipherUpdate(context, out, &size, text, SIZE) &&
                EVP_CipherFinal_ex(context, out + SIZE, &size) &&
                EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, TAG, out + SIZE) > 0);
    assert_memory_equal(out, expected, sizeof out);
    assert_true(EVP_CipherInit_SKEY(context, NULL, skey, text, iv_size, 0, NULL));
    EVP_SKEY_free(skey);
    assert_true(EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, TAG, out + SIZE) > 0 &&
                EVP_CipherUpdate(context, out, &size, out, SIZE) &&
                EVP_CipherFinal_ex(context, out + SIZE, &size));
    assert_memory_equal(out, text, SIZE);
    EVP_CIPHER_CTX_free(context);
}

static void a_wrong_size_is_named(void **state)
{
    (void)state;
    assert_null(import(polymac_cipher_name(cipher), 33));
    assert_non_null(strstr(test_take_errors(), "16, 24 or 32 bytes, not 33"));
    EVP_SKEY *skey = import(polymac_cipher_name(cipher), 15);
    EVP_CIPHER_CTX *context = evp_ours(library, cipher);
    assert_false(EVP_CipherInit_SKEY(context, NULL, skey, text, iv_size, 1, NULL));
    assert_non_null(strstr(test_take_errors(), " bytes, not 15"));
    EVP_CIPHER_CTX_free(context);
    EVP_SKEY_free(skey);
}

static void assert_left_to_openssl(const char *type, const char *name)
{
    EVP_SKEY *skey = import(type, 32);
    EVP_CIPHER *theirs = EVP_CIPHER_fetch(library, name, preference);
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    assert_string_equal(EVP_SKEY_get0_provider_name(skey), "default");
    assert_true(EVP_CipherInit_SKEY(context, theirs, skey, NULL, 0, 1, NULL));
    EVP_CIPHER_CTX_free(context);
    EVP_CIPHER_free(theirs);
    EVP_SKEY_free(skey);
}

static void other_ciphers_keep_their_keys(void **state)
{
    (void)state;
    assert_left_to_openssl("AES", "AES-256-CBC");
    OSSL_LIB_CTX_free(library);
    library = test_module_load_with("replace = yes");
    assert_left_to_openssl("AES-256-GCM", "AES-256-GCM");
}

int main(void)
{
    const struct CMUnitTest each[] = {cmocka_unit_test(a_key_under_the_ciphers_name_works),
                                      cmocka_unit_test(a_wrong_size_is_named)};
    const struct CMUnitTest last[] = {cmocka_unit_test(other_ciphers_keep_their_keys)};
    library = test_module_load(POLYMAC_BACKEND_AUTO);
    int failed = RUN_FOR_EACH(is_any, each) || cmocka_run_group_tests(last, NULL, NULL);
    OSSL_LIB_CTX_free(library);
    return failed;
}

#else

int main(void)
{
    puts("skipped: EVP_SKEY needs OpenSSL 3.5");
    return TEST_SKIPPED;
}

#endif
