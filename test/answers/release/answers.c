/*
 * release_answers MACS CIPHERS
 *
 * Checks known answers by the calls of release 0.1.0, in the library and through EVP. Each state
 * ends at an inaccessible page.
 */
#include "support/cases.h"
#include "support/guard.h"
#include "support/require.h"

#include <openssl/evp.h>
#include <openssl/provider.h>
#include <polymac.h>
#include <string.h>

static size_t cases;

static void require_tag(const test_case *test, const uint8_t *tag, test_bytes expected)
{
    if (memcmp(tag, expected.data, expected.size) != 0) {
        test_case_fail(test, "wrong tag");
    }
}

static bool is_ours(const OSSL_PROVIDER *provider)
{
    return strcmp(OSSL_PROVIDER_get0_name(provider), "polymac") == 0;
}

/* name keying key iv message tag */
static void check_mac(test_case *test, void *end)
{
    static const char *const keyings[] = {"-", "nonce", "fixed", "raw"};
    test_bytes key = test_case_bytes(test, 2);
    test_bytes iv = test_case_bytes(test, 3);
    test_bytes message = test_case_bytes(test, 4);
    test_bytes expected = test_case_bytes(test, 5);
    const char *name = test->fields[0];
    unsigned keying = POLYMAC_KEYING_RAW;
    while (keying != 0 && strcmp(test->fields[1], keyings[keying]) != 0) {
        keying--;
    }
    /* The defaults are promised too, so a case under one does not name it. */
    unsigned usual = strcmp(name, "CLHASH") == 0 ? POLYMAC_KEYING_FIXED : POLYMAC_KEYING_NONCE;
    keying = keying == usual ? 0 : keying;

    uint8_t tag[POLYMAC_MAX_TAG_SIZE] = {0};
    polymac_mac *mac = (polymac_mac *)end - 1;
    const polymac_algorithm *algorithm = polymac_algorithm_find(name);
    TEST_REQUIRE(algorithm != NULL && polymac_algorithm_tag_size(algorithm) == expected.size);
    polymac_mac_init(mac, algorithm, POLYMAC_BACKEND_AUTO);
    REQUIRE_OK(polymac_mac_set_keying(mac, (polymac_keying)keying));
    REQUIRE_OK(polymac_mac_set_key(mac, key.data, key.size));
    TEST_REQUIRE(iv.size == 0 || polymac_mac_set_iv(mac, iv.data, iv.size) == POLYMAC_OK);
    REQUIRE_OK(polymac_mac_update(mac, message.data, message.size));
    REQUIRE_OK(polymac_mac_final(mac, tag, sizeof tag));
    polymac_mac_wipe(mac);
    require_tag(test, tag, expected);

    OSSL_PARAM params[] = {OSSL_PARAM_END, OSSL_PARAM_END, OSSL_PARAM_END};
    if (keying != 0) {
        params[0] = OSSL_PARAM_construct_utf8_string("keying", (char *)keyings[keying], 0);
    }
    if (iv.size != 0) {
        params[keying != 0] = OSSL_PARAM_construct_octet_string("iv", (void *)iv.data, iv.size);
    }
    memset(tag, 0, sizeof tag);
    EVP_MAC *fetched = EVP_MAC_fetch(NULL, name, NULL);
    TEST_REQUIRE(fetched != NULL && is_ours(EVP_MAC_get0_provider(fetched)));
    EVP_MAC_free(fetched);
    TEST_REQUIRE(EVP_Q_mac(NULL, name, NULL, NULL, params, key.data, key.size, message.data,
                           message.size, tag, sizeof tag, NULL) != NULL);
    require_tag(test, tag, expected);
    cases++;
}

/* key iv aad text tag */
static void check_cipher(test_case *test, void *end)
{
    test_bytes key = test_case_bytes(test, 0);
    test_bytes iv = test_case_bytes(test, 1);
    test_bytes aad = test_case_bytes(test, 2);
    test_bytes text = test_case_bytes(test, 3);
    test_bytes expected = test_case_bytes(test, 4);
    uint8_t *out = malloc(text.size + 1);
    TEST_REQUIRE(out != NULL);

    uint8_t tag[POLYMAC_AEAD_TAG_SIZE] = {0};
    polymac_aead *aead = (polymac_aead *)end - 1;
    polymac_aead_init(aead, POLYMAC_BACKEND_AUTO);
    REQUIRE_OK(polymac_aead_set_key(aead, key.data, key.size));
    REQUIRE_OK(polymac_aead_set_iv(aead, iv.data, iv.size));
    REQUIRE_OK(polymac_aead_add_aad(aead, aad.data, aad.size));
    REQUIRE_OK(polymac_aead_encrypt(aead, text.data, text.size, out));
    REQUIRE_OK(polymac_aead_final(aead, tag, sizeof tag));
    polymac_aead_wipe(aead);
    require_tag(test, tag, expected);

    int size = 0;
    EVP_CIPHER *cipher = EVP_CIPHER_fetch(NULL, "ChaCha20-Poly1305", NULL);
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    TEST_REQUIRE(cipher != NULL && is_ours(EVP_CIPHER_get0_provider(cipher)));
    TEST_REQUIRE(EVP_DecryptInit_ex2(context, cipher, key.data, iv.data, NULL) &&
                 EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, sizeof tag, tag) > 0 &&
                 EVP_DecryptUpdate(context, NULL, &size, aad.data, (int)aad.size) &&
                 EVP_DecryptUpdate(context, out, &size, out, (int)text.size) &&
                 EVP_DecryptFinal_ex(context, out + size, &size));
    TEST_REQUIRE(memcmp(out, text.data, text.size) == 0);
    EVP_CIPHER_CTX_free(context);
    EVP_CIPHER_free(cipher);
    free(out);
    cases++;
}

int main(int count, char **arguments)
{
    test_guarded memory = test_guarded_new(sizeof(polymac_mac) + sizeof(polymac_aead));
    TEST_REQUIRE(count == 3 && test_for_each_case(arguments[1], check_mac, memory.end) &&
                 test_for_each_case(arguments[2], check_cipher, memory.end));
    printf("%zu\n", cases);
    return 0;
}
