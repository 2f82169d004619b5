/* Our POLY1305 beside the default provider's, and through the interfaces built on EVP_MAC. */
#include "calls/provider/subject.h"
#include "support/ledger.h"

enum {
    KEY_SIZE = 32,
    TAG_SIZE = 16
};

/* ---- Every short sequence of calls gives the same results on both providers ---- */

/* A last final shows what state each sequence has left. */
static void play_all(const twin_call *calls, size_t count, size_t length)
{
    size_t total = 1;
    for (size_t i = 0; i < length; i++) {
        total *= count;
    }
    for (size_t number = 0; number < total; number++) {
        twins pair = twins_new(library);
        for (size_t i = 0, digits = number; i <= length; i++, digits /= count) {
            twin_call final = {TWIN_FINAL, .size = sizeof(tag)};
            if (!twins_agree(&pair, i < length ? calls[digits % count] : final)) {
                fail_msg("call %zu differs in %zu, read from the right in base %zu", i, number,
                         count);
            }
        }
        twins_free(pair);
    }
}

#define KEY_1(size) PARAMS(BYTES("key", keys[1], size))

static void sequences_match(void **state)
{
    (void)state;
    size_t eight = 8;
    const twin_call calls[] = {
        {.kind = TWIN_INIT},
        {TWIN_INIT, keys[0], .size = KEY_SIZE},
        {TWIN_INIT, keys[0], KEY_SIZE - 1, .refusal = "invalid key length"},
        {TWIN_SET, .params = KEY_1(KEY_SIZE)},
        {TWIN_UPDATE, message, .size = 0},
        {TWIN_UPDATE, message, .size = 37},
        {TWIN_FINAL, .size = sizeof(tag)},
        {.kind = TWIN_DUPLICATE},
        /* Only the shorter sequences have these. */
        {TWIN_INIT, .params = KEY_1(KEY_SIZE)},
        {TWIN_INIT, keys[0], KEY_SIZE, .params = KEY_1(KEY_SIZE)},
        {TWIN_FINAL, .size = TAG_SIZE - 1, .refusal = "buffer too small"},
        {.kind = TWIN_ASK_SIZE},
        {TWIN_SET,
         .params = PARAMS(BYTES("iv", ivs[0], IV_SIZE), TEXT("keying", "fixed"),
                          OSSL_PARAM_construct_size_t("size", &eight), TEXT("digest", "SHA256"))},
    };
    play_all(calls, 8, 5);
    play_all(calls, COUNT_OF(calls), 3);

    static const size_t wrong_sizes[] = {0, 16, 31, 33};
    for (size_t i = 0; i < COUNT_OF(wrong_sizes); i++) {
        const OSSL_PARAM *params = KEY_1(wrong_sizes[i]);
        const twin_call with_wrong_size[] = {
            {TWIN_SET, .params = KEY_1(KEY_SIZE)},
            {TWIN_UPDATE, message, .size = 37},
            {TWIN_INIT, keys[0], wrong_sizes[i], NULL, "invalid key length"},
            {TWIN_INIT, keys[0], KEY_SIZE, params, "invalid key length"},
            {TWIN_SET, NULL, 0, params, "invalid key length"}};
        play_all(with_wrong_size, COUNT_OF(with_wrong_size), 3);
    }
}

/* ---- Ours alone: some versions of the default provider's crash or differ ---- */

static void key_may_be_text(const subject *s, EVP_MAC_CTX *context)
{
    assert_true(SET(context, OSSL_PARAM_construct_utf8_string("key", (char *)keys[0], KEY_SIZE),
                    BYTES("key", keys[1], KEY_SIZE)));
    assert_final(context, tag_of(s, 0, 0, 0));
}

static void misuse_is_an_error(const subject *s, EVP_MAC_CTX *context)
{
    assert_refused(EVP_MAC_update(context, message, 40), "no key set");
    assert_refused(final_and_discard(context), "no key set");
    assert_refused(SET(context, BYTES("key", NULL, KEY_SIZE)), "null");
    assert_true(set_key(s, context, 0));
    assert_final(context, tag_of(s, 0, 0, 0));
    assert_refused(final_and_discard(context), "the one-time key is used up");
    assert_refused(EVP_MAC_update(context, message, 40), "the one-time key is used up");
}

static void tag_is_refused(const subject *s, EVP_MAC_CTX *context)
{
    OSSL_PARAM *params = PARAMS(BYTES("key", keys[1], KEY_SIZE), BYTES("tag", message, TAG_SIZE));
    assert_true(set_key(s, context, 0));
    assert_refused(EVP_MAC_CTX_set_params(context, params), "does not check a 'tag'");
    assert_refused(EVP_MAC_init(context, keys[1], KEY_SIZE, params), "does not check a 'tag'");
    assert_final(context, tag_of(s, 0, 0, 0));
}

static void our_own_rules_hold(void **state)
{
    (void)state;
    subject s = subject_of(polymac_algorithm_find("POLY1305"), POLYMAC_KEYING_DEFAULT);
    EVP_MAC_CTX *context = context_for(&s);
    assert_int_equal(EVP_MAC_CTX_get_block_size(context), 0);
    misuse_is_an_error(&s, context);
    key_may_be_text(&s, context);
    tag_is_refused(&s, context);
    EVP_MAC_CTX_free(context);
}

/* ---- Callers that hide the EVP_MAC. The module's allocations show that it answered. ---- */

static tag in_one_call(const char *query, size_t size)
{
    tag out = {{0}};
    assert_non_null(EVP_Q_mac(library, "POLY1305", query, NULL, NULL, keys[0], KEY_SIZE, message,
                              size, out.bytes, sizeof out.bytes, NULL));
    return out;
}

static void q_mac_matches(void **state)
{
    (void)state;
    for (size_t size = 0; size <= MESSAGE_SIZE; size++) {
        size_t allocated = ledger_total();
        tag expected = in_one_call("provider=default", size);
        assert_int_equal(ledger_total() - allocated, 0);
        tag actual = in_one_call("provider=polymac", size);
        assert_int_equal(ledger_total() - allocated, 1);
        assert_memory_equal(&actual, &expected, sizeof actual);
    }
}

static void digest_sign_matches(void **state)
{
    (void)state;
    assert_true(EVP_set_default_properties(library, "?provider=polymac"));
    EVP_PKEY *key = EVP_PKEY_new_raw_private_key_ex(library, "POLY1305", NULL, keys[0], KEY_SIZE);
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    size_t allocated = ledger_total();
    assert_int_equal(EVP_DigestSignInit_ex(context, NULL, NULL, library, NULL, key, NULL), 1);
    assert_true(ledger_total() - allocated > 0);
    /* Each final works on a duplicate, so the message can go on. */
    for (size_t done = 0; done < MESSAGE_SIZE; done += 500) {
        tag actual = {{0}};
        tag expected = in_one_call("provider=default", done + 500);
        size_t size = sizeof actual.bytes;
        assert_int_equal(EVP_DigestSignUpdate(context, message + done, 500), 1);
        assert_int_equal(EVP_DigestSignFinal(context, actual.bytes, &size), 1);
        assert_int_equal(size, TAG_SIZE);
        assert_memory_equal(&actual, &expected, sizeof actual);
    }
    EVP_MD_CTX_free(context);
    EVP_PKEY_free(key);
}

int main(void)
{
    ledger_install();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(our_own_rules_hold),
        cmocka_unit_test(sequences_match),
        cmocka_unit_test(q_mac_matches),
        cmocka_unit_test(digest_sign_matches),
    };
    return cmocka_run_group_tests(tests, subjects_set_up, subjects_tear_down);
}
