/* Init and set_ctx_params. A call is checked in full first, so that it applies whole or not at all.
 */
#include "error.h"
#include "mac.h"
#include "params.h"

enum {
    MAX_PATH_SIZE = 4095
};

/* The parameters of one call; null where absent. */
typedef struct request {
    const OSSL_PARAM *keying;
    const OSSL_PARAM *key;
    const OSSL_PARAM *keyfile;
    const OSSL_PARAM *iv;
    const OSSL_PARAM *tag;
    const OSSL_PARAM *size;
    const OSSL_PARAM *repeated;
} request;

static const OSSL_PARAM **place_for(request *call, const OSSL_PARAM *param)
{
    if (pmp_param_is(param, OSSL_MAC_PARAM_IV)) {
        return &call->iv;
    }
    if (pmp_param_is(param, OSSL_MAC_PARAM_KEY)) {
        return &call->key;
    }
    if (pmp_param_is(param, "tag")) {
        return &call->tag;
    }
    if (pmp_param_is(param, "keying")) {
        return &call->keying;
    }
    if (pmp_param_is(param, "keyfile")) {
        return &call->keyfile;
    }
    return pmp_param_is(param, OSSL_MAC_PARAM_SIZE) ? &call->size : NULL;
}

static request collect(const OSSL_PARAM params[])
{
    request call = {0};
    for (const OSSL_PARAM *param = params; pmp_param_exists(param); param++) {
        const OSSL_PARAM **place = place_for(&call, param);
        if (place != NULL) {
            call.repeated = *place != NULL ? param : call.repeated;
            *place = param;
        }
    }
    return call;
}

static int read_keying(const pmp_mac *mac, const OSSL_PARAM *param, polymac_keying *keying)
{
    if (!pmp_param_check_string(mac->kind.core, param, OSSL_PARAM_UTF8_STRING)) {
        return 0;
    }
    for (polymac_keying named = POLYMAC_KEYING_NONCE; named <= POLYMAC_KEYING_ENCRYPTED; named++) {
        if (pmp_text_is(param->data, param->data_size, polymac_keying_name(named)) &&
            polymac_algorithm_key_size(mac->kind.algorithm, named) != 0) {
            *keying = named;
            return 1;
        }
    }
    return pmp_mac_fail(mac, POLYMAC_ERR_KEYING, 0);
}

static polymac_status validate_tag(const polymac_algorithm *algorithm, polymac_keying keying,
                                   const void *bytes, size_t size)
{
    (void)keying;
    (void)bytes;
    return size == polymac_algorithm_tag_size(algorithm) ? POLYMAC_OK : POLYMAC_ERR_TAG_SIZE;
}

static inline int check_bytes(const pmp_mac *mac, polymac_keying keying, const OSSL_PARAM *param,
                              pmp_validator *validate)
{
    if (param == NULL) {
        return 1;
    }
    if (!pmp_param_check_string(mac->kind.core, param, OSSL_PARAM_OCTET_STRING)) {
        return 0;
    }
    polymac_status status = validate(mac->kind.algorithm, keying, param->data, param->data_size);
    return status == POLYMAC_OK || pmp_mac_explain(&mac->kind, keying, status, param->data_size);
}

static int check_size(const pmp_mac *mac, const OSSL_PARAM *param)
{
    size_t size = mac->kind.tag_size;
    if (param != NULL && !pmp_param_read_size(mac->kind.core, param, &size)) {
        return 0;
    }
    return size == mac->kind.tag_size || pmp_mac_fail(mac, POLYMAC_ERR_TAG_SIZE, size);
}

/* Values are judged under the keying that the call asks for, which is left in `keying`. */
static int check(const pmp_mac *mac, const request *call, const OSSL_PARAM *key_argument,
                 polymac_keying *keying)
{
    if (call->repeated != NULL) {
        return PMP_RAISE(mac->kind.core, PMP_R_BAD_PARAMETER,
                         "'%s' must be given only once in a call", call->repeated->key);
    }
    if (call->key != NULL && call->keyfile != NULL) {
        return PMP_RAISE(mac->kind.core, PMP_R_BAD_PARAMETER, "give 'key' or 'keyfile', not both");
    }
    return (call->keying == NULL || read_keying(mac, call->keying, keying)) &&
           check_bytes(mac, *keying, call->key, polymac_algorithm_check_key) &&
           check_bytes(mac, *keying, key_argument, polymac_algorithm_check_key) &&
           check_bytes(mac, *keying, call->iv, polymac_algorithm_check_iv) &&
           check_bytes(mac, *keying, call->tag, validate_tag) && check_size(mac, call->size);
}

/* A caller that ignores a failure must not go on to sign what it meant to verify. */
static int refuse(pmp_mac *mac, const request *call)
{
    if (call->tag != NULL) {
        polymac_status rejected = polymac_mac_expect(mac->state, NULL, 0);
        (void)rejected;
    }
    return 0;
}

