/* The EVP_MAC adapter: one for every algorithm of the library. */
#ifndef PMP_MAC_H
#define PMP_MAC_H

#include "core.h"

typedef struct pmp_mac {
    const pmp_core *core;
    const polymac_algorithm *algorithm;
    size_t tag_size;
    _Alignas(64) polymac_mac state;
} pmp_mac;

_Static_assert(sizeof(pmp_mac) <= 32768, "a context has at most 32 KiB");

/* The type of polymac_algorithm_check_key() and polymac_algorithm_check_iv(). */
typedef polymac_status pmp_validator(const polymac_algorithm *algorithm, polymac_keying keying,
                                     const void *bytes, size_t size);

/* mac.c: contexts and messages. */
void *pmp_mac_new(const pmp_core *core, const polymac_algorithm *algorithm);
OSSL_FUNC_mac_dupctx_fn pmp_mac_dup;
OSSL_FUNC_mac_freectx_fn pmp_mac_free;
OSSL_FUNC_mac_update_fn pmp_mac_update;
OSSL_FUNC_mac_final_fn pmp_mac_final;
OSSL_FUNC_mac_get_ctx_params_fn pmp_mac_get_ctx_params;
int pmp_mac_get_params(const polymac_algorithm *algorithm, OSSL_PARAM params[]);

/* mac_settings.c: keys, ivs and tags. */
OSSL_FUNC_mac_init_fn pmp_mac_init;
OSSL_FUNC_mac_set_ctx_params_fn pmp_mac_set_ctx_params;
/* The values of the parameter `keying`, by polymac_keying. */
extern const char *const pmp_keying_names[POLYMAC_KEYING_RAW + 1];

/* mac_drop_in.c: the same for POLY1305, which takes its rules from OpenSSL's. */
OSSL_FUNC_mac_init_fn pmp_drop_in_init;
OSSL_FUNC_mac_set_ctx_params_fn pmp_drop_in_set_ctx_params;

/*
 * mac_error.c: these explain a failure, under the keying in force or another, and return 0. `size`
 * is that of the value or buffer at fault, if there is one.
 */
PMP_COLD int pmp_mac_fail(const pmp_mac *mac, polymac_status status, size_t size);
PMP_COLD int pmp_mac_fail_under(const pmp_mac *mac, polymac_keying keying, polymac_status status,
                                size_t size);

/* Turns a status into OpenSSL's 1 or 0. */
static inline int pmp_mac_result(const pmp_mac *mac, polymac_status status, size_t size)
{
    return status == POLYMAC_OK ? 1 : pmp_mac_fail(mac, status, size);
}

/* Init with no parameters. */
static inline int pmp_mac_start(pmp_mac *mac, const void *key, size_t key_size)
{
    polymac_status status = PMP_LIKELY(key != NULL)
                                ? polymac_mac_set_key(&mac->state, key, key_size)
                                : polymac_mac_restart(&mac->state);
    return pmp_mac_result(mac, status, key_size);
}

#endif
