/* The two halves of the target for EVP call sequences. */
#ifndef TEST_FUZZ_CALLS_H
#define TEST_FUZZ_CALLS_H

#include <openssl/types.h>

void play_mac_calls(OSSL_LIB_CTX *chosen);
void play_cipher_calls(OSSL_LIB_CTX *chosen);

#endif