static int apply(pmp_mac *mac, const request *call, polymac_keying keying, const OSSL_PARAM *key)
{
    polymac_mac *state = mac->state;
    polymac_status status = POLYMAC_OK;
    if (call->tag != NULL) {
        status = polymac_mac_expect(state, call->tag->data, call->tag->data_size);
    }
    if (status == POLYMAC_OK && call->keying != NULL) {
        status = polymac_mac_set_keying(state, keying);
    }
    if (status == POLYMAC_OK && key != NULL) {
        status = polymac_mac_set_key(state, key->data, key->data_size);
    }
    if (status == POLYMAC_OK && call->iv != NULL) {
        status = polymac_mac_set_iv(state, call->iv->data, call->iv->data_size);
    }
    return pmp_mac_result(mac, status, 0);
}

/* Leaves a valid key in `key`, or nothing to wipe. */
static int read_keyfile(const pmp_mac *mac, polymac_keying keying, const OSSL_PARAM *param,
                        pmp_keyfile *key)
{
    if (!pmp_param_check_string(mac->kind.core, param, OSSL_PARAM_UTF8_STRING)) {
        return 0;
    }
    const char *text = param->data;
    char path[MAX_PATH_SIZE + 1];
    size_t size = 0;
    for (; size < param->data_size && size < sizeof path && text[size] != '\0'; size++) {
        path[size] = text[size];
    }
    if (size == 0 || size > MAX_PATH_SIZE) {
        return PMP_RAISE(mac->kind.core, PMP_R_BAD_PARAMETER,
                         "'keyfile' must be a file's name of 1 to %d bytes", MAX_PATH_SIZE);
    }
    path[size] = '\0';
    if (!pmp_keyfile_read(key, path)) {
        return PMP_RAISE(mac->kind.core, PMP_R_BAD_PARAMETER, "key file '%s': %s", path,
                         key->cause);
    }
    if (polymac_algorithm_check_key(mac->kind.algorithm, keying, key->bytes, key->size) !=
        POLYMAC_OK) {
        pmp_mac_explain_keyfile(&mac->kind, keying, path, key);
        pmp_keyfile_wipe(key);
        return 0;
    }
    return 1;
}

static PMP_COLD int apply_with_keyfile(pmp_mac *mac, const request *call, polymac_keying keying,
                                       const OSSL_PARAM *key_argument)
{
    pmp_keyfile file;
    if (!read_keyfile(mac, keying, call->keyfile, &file)) {
        return refuse(mac, call);
    }
    const OSSL_PARAM key = OSSL_PARAM_octet_string(OSSL_MAC_PARAM_KEY, file.bytes, file.size);
    int ok = apply(mac, call, keying, key_argument != NULL ? key_argument : &key);
    pmp_keyfile_wipe(&file);
    polymac_clear_registers();
    return ok;
}

static __attribute__((noinline)) int set_all(pmp_mac *mac, const OSSL_PARAM params[],
                                             const OSSL_PARAM *key_argument)
{
    request call = collect(params);
    polymac_keying keying = polymac_mac_keying(mac->state);
    if (!check(mac, &call, key_argument, &keying)) {
        return refuse(mac, &call);
    }
    return call.keyfile != NULL
               ? apply_with_keyfile(mac, &call, keying, key_argument)
               : apply(mac, &call, keying, key_argument != NULL ? key_argument : call.key);
}

/* The usual call for each message. One value needs no check ahead of the library's own. */
static inline bool is_lone_iv(const OSSL_PARAM *param)
{
    return pmp_param_exists(param) && param[1].key == NULL &&
           pmp_param_is(param, OSSL_MAC_PARAM_IV) && param->data_type == OSSL_PARAM_OCTET_STRING;
}

static inline int set_iv(pmp_mac *mac, const OSSL_PARAM *iv)
{
    return pmp_mac_result(mac, polymac_mac_set_iv(mac->state, iv->data, iv->data_size),
                          iv->data_size);
}

int pmp_mac_set_ctx_params(void *mctx, const OSSL_PARAM params[])
{
    return is_lone_iv(params) ? set_iv(mctx, params) : set_all(mctx, params, NULL);
}

static __attribute__((noinline)) int init_with(pmp_mac *mac, const unsigned char *key,
                                               size_t keylen, const OSSL_PARAM params[])
{
    if (key != NULL) {
        OSSL_PARAM argument = OSSL_PARAM_octet_string(OSSL_MAC_PARAM_KEY, (void *)key, keylen);
        return set_all(mac, params, &argument);
    }
    return set_all(mac, params, NULL) && pmp_mac_start(mac, NULL, 0);
}

int pmp_mac_init(void *mctx, const unsigned char *key, size_t keylen, const OSSL_PARAM params[])
{
    if (PMP_LIKELY(key == NULL && is_lone_iv(params))) {
        return set_iv(mctx, params);
    }
    return pmp_param_exists(params) ? init_with(mctx, key, keylen, params)
                                    : pmp_mac_start(mctx, key, keylen);
}
