#define _XOPEN_SOURCE 700 /* readlink, realpath */

#include "providers.h"

#include "fatal.h"

#include <errno.h>
#include <limits.h>
#include <openssl/conf.h>
#include <openssl/params.h>
#include <openssl/provider.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

static OSSL_LIB_CTX *libraries[POLYMAC_BACKEND_AVX512 + 1];
static char module[PATH_MAX]; /* empty leaves the search to OpenSSL */

void providers_set_module(const char *path)
{
    static const char name[] = "/polymac.so";
    if (path != NULL) {
        if (realpath(path, module) == NULL) {
            fatal("cannot find the module %s: %s", path, strerror(errno));
        }
        return;
    }
    char beside[PATH_MAX] = "";
    if (readlink("/proc/self/exe", beside, sizeof beside - sizeof name) > 0) {
        memcpy(strrchr(beside, '/'), name, sizeof name);
        if (access(beside, F_OK) == 0) {
            memcpy(module, beside, sizeof module);
        }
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
               "[section]\nactivate = 1\nbackend = %s\n",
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

OSSL_LIB_CTX *providers_get(polymac_backend backend)
{
    if (libraries[backend] != NULL) {
        return libraries[backend];
    }
    OPENSSL_load_builtin_modules();
    OSSL_LIB_CTX *library = OSSL_LIB_CTX_new();
    if (library == NULL) {
        fatal("cannot make a library context");
    }
    bool ours = backend != POLYMAC_BACKEND_AUTO;
    activate(library, ours ? "polymac" : "default", backend);
    const char *name = polymac_backend_name(backend);
    if (ours && !OSSL_PROVIDER_do_all(library, runs_backend, (void *)name)) {
        fatal("the module does not run the %s backend", name);
    }
    libraries[backend] = library;
    return library;
}

void providers_unload(void)
{
    for (size_t i = 0; i < sizeof libraries / sizeof libraries[0]; i++) {
        OSSL_LIB_CTX_free(libraries[i]);
        libraries[i] = NULL;
    }
}
