/* A cipher's init and context parameters. docs/cipher.md lists them. */
#include "cipher.h"

#include "error.h"
#include "params.h"

/* For a call that has copied an iv, which TLS keeps secret. */
static int guard(int result)
{
    polymac_clear_registers();
    return result;
}

static int check_key_size(const pmp_cipher *cipher, size_t size)
{
    size_t right = polymac_cipher_key_size(cipher->algorithm);
    return size == right ||
           PMP_RAISE(cipher->core, POLYMAC_ERR_KEY_SIZE, "%s takes a key of %zu bytes, not %zu",
                     polymac_cipher_name(cipher->algorithm), right, size);
}

static PMP_COLD int refuse_iv_size(const pmp_cipher *cipher, size_t size)
{
    const polymac_cipher *algorithm = cipher->algorithm;
    bool is_range = polymac_cipher_check_iv_size(algorithm, 1) == POLYMAC_OK;
    return PMP_RAISE(cipher->core, POLYMAC_ERR_IV_SIZE, "%s takes an iv of %s%zu bytes, not %zu",
                     polymac_cipher_name(algorithm), is_range ? "1 to " : "",
                     is_range ? POLYMAC_AEAD_MAX_IV_SIZE : polymac_cipher_iv_size(algorithm), size);
}

static inline int check_iv_size(const pmp_cipher *cipher, size_t size)
{
    return PMP_LIKELY(size == cipher->settings.iv_size) ||
           polymac_cipher_check_iv_size(cipher->algorithm, size) == POLYMAC_OK ||
           refuse_iv_size(cipher, size);
}

