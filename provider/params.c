#include "params.h"

#include "error.h"

static bool has_integer_type(const OSSL_PARAM *param)
{
    return param->data_type == OSSL_PARAM_INTEGER ||
           param->data_type == OSSL_PARAM_UNSIGNED_INTEGER;
}

/* No integer is honestly larger than this, and reading one that claims to be would fault. */
enum {
    MAX_INTEGER_SIZE = 65535
};

static int check_integer(const pmp_core *core, const OSSL_PARAM *param)
{
    if (has_integer_type(param) && param->data != NULL && param->data_size != 0 &&
        param->data_size <= MAX_INTEGER_SIZE) {
        return 1;
    }
    PMP_RAISE(core, PMP_R_BAD_PARAMETER, "'%s' must be an integer", param->key);
    return 0;
}

/* The byte of weight 256^place. Integers are in the machine's byte order. */
static uint8_t *byte_of(const OSSL_PARAM *param, size_t place)
{
    static const uint16_t one = 1;
    return (uint8_t *)param->data + (*(const uint8_t *)&one ? place : param->data_size - 1 - place);
}

static __attribute__((noinline)) int read_integer(const pmp_core *core, const OSSL_PARAM *param,
                                                  size_t *value)
{
    if (!check_integer(core, param)) {
        return 0;
    }
    bool negative =
        param->data_type == OSSL_PARAM_INTEGER && *byte_of(param, param->data_size - 1) > INT8_MAX;
    size_t sum = 0;
    for (size_t place = param->data_size; place-- != 0;) {
        if (negative || sum > SIZE_MAX >> 8) {
            return PMP_RAISE(core, PMP_R_BAD_PARAMETER, "'%s' must be a size, and is %s",
                             param->key, negative ? "negative" : "too large");
        }
        sum = sum << 8 | *byte_of(param, place);
    }
    *value = sum;
    return 1;
}

int pmp_param_read_size(const pmp_core *core, const OSSL_PARAM *param, size_t *value)
{
    if (!pmp_param_holds_size(param)) {
        return read_integer(core, param, value);
    }
    memcpy(value, param->data, sizeof *value);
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
    if (has_integer_type(param) && param->data == NULL) {
        param->return_size = sizeof(uint64_t);
        return 1;
    }
    if (!check_integer(core, param)) {
        return 0;
    }
    size_t bits = 8 * param->data_size - (param->data_type == OSSL_PARAM_INTEGER);
    if (bits < 8 * sizeof value && value >> bits != 0) {
        return PMP_RAISE(core, POLYMAC_ERR_BUFFER, "'%s' is %u, which does not fit in %zu bytes",
                         param->key, (unsigned)value, param->data_size);
    }
    for (size_t place = 0; place < param->data_size; place++, value >>= 8) {
        *byte_of(param, place) = (uint8_t)value;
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

bool pmp_text_read_switch(const char *text, bool *yes)
{
    static const char *const words[] = {"no",   "yes", "n",  "y", "false",
                                        "true", "off", "on", "0", "1"};
    for (size_t i = 0; text != NULL && i < sizeof words / sizeof words[0]; i++) {
        if (pmp_text_is(text, SIZE_MAX, words[i])) {
            *yes = i % 2 != 0;
            return true;
        }
    }
    return false;
}
