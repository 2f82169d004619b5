#include "mac_table.h"

#include "error.h"
#include "mac.h"
#include "params.h"

/*
 * OpenSSL does not tell newctx and get_params which algorithm they serve, so each place in the
 * library's table has a pair of its own. Places are numbered with two octal digits.
 */
/* clang-format off */
#define EIGHT_SLOTS(X, high) \
    X(high##0) X(high##1) X(high##2) X(high##3) X(high##4) X(high##5) X(high##6) X(high##7)
#define ALL_SLOTS(X) \
    EIGHT_SLOTS(X, 00) EIGHT_SLOTS(X, 01) EIGHT_SLOTS(X, 02) EIGHT_SLOTS(X, 03) \
    EIGHT_SLOTS(X, 04) EIGHT_SLOTS(X, 05) EIGHT_SLOTS(X, 06) EIGHT_SLOTS(X, 07)
/* clang-format on */

#define DEFINE_THUNKS(slot)                                                                        \
    static void *new_##slot(void *provctx)                                                         \
    {                                                                                              \
        return pmp_mac_new(provctx, polymac_algorithm_at(slot));                                   \
    }                                                                                              \
    static int get_params_##slot(OSSL_PARAM params[])                                              \
    {                                                                                              \
        return pmp_mac_get_params(polymac_algorithm_at(slot), params);                             \
    }
#define NAME_THUNKS(slot) {new_##slot, get_params_##slot},

ALL_SLOTS(DEFINE_THUNKS)

static const struct {
    OSSL_FUNC_mac_newctx_fn *newctx;
    OSSL_FUNC_mac_get_params_fn *get_params;
} thunks[] = {ALL_SLOTS(NAME_THUNKS)};

_Static_assert(sizeof thunks / sizeof thunks[0] == PMP_MAC_SLOTS, "a pair for every slot");

/* Each kind of algorithm publishes a tail of these lists. */
static const OSSL_PARAM gettable[] = {OSSL_PARAM_utf8_string("backend", NULL, 0),
                                      OSSL_PARAM_size_t(OSSL_MAC_PARAM_SIZE, NULL), OSSL_PARAM_END};
static const OSSL_PARAM settable[] = {OSSL_PARAM_utf8_string("keying", NULL, 0),
                                      OSSL_PARAM_size_t(OSSL_MAC_PARAM_SIZE, NULL),
                                      OSSL_PARAM_octet_string("tag", NULL, 0),
                                      OSSL_PARAM_utf8_string("keyfile", NULL, 0),
                                      OSSL_PARAM_octet_string(OSSL_MAC_PARAM_IV, NULL, 0),
                                      OSSL_PARAM_octet_string(OSSL_MAC_PARAM_KEY, NULL, 0),
                                      OSSL_PARAM_END};

#define DEFINE_CONTEXT_LIST(function, list)                                                        \
    static const OSSL_PARAM *function(void *mctx, void *provctx)                                   \
    {                                                                                              \
        (void)mctx;                                                                                \
        (void)provctx;                                                                             \
        return list;                                                                               \
    }

DEFINE_CONTEXT_LIST(gettable_in_context, gettable)
DEFINE_CONTEXT_LIST(settable_with_keying, settable)
DEFINE_CONTEXT_LIST(settable_without_keying, settable + 1)
DEFINE_CONTEXT_LIST(settable_in_drop_in, settable + 5)

static const OSSL_PARAM *gettable_in_algorithm(void *provctx)
{
    (void)provctx;
    return gettable + 1;
}

static OSSL_FUNC_mac_settable_ctx_params_fn *settable_for(const polymac_algorithm *algorithm)
{
    if (pmp_is_drop_in(algorithm)) {
        return settable_in_drop_in;
    }
    return polymac_algorithm_key_size(algorithm, POLYMAC_KEYING_RAW) != 0 ? settable_with_keying
                                                                          : settable_without_keying;
}

static void list_functions(OSSL_DISPATCH *out, size_t slot)
{
    const polymac_algorithm *algorithm = polymac_algorithm_at(slot);
    bool drop_in = pmp_is_drop_in(algorithm);
    const OSSL_DISPATCH functions[PMP_MAC_FUNCTIONS] = {
        PMP_DISPATCH(MAC_NEWCTX, thunks[slot].newctx),
        PMP_DISPATCH(MAC_DUPCTX, pmp_mac_dup),
        PMP_DISPATCH(MAC_FREECTX, pmp_mac_free),
        PMP_DISPATCH(MAC_INIT, drop_in ? pmp_drop_in_init : pmp_mac_init),
        PMP_DISPATCH(MAC_UPDATE, pmp_mac_update),
        PMP_DISPATCH(MAC_FINAL, pmp_mac_final),
        PMP_DISPATCH(MAC_GETTABLE_PARAMS, gettable_in_algorithm),
        PMP_DISPATCH(MAC_GET_PARAMS, thunks[slot].get_params),
        PMP_DISPATCH(MAC_GETTABLE_CTX_PARAMS, gettable_in_context),
        PMP_DISPATCH(MAC_GET_CTX_PARAMS, pmp_mac_get_ctx_params),
        PMP_DISPATCH(MAC_SETTABLE_CTX_PARAMS, settable_for(algorithm)),
        PMP_DISPATCH(MAC_SET_CTX_PARAMS,
                     drop_in ? pmp_drop_in_set_ctx_params : pmp_mac_set_ctx_params),
        {0, NULL}};
    memcpy(out, functions, sizeof functions);
}

int pmp_list_macs(const pmp_core *core, pmp_mac_table *table, bool replace)
{
    OSSL_ALGORITHM *entry = table->algorithms;
    for (size_t slot = 0; polymac_algorithm_at(slot) != NULL; slot++) {
        const polymac_algorithm *algorithm = polymac_algorithm_at(slot);
        if (slot == PMP_MAC_SLOTS) {
            return PMP_RAISE(core, PMP_R_UNSUPPORTED, "the library has more than %d MACs",
                             PMP_MAC_SLOTS);
        }
        if (replace || !pmp_is_drop_in(algorithm)) {
            list_functions(table->functions[slot], slot);
            *entry++ =
                (OSSL_ALGORITHM){polymac_algorithm_name(algorithm), PMP_PROPERTIES,
                                 table->functions[slot], polymac_algorithm_description(algorithm)};
        }
    }
    *entry = (OSSL_ALGORITHM){NULL, NULL, NULL, NULL};
    return 1;
}
