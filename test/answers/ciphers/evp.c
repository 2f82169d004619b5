#include "answers/ciphers/evp.h"

#include "support/require.h"

#include <openssl/provider.h>
#include <string.h>

EVP_CIPHER_CTX *evp_new(OSSL_LIB_CTX *library, const char *provider, bool sealing)
{
    char query[32];
    (void)snprintf(query, sizeof query, "provider=%s", provider);
    EVP_CIPHER *cipher = EVP_CIPHER_fetch(library, "chacha20-poly1305", query);
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    TEST_REQUIRE(cipher != NULL && context != NULL);
    TEST_REQUIRE(strcmp(OSSL_PROVIDER_get0_name(EVP_CIPHER_get0_provider(cipher)), provider) == 0);
    TEST_REQUIRE(EVP_CipherInit_ex2(context, cipher, NULL, NULL, sealing, NULL));
    EVP_CIPHER_free(cipher);
    return context;
}

EVP_CIPHER_CTX *evp_new_on(OSSL_LIB_CTX *library, polymac_backend backend)
{
    EVP_CIPHER_CTX *context = evp_new(library, "polymac", true);
    char name[16] = "";
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_string("backend", name, sizeof name), OSSL_PARAM_END};
    TEST_REQUIRE(EVP_CIPHER_CTX_get_params(context, params));
    TEST_REQUIRE(strcmp(name, polymac_backend_name(backend)) == 0);
    return context;
}

bool evp_run(void *context, bool sealing, const aead_input *input, uint8_t *out, uint8_t *tag)
{
    int size = 0;
    int tag_size = POLYMAC_AEAD_TAG_SIZE;
    return EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_IVLEN, (int)input->iv_size, NULL) > 0 &&
           EVP_CipherInit_ex2(context, NULL, input->key, input->iv, sealing, NULL) &&
           EVP_CipherUpdate(context, NULL, &size, input->aad, (int)input->aad_size) &&
           EVP_CipherUpdate(context, out, &size, input->text, (int)input->size) &&
           (size_t)size == input->size &&
           (sealing || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, tag_size, tag) > 0) &&
           EVP_CipherFinal_ex(context, out + size, &size) && size == 0 &&
           (!sealing || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, tag_size, tag) > 0);
}

void set_record_length(uint8_t header[RECORD_HEADER_SIZE], size_t length)
{
    header[RECORD_HEADER_SIZE - 2] = (uint8_t)(length >> 8);
    header[RECORD_HEADER_SIZE - 1] = (uint8_t)length;
}
