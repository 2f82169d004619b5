/*
 * Any calls on a cipher, in any order. No tag that the input chose may be accepted, and a new key
 * and iv must then give the model's answer. The rest of the input plays misuse.c's calls.
 */
#include "answers/ciphers/model.h"
#include "answers/ciphers/sequences.h"
#include "calls/fuzz/input.h"
#include "calls/fuzz/malformed.h"
#include "calls/fuzz/modules.h"
#include "calls/provider/subject.h"

#include <openssl/err.h>
#include <stdlib.h>

enum {
    TAG = POLYMAC_AEAD_TAG_SIZE,
    MAX_CALLS = 64
};

/* With these sizes, a caller promises room for the whole iv. */
static void keep_promise(OSSL_PARAM *param)
{
    bool is_whole = param->data_size > POLYMAC_AEAD_MAX_IV_SIZE ||
                    (param->data_size == 0 && strcmp(param->key, "tlsivgen") == 0);
    if (is_whole && param->data != NULL && strstr(param->key, "iv") != NULL) {
        free(param->data);
        param->data = calloc(POLYMAC_AEAD_MAX_IV_SIZE, 1);
    }
}

static param_list some_params(void)
{
    static size_t sizes[] = {POLYMAC_AEAD_KEY_SIZE, IV_SIZE, SIZE_MAX, 0};
    sizes[3] = fuzz_below(POLYMAC_AEAD_MAX_IV_SIZE + 2);
    uint8_t header[RECORD_HEADER_SIZE] = {0};
    set_record_length(header, fuzz_below(64));
    const OSSL_PARAM well_formed[] = {
        OSSL_PARAM_construct_size_t("keylen", &sizes[0]),
        OSSL_PARAM_construct_size_t("ivlen", &sizes[1]),
        OSSL_PARAM_construct_size_t("ivlen", &sizes[2]),
        OSSL_PARAM_construct_size_t("taglen", &sizes[1]),
        OSSL_PARAM_construct_size_t("tlsaadpad", &sizes[1]),
        BYTES("tag", message, TAG),
        BYTES("tlsaad", header, sizeof header),
        BYTES("tlsivfixed", ivs[0], IV_SIZE),
        OSSL_PARAM_construct_size_t("ivlen", &sizes[3]),
        OSSL_PARAM_construct_size_t("iv-generated", &sizes[1]),
        BYTES("tlsivfixed", ivs[0], 4),
        BYTES("tlsivgen", ivs[0], IV_SIZE),
        BYTES("tlsivinv", ivs[0], 8),
        BYTES("iv", ivs[0], IV_SIZE),
        BYTES("updated-iv", ivs[0], IV_SIZE),
        TEXT("backend", "portable"),
        TEXT("", "unknown"),
    };
    param_list list = malformed_list(well_formed, COUNT_OF(well_formed));
    for (OSSL_PARAM *param = list.params; param->key != NULL; param++) {
        keep_promise(param);
    }
    return list;
}

static void pass_params(EVP_CIPHER_CTX *context)
{
    param_list list = some_params();
    switch (fuzz_below(5)) {
    case 0:
        explained(EVP_CIPHER_CTX_set_params(context, list.params));
        break;
    case 1:
        explained(EVP_CIPHER_CTX_get_params(context, list.params));
        break;
    case 2:
        EVP_CIPHER_get_params((EVP_CIPHER *)EVP_CIPHER_CTX_get0_cipher(context), list.params);
        break;
    default: {
        const uint8_t *key = fuzz_below(2) ? keys[0] : NULL;
        const uint8_t *iv = fuzz_below(2) ? message : NULL;
        explained(EVP_CipherInit_ex2(context, NULL, key, iv, (int)fuzz_below(3) - 1, list.params));
        break;
    }
    }
    malformed_free(&list);
}

/* Heap blocks of the exact size, or null. */
static uint8_t *some_buffer(size_t size)
{
    uint8_t *buffer = fuzz_below(4) == 3 || size == 0 ? NULL : malloc(size);
    return buffer != NULL ? memcpy(buffer, message, size) : NULL;
}

