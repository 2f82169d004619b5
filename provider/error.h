/* Reasons on OpenSSL's error queue. */
#ifndef PMP_ERROR_H
#define PMP_ERROR_H

#include "core.h"

/* A reason is a polymac_status, or one of these. */
enum {
    PMP_STATUS_LIMIT = 64, /* above every polymac_status */
    PMP_R_NO_MEMORY = PMP_STATUS_LIMIT,
    PMP_R_BAD_PARAMETER,
    PMP_R_UNSUPPORTED,
    PMP_R_NO_TAG,
    PMP_REASON_LIMIT
};

/* The text of each reason, ending with a null item. */
void pmp_list_reasons(OSSL_ITEM reasons[PMP_REASON_LIMIT]);

/*
 * The detail says what would be right, and never shows a key's bytes. A function with variable
 * arguments saves registers on the stack, and the provider's own code may have left a key in them.
 */
#define PMP_RAISE(core, reason, ...)                                                               \
    (polymac_clear_registers(),                                                                    \
     pmp_raise(core, __FILE__, __LINE__, __func__, (uint32_t)(reason), __VA_ARGS__))

/* Returns 0, which is OpenSSL's failure. With a null core, that is all it does. */
PMP_COLD __attribute__((format(printf, 6, 7))) int pmp_raise(const pmp_core *core, const char *file,
                                                             int line, const char *function,
                                                             uint32_t reason, const char *format,
                                                             ...);

#endif
