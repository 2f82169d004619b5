/* Reading and writing OSSL_PARAMs without libcrypto. */
#ifndef PMP_PARAMS_H
#define PMP_PARAMS_H

#include "core.h"

#include <openssl/core_names.h>
#include <openssl/params.h>
#include <string.h>

/* Given a literal, this unrolls into byte compares. EVP asks for `size` in every final. */
static inline __attribute__((always_inline)) bool pmp_param_is(const OSSL_PARAM *param,
                                                               const char *name)
{
    size_t length = strlen(name);
#pragma GCC unroll 16
    for (size_t i = 0; i <= length; i++) {
        if (!PMP_LIKELY(param->key[i] == name[i])) {
            return false;
        }
    }
    return true;
}

/* Whether a list, which may be null, goes on. */
static inline bool pmp_param_exists(const OSSL_PARAM *param)
{
    return param != NULL && param->key != NULL;
}

/* Nearly every integer is a size_t. */
static inline bool pmp_param_holds_size(const OSSL_PARAM *param)
{
    return PMP_LIKELY(param->data_type == OSSL_PARAM_UNSIGNED_INTEGER &&
                      param->data_size == sizeof(size_t) && param->data != NULL);
}

/*
 * These return 1, or put the cause on the error queue and return 0. Integers have any size,
 * signed or not. Writing to a parameter with null data only reports the size needed.
 */
int pmp_param_read_size(const pmp_core *core, const OSSL_PARAM *param, size_t *value);
/* Checks that `data` holds `data_size` bytes of the given OSSL_PARAM_*_STRING type. */
int pmp_param_check_string(const pmp_core *core, const OSSL_PARAM *param, unsigned type);
int pmp_param_write_integer(const pmp_core *core, OSSL_PARAM *param, uint32_t value);
/* The text must outlive the call if the caller asked for a pointer. */
int pmp_param_write_text(const pmp_core *core, OSSL_PARAM *param, const char *text);

/* pmp_param_write_integer(), with the usual case in line. The value is below 2^31. */
static inline int pmp_param_write_size(const pmp_core *core, OSSL_PARAM *param, size_t value)
{
    if (!pmp_param_holds_size(param)) {
        return pmp_param_write_integer(core, param, (uint32_t)value);
    }
    memcpy(param->data, &value, sizeof value);
    param->return_size = sizeof value;
    return 1;
}

/* Whether `text`, which ends at a NUL or after `size` bytes, is `word` in any case. */
bool pmp_text_is(const char *text, size_t size, const char *word);
/* Reads a word for yes or no. Returns false, and changes nothing, for any other text or null. */
bool pmp_text_read_switch(const char *text, bool *yes);

#endif
