/* Loads the built module into a private library context. These abort when they fail. */
#ifndef TEST_SUPPORT_MODULE_H
#define TEST_SUPPORT_MODULE_H

#include "polymac.h"

#include <openssl/evp.h>
#include <stdbool.h>

/* The folder that holds polymac.so. */
const char *test_module_folder(void);

/*
 * Activates the default provider and ours, with no default properties. `options` are lines for our
 * section of the configuration. Free the result with OSSL_LIB_CTX_free().
 */
OSSL_LIB_CTX *test_module_load_with(const char *options);
/*
 * The same with every algorithm and a backend forced, which is checked to be in use. Null if this
 * machine cannot run it.
 */
OSSL_LIB_CTX *test_module_load(polymac_backend backend);

/* A text parameter of our provider, such as "buildinfo". */
const char *test_module_text(OSSL_LIB_CTX *library, const char *name);

/* A new context, checked to come from `provider`: "polymac" or "default". */
EVP_MAC_CTX *test_mac_new(OSSL_LIB_CTX *library, const char *name, const char *provider);
/* The same for a cipher. It has no key yet. */
EVP_CIPHER_CTX *test_cipher_new(OSSL_LIB_CTX *library, const char *name, const char *provider,
                                bool sealing);

/* Empties the error queue into text, one "reason: detail" a line, valid until the next call. */
const char *test_take_errors(void);

#endif
