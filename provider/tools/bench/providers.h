/* Library contexts with one provider each, so that a fetch cannot reach another. */
#ifndef BENCH_PROVIDERS_H
#define BENCH_PROVIDERS_H

#include "polymac.h"

#include <openssl/types.h>

/* The module's file, or null to search as the manual page says. */
void providers_set_module(const char *path);

/*
 * Our provider on a backend, or the default provider for POLYMAC_BACKEND_AUTO. The first call for
 * each loads it, and must not race with another.
 */
OSSL_LIB_CTX *providers_get(polymac_backend backend);
/* The same with the default provider beside ours, as TLS needs. */
OSSL_LIB_CTX *providers_get_with_default(polymac_backend backend);

void providers_unload(void);

#endif
