/* ChaCha20-Poly1305 through EVP, from a named provider. */
#ifndef TEST_CIPHER_EVP_H
#define TEST_CIPHER_EVP_H

#include "answers/ciphers/answers.h"
#include "support/module.h"

enum {
    RECORD_HEADER_SIZE = EVP_AEAD_TLS1_AAD_LEN
};

/* A context with no key, checked to come from `provider`: "polymac" or "default". */
EVP_CIPHER_CTX *evp_new(OSSL_LIB_CTX *library, const char *provider, bool sealing);
/* The same from our provider, checked to be on the backend. */
EVP_CIPHER_CTX *evp_new_on(OSSL_LIB_CTX *library, polymac_backend backend);

/* Its context is an EVP_CIPHER_CTX. */
aead_function evp_run;

/* Sets the length that ends a TLS 1.2 record's AAD. */
void set_record_length(uint8_t header[RECORD_HEADER_SIZE], size_t length);

#endif
