#include "activate.h"

#include <openssl/conf.h>
#include <openssl/provider.h>

/* Only a configuration can pass options to a provider. */
bool activate_polymac(OSSL_LIB_CTX *library, const char *module, const char *backend)
{
    OPENSSL_load_builtin_modules();
    BIO *text = BIO_new(BIO_s_mem());
    CONF *configuration = NCONF_new_ex(library, NULL);
    bool loaded = text != NULL && configuration != NULL;
    if (loaded) {
        BIO_printf(text,
                   "openssl_conf = i\n[i]\nproviders = p\n[p]\npolymac = m\n"
                   "[m]\nactivate = 1\nreplace = all\nxchacha = yes\nbackend = %s\n",
                   backend);
        if (module[0] != '\0') {
            BIO_puts(text, "module = \"");
            for (const char *c = module; *c != '\0'; c++) {
                BIO_printf(text, "\\%c", *c);
            }
            BIO_puts(text, "\"\n");
        }
        loaded = NCONF_load_bio(configuration, text, NULL) > 0 &&
                 CONF_modules_load(configuration, NULL, 0) > 0 &&
                 OSSL_PROVIDER_available(library, "polymac");
    }
    NCONF_free(configuration);
    BIO_free(text);
    return loaded;
}
