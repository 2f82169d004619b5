#include "calls/provider/calls.h"

#include <openssl/err.h>

enum {
    UNTOUCHED = 0xa5
};

int final_into(EVP_MAC_CTX *context, tag *out)
{
    uint8_t buffer[sizeof *out + 16];
    memset(buffer, UNTOUCHED, sizeof buffer);
    size_t size = 0;
    int ok = EVP_MAC_final(context, buffer, &size, sizeof buffer);
    size_t written = ok ? EVP_MAC_CTX_get_mac_size(context) : 0;
    assert_int_equal(size, written);
    for (size_t i = written; i < sizeof buffer; i++) {
        assert_int_equal(buffer[i], UNTOUCHED);
    }
    *out = (tag){{0}};
    memcpy(out->bytes, buffer, written);
    return ok;
}

int final_and_discard(EVP_MAC_CTX *context)
{
    tag discarded;
    return final_into(context, &discarded);
}

void assert_final(EVP_MAC_CTX *context, tag expected)
{
    tag actual;
    if (!final_into(context, &actual)) {
        fail_msg("final failed: %s", test_take_errors());
    }
    assert_memory_equal(actual.bytes, expected.bytes, sizeof expected.bytes);
}

bool was_refused(int result, const char *words)
{
    const char *errors = test_take_errors();
    if (result == 0 && strstr(errors, words) != NULL) {
        return true;
    }
    print_error("expected a failure with \"%s\", got %d and: %s\n", words, result, errors);
    return false;
}

twins twins_new(OSSL_LIB_CTX *from)
{
    return (twins){test_mac_new(from, "POLY1305", "polymac"),
                   test_mac_new(from, "POLY1305", "default"), false};
}

static int make_call(EVP_MAC_CTX **handle, twin_call made, tag *out, size_t *size)
{
    EVP_MAC_CTX *context = *handle;
    memset(out, UNTOUCHED, sizeof *out);
    switch (made.kind) {
    case TWIN_INIT:
        return EVP_MAC_init(context, made.data, made.size, made.params);
    case TWIN_SET:
        return EVP_MAC_CTX_set_params(context, made.params);
    case TWIN_UPDATE:
        return EVP_MAC_update(context, made.data, made.size);
    case TWIN_FINAL:
    case TWIN_ASK_SIZE:
        return EVP_MAC_final(context, made.kind == TWIN_FINAL ? out->bytes : NULL, size, made.size);
    default:
        *handle = EVP_MAC_CTX_dup(context);
        EVP_MAC_CTX_free(context);
        return *handle != NULL;
    }
}

bool twins_agree(twins *pair, twin_call made)
{
    tag tags[2];
    size_t sizes[2] = {0, 0};
    int ok = make_call(&pair->ours, made, &tags[0], &sizes[0]);
    bool agree = made.refusal == NULL || was_refused(ok, made.refusal);
    if (!pair->keyed && (made.kind == TWIN_UPDATE || made.kind == TWIN_FINAL)) {
        agree &= !ok; /* the default provider's may crash */
    } else {
        agree &= make_call(&pair->theirs, made, &tags[1], &sizes[1]) == ok &&
                 (made.refusal == NULL || was_refused(ok, made.refusal)) && sizes[0] == sizes[1] &&
                 memcmp(&tags[0], &tags[1], sizeof tags[0]) == 0;
    }
    ERR_clear_error();
    if (ok && made.kind == TWIN_FINAL) {
        pair->keyed = false;
    } else if (ok && (made.data != NULL || OSSL_PARAM_locate_const(made.params, "key") != NULL)) {
        pair->keyed = true;
    }
    return agree;
}

void twins_free(twins pair)
{
    EVP_MAC_CTX_free(pair.ours);
    EVP_MAC_CTX_free(pair.theirs);
}
