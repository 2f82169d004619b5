/* The cipher's init and context parameters. docs/cipher.md lists them. */
#include "cipher.h"

#include "error.h"
#include "params.h"

static int check_key_size(const pmp_cipher *cipher, size_t size)
{
    return size == POLYMAC_AEAD_KEY_SIZE ||
           PMP_RAISE(cipher->core, POLYMAC_ERR_KEY_SIZE,
                     "ChaCha20-Poly1305 takes a key of 32 bytes, not %zu", size);
}

static int check_iv_size(const pmp_cipher *cipher, size_t size)
{
    return size == POLYMAC_AEAD_IV_SIZE ||
           PMP_RAISE(cipher->core, POLYMAC_ERR_IV_SIZE,
                     "ChaCha20-Poly1305 takes an iv of 12 bytes, not %zu", size);
}

static int check_tag(const pmp_cipher *cipher, const OSSL_PARAM *param)
{
    if (param->data_type != OSSL_PARAM_OCTET_STRING) {
        return pmp_param_check_string(cipher->core, param, OSSL_PARAM_OCTET_STRING);
    }
    return (param->data_size != 0 && param->data_size <= POLYMAC_AEAD_TAG_SIZE) ||
           PMP_RAISE(cipher->core, POLYMAC_ERR_TAG_SIZE,
                     "a ChaCha20-Poly1305 tag has 1 to 16 bytes, not %zu", param->data_size);
}

/* Nearly every tag is whole, and a copy of a fixed size needs no call. */
static void copy_tag(void *to, const void *from, size_t size)
{
    if (size == POLYMAC_AEAD_TAG_SIZE) {
        memcpy(to, from, POLYMAC_AEAD_TAG_SIZE);
    } else {
        memcpy(to, from, size);
    }
}

/* The key or the nonce has been set, which abandons a running message. */
static void renew(pmp_cipher_settings *settings)
{
    settings->phase = PMP_CIPHER_IDLE;
    settings->nonce_is_spent = false;
}

static void store_iv(pmp_cipher_settings *settings, const void *iv)
{
    memcpy(settings->iv, iv, sizeof settings->iv);
    memcpy(settings->nonce, iv, sizeof settings->nonce);
    renew(settings);
}

static inline int init(pmp_cipher *cipher, bool sealing, const unsigned char *key, size_t key_size,
                       const unsigned char *iv, size_t iv_size, const OSSL_PARAM params[])
{
    pmp_cipher_settings *settings = &cipher->settings;
    if (iv != NULL && !check_iv_size(cipher, iv_size)) {
        return 0;
    }
    if (key != NULL) {
        if (polymac_aead_set_key(&cipher->state, key, key_size) != POLYMAC_OK) {
            return check_key_size(cipher, key_size);
        }
        renew(settings);
        settings->record_is_next = false;
    }
    if (iv != NULL) {
        store_iv(settings, iv);
        settings->record_is_next = false;
    }
    /* With no key, no iv and no change of direction, a running message goes on. */
    if (settings->sealing != sealing || settings->phase == PMP_CIPHER_DONE) {
        settings->phase = PMP_CIPHER_IDLE;
    }
    settings->sealing = sealing;
    return params == NULL || pmp_cipher_set_ctx_params(cipher, params);
}

int pmp_cipher_encrypt_init(void *cctx, const unsigned char *key, size_t keylen,
                            const unsigned char *iv, size_t ivlen, const OSSL_PARAM params[])
{
    return init(cctx, true, key, keylen, iv, ivlen, params);
}

int pmp_cipher_decrypt_init(void *cctx, const unsigned char *key, size_t keylen,
                            const unsigned char *iv, size_t ivlen, const OSSL_PARAM params[])
{
    return init(cctx, false, key, keylen, iv, ivlen, params);
}

/* With null data, this only announces a size. */
static int set_tag(pmp_cipher *cipher, const OSSL_PARAM *param)
{
    pmp_cipher_settings *settings = &cipher->settings;
    if (!check_tag(cipher, param)) {
        return 0;
    }
    if (param->data != NULL) {
        if (settings->sealing) {
            return PMP_RAISE(cipher->core, POLYMAC_ERR_ORDER,
                             "a tag can be set only when decrypting");
        }
        copy_tag(settings->tag, param->data, param->data_size);
        settings->has_tag = true;
    }
    settings->tag_size = param->data_size;
    if (!settings->sealing && settings->phase == PMP_CIPHER_DONE) {
        settings->phase = PMP_CIPHER_IDLE;
    }
    return 1;
}

/* When decrypting, libssl's length counts the tag, but the length to authenticate does not. */
static int set_record_header(pmp_cipher *cipher, const OSSL_PARAM *param)
{
    pmp_cipher_settings *settings = &cipher->settings;
    if (!pmp_param_check_string(cipher->core, param, OSSL_PARAM_OCTET_STRING)) {
        return 0;
    }
    if (param->data_size != PMP_RECORD_HEADER_SIZE) {
        return PMP_RAISE(cipher->core, PMP_R_BAD_PARAMETER, "'%s' must have 13 bytes, not %zu",
                         param->key, param->data_size);
    }
    const uint8_t *header = param->data;
    size_t length_at = PMP_RECORD_HEADER_SIZE - 2;
    size_t size = (size_t)header[length_at] << 8 | header[length_at + 1];
    if (!settings->sealing) {
        if (size < POLYMAC_AEAD_TAG_SIZE) {
            return PMP_RAISE(cipher->core, PMP_R_BAD_PARAMETER,
                             "'%s' announces a record of %zu bytes, too short for its tag",
                             param->key, size);
        }
        size -= POLYMAC_AEAD_TAG_SIZE;
    }
    memcpy(settings->header, header, length_at);
    settings->header[length_at] = (uint8_t)(size >> 8);
    settings->header[length_at + 1] = (uint8_t)size;
    settings->payload_size = size;
    settings->record_is_next = true;
    settings->has_seen_record = true;
    renew(settings);
    return 1;
}

