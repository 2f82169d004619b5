/* The EVP_MAC adapter: one for every algorithm of the library. */
#ifndef PMP_MAC_H
#define PMP_MAC_H

#include "mac_error.h"

/*
 * A context starts with the least state, since most serve one message and malloc is quickest with
 * small blocks. At its second long update it moves to one that has room for the hash's table.
 */
typedef struct pmp_mac {
    pmp_mac_kind kind;
    polymac_mac *state; /* in `room`, or in a block of its own once it has moved */
    size_t state_size;
    size_t long_from; /* the size of a long update; SIZE_MAX once they no longer count */
    bool had_long_update;
    _Alignas(64) unsigned char room[];
} pmp_mac;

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

/* mac_drop_in.c: the same for POLY1305, which takes its rules from OpenSSL's. */
OSSL_FUNC_mac_init_fn pmp_drop_in_init;
OSSL_FUNC_mac_set_ctx_params_fn pmp_drop_in_set_ctx_params;

/* Explains a failure under the keying in force, and returns 0. */
PMP_COLD int pmp_mac_fail(const pmp_mac *mac, polymac_status status, size_t size);

/* Turns a status into OpenSSL's 1 or 0. */
static inline int pmp_mac_result(const pmp_mac *mac, polymac_status status, size_t size)
{
    return status == POLYMAC_OK ? 1 : pmp_mac_fail(mac, status, size);
}

/* Init with no parameters. */
static inline int pmp_mac_start(pmp_mac *mac, const void *key, size_t key_size)
{
    polymac_status status = PMP_LIKELY(key != NULL) ? polymac_mac_set_key(mac->state, key, key_size)
                                                    : polymac_mac_restart(mac->state);
    return pmp_mac_result(mac, status, key_size);
}

#endif
