/* MAC contexts and messages. The library owns the life cycle; this only translates. */
#include "mac.h"

#include "log.h"
#include "params.h"
#include "spare.h"

static pmp_mac *allocate(const pmp_core *core, const polymac_algorithm *algorithm)
{
    pmp_mac *mac = pmp_spares_take(core->spares);
    if (mac == NULL) {
        mac = pmp_alloc(core, sizeof *mac);
    }
    if (mac != NULL) {
        mac->core = core;
        mac->algorithm = algorithm;
        mac->tag_size = polymac_algorithm_tag_size(algorithm);
        pmp_log_use(core, polymac_algorithm_name(algorithm));
    }
    return mac;
}

void *pmp_mac_new(const pmp_core *core, const polymac_algorithm *algorithm)
{
    pmp_mac *mac = allocate(core, algorithm);
    if (mac != NULL) {
        polymac_mac_init(&mac->state, algorithm, core->ceiling);
    }
    return mac;
}

void *pmp_mac_dup(void *src)
{
    const pmp_mac *original = src;
    pmp_mac *copy = allocate(original->core, original->algorithm);
    if (copy != NULL) {
        polymac_mac_copy(&copy->state, &original->state);
    }
    return copy;
}

void pmp_mac_free(void *mctx)
{
    pmp_mac *mac = mctx;
    if (mac != NULL) {
        polymac_mac_wipe(&mac->state);
        const pmp_core *core = mac->core;
        pmp_free(core, pmp_spares_offer(core->spares, mac));
    }
}

int pmp_mac_update(void *mctx, const unsigned char *in, size_t inl)
{
    pmp_mac *mac = mctx;
    return pmp_mac_result(mac, polymac_mac_update(&mac->state, in, inl), inl);
}

int pmp_mac_final(void *mctx, unsigned char *out, size_t *outl, size_t outsize)
{
    pmp_mac *mac = mctx;
    polymac_status status = polymac_mac_final(&mac->state, out, outsize);
    *outl = status == POLYMAC_OK ? mac->tag_size : 0;
    return pmp_mac_result(mac, status, outsize);
}

static __attribute__((noinline)) int answer_all(const pmp_mac *mac, OSSL_PARAM params[])
{
    int ok = 1;
    for (OSSL_PARAM *param = params; ok && pmp_param_exists(param); param++) {
        if (pmp_param_is(param, OSSL_MAC_PARAM_SIZE)) {
            ok = pmp_param_write_size(mac->core, param, mac->tag_size);
        } else if (pmp_param_is(param, "backend")) {
            polymac_backend backend = polymac_mac_backend(&mac->state);
            ok = pmp_param_write_text(mac->core, param, polymac_backend_name(backend));
        }
    }
    return ok;
}

int pmp_mac_get_ctx_params(void *mctx, OSSL_PARAM params[])
{
    const pmp_mac *mac = mctx;
    /* EVP_MAC_final() asks this for every message. */
    if (PMP_LIKELY(pmp_param_exists(params) && params[1].key == NULL &&
                   pmp_param_is(params, OSSL_MAC_PARAM_SIZE))) {
        return pmp_param_write_size(mac->core, params, mac->tag_size);
    }
    return answer_all(mac, params);
}

/* OpenSSL passes no context here, so a failure cannot leave a reason. */
int pmp_mac_get_params(const polymac_algorithm *algorithm, OSSL_PARAM params[])
{
    int ok = 1;
    for (OSSL_PARAM *param = params; ok && pmp_param_exists(param); param++) {
        if (pmp_param_is(param, OSSL_MAC_PARAM_SIZE)) {
            ok = pmp_param_write_size(NULL, param, polymac_algorithm_tag_size(algorithm));
        }
    }
    return ok;
}
