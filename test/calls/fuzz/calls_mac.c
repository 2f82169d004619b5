/*
 * Malformed calls among those of the model of a MAC context. Each must be judged rightly, and one
 * that is refused must change nothing but a pending check.
 */
#include "calls/fuzz/input.h"
#include "calls/fuzz/malformed.h"
#include "calls/fuzz/modules.h"
#include "calls/provider/model.h"

#include <openssl/err.h>
#include <openssl/provider.h>

static param_list some_params(const subject *s)
{
    static const int64_t negative = -16;
    subject other = with_other_keying(s);
    const char *keying = s->keying_name != NULL ? s->keying_name : "nonce";
    const char *other_keying = other.keying_name != NULL ? other.keying_name : "raw";
    const OSSL_PARAM well_formed[] = {
        BYTES("key", keys[0], s->key_size),
        BYTES("key", keys[0], other.key_size),
        BYTES("iv", ivs[0], IV_SIZE),
        BYTES("iv", "\xff is beyond VMAC", 16),
        BYTES("tag", message, s->tag_size),
        TEXT("keying", keying),
        TEXT("keying", other_keying),
        OSSL_PARAM_construct_size_t("size", (size_t *)&s->tag_size),
        OSSL_PARAM_construct_int64("size", (int64_t *)&negative),
        TEXT("backend", "portable"),
        TEXT("", "unknown"),
    };
    return malformed_list(well_formed, COUNT_OF(well_formed));
}

static const OSSL_PARAM *find(const OSSL_PARAM *params, const char *name)
{
    return OSSL_PARAM_locate_const(params, name);
}

static bool holds(const OSSL_PARAM *param, unsigned type)
{
    return param->data_type == type && param->data != NULL;
}

static bool names_keying(const OSSL_PARAM *param, subject *s)
{
    for (polymac_keying k = POLYMAC_KEYING_NONCE; k <= POLYMAC_KEYING_ENCRYPTED; k++) {
        subject named = subject_of(s->algorithm, k);
        if (holds(param, OSSL_PARAM_UTF8_STRING) && named.key_size != 0 &&
            param->data_size >= strlen(named.keying_name) &&
            strncmp(param->data, named.keying_name, param->data_size) == 0) {
            *s = named;
            return true;
        }
    }
    return false;
}

static bool is_tag_size(const OSSL_PARAM *param, const subject *s)
{
    size_t size = 0;
    bool is_integer = holds(param, OSSL_PARAM_INTEGER) || holds(param, OSSL_PARAM_UNSIGNED_INTEGER);
    bool right = is_integer && param->data_size != 0 && param->data_size <= UINT16_MAX &&
                 OSSL_PARAM_get_size_t(param, &size) && size == s->tag_size;
    ERR_clear_error();
    return right;
}

static bool is_valid(const OSSL_PARAM *p, const subject *s)
{
    bool is_bytes = holds(p, OSSL_PARAM_OCTET_STRING);
    if (strcmp(p->key, "key") == 0) {
        return is_bytes && polymac_algorithm_check_key(s->algorithm, s->keying, p->data,
                                                       p->data_size) == POLYMAC_OK;
    }
    if (strcmp(p->key, "iv") == 0) {
        is_bytes |= p->data_type == OSSL_PARAM_OCTET_STRING && p->data_size == 0;
        return is_bytes && polymac_algorithm_check_iv(s->algorithm, s->keying, p->data,
                                                      p->data_size) == POLYMAC_OK;
    }
    if (strcmp(p->key, "tag") == 0) {
        return is_bytes && p->data_size == s->tag_size;
    }
    return is_tag_size(p, s);
}

/* Leaves the keying that the call asks for in `s`. */
static bool should_succeed(const OSSL_PARAM *params, subject *s)
{
    static const char *const names[] = {"keying", "key", "iv", "tag", "size"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const OSSL_PARAM *p = find(params, names[i]);
        if (p != NULL &&
            (find(p + 1, names[i]) != NULL || !(i == 0 ? names_keying(p, s) : is_valid(p, s)))) {
            return false;
        }
    }
    return true;
}

static bool is_absent_or(const OSSL_PARAM *param, const uint8_t *bytes, size_t size)
{
    return param == NULL || (param->data_size == size && memcmp(param->data, bytes, size) == 0);
}

/* False if the call set a valid value that the model has no name for. */
static bool follow(model *m, const OSSL_PARAM *params, subject s)
{
    const OSSL_PARAM *key = find(params, "key");
    const OSSL_PARAM *iv = find(params, "iv");
    const OSSL_PARAM *expected = find(params, "tag");
    if (expected != NULL) {
        tag value = {{0}};
        memcpy(value.bytes, expected->data, s.tag_size);
        model_take_tag(m, value, true);
    }
    model_take_keying(m, s);
    if (key != NULL) {
        model_take_key(m, 0);
    }
    if (iv != NULL) {
        model_take_iv(m, 0);
    }
    return is_absent_or(key, keys[0], s.key_size) && is_absent_or(iv, ivs[0], IV_SIZE);
}