static int check_tag(const pmp_cipher *cipher, const OSSL_PARAM *param)
{
    if (param->data_type != OSSL_PARAM_OCTET_STRING) {
        return pmp_param_check_string(cipher->core, param, OSSL_PARAM_OCTET_STRING);
    }
    bool needs_whole = cipher->rules.needs_whole_tag;
    return param->data_size == POLYMAC_AEAD_TAG_SIZE ||
           (!needs_whole && param->data_size != 0 && param->data_size < POLYMAC_AEAD_TAG_SIZE) ||
           PMP_RAISE(cipher->core, POLYMAC_ERR_TAG_SIZE, "%s takes a tag of %s16 bytes, not %zu",
                     polymac_cipher_name(cipher->algorithm), needs_whole ? "" : "1 to ",
                     param->data_size);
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

static inline void store_iv(pmp_cipher_settings *settings, const void *iv, size_t size)
{
    if (PMP_LIKELY(size == sizeof settings->base_iv)) {
        memcpy(settings->base_iv, iv, sizeof settings->base_iv);
        memcpy(settings->iv, settings->base_iv, sizeof settings->base_iv);
    } else {
        memmove(settings->iv, iv, size); /* a caller may pass the pointer that `iv` gave it */
    }
    settings->iv_size = size;
    settings->has_iv = true;
    settings->iv_is_random = false;
    pmp_cipher_renew(settings);
}

static int set_key(pmp_cipher *cipher, const unsigned char *key, size_t size)
{
    pmp_cipher_settings *settings = &cipher->settings;
    pmp_cipher_sealed *last = &settings->last;
    if (polymac_aead_set_key(pmp_cipher_state(cipher), key, size) != POLYMAC_OK) {
        return check_key_size(cipher, size);
    }
    if (last->iv_size != 0 && !last->key_was_replaced) {
        memcpy(last->key, settings->key, sizeof last->key);
        last->key_was_replaced = true;
    }
    memcpy(settings->key, key, size);
    settings->has_key = true;
    /* An encryption has no verdict to protect. */
    settings->is_interrupted |= settings->phase == PMP_CIPHER_RUNNING && !settings->sealing;
    settings->phase = PMP_CIPHER_IDLE;
    if (cipher->rules.keeps_iv) {
        settings->iv_is_spent = false;
        settings->record_is_next = false;
    }
    return 1;
}

/* The caller has asked for this iv, whatever came before. */
static inline void forget_last(pmp_cipher_settings *settings)
{
    if (PMP_LIKELY(settings->iv_size == POLYMAC_AEAD_IV_SIZE)) {
        memcpy(settings->last.iv, settings->iv, POLYMAC_AEAD_IV_SIZE);
    } else {
        memcpy(settings->last.iv, settings->iv, settings->iv_size);
    }
    settings->last.iv_size = 0;
    pmp_cipher_drop_replaced_key(&settings->last);
}

static inline int init(pmp_cipher *cipher, bool sealing, const unsigned char *key, size_t key_size,
                       const unsigned char *iv, size_t iv_size, const OSSL_PARAM params[])
{
    pmp_cipher_settings *settings = &cipher->settings;
    bool was_sealing = settings->sealing;
    if ((iv != NULL && !check_iv_size(cipher, iv_size)) ||
        (key != NULL && !set_key(cipher, key, key_size))) {
        return 0;
    }
    if (iv != NULL) {
        store_iv(settings, iv, iv_size);
        settings->is_interrupted = false;
        forget_last(settings);
        settings->record_is_next &= !cipher->rules.keeps_iv;
    } else if (sealing != was_sealing || settings->phase == PMP_CIPHER_DONE) {
        pmp_cipher_abandon(settings);
    }
    if (cipher->rules.has_one_text && settings->phase != PMP_CIPHER_RUNNING) {
        pmp_cipher_renew(settings);
        settings->has_tag &= sealing == was_sealing;
    }
    settings->sealing = sealing;
    /* Either call clears the registers. */
    if (iv != NULL) {
        settings->iv_is_loaded =
            polymac_aead_set_iv(pmp_cipher_state(cipher), settings->iv, iv_size) == POLYMAC_OK;
    } else if (key != NULL) {
        polymac_clear_registers();
    }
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

/* The text may have been checked already, by the old tag. */
static int set_siv_tag(pmp_cipher_settings *settings, const uint8_t *tag)
{
    if (tag == NULL) {
        return 1;
    }
    bool has_verdict = settings->phase == PMP_CIPHER_DONE ||
                       (settings->phase == PMP_CIPHER_RUNNING && settings->has_text);
    if (has_verdict && !pmp_is_same(tag, settings->tag, sizeof settings->tag)) {
        settings->is_genuine = false;
        settings->phase =
            settings->phase == PMP_CIPHER_DONE ? PMP_CIPHER_REJECTED : settings->phase;
    }
    memcpy(settings->tag, tag, sizeof settings->tag);
    settings->has_tag = true;
    return 1;
}

/* With null data this only announces a size, which OpenSSL's GCM refuses. */
static int set_tag(pmp_cipher *cipher, const OSSL_PARAM *param)
{
    pmp_cipher_settings *settings = &cipher->settings;
    if (!check_tag(cipher, param)) {
        return 0;
    }
    /* After a failed init, EVP and the caller may believe that this context decrypts. */
    if (param->data != NULL && settings->sealing) {
        return PMP_RAISE(cipher->core, POLYMAC_ERR_ORDER, "a tag can be set only when decrypting");
    }
    if (cipher->rules.has_one_text) {
        return set_siv_tag(settings, param->data);
    }
    if (param->data != NULL) {
        copy_tag(settings->tag, param->data, param->data_size);
        settings->has_tag = true;
    } else if (cipher->rules.makes_ivs) {
        return pmp_param_check_string(cipher->core, param, OSSL_PARAM_OCTET_STRING);
    }
    settings->tag_size = param->data_size;
    if (!settings->sealing && settings->phase == PMP_CIPHER_DONE) {
        settings->phase = PMP_CIPHER_IDLE;
    }
    return 1;
}

static int check_records(const pmp_cipher *cipher, const OSSL_PARAM *param)
{
    return cipher->rules.has_records ||
           PMP_RAISE(cipher->core, PMP_R_UNSUPPORTED, "'%s' is for TLS, which does not have %s",
                     param->key, polymac_cipher_name(cipher->algorithm));
}

/* libssl's length counts any iv in the record, and the tag when decrypting. The AAD's does not. */
static int set_record_header(pmp_cipher *cipher, const OSSL_PARAM *param)
{
    pmp_cipher_settings *settings = &cipher->settings;
    if (!check_records(cipher, param) ||
        !pmp_param_check_string(cipher->core, param, OSSL_PARAM_OCTET_STRING)) {
        return 0;
    }
    if (param->data_size != PMP_RECORD_HEADER_SIZE) {
        return PMP_RAISE(cipher->core, PMP_R_BAD_PARAMETER, "'%s' must have 13 bytes, not %zu",
                         param->key, param->data_size);
    }
    const uint8_t *header = param->data;
    size_t length_at = PMP_RECORD_HEADER_SIZE - 2;
    size_t size = (size_t)header[length_at] << 8 | header[length_at + 1];
    size_t extra = cipher->rules.makes_ivs ? PMP_IV_COUNTER_SIZE : 0;
    extra += settings->sealing ? 0 : POLYMAC_AEAD_TAG_SIZE;
    if (size < extra) {
        return PMP_RAISE(cipher->core, PMP_R_BAD_PARAMETER,
                         "'%s' announces a record of %zu bytes, and the shortest has %zu",
                         param->key, size, extra);
    }
    size -= extra;
    memcpy(settings->header, header, length_at);
    settings->header[length_at] = (uint8_t)(size >> 8);
    settings->header[length_at + 1] = (uint8_t)size;
    settings->record_is_next = true;
    settings->has_seen_record = true;
    if (cipher->rules.keeps_iv) {
        pmp_cipher_renew(settings);
    }
    return 1;
}

static int set_fixed_iv(pmp_cipher *cipher, const OSSL_PARAM *param)
{
    if (!check_records(cipher, param) ||
        !pmp_param_check_string(cipher->core, param, OSSL_PARAM_OCTET_STRING)) {
        return 0;
    }
    if (cipher->rules.makes_ivs) {
        return pmp_cipher_fix_iv(cipher, param->data, param->data_size);
    }
    if (!check_iv_size(cipher, param->data_size)) {
        return 0;
    }
    store_iv(&cipher->settings, param->data, param->data_size);
    return 1;
}

/* Another size voids an iv that is there, with its message. */
static int set_iv_size(pmp_cipher *cipher, const OSSL_PARAM *param)
{
    pmp_cipher_settings *settings = &cipher->settings;
    size_t size = 0;
    if (!pmp_param_read_size(cipher->core, param, &size) || !check_iv_size(cipher, size)) {
        return 0;
    }
    if (size != settings->iv_size) {
        settings->iv_size = size;
        settings->iv_is_spent = settings->has_iv;
        pmp_cipher_abandon(settings);
    }
    return 1;
}

/* Like `tlsivgen`, this asks for a new message. */
static int set_received_iv(pmp_cipher *cipher, const OSSL_PARAM *param)
{
    if (!pmp_param_check_string(cipher->core, param, OSSL_PARAM_OCTET_STRING) ||
        !pmp_cipher_receive_iv(cipher, param->data, param->data_size)) {
        return 0;
    }
    cipher->settings.is_interrupted = false;
    return 1;
}

/* For `openssl speed`: each update of text is then a message, and needs no tag. */
static int set_speed_test(pmp_cipher *cipher, const OSSL_PARAM *param)
{
    size_t value = 0;
    if (!pmp_param_read_size(cipher->core, param, &value)) {
        return 0;
    }
    cipher->settings.is_speed_test = value != 0;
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
        return guard(set_fixed_iv(cipher, param));
    }
    if (pmp_param_is(param, OSSL_CIPHER_PARAM_IVLEN)) {
        return set_iv_size(cipher, param);
    }
    if (cipher->rules.makes_ivs && pmp_param_is(param, OSSL_CIPHER_PARAM_AEAD_TLS1_SET_IV_INV)) {
        return set_received_iv(cipher, param);
    }
    if (pmp_param_is(param, OSSL_CIPHER_PARAM_KEYLEN)) {
        return pmp_param_read_size(cipher->core, param, &size) && check_key_size(cipher, size);
    }
    if (cipher->rules.has_one_text && pmp_param_is(param, OSSL_CIPHER_PARAM_SPEED)) {
        return set_speed_test(cipher, param);
    }
    /* EVP and libssl send others to every cipher, such as `padding` and `tls-version`. */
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

static int get_iv(pmp_cipher *cipher, OSSL_PARAM *param)
{
    const pmp_cipher_settings *settings = &cipher->settings;
    const uint8_t *iv = settings->iv;
    bool is_pointer = param->data_type == OSSL_PARAM_OCTET_PTR;
    if (!is_pointer && param->data_type != OSSL_PARAM_OCTET_STRING) {
        return pmp_param_check_string(cipher->core, param, OSSL_PARAM_OCTET_STRING);
    }
    if (param->data != NULL && param->data_size < settings->iv_size) {
        return PMP_RAISE(cipher->core, POLYMAC_ERR_BUFFER, "'%s' needs %zu bytes, not %zu",
                         param->key, settings->iv_size, param->data_size);
    }
    if (!settings->has_iv && !pmp_cipher_make_iv(cipher)) {
        return 0;
    }
    param->return_size = settings->iv_size;
    if (param->data != NULL) {
        memmove(param->data, is_pointer ? (const void *)&iv : iv,
                is_pointer ? sizeof iv : settings->iv_size);
    }
    return 1;
}

/* A size of 0 asks for the whole iv. */
static int get_counted_iv(pmp_cipher *cipher, OSSL_PARAM *param)
{
    if (param->data_type != OSSL_PARAM_OCTET_STRING || param->data == NULL) {
        return PMP_RAISE(cipher->core, PMP_R_BAD_PARAMETER,
                         "'%s' must be an octet string with a buffer", param->key);
    }
    size_t whole = cipher->settings.iv_size;
    size_t size = param->data_size != 0 && param->data_size < whole ? param->data_size : whole;
    if (!pmp_cipher_count_iv(cipher, param->data, size)) {
        return 0;
    }
    cipher->settings.is_interrupted = false;
    param->return_size = size;
    return 1;
}

/* Those that no TLS record needs. */
static __attribute__((noinline)) int get_rare_param(pmp_cipher *cipher, OSSL_PARAM *param)
{
    const pmp_core *core = cipher->core;
    if (cipher->rules.makes_ivs && pmp_param_is(param, OSSL_CIPHER_PARAM_AEAD_TLS1_GET_IV_GEN)) {
        return guard(get_counted_iv(cipher, param));
    }
    if (pmp_param_is(param, OSSL_CIPHER_PARAM_KEYLEN)) {
        return pmp_param_write_size(core, param, polymac_cipher_key_size(cipher->algorithm));
    }
    if (pmp_param_is(param, OSSL_CIPHER_PARAM_AEAD_TAGLEN)) {
        return pmp_param_write_size(core, param, cipher->settings.tag_size);
    }
    if (!cipher->rules.keeps_iv && (pmp_param_is(param, OSSL_CIPHER_PARAM_IV) ||
                                    pmp_param_is(param, OSSL_CIPHER_PARAM_UPDATED_IV))) {
        return guard(get_iv(cipher, param));
    }
    if (cipher->rules.makes_ivs && pmp_param_is(param, PMP_PARAM_IV_GENERATED)) {
        return pmp_param_write_integer(core, param, cipher->settings.iv_is_random);
    }
    if (pmp_param_is(param, "backend")) {
        polymac_backend backend = polymac_aead_backend(pmp_cipher_state(cipher));
        return pmp_param_write_text(core, param, polymac_backend_name(backend));
    }
    return 1;
}

static int get_param(pmp_cipher *cipher, OSSL_PARAM *param)
{
    const pmp_core *core = cipher->core;
    /* OpenSSL 3.0 asks for this in every init that has an iv. */
    if (pmp_param_is(param, OSSL_CIPHER_PARAM_IVLEN)) {
        return pmp_param_write_size(core, param, cipher->settings.iv_size);
    }
    if (pmp_param_is(param, OSSL_CIPHER_PARAM_AEAD_TAG)) {
        return get_tag(cipher, param);
    }
    if (pmp_param_is(param, OSSL_CIPHER_PARAM_AEAD_TLS1_AAD_PAD)) {
        bool known = cipher->settings.has_seen_record;
        return pmp_param_write_size(core, param, known ? POLYMAC_AEAD_TAG_SIZE : 0);
    }
    return get_rare_param(cipher, param);
}

/* ---- Lists ---- */

/* Some parameters depend on others, so a list applies in these turns, whatever its order. */
typedef enum turn {
    TURN_IV_SIZE,
    TURN_OTHERS,
    TURN_START, /* of a message */
    TURN_IV_GENERATED,
    TURNS
} turn;

static turn turn_of(const OSSL_PARAM *param)
{
    if (pmp_param_is(param, OSSL_CIPHER_PARAM_IVLEN)) {
        return TURN_IV_SIZE;
    }
    if (pmp_param_is(param, OSSL_CIPHER_PARAM_AEAD_TLS1_SET_IV_INV) ||
        pmp_param_is(param, OSSL_CIPHER_PARAM_AEAD_TLS1_GET_IV_GEN)) {
        return TURN_START;
    }
    return pmp_param_is(param, PMP_PARAM_IV_GENERATED) ? TURN_IV_GENERATED : TURN_OTHERS;
}

static __attribute__((noinline)) int apply_in_turns(pmp_cipher *cipher, OSSL_PARAM *params,
                                                    bool sets)
{
    for (unsigned now = 0; now < TURNS; now++) {
        for (OSSL_PARAM *param = params; pmp_param_exists(param); param++) {
            if (turn_of(param) == now &&
                !(sets ? set_param(cipher, param) : get_param(cipher, param))) {
                return 0;
            }
        }
    }
    return 1;
}

static inline bool has_one(const OSSL_PARAM params[])
{
    return PMP_LIKELY(pmp_param_exists(params) && params[1].key == NULL);
}

int pmp_cipher_set_ctx_params(void *cctx, const OSSL_PARAM params[])
{
    return has_one(params) ? set_param(cctx, params)
                           : apply_in_turns(cctx, (OSSL_PARAM *)params, true);
}

int pmp_cipher_get_ctx_params(void *cctx, OSSL_PARAM params[])
{
    return has_one(params) ? get_param(cctx, params) : apply_in_turns(cctx, params, false);
}
