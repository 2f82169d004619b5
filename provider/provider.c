/* The module's entry point. All state belongs to one load, since a process can have several. */
#include "cipher_skey.h"
#include "cipher_table.h"
#include "error.h"
#include "log.h"
#include "mac_table.h"
#include "options.h"
#include "params.h"

typedef struct provider {
    pmp_core core; /* first: the adapters take `provctx` for a pmp_core */
    pmp_options options;
    pmp_mac_table macs;
    pmp_cipher_table ciphers;
    OSSL_ITEM reasons[PMP_REASON_LIMIT];
} provider;

static void teardown(void *provctx)
{
    pmp_core core = ((provider *)provctx)->core;
    pmp_log_close(&core, core.log);
    pmp_free(&core, provctx);
}

static const OSSL_PARAM *gettable_params(void *provctx)
{
    static const OSSL_PARAM params[] = {OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_NAME, NULL, 0),
                                        OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_VERSION, NULL, 0),
                                        OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_BUILDINFO, NULL, 0),
                                        OSSL_PARAM_int(OSSL_PROV_PARAM_STATUS, NULL),
                                        OSSL_PARAM_utf8_ptr("backend", NULL, 0),
                                        OSSL_PARAM_END};
    (void)provctx;
    return params;
}

static int get_params(void *provctx, OSSL_PARAM params[])
{
    const provider *self = provctx;
    const pmp_core *core = &self->core;
    int ok = 1;
    for (OSSL_PARAM *param = params; ok && pmp_param_exists(param); param++) {
        if (pmp_param_is(param, OSSL_PROV_PARAM_NAME)) {
            ok = pmp_param_write_text(core, param, "polymac");
        } else if (pmp_param_is(param, OSSL_PROV_PARAM_VERSION)) {
            ok = pmp_param_write_text(core, param, PMP_VERSION);
        } else if (pmp_param_is(param, OSSL_PROV_PARAM_BUILDINFO)) {
            ok = pmp_param_write_text(core, param, self->options.build_info);
        } else if (pmp_param_is(param, OSSL_PROV_PARAM_STATUS)) {
            ok = pmp_param_write_integer(core, param, 1);
        } else if (pmp_param_is(param, "backend")) {
            polymac_backend backend = polymac_backend_select(core->ceiling);
            ok = pmp_param_write_text(core, param, polymac_backend_name(backend));
        }
    }
    return ok;
}

static const OSSL_ALGORITHM *query_operation(void *provctx, int operation, int *no_store)
{
    const provider *self = provctx;
    *no_store = 0;
    switch (operation) {
    case OSSL_OP_MAC:
        return self->macs.algorithms;
    case OSSL_OP_CIPHER:
        return self->ciphers.ciphers;
    case PMP_OP_SKEYMGMT:
        return self->ciphers.key_types;
    default:
        return NULL;
    }
}

static const OSSL_ITEM *get_reason_strings(void *provctx)
{
    return ((const provider *)provctx)->reasons;
}

__attribute__((visibility("default"))) int OSSL_provider_init(const OSSL_CORE_HANDLE *handle,
                                                              const OSSL_DISPATCH *in,
                                                              const OSSL_DISPATCH **out,
                                                              void **provctx)
{
    static const OSSL_DISPATCH functions[] = {
        PMP_DISPATCH(PROVIDER_TEARDOWN, teardown),
        PMP_DISPATCH(PROVIDER_GETTABLE_PARAMS, gettable_params),
        PMP_DISPATCH(PROVIDER_GET_PARAMS, get_params),
        PMP_DISPATCH(PROVIDER_QUERY_OPERATION, query_operation),
        PMP_DISPATCH(PROVIDER_GET_REASON_STRINGS, get_reason_strings),
        {0, NULL}};

    pmp_core core;
    if (!pmp_core_bind(&core, handle, in)) {
        return 0;
    }
    provider *self = pmp_alloc(&core, sizeof *self);
    if (self == NULL) {
        return 0;
    }
    pmp_read_options(&core, &self->options);
    self->core = core;
    self->core.ceiling = self->options.ceiling;
    pmp_list_reasons(self->reasons);
    self->core.log = pmp_log_open(&self->core, self->options.log);
    pmp_list_ciphers(&self->ciphers, &self->options);
    if (!pmp_list_macs(&core, &self->macs,
                       pmp_replace_allows(&self->options.replace, "POLY1305"))) {
        teardown(self);
        return 0;
    }
    *out = functions;
    *provctx = self;
    return 1;
}
