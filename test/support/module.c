#define _POSIX_C_SOURCE 200809L

#include "support/module.h"

#include "support/require.h"

#include <openssl/err.h>
#include <openssl/provider.h>
#include <string.h>
#include <unistd.h>

const char *test_module_folder(void)
{
    const char *folder = getenv("POLYMAC_BUILD_DIR");
    return folder != NULL ? folder : TEST_BUILD_DIR;
}

OSSL_LIB_CTX *test_module_load_with(const char *options)
{
    char path[] = "/tmp/polymac-test-XXXXXX";
    int descriptor = mkstemp(path);
    TEST_REQUIRE(descriptor >= 0);
    FILE *file = fdopen(descriptor, "w");
    TEST_REQUIRE(file != NULL);
    TEST_REQUIRE(fprintf(file,
                         "openssl_conf = init\n[init]\nproviders = providers\n"
                         "[providers]\ndefault = builtin\npolymac = polymac\n"
                         "[builtin]\nactivate = 1\n"
                         "[polymac]\nmodule = \"%s/polymac.so\"\nactivate = 1\n%s\n",
                         test_module_folder(), options) > 0);
    TEST_REQUIRE(fclose(file) == 0);

    OSSL_LIB_CTX *library = OSSL_LIB_CTX_new();
    int loaded = library != NULL && OSSL_LIB_CTX_load_config(library, path);
    TEST_REQUIRE(unlink(path) == 0);
    TEST_REQUIRE(loaded && OSSL_PROVIDER_available(library, "polymac"));
    ERR_clear_error();
    return library;
}

OSSL_LIB_CTX *test_module_load(polymac_backend backend)
{
    /* The variable would win over the option. */
    TEST_REQUIRE(unsetenv("POLYMAC_BACKEND") == 0);
    polymac_backend expected = polymac_backend_select(backend);
    if (backend != POLYMAC_BACKEND_AUTO && expected != backend) {
        return NULL;
    }
    char option[64];
    (void)snprintf(option, sizeof option, "backend = %s\nreplace = all\nxchacha = yes",
                   polymac_backend_name(backend));
    OSSL_LIB_CTX *library = test_module_load_with(option);
    TEST_REQUIRE(strcmp(test_module_text(library, "backend"), polymac_backend_name(expected)) == 0);
    return library;
}

static int ask_polymac(OSSL_PROVIDER *provider, void *params)
{
    return strcmp(OSSL_PROVIDER_get0_name(provider), "polymac") != 0 ||
           OSSL_PROVIDER_get_params(provider, params);
}

const char *test_module_text(OSSL_LIB_CTX *library, const char *name)
{
    const char *text = NULL;
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_ptr(name, (void *)&text, 0), OSSL_PARAM_END};
    TEST_REQUIRE(OSSL_PROVIDER_do_all(library, ask_polymac, params) && text != NULL);
    return text;
}

EVP_MAC_CTX *test_mac_new(OSSL_LIB_CTX *library, const char *name, const char *provider)
{
    char query[32];
    (void)snprintf(query, sizeof query, "provider=%s", provider);
    EVP_MAC *mac = EVP_MAC_fetch(library, name, query);
    TEST_REQUIRE(mac != NULL);
    TEST_REQUIRE(strcmp(OSSL_PROVIDER_get0_name(EVP_MAC_get0_provider(mac)), provider) == 0);
    EVP_MAC_CTX *context = EVP_MAC_CTX_new(mac);
    TEST_REQUIRE(context != NULL);
    EVP_MAC_free(mac);
    return context;
}

EVP_CIPHER_CTX *test_cipher_new(OSSL_LIB_CTX *library, const char *name, const char *provider,
                                bool sealing)
{
    char query[32];
    (void)snprintf(query, sizeof query, "provider=%s", provider);
    EVP_CIPHER *cipher = EVP_CIPHER_fetch(library, name, query);
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    TEST_REQUIRE(cipher != NULL && context != NULL);
    TEST_REQUIRE(strcmp(OSSL_PROVIDER_get0_name(EVP_CIPHER_get0_provider(cipher)), provider) == 0);
    TEST_REQUIRE(EVP_CipherInit_ex2(context, cipher, NULL, NULL, sealing, NULL));
    EVP_CIPHER_free(cipher);
    return context;
}

const char *test_take_errors(void)
{
    static char text[4096];
    text[0] = '\0';
    const char *detail = NULL;
    unsigned long code = 0;
    while ((code = ERR_get_error_all(NULL, NULL, NULL, &detail, NULL)) != 0) {
        const char *reason = ERR_reason_error_string(code);
        size_t used = strlen(text);
        (void)snprintf(text + used, sizeof text - used, "%s: %s\n", reason != NULL ? reason : "?",
                       detail);
    }
    return text;
}
