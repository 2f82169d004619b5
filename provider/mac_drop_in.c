/*
 * Init and set_ctx_params for POLY1305, as OpenSSL's has them: the first `key` counts, it may be
 * text, and other parameters are ignored. The exception is `tag`: a caller who sets it would take
 * the success of final for a verified message.
 */
#include "error.h"
#include "mac.h"
#include "params.h"

static int check_key(const pmp_mac *mac, const OSSL_PARAM *key)
{
    unsigned type =
        key->data_type == OSSL_PARAM_UTF8_STRING ? OSSL_PARAM_UTF8_STRING : OSSL_PARAM_OCTET_STRING;
    if (!pmp_param_check_string(mac->kind.core, key, type)) {
        return 0;
    }
    polymac_status status = polymac_algorithm_check_key(mac->kind.algorithm, POLYMAC_KEYING_DEFAULT,
                                                        key->data, key->data_size);
    return pmp_mac_result(mac, status, key->data_size);
}

/* Leaves a valid key, or null, in `key`. */
static int find_key(const pmp_mac *mac, const OSSL_PARAM params[], const OSSL_PARAM **key)
{
    *key = NULL;
    for (const OSSL_PARAM *param = params; pmp_param_exists(param); param++) {
        if (pmp_param_is(param, "tag")) {
            return PMP_RAISE(mac->kind.core, PMP_R_UNSUPPORTED,
                             "POLY1305 does not check a 'tag': compare its output with "
                             "CRYPTO_memcmp(), or use POLY1305-FAST");
        }
        if (*key == NULL && pmp_param_is(param, OSSL_MAC_PARAM_KEY)) {
            *key = param;
        }
    }
    return *key == NULL || check_key(mac, *key);
}

int pmp_drop_in_set_ctx_params(void *mctx, const OSSL_PARAM params[])
{
    const OSSL_PARAM *key = NULL;
    return find_key(mctx, params, &key) &&
           (key == NULL || pmp_mac_start(mctx, key->data, key->data_size));
}

static __attribute__((noinline)) int init_with(pmp_mac *mac, const unsigned char *key,
                                               size_t keylen, const OSSL_PARAM params[])
{
    const OSSL_PARAM *found = NULL;
    if (!find_key(mac, params, &found)) {
        return 0;
    }
    return key == NULL && found != NULL ? pmp_mac_start(mac, found->data, found->data_size)
                                        : pmp_mac_start(mac, key, keylen);
}

int pmp_drop_in_init(void *mctx, const unsigned char *key, size_t keylen, const OSSL_PARAM params[])
{
    return PMP_LIKELY(!pmp_param_exists(params)) ? pmp_mac_start(mctx, key, keylen)
                                                 : init_with(mctx, key, keylen, params);
}
