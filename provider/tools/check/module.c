/* Finds the module that the configuration loaded, and loads it again for the names left out. */
#define _GNU_SOURCE /* dladdr */

#include "activate.h"
#include "check.h"

#include <dlfcn.h>
#include <limits.h>
#include <openssl/core_dispatch.h>
#include <openssl/core_names.h>
#include <openssl/params.h>
#include <openssl/provider.h>
#include <stdlib.h>
#include <string.h>

const char *module_text(const OSSL_PROVIDER *provider, const char *name)
{
    const char *text = NULL;
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_ptr(name, (void *)&text, 0), OSSL_PARAM_END};
    return OSSL_PROVIDER_get_params(provider, params) && text != NULL ? text : "";
}

bool module_is_polymac(const OSSL_PROVIDER *provider)
{
    return provider != NULL && strcmp(module_text(provider, OSSL_PROV_PARAM_NAME), "polymac") == 0;
}

static int keep_polymac(OSSL_PROVIDER *provider, void *found)
{
    if (module_is_polymac(provider)) {
        *(const OSSL_PROVIDER **)found = provider;
    }
    return 1;
}

const OSSL_PROVIDER *module_find(void)
{
    const OSSL_PROVIDER *found = NULL;
    (void)OSSL_PROVIDER_do_all(NULL, keep_polymac, (void *)&found);
    return found;
}

const char *module_properties(const OSSL_PROVIDER *provider, subject_kind kind)
{
    int operation = kind == SUBJECT_POLY1305 ? OSSL_OP_MAC : OSSL_OP_CIPHER;
    int no_store = 0;
    const char *name = subject_name(kind);
    const OSSL_ALGORITHM *entry = OSSL_PROVIDER_query_operation(provider, operation, &no_store);
    for (; entry != NULL && entry->algorithm_names != NULL; entry++) {
        size_t size = strcspn(entry->algorithm_names, ":");
        if (size == strlen(name) && strncmp(entry->algorithm_names, name, size) == 0) {
            return entry->property_definition;
        }
    }
    return NULL;
}

OSSL_LIB_CTX *module_load_all(const OSSL_PROVIDER *provider)
{
    Dl_info module;
    char path[PATH_MAX]; /* OpenSSL would look for a relative one in its modules folder */
    if (dladdr(OSSL_PROVIDER_get0_dispatch(provider), &module) == 0 ||
        realpath(module.dli_fname, path) == NULL) {
        return NULL;
    }
    OSSL_LIB_CTX *library = OSSL_LIB_CTX_new();
    /* The variable would override the option. */
    const char *variable = getenv("POLYMAC_REPLACE");
    char *saved = variable != NULL ? strdup(variable) : NULL;
    bool loaded = library != NULL && unsetenv("POLYMAC_REPLACE") == 0 &&
                  activate_polymac(library, path, module_text(provider, "backend"));
    if (saved != NULL) {
        (void)setenv("POLYMAC_REPLACE", saved, 1);
        free(saved);
    }
    if (!loaded) {
        OSSL_LIB_CTX_free(library);
        return NULL;
    }
    return library;
}