static void pass_data(EVP_CIPHER_CTX *context)
{
    size_t size = fuzz_below(fuzz_below(4) == 3 ? MESSAGE_SIZE : 80);
    uint8_t *in = some_buffer(size);
    uint8_t *spare = some_buffer(size);
    uint8_t *out = fuzz_below(2) ? in : spare;
    int written = 0;
    if (fuzz_below(2) == 0) {
        EVP_CipherUpdate(context, out, &written, in, (int)size);
    } else {
        written = EVP_Cipher(context, out, in, (unsigned)size);
    }
    assert_true(written <= (int)size || size == 0);
    ERR_clear_error();
    free(in);
    free(spare);
}

static void control(EVP_CIPHER_CTX *context)
{
    static const int types[] = {EVP_CTRL_AEAD_SET_IVLEN,    EVP_CTRL_AEAD_SET_TAG,
                                EVP_CTRL_AEAD_GET_TAG,      EVP_CTRL_AEAD_TLS1_AAD,
                                EVP_CTRL_AEAD_SET_IV_FIXED, EVP_CTRL_GCM_IV_GEN,
                                EVP_CTRL_GCM_SET_IV_INV};
    int type = FUZZ_PICK(types);
    int size = (int)fuzz_below(20) - 1;
    /* To two of them, a size below 1 means that of the iv. */
    uint8_t *data = some_buffer((size_t)(size > 0 ? size : EVP_CIPHER_CTX_get_iv_length(context)));
    EVP_CIPHER_CTX_ctrl(context, type, size, data);
    ERR_clear_error();
    free(data);
}

static void final(EVP_CIPHER_CTX *context)
{
    uint8_t unused[1];
    int written = 0;
    bool is_forgery = !EVP_CIPHER_CTX_is_encrypting(context) &&
                      EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, TAG, message) > 0;
    assert_false(EVP_CipherFinal_ex(context, unused, &written) && is_forgery);
    assert_int_equal(written, 0);
    ERR_clear_error();
}

static void assert_recovers(EVP_CIPHER_CTX *context, const polymac_cipher *cipher)
{
    uint8_t out[2][200 + TAG];
    aead_input input = {cipher,  keys[1], message + 1, fuzz_iv_size(cipher),
                        message, 13,      message,     200};
    /* GCM's `tlsaad` outlasts a key and an iv. */
    if (is_gcm(cipher)) {
        EVP_Cipher(context, NULL, NULL, 0);
        ERR_clear_error();
    }
    assert_true(evp_run(context, true, &input, out[0], out[0] + input.size));
    model_seal(&input, out[1], out[1] + input.size);
    assert_memory_equal(out[0], out[1], sizeof out[0]);
}

void play_cipher_calls(OSSL_LIB_CTX *chosen)
{
    static void (*const calls[])(EVP_CIPHER_CTX *) = {pass_params, pass_params, pass_data,
                                                      pass_data,   control,     final};
    const polymac_cipher *cipher = fuzz_cipher();
    EVP_CIPHER_CTX *context =
        test_cipher_new(chosen, polymac_cipher_name(cipher), "polymac", fuzz_below(2));
    for (size_t i = 0; i < MAX_CALLS && fuzz_has_more(); i++) {
        size_t what = fuzz_below(COUNT_OF(calls) + 1);
        if (what < COUNT_OF(calls)) {
            calls[what](context);
        } else {
            EVP_CIPHER_CTX *copy = EVP_CIPHER_CTX_new();
            assert_true(EVP_CIPHER_CTX_copy(copy, context));
            EVP_CIPHER_CTX_free(context);
            context = copy;
        }
    }
    assert_recovers(context, cipher);
    EVP_CIPHER_CTX_free(context);
    misuse_cipher(chosen, cipher, (sequence_dice){fuzz_below, fuzz_fill});
}
