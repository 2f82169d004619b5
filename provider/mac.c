/* MAC contexts and messages. The library owns the life cycle; this only translates. */
#include "mac.h"

#include "log.h"
#include "params.h"

enum {
    /* No vector loop takes less. */
    LONG_UPDATE = 192
};

int pmp_mac_fail(const pmp_mac *mac, polymac_status status, size_t size)
{
    return pmp_mac_explain(&mac->kind, polymac_mac_keying(mac->state), status, size);
}

static pmp_mac *allocate(const pmp_core *core, const polymac_algorithm *algorithm,
                         size_t state_size)
{
    pmp_mac *mac = pmp_alloc(core, sizeof *mac + state_size);
    if (mac != NULL) {
        pmp_log_use(core, polymac_algorithm_name(algorithm));
        mac->kind = (pmp_mac_kind){core, algorithm, polymac_algorithm_tag_size(algorithm)};
        mac->state_size = state_size;
        mac->long_from = LONG_UPDATE;
        mac->had_long_update = false;
    }
    return mac;
}

void *pmp_mac_new(const pmp_core *core, const polymac_algorithm *algorithm)
{
    pmp_mac *mac = allocate(core, algorithm, polymac_mac_min_size(algorithm));
    if (mac != NULL) {
        mac->state = polymac_mac_init_in(mac->room, mac->state_size, algorithm, core->ceiling);
    }
    return mac;
}

void *pmp_mac_dup(void *src)
{
    const pmp_mac *original = src;
    pmp_mac *copy = allocate(original->kind.core, original->kind.algorithm, original->state_size);
    if (copy != NULL) {
        copy->state = polymac_mac_copy_in(copy->room, copy->state_size, original->state);
    }
    return copy;
}

void pmp_mac_free(void *mctx)
{
    pmp_mac *mac = mctx;
    if (mac != NULL) {
        polymac_mac_wipe(mac->state);
        if ((void *)mac->state != mac->room) {
            pmp_free(mac->kind.core, mac->state);
        }
        pmp_free(mac->kind.core, mac);
    }
}

/* Without the memory, long updates are only slower. */
static PMP_COLD void move_to_full_size(pmp_mac *mac)
{
    size_t size = polymac_mac_size(mac->kind.algorithm);
    void *memory = size > mac->state_size ? pmp_try_alloc(mac->kind.core, size) : NULL;
    mac->long_from = SIZE_MAX;
    if (memory != NULL) {
        polymac_mac *old = mac->state;
        mac->state = polymac_mac_copy_in(memory, size, old);
        mac->state_size = size;
        polymac_mac_wipe(old);
    }
}

static __attribute__((noinline)) int update_long(pmp_mac *mac, const unsigned char *in, size_t inl)
{
    if (mac->had_long_update) {
        move_to_full_size(mac);
    }
    mac->had_long_update = true;
    return pmp_mac_result(mac, polymac_mac_update(mac->state, in, inl), inl);
}

int pmp_mac_update(void *mctx, const unsigned char *in, size_t inl)
{
    pmp_mac *mac = mctx;
    return PMP_LIKELY(inl < mac->long_from)
               ? pmp_mac_result(mac, polymac_mac_update(mac->state, in, inl), inl)
               : update_long(mac, in, inl);
}

int pmp_mac_final(void *mctx, unsigned char *out, size_t *outl, size_t outsize)
{
    pmp_mac *mac = mctx;
    polymac_status status = polymac_mac_final(mac->state, out, outsize);
    *outl = status == POLYMAC_OK ? mac->kind.tag_size : 0;
    return pmp_mac_result(mac, status, outsize);
}

static __attribute__((noinline)) int answer_all(const pmp_mac *mac, OSSL_PARAM params[])
{
    int ok = 1;
    for (OSSL_PARAM *param = params; ok && pmp_param_exists(param); param++) {
        if (pmp_param_is(param, OSSL_MAC_PARAM_SIZE)) {
            ok = pmp_param_write_size(mac->kind.core, param, mac->kind.tag_size);
        } else if (pmp_param_is(param, "backend")) {
            polymac_backend backend = polymac_mac_backend(mac->state);
            ok = pmp_param_write_text(mac->kind.core, param, polymac_backend_name(backend));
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
        return pmp_param_write_size(mac->kind.core, params, mac->kind.tag_size);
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
