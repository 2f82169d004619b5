/* What OpenSSL is told about the ciphers. */
#include "cipher_table.h"

#include "cipher.h"
#include "cipher_skey.h"
#include "params.h"

#include <openssl/evp.h>
#include <stdatomic.h>

enum {
    GCM_SIV_MODE = 0x10005 /* OpenSSL 3.0 has no macro for it */
};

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

/* A flag that these ciphers lack is 0. */
static uint32_t algorithm_value(const polymac_cipher *algorithm, const pmp_cipher_rules *rules,
                                const OSSL_PARAM *param)
{
    if (pmp_param_is(param, OSSL_CIPHER_PARAM_MODE)) {
        return rules->mode;
    }
    if (pmp_param_is(param, OSSL_CIPHER_PARAM_KEYLEN)) {
        return (uint32_t)polymac_cipher_key_size(algorithm);
    }
    if (pmp_param_is(param, OSSL_CIPHER_PARAM_IVLEN)) {
        return (uint32_t)polymac_cipher_iv_size(algorithm);
    }
    return pmp_param_is(param, OSSL_CIPHER_PARAM_BLOCK_SIZE) ||
           pmp_param_is(param, OSSL_CIPHER_PARAM_AEAD) ||
           pmp_param_is(param, OSSL_CIPHER_PARAM_CUSTOM_IV);
}

/* OpenSSL passes no context here, so a failure cannot leave a reason. */
static int get_params(const polymac_cipher *algorithm, const pmp_cipher_rules *rules,
                      OSSL_PARAM params[])
{
    for (OSSL_PARAM *param = params; pmp_param_exists(param); param++) {
        for (const OSSL_PARAM *known = algorithm_params; known->key != NULL; known++) {
            if (strcmp(param->key, known->key) == 0 &&
                !pmp_param_write_integer(NULL, param, algorithm_value(algorithm, rules, param))) {
                return 0;
            }
        }
    }
    return 1;
}

/* ---- The families, each with its rules and its context's parameters ---- */

#define SIZE(name) OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_##name, NULL)
#define BYTES(name) OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_##name, NULL, 0)
#define ALWAYS_GETTABLE                                                                            \
    SIZE(KEYLEN), SIZE(IVLEN), SIZE(AEAD_TAGLEN), BYTES(AEAD_TAG),                                 \
        OSSL_PARAM_utf8_string("backend", NULL, 0)

#define DEFINE_LIST(function, ...)                                                                 \
    static const OSSL_PARAM *function(void *cctx, void *provctx)                                   \
    {                                                                                              \
        static const OSSL_PARAM list[] = {__VA_ARGS__, OSSL_PARAM_END};                            \
        (void)cctx;                                                                                \
        (void)provctx;                                                                             \
        return list;                                                                               \
    }

static const pmp_cipher_rules chacha_rules = {
    .mode = EVP_CIPH_STREAM_CIPHER, .has_records = true, .keeps_iv = true};
DEFINE_LIST(chacha_settable, SIZE(KEYLEN), SIZE(IVLEN), BYTES(AEAD_TAG), BYTES(AEAD_TLS1_AAD),
            BYTES(AEAD_TLS1_IV_FIXED))
DEFINE_LIST(chacha_gettable, ALWAYS_GETTABLE, SIZE(AEAD_TLS1_AAD_PAD))

static const pmp_cipher_rules xchacha_rules = {.mode = EVP_CIPH_STREAM_CIPHER,
                                               .needs_whole_tag = true};
DEFINE_LIST(xchacha_settable, SIZE(KEYLEN), SIZE(IVLEN), BYTES(AEAD_TAG))
DEFINE_LIST(xchacha_gettable, ALWAYS_GETTABLE, BYTES(IV), BYTES(UPDATED_IV))

static const pmp_cipher_rules gcm_rules = {
    .mode = EVP_CIPH_GCM_MODE, .has_records = true, .makes_ivs = true};
DEFINE_LIST(gcm_settable, SIZE(IVLEN), BYTES(AEAD_TAG), BYTES(AEAD_TLS1_AAD),
            BYTES(AEAD_TLS1_IV_FIXED), BYTES(AEAD_TLS1_SET_IV_INV))
DEFINE_LIST(gcm_gettable, ALWAYS_GETTABLE, BYTES(IV), BYTES(UPDATED_IV), SIZE(AEAD_TLS1_AAD_PAD),
            BYTES(AEAD_TLS1_GET_IV_GEN), OSSL_PARAM_uint(PMP_PARAM_IV_GENERATED, NULL))

static const pmp_cipher_rules siv_rules = {
    .mode = GCM_SIV_MODE, .needs_whole_tag = true, .has_one_text = true};
DEFINE_LIST(siv_settable, SIZE(KEYLEN), SIZE(IVLEN), BYTES(AEAD_TAG),
            OSSL_PARAM_uint(OSSL_CIPHER_PARAM_SPEED, NULL))