static bool set_malformed(model *m, EVP_MAC_CTX *context)
{
    param_list list = some_params(&m->s);
    subject s = m->s;
    bool expected = should_succeed(list.params, &s);
    bool by_init = fuzz_below(2);
    int result = by_init ? EVP_MAC_init(context, NULL, 0, list.params)
                         : EVP_MAC_CTX_set_params(context, list.params);
    assert_int_equal(explained(result), expected);
    bool is_modelled = !expected || follow(m, list.params, s);
    if (expected && by_init) {
        model_restart(m);
    }
    if (!expected && find(list.params, "tag") != NULL) {
        model_take_tag(m, (tag){{0}}, false);
    }
    malformed_free(&list);
    return is_modelled;
}

/* None of these may change the context. */
static void ask_or_misuse(const subject *s, EVP_MAC_CTX *context)
{
    param_list list = some_params(s);
    tag out;
    size_t size = 0;
    switch (fuzz_below(5)) {
    case 0:
        explained(EVP_MAC_CTX_get_params(context, list.params));
        break;
    case 1:
        EVP_MAC_get_params(EVP_MAC_CTX_get0_mac(context), list.params);
        break;
    case 2:
        explained(OSSL_PROVIDER_get_params(EVP_MAC_get0_provider(EVP_MAC_CTX_get0_mac(context)),
                                           list.params));
        break;
    case 3:
        assert_false(explained(EVP_MAC_update(context, NULL, 1 + fuzz_size())));
        break;
    default:
        assert_false(explained(EVP_MAC_final(context, out.bytes, &size, fuzz_below(s->tag_size))));
        break;
    }
    malformed_free(&list);
}

/* Returns false where the model can go no further. */
static bool play_modelled(const subject *s, EVP_MAC_CTX **context)
{
    model m = model_of(s);
    for (size_t i = 1; i < MAX_CALLS && fuzz_has_more(); i++) {
        size_t what = fuzz_below(CALL_COUNT + 6);
        if (what < CALL_COUNT) {
            assert_true(model_step(&m, context, (call)what));
            ERR_clear_error();
        } else if (what == CALL_COUNT) {
            ask_or_misuse(&m.s, *context);
        } else if (!set_malformed(&m, *context)) {
            return false;
        }
    }
    assert_true(model_step(&m, context, FINAL));
    ERR_clear_error();
    return true;
}

/* Without a model, any result will do if it is explained. */
static void play_freely(const subject *s, EVP_MAC_CTX *context)
{
    for (size_t i = 0; i < MAX_CALLS && fuzz_has_more(); i++) {
        param_list list = some_params(s);
        switch (fuzz_below(5)) {
        case 0:
            explained(EVP_MAC_CTX_set_params(context, list.params));
            break;
        case 1: {
            const uint8_t *key = fuzz_below(2) ? keys[1] : NULL;
            explained(EVP_MAC_init(context, key, fuzz_below(40), list.params));
            break;
        }
        case 2:
            explained(EVP_MAC_update(context, message, fuzz_below(MESSAGE_SIZE)));
            break;
        case 3:
            explained(final_and_discard(context));
            break;
        default:
            ask_or_misuse(s, context);
            break;
        }
        malformed_free(&list);
    }
}

static void play_mac_calls(OSSL_LIB_CTX *chosen)
{
    const polymac_algorithm *algorithm = fuzz_algorithm();
    subject s = subject_of(algorithm, fuzz_keying(algorithm));
    library = chosen;
    EVP_MAC_CTX *context = context_for(&s);
    if (strcmp(s.name, "POLY1305") == 0 || !play_modelled(&s, &context)) {
        play_freely(&s, context);
    }

    /*
     * Whatever came before, the context still works. The first final ends any pending check, and
     * after the second the last tag is not one under the key and iv that follow.
     */
    assert_true(s.keying_name == NULL || SET(context, TEXT("keying", s.keying_name)));
    for (int i = 0; i < 2; i++) {
        prepare(&s, context, 0, 0);
        explained(final_and_discard(context));
    }
    prepare(&s, context, 1, 1);
    feed(context, STEP);
    assert_final(context, tag_of(&s, 1, 1, STEP));
    EVP_MAC_CTX_free(context);
}

void fuzz_module(OSSL_LIB_CTX *chosen)
{
    (fuzz_below(3) == 0 ? play_cipher_calls : play_mac_calls)(chosen);
}
