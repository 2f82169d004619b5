/* Finds the module that the configuration loaded, and loads it again for the names left out. */
#define _GNU_SOURCE /* dladdr */

#include "check.h"

#include <dlfcn.h>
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

static void write_configuration(BIO *text, const char *path, const char *backend)
{
    BIO_printf(text,
               "openssl_conf = i\n[i]\nproviders = p\n[p]\npolymac = m\n"
               "[m]\nactivate = 1\nreplace = all\nbackend = %s\nmodule = \"",
               backend);
    for (; *path != '\0'; path++) {
        BIO_printf(text, "\\%c", *path);
    }
    BIO_puts(text, "\"\n");
}

OSSL_LIB_CTX *module_load_all(const OSSL_PROVIDER *provider)
{
    Dl_info module;
    if (dladdr(OSSL_PROVIDER_get0_dispatch(provider), &module) == 0) {
        return NULL;
    }
    OSSL_LIB_CTX *library = OSSL_LIB_CTX_new();
    CONF *conf = library != NULL ? NCONF_new_ex(library, NULL) : NULL;
    BIO *text = BIO_new(BIO_s_mem());
    /* The variable would override the option. */
    const char *variable = getenv("POLYMAC_REPLACE");
    char *saved = variable != NULL ? strdup(variable) : NULL;
    bool loaded = conf != NULL && text != NULL && unsetenv("POLYMAC_REPLACE") == 0;
    if (loaded) {
        write_configuration(text, module.dli_fname, module_text(provider, "backend"));
        loaded = NCONF_load_bio(conf, text, NULL) > 0 && CONF_modules_load(conf, NULL, 0) > 0 &&
                 OSSL_PROVIDER_available(library, "polymac");
    }
    if (saved != NULL) {
        (void)setenv("POLYMAC_REPLACE", saved, 1);
        free(saved);
    }
    BIO_free(text);
    NCONF_free(conf);
    if (!loaded) {
        OSSL_LIB_CTX_free(library);
        return NULL;
    }
    return library;
}