static int set_fixed_iv(pmp_cipher *cipher, const OSSL_PARAM *param)
{
    if (!pmp_param_check_string(cipher->core, param, OSSL_PARAM_OCTET_STRING) ||
        !check_iv_size(cipher, param->data_size)) {
        return 0;
    }
    store_iv(&cipher->settings, param->data);
    return 1;
}

static int set_param(pmp_cipher *cipher, const OSSL_PARAM *param)
{
    size_t size = 0;
    if (pmp_param_is(param, OSSL_CIPHER_PARAM_AEAD_TAG)) {
        return set_tag(cipher, param);
    }
    if (pmp_param_is(param, OSSL_CIPHER_PARAM_AEAD_TLS1_AAD)) {
        return set_record_header(cipher, param);
    }
    if (pmp_param_is(param, OSSL_CIPHER_PARAM_AEAD_TLS1_IV_FIXED)) {
        return set_fixed_iv(cipher, param);
    }
    if (pmp_param_is(param, OSSL_CIPHER_PARAM_IVLEN)) {
        return pmp_param_read_size(cipher->core, param, &size) && check_iv_size(cipher, size);
    }
    if (pmp_param_is(param, OSSL_CIPHER_PARAM_KEYLEN)) {
        return pmp_param_read_size(cipher->core, param, &size) && check_key_size(cipher, size);
    }
    /* EVP and libssl send others to every cipher, such as `padding` and `tls-version`. */
    return 1;
}

int pmp_cipher_set_ctx_params(void *cctx, const OSSL_PARAM params[])
{
    for (const OSSL_PARAM *param = params; pmp_param_exists(param); param++) {
        if (!set_param(cctx, param)) {
            return 0;
        }
    }
    return 1;
}

static int get_tag(const pmp_cipher *cipher, OSSL_PARAM *param)
{
    if (param->data == NULL && param->data_type == OSSL_PARAM_OCTET_STRING) {
        param->return_size = POLYMAC_AEAD_TAG_SIZE;
        return 1;
    }
    if (!check_tag(cipher, param)) {
        return 0;
    }
    if (!cipher->settings.sealing || !cipher->settings.has_tag) {
        return PMP_RAISE(cipher->core, PMP_R_NO_TAG,
                         "a tag can be read only after the final of an encryption");
    }
    copy_tag(param->data, cipher->settings.tag, param->data_size);
    param->return_size = param->data_size;
    return 1;
}

static int get_param(const pmp_cipher *cipher, OSSL_PARAM *param)
{
    const pmp_core *core = cipher->core;
    /* OpenSSL 3.0 asks for this in every init that has an iv. */
    if (pmp_param_is(param, OSSL_CIPHER_PARAM_IVLEN)) {
        return pmp_param_write_size(core, param, POLYMAC_AEAD_IV_SIZE);
    }
    if (pmp_param_is(param, OSSL_CIPHER_PARAM_AEAD_TAG)) {
        return get_tag(cipher, param);
    }
    if (pmp_param_is(param, OSSL_CIPHER_PARAM_AEAD_TLS1_AAD_PAD)) {
        bool known = cipher->settings.has_seen_record;
        return pmp_param_write_size(core, param, known ? POLYMAC_AEAD_TAG_SIZE : 0);
    }
    if (pmp_param_is(param, OSSL_CIPHER_PARAM_KEYLEN)) {
        return pmp_param_write_size(core, param, POLYMAC_AEAD_KEY_SIZE);
    }
    if (pmp_param_is(param, OSSL_CIPHER_PARAM_AEAD_TAGLEN)) {
        return pmp_param_write_size(core, param, cipher->settings.tag_size);
    }
    if (pmp_param_is(param, "backend")) {
        polymac_backend backend = polymac_aead_backend(&cipher->state);
        return pmp_param_write_text(core, param, polymac_backend_name(backend));
    }
    return 1;
}

int pmp_cipher_get_ctx_params(void *cctx, OSSL_PARAM params[])
{
    for (OSSL_PARAM *param = params; pmp_param_exists(param); param++) {
        if (!get_param(cctx, param)) {
            return 0;
        }
    }
    return 1;
}

const OSSL_PARAM *pmp_cipher_settable_ctx_params(void *cctx, void *provctx)
{
    static const OSSL_PARAM params[] = {
        OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_KEYLEN, NULL),
        OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_IVLEN, NULL),
        OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, NULL, 0),
        OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TLS1_AAD, NULL, 0),
        OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TLS1_IV_FIXED, NULL, 0),
        OSSL_PARAM_END};
    (void)cctx;
    (void)provctx;
    return params;
}

const OSSL_PARAM *pmp_cipher_gettable_ctx_params(void *cctx, void *provctx)
{
    static const OSSL_PARAM params[] = {
        OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_KEYLEN, NULL),
        OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_IVLEN, NULL),
        OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_AEAD_TAGLEN, NULL),
        OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, NULL, 0),
        OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_AEAD_TLS1_AAD_PAD, NULL),
        OSSL_PARAM_utf8_string("backend", NULL, 0),
        OSSL_PARAM_END};
    (void)cctx;
    (void)provctx;
    return params;
}
