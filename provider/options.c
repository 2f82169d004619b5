#define _GNU_SOURCE /* secure_getenv */

#include "options.h"

#include "params.h"

#include <stdio.h>
#include <stdlib.h>

static bool is_word(const char *value, const char *word)
{
    return value != NULL && pmp_text_is(value, strlen(value), word);
}

static bool is_backend(const char *value)
{
    return is_word(value, polymac_backend_name(polymac_backend_find(value)));
}

static void note_ignored(pmp_options *options, const char *name, const char *value)
{
    if (value != NULL && value[0] != '\0') {
        size_t used = strlen(options->build_info);
        (void)snprintf(options->build_info + used, sizeof options->build_info - used,
                       "; ignored unknown %s \"%.32s\"", name, value);
    }
}

/* The library obeys the variable, on the same terms. Here it is only checked. */
static const char *environment_backend(void)
{
#ifdef __linux__
    return secure_getenv("POLYMAC_BACKEND");
#else
    return NULL;
#endif
}

void pmp_read_options(const pmp_core *core, pmp_options *options)
{
    const char *backend = NULL;
    const char *replace = NULL;
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_ptr("backend", (void *)&backend, 0),
                           OSSL_PARAM_utf8_ptr("replace", (void *)&replace, 0), OSSL_PARAM_END};
    (void)core->get_params(core->handle, params);

    options->ceiling = polymac_backend_find(backend);
    options->replace = !is_word(replace, "no");
    (void)snprintf(options->build_info, sizeof options->build_info, "backend=%s; replace=%s",
                   polymac_backend_name(polymac_backend_select(options->ceiling)),
                   options->replace ? "yes" : "no");

    if (!is_backend(backend)) {
        note_ignored(options, "backend", backend);
    }
    const char *variable = environment_backend();
    if (!is_backend(variable)) {
        note_ignored(options, "POLYMAC_BACKEND", variable);
    }
    if (!is_word(replace, "yes") && !is_word(replace, "no")) {
        note_ignored(options, "replace", replace);
    }
}
