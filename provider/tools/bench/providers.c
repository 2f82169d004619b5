#define _XOPEN_SOURCE 700 /* realpath */

#include "providers.h"

#include "activate.h"
#include "beside.h"
#include "fatal.h"

#include <errno.h>
#include <limits.h>
#include <openssl/params.h>
#include <openssl/provider.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_BACKENDS = 16
};

/* By whether the default provider is there too, and by our backend. */
static OSSL_LIB_CTX *libraries[2][MAX_BACKENDS];
static OSSL_PROVIDER *defaults[MAX_BACKENDS];
static char module[PATH_MAX]; /* empty leaves the search to OpenSSL */

void providers_set_module(const char *path)
{
    if (path != NULL && realpath(path, module) == NULL) {
        fatal("cannot find the module %s: %s", path, strerror(errno));
    }
    if (path == NULL && !find_beside_program(module, "polymac.so") &&
        getenv("OPENSSL_MODULES") == NULL) {
        find_beside_program(module, MODULES_FROM_TOOLS "/polymac.so");
    }
}

static int runs_backend(OSSL_PROVIDER *provider, void *expected)
{
    const char *backend = "";
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_ptr("backend", (void *)&backend, 0), OSSL_PARAM_END};
    return OSSL_PROVIDER_get_params(provider, params) && strcmp(backend, expected) == 0;
}

static OSSL_LIB_CTX *get(polymac_backend backend, bool with_default)
{
    if (libraries[with_default][backend] != NULL) {
        return libraries[with_default][backend];
    }
    OSSL_LIB_CTX *library = OSSL_LIB_CTX_new();
    if (library == NULL) {
        fatal("cannot make a library context");
    }
    if (backend != POLYMAC_BACKEND_AUTO) {
        const char *name = polymac_backend_name(backend);
        if (!activate_polymac(library, module, name)) {
            fatal("cannot load the polymac provider from %s: name its file with --module",
                  module[0] != '\0' ? module : "OpenSSL's modules folder");
        }
        if (!OSSL_PROVIDER_do_all(library, runs_backend, (void *)name)) {
            fatal("the module does not run the %s backend", name);
        }
    }
    if (with_default) {
        defaults[backend] = OSSL_PROVIDER_load(library, "default");
        if (defaults[backend] == NULL) {
            fatal("cannot load the default provider");
        }
    }
    libraries[with_default][backend] = library;
    return library;
}

OSSL_LIB_CTX *providers_get(polymac_backend backend)
{
    return get(backend, backend == POLYMAC_BACKEND_AUTO);
}

OSSL_LIB_CTX *providers_get_with_default(polymac_backend backend)
{
    return get(backend, true);
}

void providers_unload(void)
{
    for (size_t i = 0; i < MAX_BACKENDS; i++) {
        if (defaults[i] != NULL) {
            OSSL_PROVIDER_unload(defaults[i]);
        }
        OSSL_LIB_CTX_free(libraries[false][i]);
        OSSL_LIB_CTX_free(libraries[true][i]);
    }
}
