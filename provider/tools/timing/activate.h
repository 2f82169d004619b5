#ifndef TIMING_ACTIVATE_H
#define TIMING_ACTIVATE_H

#include <openssl/types.h>
#include <stdbool.h>

/*
 * Loads polymac into a library context, with every name that it has, on a backend. `module` is its
 * file, or empty for OpenSSL to search. POLYMAC_REPLACE and POLYMAC_BACKEND would override these.
 */
bool activate_polymac(OSSL_LIB_CTX *library, const char *module, const char *backend);

#endif
