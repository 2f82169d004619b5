#define _GNU_SOURCE /* secure_getenv */

#include "options.h"

#include "params.h"

#include <stdio.h>
#include <stdlib.h>

/* The value, unless it names a backend. */
static const char *unknown_backend(const char *value)
{
    const char *name = polymac_backend_name(polymac_backend_find(value));
    return value != NULL && pmp_text_is(value, SIZE_MAX, name) ? NULL : value;
}

/* Returns the value if it is no word for yes or no. */
static const char *read_switch(bool *yes, const char *value)
{
    return pmp_text_read_switch(value, yes) ? NULL : value;
}

static void note_ignored(pmp_options *options, const char *name, const char *value)
{
    if (value != NULL && value[0] != '\0') {
        size_t used = strlen(options->build_info);
        (void)snprintf(options->build_info + used, sizeof options->build_info - used,
                       "; ignored unknown %s \"%.32s\"", name, value);
    }
}

/* On the terms on which the library reads POLYMAC_BACKEND. */
static const char *environment(const char *name)
{
#ifdef __linux__
    return secure_getenv(name);
#else
    (void)name;
    return NULL;
#endif
}

void pmp_read_options(const pmp_core *core, pmp_options *options)
{
    const char *backend = NULL;
    const char *replace = NULL;
    const char *xchacha = NULL;
    const char *version = NULL;
    *options = (pmp_options){.replace = {PMP_RFC8439, "yes"}};
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_ptr("backend", (void *)&backend, 0),
                           OSSL_PARAM_utf8_ptr("replace", (void *)&replace, 0),
                           OSSL_PARAM_utf8_ptr("xchacha", (void *)&xchacha, 0),
                           OSSL_PARAM_utf8_ptr("log", (void *)&options->log, 0),
                           OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_CORE_VERSION, (void *)&version, 0),
                           OSSL_PARAM_END};
    (void)core->get_params(core->handle, params);

    options->ceiling = polymac_backend_find(backend);
    pmp_host host = {polymac_backend_select(options->ceiling), polymac_cpu_traits(options->ceiling),
                     version};
    const char *unknown_in_option = pmp_replace_read(&options->replace, replace, &host);
    const char *unknown_in_variable =
        pmp_replace_read(&options->replace, environment("POLYMAC_REPLACE"), &host);
    const char *unknown_xchacha = read_switch(&options->xchacha, xchacha);
    const char *unknown_xchacha_variable =
        read_switch(&options->xchacha, environment("POLYMAC_XCHACHA"));

    (void)snprintf(options->build_info, sizeof options->build_info, "backend=%s; replace=%s%s",
                   polymac_backend_name(host.backend), options->replace.text,
                   options->xchacha ? "; xchacha=yes" : "");
    polymac_backend failed = polymac_backend_failed(options->ceiling);
    if (failed != POLYMAC_BACKEND_AUTO) {
        size_t used = strlen(options->build_info);
        (void)snprintf(options->build_info + used, sizeof options->build_info - used,
                       "; %s FAILED its self-test", polymac_backend_name(failed));
    }
    note_ignored(options, "backend", unknown_backend(backend));
    note_ignored(options, "POLYMAC_BACKEND", unknown_backend(environment("POLYMAC_BACKEND")));
    note_ignored(options, "replace", unknown_in_option);
    note_ignored(options, "POLYMAC_REPLACE", unknown_in_variable);
    note_ignored(options, "xchacha", unknown_xchacha);
    note_ignored(options, "POLYMAC_XCHACHA", unknown_xchacha_variable);
}
