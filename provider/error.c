#include "error.h"

#include <stdarg.h>

static const char *reason_text(unsigned reason)
{
    switch (reason) {
    case PMP_R_NO_MEMORY:
        return "out of memory";
    case PMP_R_BAD_PARAMETER:
        return "invalid parameter";
    case PMP_R_UNSUPPORTED:
        return "not supported";
    case PMP_R_NO_TAG:
        return "tag not set";
    default:
        return polymac_status_text((polymac_status)reason);
    }
}

void pmp_list_reasons(OSSL_ITEM reasons[PMP_REASON_LIMIT])
{
    for (unsigned reason = 1; reason < PMP_REASON_LIMIT; reason++) {
        reasons[reason - 1] = (OSSL_ITEM){reason, (void *)reason_text(reason)};
    }
    reasons[PMP_REASON_LIMIT - 1] = (OSSL_ITEM){0, NULL};
}

int pmp_raise(const pmp_core *core, const char *file, int line, const char *function,
              uint32_t reason, const char *format, ...)
{
    if (core == NULL) {
        return 0;
    }
    va_list arguments;
    va_start(arguments, format);
    core->new_error(core->handle);
    core->set_error_debug(core->handle, file, line, function);
    core->vset_error(core->handle, reason, format, arguments);
    va_end(arguments);
    return 0;
}