DEFINE_LIST(siv_gettable, ALWAYS_GETTABLE, BYTES(IV), BYTES(UPDATED_IV))

/* ---- The ciphers ---- */

/*
 * A row has an identifier, the library's name, the aliases by which OpenSSL finds a NID, the
 * family, and the prefix of its update and final.
 */
#define CIPHERS(ROW)                                                                               \
    ROW(chacha20, "ChaCha20-Poly1305", "", chacha, pmp_cipher)                                     \
    ROW(xchacha20, "XChaCha20-Poly1305", "", xchacha, pmp_cipher)                                  \
    ROW(gcm128, "AES-128-GCM", ":id-aes128-GCM:2.16.840.1.101.3.4.1.6", gcm, pmp_cipher)           \
    ROW(gcm192, "AES-192-GCM", ":id-aes192-GCM:2.16.840.1.101.3.4.1.26", gcm, pmp_cipher)          \
    ROW(gcm256, "AES-256-GCM", ":id-aes256-GCM:2.16.840.1.101.3.4.1.46", gcm, pmp_cipher)          \
    ROW(siv128, "AES-128-GCM-SIV", "", siv, pmp_siv)                                               \
    ROW(siv192, "AES-192-GCM-SIV", "", siv, pmp_siv)                                               \
    ROW(siv256, "AES-256-GCM-SIV", "", siv, pmp_siv)

/* A search would slow each new context. Every load and thread finds the same constant. */
static const polymac_cipher *find_once(const polymac_cipher *_Atomic *found, const char *name)
{
    if (*found == NULL) {
        *found = polymac_cipher_find(name);
    }
    return *found;
}

/* OpenSSL does not tell newctx and get_params which cipher they serve, so each has its own. */
#define DEFINE_FUNCTIONS(id, name, aliases, family, calls)                                         \
    static void *new_##id(void *provctx)                                                           \
    {                                                                                              \
        static const polymac_cipher *_Atomic found;                                                \
        return pmp_cipher_new(provctx, find_once(&found, name), &family##_rules);                  \
    }                                                                                              \
    static int get_params_##id(OSSL_PARAM params[])                                                \
    {                                                                                              \
        return get_params(polymac_cipher_find(name), &family##_rules, params);                     \
    }                                                                                              \
    static const OSSL_DISPATCH id[] = {                                                            \
        PMP_DISPATCH(CIPHER_NEWCTX, new_##id),                                                     \
        PMP_DISPATCH(CIPHER_DUPCTX, pmp_cipher_dup),                                               \
        PMP_DISPATCH(CIPHER_FREECTX, pmp_cipher_free),                                             \
        PMP_DISPATCH(CIPHER_ENCRYPT_INIT, pmp_cipher_encrypt_init),                                \
        PMP_DISPATCH(CIPHER_DECRYPT_INIT, pmp_cipher_decrypt_init),                                \
        PMP_DISPATCH(CIPHER_UPDATE, calls##_update),                                               \
        PMP_DISPATCH(CIPHER_FINAL, calls##_final),                                                 \
        PMP_DISPATCH(CIPHER_CIPHER, calls##_step),                                                 \
        PMP_DISPATCH(CIPHER_GET_PARAMS, get_params_##id),                                          \
        PMP_DISPATCH(CIPHER_GETTABLE_PARAMS, gettable_params),                                     \
        PMP_DISPATCH(CIPHER_GET_CTX_PARAMS, pmp_cipher_get_ctx_params),                            \
        PMP_DISPATCH(CIPHER_GETTABLE_CTX_PARAMS, family##_gettable),                               \
        PMP_DISPATCH(CIPHER_SET_CTX_PARAMS, pmp_cipher_set_ctx_params),                            \
        PMP_DISPATCH(CIPHER_SETTABLE_CTX_PARAMS, family##_settable),                               \
        {0, NULL}};
#define ALGORITHM(id, name, aliases, family, calls) {name aliases, PMP_PROPERTIES, id, NULL},

CIPHERS(DEFINE_FUNCTIONS)

static const OSSL_ALGORITHM rows[] = {CIPHERS(ALGORITHM)};

_Static_assert(sizeof rows / sizeof rows[0] <= PMP_MAX_CIPHERS, "there are too many ciphers");

void pmp_list_ciphers(pmp_cipher_table *table, const pmp_options *options)
{
    size_t count = 0;
    *table = (pmp_cipher_table){0};
    for (const OSSL_ALGORITHM *row = rows; row != rows + sizeof rows / sizeof rows[0]; row++) {
        if (row->implementation == xchacha20
                ? options->xchacha
                : pmp_replace_allows(&options->replace, row->algorithm_names)) {
            table->ciphers[count] = *row;
            table->key_types[count] = *row;
            table->key_types[count++].implementation = pmp_cipher_skey_functions;
        }
    }
}
