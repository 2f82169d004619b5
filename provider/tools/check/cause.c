/* OpenSSL skips a provider that it cannot load without a word. This retraces its steps. */
#define _POSIX_C_SOURCE 200809L /* access */

#include "check.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <openssl/conf.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* Always true, so that a test can end with `return say(...)`. */
__attribute__((format(printf, 2, 3))) static bool say(FILE *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("Likely cause: ", out);
    vfprintf(out, format, arguments);
    fputs("\n", out);
    va_end(arguments);
    return true;
}

/* Unlike NCONF_get_string(), this does not fall back on the default section. */
static const char *setting(const CONF *conf, const char *section, const char *name)
{
    STACK_OF(CONF_VALUE) *values = section != NULL ? NCONF_get_section(conf, section) : NULL;
    for (int i = 0; i < sk_CONF_VALUE_num(values); i++) {
        const CONF_VALUE *value = sk_CONF_VALUE_value(values, i);
        if (strcmp(value->name, name) == 0) {
            return value->value;
        }
    }
    return NULL;
}

static const char *init_section(const CONF *conf)
{
    return setting(conf, "default", "openssl_conf");
}

static const char *default_properties(const CONF *conf)
{
    return setting(conf, setting(conf, init_section(conf), "alg_section"), "default_properties");
}

static bool is_off(const char *value)
{
    return value != NULL && (strcmp(value, "0") == 0 || strcasecmp(value, "no") == 0 ||
                             strcasecmp(value, "off") == 0 || strcasecmp(value, "false") == 0);
}

static bool explain_module(FILE *out, const char *module)
{
    const char *folder = getenv("OPENSSL_MODULES");
    if (folder == NULL) {
        folder = OPENSSL_info(OPENSSL_INFO_MODULES_DIR);
    }
    char path[PATH_MAX];
    if (module == NULL || module[0] != '/') {
        snprintf(path, sizeof path, "%s/%s", folder, module != NULL ? module : "polymac.so");
        module = path;
    }
    if (access(module, R_OK) != 0) {
        return say(out,
                   "the module %s cannot be read: %s.\n"
                   "  Install it there, or give its full path as `module` in polymac's section.",
                   module, strerror(errno));
    }
    void *handle = dlopen(module, RTLD_NOW);
    if (handle == NULL) {
        return say(out, "the module does not load: %s.", dlerror());
    }
    bool is_provider = dlsym(handle, "OSSL_provider_init") != NULL;
    dlclose(handle);
    return !is_provider && say(out, "%s is not an OpenSSL provider.", module);
}

static bool explain_not_loaded(FILE *out, const CONF *conf, const char *init, const char *section)
{
    if (init == NULL) {
        return say(out, "there is no `openssl_conf` line before the first section, so OpenSSL\n"
                        "  loads no providers from the file. polymac-config adds what is needed.");
    }
    if (section == NULL) {
        return say(out,
                   "polymac is not among the `providers` of [%s].\n"
                   "  polymac-config adds what is needed.",
                   init);
    }
    const char *activate = setting(conf, section, "activate");
    if (activate == NULL || is_off(activate)) {
        return say(out, "[%s] lacks `activate = 1`.", section);
    }
    return explain_module(out, setting(conf, section, "module"));
}

static bool explain_not_chosen(FILE *out, const CONF *conf, const char *section)
{
    const char *replace = setting(conf, section, "replace");
    if (replace != NULL && strcasecmp(replace, "no") == 0) {
        return say(out, "`replace = no` in [%s] leaves the standard algorithms to OpenSSL.",
                   section);
    }
    const char *query = default_properties(conf);
    if (query == NULL) {
        return say(out, "polymac is loaded but not preferred.\n"
                        "  polymac-config adds `default_properties = ?provider=polymac`.");
    }
    return say(out,
               "polymac is loaded, but `default_properties = %s` does not choose it.\n"
               "  That needs `?provider=polymac`, and no demand for another property.",
               query);
}

static bool explain_file(FILE *out, CONF *conf, const char *file)
{
    if (access(file, R_OK) != 0) {
        return say(out, "the configuration %s cannot be read: %s.", file, strerror(errno));
    }
    long line = 0;
    ERR_clear_error();
    if (NCONF_load(conf, file, &line) <= 0) {
        const char *reason = ERR_reason_error_string(ERR_peek_last_error());
        return say(out, "OpenSSL rejects the configuration near line %ld: %s.", line,
                   reason != NULL ? reason : "no reason given");
    }
    const char *init = init_section(conf);
    const char *section = setting(conf, setting(conf, init, "providers"), "polymac");
    return OSSL_PROVIDER_available(NULL, "polymac") ? explain_not_chosen(out, conf, section)
                                                    : explain_not_loaded(out, conf, init, section);
}

/* OpenSSL gives up at the first bad section, which may come before the providers. */
static bool explain_other_section(FILE *out, const char *file)
{
    OSSL_LIB_CTX *scratch = OSSL_LIB_CTX_new();
    ERR_clear_error();
    bool failed = scratch != NULL && !OSSL_LIB_CTX_load_config(scratch, file);
    if (failed) {
        say(out, "OpenSSL stops at an error in the configuration:");
        ERR_print_errors_fp(out);
    }
    OSSL_LIB_CTX_free(scratch);
    return failed;
}

void explain_absence(FILE *out, const char *file)
{
    if (EVP_default_properties_is_fips_enabled(NULL)) {
        say(out, "this is a FIPS site (fips=yes). polymac is not FIPS-validated: leave it off.");
        return;
    }
    CONF *conf = NCONF_new(NULL);
    if (!(conf != NULL && explain_file(out, conf, file)) && !explain_other_section(out, file)) {
        say(out, "the module loads but does not start. Is `module` the path of polymac.so?");
    }
    NCONF_free(conf);
}

bool configuration_prefers_polymac(const char *file)
{
    CONF *conf = NCONF_new(NULL);
    bool loaded = conf != NULL && NCONF_load(conf, file, NULL) > 0;
    const char *query = loaded ? default_properties(conf) : NULL;
    bool prefers = query != NULL && strstr(query, "polymac") != NULL;
    NCONF_free(conf);
    return prefers;
}
