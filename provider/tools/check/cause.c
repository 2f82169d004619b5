/* OpenSSL skips a provider that it cannot load without a word. This retraces its steps. */
#define _POSIX_C_SOURCE 200809L /* access */

#include "check.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <openssl/core_names.h>
#include <openssl/evp.h>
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

static bool is_off(const char *value)
{
    return value != NULL && (strcmp(value, "0") == 0 || strcasecmp(value, "no") == 0 ||
                             strcasecmp(value, "n") == 0 || strcasecmp(value, "off") == 0 ||
                             strcasecmp(value, "false") == 0);
}

static bool explain_module(FILE *out, const char *name, const char *module)
{
    const char *folder = getenv("OPENSSL_MODULES");
    if (folder == NULL) {
        folder = OPENSSL_info(OPENSSL_INFO_MODULES_DIR);
    }
    char path[PATH_MAX];
    if (module == NULL && strchr(name, '/') != NULL) {
        module = name;
    }
    if (module == NULL || module[0] != '/') {
        snprintf(path, sizeof path, "%s/%s%s", folder, module != NULL ? module : name,
                 module != NULL ? "" : ".so");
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
    return is_provider ? say(out, "%s loads, but does not start as polymac.", module)
                       : say(out, "%s is not an OpenSSL provider.", module);
}

static bool explain_not_loaded(FILE *out, const site *self)
{
    if (self->init == NULL) {
        return say(out, "there is no `openssl_conf` line before the first section, so OpenSSL\n"
                        "  loads no providers from the file. polymac-config adds what is needed.");
    }
    if (self->section == NULL) {
        return say(out,
                   "polymac is not among the `providers` of [%s].\n"
                   "  polymac-config adds what is needed.",
                   self->init);
    }
    const char *activate = site_option(self, "activate");
    if (activate == NULL || is_off(activate)) {
        return say(out, "[%s] lacks `activate = 1`.", self->section);
    }
    return explain_module(out, self->name, site_option(self, "module"));
}

static bool explain_nothing_replaced(FILE *out, const site *self, const OSSL_PROVIDER *module)
{
    const char *variable = getenv("POLYMAC_REPLACE");
    if (strstr(module_text(module, OSSL_PROV_PARAM_BUILDINFO), "replace=auto") != NULL) {
        return say(out, "`replace = auto` expects OpenSSL's own code to be as fast with this CPU\n"
                        "  and backend, and leaves the standard algorithms to it.");
    }
    if (variable != NULL && is_off(variable)) {
        return say(out, "POLYMAC_REPLACE=%s leaves the standard algorithms to OpenSSL.", variable);
    }
    const char *replace = site_option(self, "replace");
    return say(out, "`replace = %s` in [%s] leaves the standard algorithms to OpenSSL.",
               replace != NULL ? replace : "no", self->section != NULL ? self->section : "?");
}

static bool explain_not_chosen(FILE *out, const site *self, const OSSL_PROVIDER *module)
{
    subject_kind kind = 0;
    while (kind < SUBJECT_COUNT && module_properties(module, kind) == NULL) {
        kind++;
    }
    if (kind == SUBJECT_COUNT) {
        return explain_nothing_replaced(out, self, module);
    }
    if (self->query == NULL) {
        return say(out, "polymac is loaded but not preferred.\n"
                        "  polymac-config adds " PREFERENCE " to `default_properties`.");
    }
    if (strstr(module_properties(module, kind), "polymac.preferred") == NULL &&
        strstr(self->query, "polymac.preferred") != NULL) {
        return say(out, "the module is of a release that lacks the property polymac.preferred.\n"
                        "  Install the one that came with this program.");
    }
    return say(out,
               "polymac is loaded, but `default_properties = %s` does not choose it.\n"
               "  That needs " PREFERENCE ", and no clause that favours another provider's\n"
               "  implementation or demands a property that polymac lacks.",
               self->query);
}

static bool explain_file(FILE *out, const site *self)
{
    if (access(self->file, R_OK) != 0) {
        return say(out, "the configuration %s cannot be read: %s.", self->file, strerror(errno));
    }
    if (self->conf == NULL) {
        return say(out, "OpenSSL rejects the configuration near line %ld: %s.", self->bad_line,
                   self->reason != NULL ? self->reason : "no reason given");
    }
    if (self->section != NULL && NCONF_get_section(self->conf, self->section) == NULL) {
        return say(out, "the provider %s is given the section [%s], which does not exist.",
                   self->name, self->section);
    }
    return self->error[0] != '\0' &&
           say(out, "OpenSSL stops at an error in the configuration:\n%.*s",
               (int)strlen(self->error) - 1, self->error);
}

void explain_absence(FILE *out, const site *self)
{
    const OSSL_PROVIDER *module = module_find();
    if (EVP_default_properties_is_fips_enabled(NULL)) {
        say(out, "this is a FIPS site (fips=yes). polymac is not FIPS-validated: leave it off.");
    } else if (!explain_file(out, self)) {
        (void)(module != NULL ? explain_not_chosen(out, self, module)
                              : explain_not_loaded(out, self));
    }
}
