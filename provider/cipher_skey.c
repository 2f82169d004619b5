/* A key only holds its bytes. OpenSSL exports them, and passes them to a cipher's init. */
#include "cipher_skey.h"

#include "error.h"
#include "params.h"

/* From OpenSSL 3.5's core_dispatch.h and core_names.h. */
enum {
    FUNCTION_FREE = 1,
    FUNCTION_IMPORT = 2,
    FUNCTION_EXPORT = 3,
    SELECT_PARAMETERS = 1,
    SELECT_SECRET = 2
};
#define PARAM_BYTES "raw-bytes"
#define PARAM_SIZE "key-length"

typedef struct skey {
    const pmp_core *core;
    size_t size;
    uint8_t bytes[POLYMAC_AEAD_MAX_KEY_SIZE];
} skey;

/* Returns null, with the cause on the error queue, if there are none that a cipher could take. */
static const OSSL_PARAM *find_bytes(const pmp_core *core, int selection, const OSSL_PARAM *param)
{
    while (pmp_param_exists(param) && !pmp_param_is(param, PARAM_BYTES)) {
        param++;
    }
    if ((selection & SELECT_SECRET) == 0 || !pmp_param_exists(param)) {
        PMP_RAISE(core, POLYMAC_ERR_NO_KEY,
                  "select the secret key, and pass it as '" PARAM_BYTES "'");
        return NULL;
    }
    if (param->data_size == 0 || param->data_size > POLYMAC_AEAD_MAX_KEY_SIZE) {
        PMP_RAISE(core, POLYMAC_ERR_KEY_SIZE, "a cipher's key has 16, 24 or 32 bytes, not %zu",
                  param->data_size);
        return NULL;
    }
    return pmp_param_check_string(core, param, OSSL_PARAM_OCTET_STRING) ? param : NULL;
}

static void *import_key(void *provctx, int selection, const OSSL_PARAM params[])
{
    const OSSL_PARAM *bytes = find_bytes(provctx, selection, params);
    skey *key = bytes != NULL ? pmp_alloc(provctx, sizeof *key) : NULL;
    if (key != NULL) {
        key->core = provctx;
        key->size = bytes->data_size;
        memcpy(key->bytes, bytes->data, key->size);
        polymac_clear_registers();
    }
    return key;
}

static int export_key(void *keydata, int selection, OSSL_CALLBACK *take, void *argument)
{
    skey *key = keydata;
    OSSL_PARAM params[] = {OSSL_PARAM_END, OSSL_PARAM_END, OSSL_PARAM_END};
    OSSL_PARAM *next = params;
    if ((selection & SELECT_SECRET) != 0) {
        *next++ = (OSSL_PARAM)OSSL_PARAM_octet_string(PARAM_BYTES, key->bytes, key->size);
    }
    if ((selection & SELECT_PARAMETERS) != 0) {
        *next = (OSSL_PARAM)OSSL_PARAM_size_t(PARAM_SIZE, &key->size);
    }
    return take(params, argument);
}

static void free_key(void *keydata)
{
    skey *key = keydata;
    if (key != NULL) {
        memset(key->bytes, 0, sizeof key->bytes);
        __asm__ volatile("" : : "r"(key) : "memory");
        pmp_free(key->core, key);
    }
}

const OSSL_DISPATCH pmp_cipher_skey_functions[] = {{FUNCTION_FREE, (void (*)(void))free_key},
                                                   {FUNCTION_IMPORT, (void (*)(void))import_key},
                                                   {FUNCTION_EXPORT, (void (*)(void))export_key},
                                                   {0, NULL}};
