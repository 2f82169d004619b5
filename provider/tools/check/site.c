/* Loads the configuration as a program does, but keeps the error that OpenSSL would drop. */
#include "check.h"

#include <openssl/err.h>
#include <openssl/provider.h>
#include <string.h>

typedef STACK_OF(CONF_VALUE) settings;

static settings *settings_of(const site *self, const char *section)
{
    return self->conf != NULL && section != NULL ? NCONF_get_section(self->conf, section) : NULL;
}

/* OpenSSL drops all up to the first dot from the names of providers and of their settings. */
static const char *undotted(const char *name)
{
    const char *dot = strchr(name, '.');
    return dot != NULL ? dot + 1 : name;
}

/* Unlike NCONF_get_string(), this does not fall back on the default section. */
static const char *setting(const site *self, const char *section, const char *name, bool is_dotted)
{
    settings *all = settings_of(self, section);
    const char *found = NULL;
    for (int i = 0; i < sk_CONF_VALUE_num(all); i++) {
        const CONF_VALUE *one = sk_CONF_VALUE_value(all, i);
        if (strcmp(is_dotted ? undotted(one->name) : one->name, name) == 0) {
            found = one->value;
        }
    }
    return found;
}

const char *site_option(const site *self, const char *name)
{
    return setting(self, self->section, name, true);
}

/* OpenSSL drops all from the last dot, and takes any prefix of a module's name. */
static bool runs_module(const char *name, const char *module)
{
    const char *dot = strrchr(name, '.');
    size_t size = dot != NULL ? (size_t)(dot - name) : strlen(name);
    return size != 0 && strncmp(module, name, size) == 0;
}

static bool is_named_polymac(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash != NULL ? slash + 1 : path;
    return strcmp(name, "polymac") == 0 || strcmp(name, "polymac.so") == 0;
}

static void find_polymac(site *self, settings *list, const OSSL_PROVIDER *loaded)
{
    for (int i = 0; i < sk_CONF_VALUE_num(list) && self->section == NULL; i++) {
        const CONF_VALUE *entry = sk_CONF_VALUE_value(list, i);
        const char *identity = setting(self, entry->value, "identity", true);
        const char *name = identity != NULL ? identity : undotted(entry->name);
        const char *module = setting(self, entry->value, "module", true);
        if (loaded != NULL
                ? strcmp(name, OSSL_PROVIDER_get0_name(loaded)) == 0
                : is_named_polymac(name) || (module != NULL && is_named_polymac(module))) {
            self->name = name;
            self->section = entry->value;
        }
    }
}

static void read_sections(site *self)
{
    self->init = setting(self, "default", self->entry, false);
    settings *modules = settings_of(self, self->init);
    for (int i = 0; i < sk_CONF_VALUE_num(modules); i++) {
        const CONF_VALUE *module = sk_CONF_VALUE_value(modules, i);
        const char *query = setting(self, module->value, "default_properties", false);
        if (runs_module(module->name, "alg_section") && query != NULL) {
            self->query = query;
        } else if (runs_module(module->name, "providers")) {
            find_polymac(self, settings_of(self, module->value), module_find());
        }
    }
}

static int keep_error(const char *text, size_t size, void *argument)
{
    site *self = argument;
    size_t used = strlen(self->error);
    snprintf(self->error + used, sizeof self->error - used, "  %.*s", (int)size, text);
    return 1;
}

void site_load(site *self, const char *file, const char *entry)
{
    *self = (site){.file = file, .entry = entry, .conf = NCONF_new(NULL)};
    (void)OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_LOAD_CRYPTO_STRINGS, NULL);
    if (self->conf == NULL || NCONF_load(self->conf, file, &self->bad_line) <= 0) {
        self->reason = ERR_reason_error_string(ERR_peek_last_error());
        site_close(self);
        return;
    }
    long diagnostics = 0;
    self->is_strict = NCONF_get_number_e(self->conf, NULL, "config_diagnostics", &diagnostics) &&
                      diagnostics != 0;
    ERR_clear_error();
    if (CONF_modules_load(self->conf, entry, 0) <= 0) {
        ERR_print_errors_cb(keep_error, self);
    }
    read_sections(self);
}

void site_close(site *self)
{
    NCONF_free(self->conf);
    self->conf = NULL;
}
