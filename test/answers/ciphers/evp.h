/* The ciphers through EVP, from a named provider. */
#ifndef TEST_CIPHER_EVP_H
#define TEST_CIPHER_EVP_H

#include "answers/ciphers/model.h"
#include "support/module.h"

enum {
    RECORD_HEADER_SIZE = EVP_AEAD_TLS1_AAD_LEN
};

/* A context with no key, checked to come from the default provider, or from ours. */
EVP_CIPHER_CTX *evp_theirs(OSSL_LIB_CTX *library, const polymac_cipher *cipher);
/* Ours is also checked to be on the backend that the library's provider reports. */
EVP_CIPHER_CTX *evp_ours(OSSL_LIB_CTX *library, const polymac_cipher *cipher);

/* The row that the context's provider lists for its cipher. */
const OSSL_ALGORITHM *evp_row(const EVP_CIPHER_CTX *context);

/* Seals, writing 16 bytes of tag, or opens, reading them. Returns whether that succeeded. */
bool evp_run(EVP_CIPHER_CTX *context, bool sealing, const aead_input *input, uint8_t *out,
             uint8_t *tag);

/* How many bytes of a TLS 1.2 record come before its payload. */
size_t record_iv_size(const polymac_cipher *cipher);
/* Sets the length that ends a record's AAD. */
void set_record_length(uint8_t header[RECORD_HEADER_SIZE], size_t length);

#endif
