/* What OpenSSL is told about the ciphers, and the memory of their contexts. */
#include "cipher.h"

#include "log.h"
#include "params.h"

#include <openssl/evp.h>

/* The barriers keep gcc from `rep stos`, which is slow to start, and from dropping the stores. */
static void clear_settings(pmp_cipher_settings *settings)
{
    size_t size = sizeof *settings;
    __asm__("" : "+r"(size));
    memset(settings, 0, size);
    __asm__ volatile("" : : "r"(settings) : "memory");
}

static pmp_cipher *allocate(const pmp_core *core, const polymac_cipher *algorithm)
{
    pmp_cipher *cipher = pmp_alloc(core, sizeof *cipher + polymac_cipher_state_size(algorithm));
    if (cipher != NULL) {
        pmp_log_use(core, polymac_cipher_name(algorithm));
    }
    return cipher;
}

static void *new_context(const pmp_core *core, const polymac_cipher *algorithm,
                         const pmp_cipher_rules *rules)
{
    pmp_cipher *cipher = allocate(core, algorithm);
    if (cipher != NULL) {
        cipher->core = core;
        cipher->algorithm = algorithm;
        cipher->rules = *rules;
        clear_settings(&cipher->settings);
        cipher->settings.has_iv = rules->keeps_iv;
        cipher->settings.iv_size = polymac_cipher_iv_size(algorithm);
        cipher->settings.tag_size = rules->keeps_iv ? 0 : POLYMAC_AEAD_TAG_SIZE;
        polymac_aead_init_with(pmp_cipher_state(cipher), algorithm, core->ceiling);
    }
    return cipher;
}

static void *duplicate_context(void *cctx)
{
    pmp_cipher *original = cctx;
    pmp_cipher *copy = allocate(original->core, original->algorithm);
    if (copy != NULL) {
        *copy = *original;
        polymac_aead_copy(pmp_cipher_state(copy), pmp_cipher_state(original));
    }
    return copy;
}

static void free_context(void *cctx)
{
    pmp_cipher *cipher = cctx;
    if (cipher == NULL) {
        return;
    }
    polymac_aead_wipe(pmp_cipher_state(cipher));
    clear_settings(&cipher->settings); /* TLS keeps its iv secret */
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

static const pmp_cipher_rules xchacha_rules = {.mode = EVP_CIPH_STREAM_CIPHER};
DEFINE_LIST(xchacha_settable, SIZE(KEYLEN), SIZE(IVLEN), BYTES(AEAD_TAG))
DEFINE_LIST(xchacha_gettable, ALWAYS_GETTABLE, BYTES(IV), BYTES(UPDATED_IV))

static const pmp_cipher_rules gcm_rules = {
    .mode = EVP_CIPH_GCM_MODE, .has_records = true, .makes_ivs = true};
DEFINE_LIST(gcm_settable, SIZE(IVLEN), BYTES(AEAD_TAG), BYTES(AEAD_TLS1_AAD),
            BYTES(AEAD_TLS1_IV_FIXED), BYTES(AEAD_TLS1_SET_IV_INV))
DEFINE_LIST(gcm_gettable, ALWAYS_GETTABLE, BYTES(IV), BYTES(UPDATED_IV), SIZE(AEAD_TLS1_AAD_PAD),
            BYTES(AEAD_TLS1_GET_IV_GEN), OSSL_PARAM_uint(PMP_PARAM_IV_GENERATED, NULL))

/* ---- The ciphers ---- */

/* OpenSSL does not tell newctx and get_params which cipher they serve, so each has its own. */
#define DEFINE_FUNCTIONS(id, place, family)                                                        \
    static void *new_##id(void *provctx)                                                           \
    {                                                                                              \
        return new_context(provctx, polymac_cipher_at(place), &family##_rules);                    \
    }                                                                                              \
    static int get_params_##id(OSSL_PARAM params[])                                                \
    {                                                                                              \
        return get_params(polymac_cipher_at(place), &family##_rules, params);                      \
    }                                                                                              \
    static const OSSL_DISPATCH id[] = {                                                            \
        PMP_DISPATCH(CIPHER_NEWCTX, new_##id),                                                     \
        PMP_DISPATCH(CIPHER_DUPCTX, duplicate_context),                                            \
        PMP_DISPATCH(CIPHER_FREECTX, free_context),                                                \
        PMP_DISPATCH(CIPHER_ENCRYPT_INIT, pmp_cipher_encrypt_init),                                \
        PMP_DISPATCH(CIPHER_DECRYPT_INIT, pmp_cipher_decrypt_init),                                \
        PMP_DISPATCH(CIPHER_UPDATE, pmp_cipher_update),                                            \
        PMP_DISPATCH(CIPHER_FINAL, pmp_cipher_final),                                              \
        PMP_DISPATCH(CIPHER_CIPHER, pmp_cipher_step),                                              \
        PMP_DISPATCH(CIPHER_GET_PARAMS, get_params_##id),                                          \
        PMP_DISPATCH(CIPHER_GETTABLE_PARAMS, gettable_params),                                     \
        PMP_DISPATCH(CIPHER_GET_CTX_PARAMS, pmp_cipher_get_ctx_params),                            \
        PMP_DISPATCH(CIPHER_GETTABLE_CTX_PARAMS, family##_gettable),                               \
        PMP_DISPATCH(CIPHER_SET_CTX_PARAMS, pmp_cipher_set_ctx_params),                            \
        PMP_DISPATCH(CIPHER_SETTABLE_CTX_PARAMS, family##_settable),                               \
        {0, NULL}};

/* By their places in the library's table, since a search by name would slow each new context. */
DEFINE_FUNCTIONS(chacha20, 0, chacha)
DEFINE_FUNCTIONS(xchacha20, 1, xchacha)
DEFINE_FUNCTIONS(aes128, 2, gcm)
DEFINE_FUNCTIONS(aes192, 3, gcm)
DEFINE_FUNCTIONS(aes256, 4, gcm)

/* OpenSSL finds the NID, by which libssl and CMS know a cipher, from the names. */
const OSSL_ALGORITHM pmp_ciphers[] = {
    {"ChaCha20-Poly1305", PMP_PROPERTIES, chacha20, "ChaCha20-Poly1305 AEAD (RFC 8439)"},
    {"XChaCha20-Poly1305", PMP_PROPERTIES, xchacha20, "XChaCha20-Poly1305 AEAD"},
    {"AES-128-GCM:id-aes128-GCM:2.16.840.1.101.3.4.1.6", PMP_PROPERTIES, aes128, NULL},
    {"AES-192-GCM:id-aes192-GCM:2.16.840.1.101.3.4.1.26", PMP_PROPERTIES, aes192, NULL},
    {"AES-256-GCM:id-aes256-GCM:2.16.840.1.101.3.4.1.46", PMP_PROPERTIES, aes256, NULL},
    {NULL, NULL, NULL, NULL}};
