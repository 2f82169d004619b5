/* What OpenSSL is told about the cipher, and the memory of its contexts. */
#include "cipher.h"

#include "params.h"

static void *new_context(void *provctx)
{
    const pmp_core *core = provctx;
    pmp_cipher *cipher = pmp_alloc(core, sizeof *cipher);
    if (cipher != NULL) {
        cipher->core = core;
        cipher->settings = (pmp_cipher_settings){.phase = PMP_CIPHER_IDLE};
        polymac_aead_init(&cipher->state, core->ceiling);
    }
    return cipher;
}

static void *duplicate_context(void *cctx)
{
    const pmp_cipher *original = cctx;
    pmp_cipher *copy = pmp_alloc(original->core, sizeof *copy);
    if (copy != NULL) {
        copy->core = original->core;
        copy->settings = original->settings;
        polymac_aead_copy(&copy->state, &original->state);
    }
    return copy;
}

static void free_context(void *cctx)
{
    pmp_cipher *cipher = cctx;
    if (cipher == NULL) {
        return;
    }
    polymac_aead_wipe(&cipher->state);
    /* TLS keeps its iv secret. The barrier stops the compiler from dropping the stores. */
    memset(&cipher->settings, 0, sizeof cipher->settings);
    __asm__ volatile("" : : "r"(cipher) : "memory");
    pmp_free(cipher->core, cipher);
}

static const OSSL_PARAM algorithm_params[] = {
    OSSL_PARAM_uint(OSSL_CIPHER_PARAM_MODE, NULL),
    OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_KEYLEN, NULL),
    OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_IVLEN, NULL),
    OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_BLOCK_SIZE, NULL),
    OSSL_PARAM_int(OSSL_CIPHER_PARAM_AEAD, NULL),
    OSSL_PARAM_int(OSSL_CIPHER_PARAM_CUSTOM_IV, NULL),
    OSSL_PARAM_int(OSSL_CIPHER_PARAM_CTS, NULL),
    OSSL_PARAM_int(OSSL_CIPHER_PARAM_TLS1_MULTIBLOCK, NULL),
    OSSL_PARAM_int(OSSL_CIPHER_PARAM_HAS_RAND_KEY, NULL),
    OSSL_PARAM_int("encrypt-then-mac", NULL), /* OpenSSL 4.0 asks; 3.0 has no macro for it */
    OSSL_PARAM_END};

static const OSSL_PARAM *gettable_params(void *provctx)
{
    (void)provctx;
    return algorithm_params;
}

/* A stream cipher's mode is 0, like each flag that this one lacks. */
static uint32_t algorithm_value(const OSSL_PARAM *param)
{
    if (pmp_param_is(param, OSSL_CIPHER_PARAM_KEYLEN)) {
        return POLYMAC_AEAD_KEY_SIZE;
    }
    if (pmp_param_is(param, OSSL_CIPHER_PARAM_IVLEN)) {
        return POLYMAC_AEAD_IV_SIZE;
    }
    return pmp_param_is(param, OSSL_CIPHER_PARAM_BLOCK_SIZE) ||
           pmp_param_is(param, OSSL_CIPHER_PARAM_AEAD) ||
           pmp_param_is(param, OSSL_CIPHER_PARAM_CUSTOM_IV);
}

/* OpenSSL passes no context here, so a failure cannot leave a reason. */
static int get_params(OSSL_PARAM params[])
{
    for (OSSL_PARAM *param = params; pmp_param_exists(param); param++) {
        for (const OSSL_PARAM *known = algorithm_params; known->key != NULL; known++) {
            if (strcmp(param->key, known->key) == 0 &&
                !pmp_param_write_integer(NULL, param, algorithm_value(param))) {
                return 0;
            }
        }
    }
    return 1;
}

static const OSSL_DISPATCH functions[] = {
    PMP_DISPATCH(CIPHER_NEWCTX, new_context),
    PMP_DISPATCH(CIPHER_DUPCTX, duplicate_context),
    PMP_DISPATCH(CIPHER_FREECTX, free_context),
    PMP_DISPATCH(CIPHER_ENCRYPT_INIT, pmp_cipher_encrypt_init),
    PMP_DISPATCH(CIPHER_DECRYPT_INIT, pmp_cipher_decrypt_init),
    PMP_DISPATCH(CIPHER_UPDATE, pmp_cipher_update),
    PMP_DISPATCH(CIPHER_FINAL, pmp_cipher_final),
    PMP_DISPATCH(CIPHER_CIPHER, pmp_cipher_step),
    PMP_DISPATCH(CIPHER_GET_PARAMS, get_params),
    PMP_DISPATCH(CIPHER_GETTABLE_PARAMS, gettable_params),
    PMP_DISPATCH(CIPHER_GET_CTX_PARAMS, pmp_cipher_get_ctx_params),
    PMP_DISPATCH(CIPHER_GETTABLE_CTX_PARAMS, pmp_cipher_gettable_ctx_params),
    PMP_DISPATCH(CIPHER_SET_CTX_PARAMS, pmp_cipher_set_ctx_params),
    PMP_DISPATCH(CIPHER_SETTABLE_CTX_PARAMS, pmp_cipher_settable_ctx_params),
    {0, NULL}};

/* OpenSSL finds the NID, by which libssl knows the cipher, from the name. */
const OSSL_ALGORITHM pmp_ciphers[] = {
    {"ChaCha20-Poly1305", PMP_PROPERTIES, functions, "ChaCha20-Poly1305 AEAD (RFC 8439)"},
    {NULL, NULL, NULL, NULL}};
