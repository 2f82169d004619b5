#include "params.h"

#include "error.h"

static bool has_integer_type(const OSSL_PARAM *param)
{
    return param->data_type == OSSL_PARAM_INTEGER ||
           param->data_type == OSSL_PARAM_UNSIGNED_INTEGER;
}

static int check_integer(const pmp_core *core, const OSSL_PARAM *param)
{
    if (has_integer_type(param) && param->data != NULL &&
        (param->data_size == sizeof(uint32_t) || param->data_size == sizeof(uint64_t))) {
        return 1;
    }
    PMP_RAISE(core, PMP_R_BAD_PARAMETER, "'%s' must be an integer of 4 or 8 bytes", param->key);
    return 0;
}

int pmp_param_read_size(const pmp_core *core, const OSSL_PARAM *param, size_t *value)
{
    if (!check_integer(core, param)) {
        return 0;
    }
    uint64_t wide = 0;
    if (param->data_size == sizeof wide) {
        memcpy(&wide, param->data, sizeof wide);
    } else {
        uint32_t narrow = 0;
        memcpy(&narrow, param->data, sizeof narrow);
        wide = narrow;
    }
    bool negative = param->data_type == OSSL_PARAM_INTEGER && wide >> (8 * param->data_size - 1);
    if (negative || (size_t)wide != wide) {
        return PMP_RAISE(core, PMP_R_BAD_PARAMETER, "'%s' must be a size, and is %s", param->key,
                         negative ? "negative" : "too large");
    }
    *value = (size_t)wide;
    return 1;
}

int pmp_param_check_string(const pmp_core *core, const OSSL_PARAM *param, unsigned type)
{
    if (param->data_type != type) {
        return PMP_RAISE(core, PMP_R_BAD_PARAMETER, "'%s' must be %s string", param->key,
                         type == OSSL_PARAM_UTF8_STRING ? "a UTF-8" : "an octet");
    }
    if (param->data == NULL && param->data_size != 0) {
        return PMP_RAISE(core, POLYMAC_ERR_NULL, "'%s' must point to its %zu bytes", param->key,
                         param->data_size);
    }
    return 1;
}

__attribute__((noinline)) int pmp_param_write_integer(const pmp_core *core, OSSL_PARAM *param,
                                                      uint32_t value)
{
    uint64_t wide = value;
    if (has_integer_type(param) && param->data == NULL) {
        param->return_size = sizeof wide;
        return 1;
    }
    if (!check_integer(core, param)) {
        return 0;
    }
    if (param->data_size == sizeof wide) {
        memcpy(param->data, &wide, sizeof wide);
    } else {
        memcpy(param->data, &value, sizeof value);
    }
    param->return_size = param->data_size;
    return 1;
}

int pmp_param_write_text(const pmp_core *core, OSSL_PARAM *param, const char *text)
{
    if (param->data_type != OSSL_PARAM_UTF8_PTR && param->data_type != OSSL_PARAM_UTF8_STRING) {
        return PMP_RAISE(core, PMP_R_BAD_PARAMETER, "'%s' must be a UTF-8 string or pointer",
                         param->key);
    }
    size_t length = strlen(text);
    param->return_size = length;
    if (param->data == NULL) {
        return 1;
    }
    if (param->data_type == OSSL_PARAM_UTF8_PTR) {
        memcpy(param->data, (const void *)&text, sizeof text);
        return 1;
    }
    if (param->data_size < length) {
        return PMP_RAISE(core, POLYMAC_ERR_BUFFER, "'%s' needs %zu bytes, not %zu", param->key,
                         length, param->data_size);
    }
    /* Like OpenSSL, add the NUL where there is room for it. */
    memcpy(param->data, text, length + (param->data_size > length));
    return 1;
}

static int lower(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool pmp_text_is(const char *text, size_t size, const char *word)
{
    size_t i = 0;
    for (; i < size && text[i] != '\0'; i++) {
        if (lower(text[i]) != lower(word[i])) {
            return false;
        }
    }
    return word[i] == '\0';
}
