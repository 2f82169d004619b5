#include "answers/ciphers/evp.h"

#include "driver/driver.h"
#include "support/require.h"

#include <openssl/provider.h>
#include <string.h>

EVP_CIPHER_CTX *evp_theirs(OSSL_LIB_CTX *library, const polymac_cipher *cipher)
{
    return test_cipher_new(library, polymac_cipher_name(cipher), "default", true);
}

EVP_CIPHER_CTX *evp_ours(OSSL_LIB_CTX *library, const polymac_cipher *cipher)
{
    EVP_CIPHER_CTX *context =
        test_cipher_new(library, polymac_cipher_name(cipher), "polymac", true);
    char name[16] = "";
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_string("backend", name, sizeof name), OSSL_PARAM_END};
    TEST_REQUIRE(EVP_CIPHER_CTX_get_params(context, params));
    TEST_REQUIRE(strcmp(name, test_module_text(library, "backend")) == 0);
    return context;
}

const OSSL_ALGORITHM *evp_row(const EVP_CIPHER_CTX *context)
{
    const EVP_CIPHER *cipher = EVP_CIPHER_CTX_get0_cipher(context);
    const char *name = EVP_CIPHER_get0_name(cipher);
    int no_cache = 0;
    const OSSL_ALGORITHM *row =
        OSSL_PROVIDER_query_operation(EVP_CIPHER_get0_provider(cipher), OSSL_OP_CIPHER, &no_cache);
    while (strncmp(row->algorithm_names, name, strlen(name)) != 0) {
        row++;
    }
    return row;
}

bool evp_run(EVP_CIPHER_CTX *context, bool sealing, const aead_input *input, uint8_t *out,
             uint8_t *tag)
{
    driver d = {&driver_evp, .cipher = input->cipher, .checks = !sealing, .state = context};
    driver_message m = {{input->key, polymac_cipher_key_size(input->cipher)},
                        {input->iv, input->iv_size},
                        .aad.bytes = {input->aad, input->aad_size},
                        .text.bytes = {input->text, input->size}};
    return driver_run(&d, &m, out, tag) == POLYMAC_OK;
}

size_t record_iv_size(const polymac_cipher *cipher)
{
    return is_gcm(cipher) ? EVP_GCM_TLS_EXPLICIT_IV_LEN : 0;
}

void set_record_length(uint8_t header[RECORD_HEADER_SIZE], size_t length)
{
    header[RECORD_HEADER_SIZE - 2] = (uint8_t)(length >> 8);
    header[RECORD_HEADER_SIZE - 1] = (uint8_t)length;
}
