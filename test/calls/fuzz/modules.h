/* For the targets that call the module, which is loaded once on each backend that runs here. */
#ifndef TEST_FUZZ_MODULES_H
#define TEST_FUZZ_MODULES_H

#include <openssl/types.h>

/* Each defines this, and gets the library context that the input has chosen. */
void fuzz_module(OSSL_LIB_CTX *chosen);
/* The ciphers' half of the target `calls`. */
void play_cipher_calls(OSSL_LIB_CTX *chosen);

#endif
