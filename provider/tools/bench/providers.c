#define _XOPEN_SOURCE 700 /* realpath */

#include "providers.h"

#include "beside.h"
#include "fatal.h"

#include <errno.h>
#include <limits.h>
#include <openssl/conf.h>
#include <openssl/params.h>
#include <openssl/provider.h>
#include <string.h>

enum {
    MAX_BACKENDS = 16
};

/* By whether the default provider is there too, and by our backend. */
static OSSL_LIB_CTX *libraries[2][MAX_BACKENDS];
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

/* Only a configuration can pass the backend to a provider. */
static void activate(OSSL_LIB_CTX *library, const char *name, polymac_backend backend)
{
    BIO *text = BIO_new(BIO_s_mem());
    CONF *configuration = NCONF_new_ex(library, NULL);
    if (text == NULL || configuration == NULL) {
        fatal("cannot make a configuration");
    }
    BIO_printf(text,
               "openssl_conf = init\n[init]\nproviders = providers\n[providers]\n%s = section\n"
               "[section]\nactivate = 1\nreplace = all\nbackend = %s\n",
               name, polymac_backend_name(backend));
    if (backend != POLYMAC_BACKEND_AUTO && module[0] != '\0') {
        BIO_puts(text, "module = \"");
        for (const char *c = module; *c != '\0'; c++) {
            BIO_printf(text, *c == '"' || *c == '\\' ? "\\%c" : "%c", *c);
        }
        BIO_puts(text, "\"\n");
    }
    if (NCONF_load_bio(configuration, text, NULL) <= 0 ||
        CONF_modules_load(configuration, NULL, 0) <= 0 || !OSSL_PROVIDER_available(library, name)) {
        fatal("cannot load the %s provider from %s: name its file with --module", name,
              module[0] != '\0' ? module : "OpenSSL's modules folder");
    }
    NCONF_free(configuration);
    BIO_free(text);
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
    OPENSSL_load_builtin_modules();
    OSSL_LIB_CTX *library = OSSL_LIB_CTX_new();
    if (library == NULL) {
        fatal("cannot make a library context");
    }
    if (backend != POLYMAC_BACKEND_AUTO) {
        activate(library, "polymac", backend);
        const char *name = polymac_backend_name(backend);
        if (!OSSL_PROVIDER_do_all(library, runs_backend, (void *)name)) {
            fatal("the module does not run the %s backend", name);
        }
    }
    if (with_default) {
        activate(library, "default", POLYMAC_BACKEND_AUTO);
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
    for (size_t i = 0; i < 2 * (size_t)MAX_BACKENDS; i++) {
        OSSL_LIB_CTX_free(libraries[i % 2][i / 2]);
        libraries[i % 2][i / 2] = NULL;
    }
}
