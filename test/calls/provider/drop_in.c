/* Our POLY1305 beside the default provider's, and through the interfaces built on EVP_MAC. */
#include "calls/provider/subject.h"
#include "support/ledger.h"

#include <openssl/err.h>

enum {
    KEY_SIZE = 32,
    TAG_SIZE = 16
};

static subject poly1305;

/* ---- Each row holds for both providers ---- */

static void new_key_restarts(EVP_MAC_CTX *context)
{
    assert_true(set_key(&poly1305, context, 0));
    feed(context, 40);
    assert_true(EVP_MAC_init(context, keys[1], KEY_SIZE, NULL));
    assert_final(context, tag_of(&poly1305, 1, 0, 0));
    assert_true(EVP_MAC_init(context, NULL, 0, PARAMS(BYTES("key", keys[0], KEY_SIZE))));
    assert_final(context, tag_of(&poly1305, 0, 0, 0));
}

static void key_argument_wins(EVP_MAC_CTX *context)
{
    assert_true(EVP_MAC_init(context, keys[1], KEY_SIZE, PARAMS(BYTES("key", keys[0], KEY_SIZE))));
    assert_final(context, tag_of(&poly1305, 1, 0, 0));
}

static void duplicate_is_independent(EVP_MAC_CTX *context)
{
    EVP_MAC_CTX *fresh = EVP_MAC_CTX_dup(context);
    assert_true(set_key(&poly1305, context, 0));
    feed(context, 40);
    EVP_MAC_CTX *running = EVP_MAC_CTX_dup(context);
    assert_true(set_key(&poly1305, fresh, 1));
    assert_true(EVP_MAC_update(running, message + 40, 900));
    assert_final(running, tag_of(&poly1305, 0, 0, 940));
    assert_final(fresh, tag_of(&poly1305, 1, 0, 0));
    assert_final(context, tag_of(&poly1305, 0, 0, 40));
    EVP_MAC_CTX_free(fresh);
    EVP_MAC_CTX_free(running);
}

static void wrong_key_size_keeps_the_state(EVP_MAC_CTX *context)
{
    static const size_t sizes[] = {0, 16, 31, 33};
    assert_true(set_key(&poly1305, context, 0));
    feed(context, 40);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        OSSL_PARAM *params = PARAMS(BYTES("key", keys[1], sizes[i]));
        assert_refused(EVP_MAC_init(context, keys[1], sizes[i], NULL), "invalid key length");
        assert_refused(EVP_MAC_CTX_set_params(context, params), "invalid key length");
        assert_refused(EVP_MAC_init(context, keys[1], KEY_SIZE, params), "invalid key length");
    }
    assert_final(context, tag_of(&poly1305, 0, 0, 40));
}

static void short_or_null_buffer_keeps_the_state(EVP_MAC_CTX *context)
{
    assert_true(set_key(&poly1305, context, 0));
    feed(context, 40);
    uint8_t out[TAG_SIZE - 1];
    size_t size = 0;
    assert_refused(EVP_MAC_final(context, out, &size, sizeof out), "buffer too small");
    assert_true(EVP_MAC_final(context, NULL, &size, 0));
    assert_int_equal(size, TAG_SIZE);
    assert_final(context, tag_of(&poly1305, 0, 0, 40));
}

static void sizes_before_init(EVP_MAC_CTX *context)
{
    assert_int_equal(EVP_MAC_CTX_get_mac_size(context), TAG_SIZE);
    assert_int_equal(EVP_MAC_CTX_get_block_size(context), 0);
}

static void unknown_parameters_are_ignored(EVP_MAC_CTX *context)
{
    size_t size = 8;
    assert_true(set_key(&poly1305, context, 0));
    feed(context, 40);
    assert_true(SET(context, BYTES("iv", ivs[0], IV_SIZE), TEXT("keying", "fixed"),
                    OSSL_PARAM_construct_size_t("size", &size), TEXT("digest", "SHA256")));
    assert_final(context, tag_of(&poly1305, 0, 0, 40));
}

/* ---- These hold for ours alone: some versions of the default provider's crash or differ ---- */

static void key_may_be_text(EVP_MAC_CTX *context)
{
    assert_true(SET(context, OSSL_PARAM_construct_utf8_string("key", (char *)keys[0], KEY_SIZE),
                    BYTES("key", keys[1], KEY_SIZE)));
    assert_final(context, tag_of(&poly1305, 0, 0, 0));
}

static void misuse_is_an_error(EVP_MAC_CTX *context)
{
    assert_refused(EVP_MAC_update(context, message, 40), "no key set");
    assert_refused(final_and_discard(context), "no key set");
    assert_refused(SET(context, BYTES("key", NULL, KEY_SIZE)), "null");
    assert_true(set_key(&poly1305, context, 0));
    assert_final(context, tag_of(&poly1305, 0, 0, 0));
    assert_refused(final_and_discard(context), "the one-time key is used up");
    assert_refused(EVP_MAC_update(context, message, 40), "the one-time key is used up");
}

static void tag_is_refused(EVP_MAC_CTX *context)
{
    OSSL_PARAM *params = PARAMS(BYTES("key", keys[1], KEY_SIZE), BYTES("tag", message, TAG_SIZE));
    assert_true(set_key(&poly1305, context, 0));
    assert_refused(EVP_MAC_CTX_set_params(context, params), "does not check a 'tag'");
    assert_refused(EVP_MAC_init(context, keys[1], KEY_SIZE, params), "does not check a 'tag'");
    assert_final(context, tag_of(&poly1305, 0, 0, 0));
}

typedef struct row {
    const char *provider;
    void (*check)(EVP_MAC_CTX *context);
} row;

static void check_row(void **state)
{
    const row *the_row = *state;
    EVP_MAC_CTX *context = test_mac_new(library, "POLY1305", the_row->provider);
    the_row->check(context);
    EVP_MAC_CTX_free(context);
    ERR_clear_error();
}

#define ROW(provider, check)                                                                       \
    {                                                                                              \
        provider ": " #check, check_row, NULL, NULL, &(row)                                        \
        {                                                                                          \
            provider, check                                                                        \
        }                                                                                          \
    }
#define BOTH(check) ROW("default", check), ROW("polymac", check)

/* ---- Every sequence of five calls gives the same results on both ---- */

typedef enum call {
    INIT,
    INIT_WITH_KEY,
    SET_KEY,
    SHORT_KEY,
    EMPTY_UPDATE,
    UPDATE,
    FINAL,
    DUPLICATE,
    CALL_COUNT
} call;

static int make_call(EVP_MAC_CTX **handle, call what, tag *out)
{
    EVP_MAC_CTX *context = *handle;
    switch (what) {
    case INIT:
        return EVP_MAC_init(context, NULL, 0, NULL);
    case INIT_WITH_KEY:
    case SHORT_KEY:
        return EVP_MAC_init(context, keys[0], KEY_SIZE - (what == SHORT_KEY), NULL);
    case SET_KEY:
        return set_key(&poly1305, context, 1);
    case EMPTY_UPDATE:
    case UPDATE:
        return EVP_MAC_update(context, message, what == UPDATE ? 37 : 0);
    case FINAL:
        return final_into(context, out);
    default:
        *handle = EVP_MAC_CTX_dup(context);
        EVP_MAC_CTX_free(context);
        return *handle != NULL;
    }
}

static void sequences_match(void **state)
{
    (void)state;
    enum {
        LENGTH = 5,
        TOTAL = CALL_COUNT * CALL_COUNT * CALL_COUNT * CALL_COUNT * CALL_COUNT
    };
    for (unsigned number = 0; number < TOTAL; number++) {
        EVP_MAC_CTX *ours = test_mac_new(library, "POLY1305", "polymac");
        EVP_MAC_CTX *theirs = test_mac_new(library, "POLY1305", "default");
        bool keyed = false;
        for (unsigned i = 0, digits = number; i <= LENGTH; i++, digits /= CALL_COUNT) {
            call what = i < LENGTH ? (call)(digits % CALL_COUNT) : FINAL;
            bool would_crash = !keyed && what >= EMPTY_UPDATE && what <= FINAL;
            tag actual = {{0}};
            tag expected = {{0}};
            int result = would_crash ? 0 : make_call(&theirs, what, &expected);
            if (make_call(&ours, what, &actual) != result ||
                memcmp(&actual, &expected, sizeof actual) != 0) {
                fail_msg("call %u of the sequence %o, read from the right, differs", i, number);
            }
            keyed = what == INIT_WITH_KEY || what == SET_KEY || (keyed && what != FINAL);
        }
        EVP_MAC_CTX_free(ours);
        EVP_MAC_CTX_free(theirs);
        ERR_clear_error();
    }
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
    poly1305 = subject_of(polymac_algorithm_find("POLY1305"), POLYMAC_KEYING_DEFAULT);
    const struct CMUnitTest tests[] = {
        BOTH(new_key_restarts),
        BOTH(key_argument_wins),
        BOTH(duplicate_is_independent),
        BOTH(wrong_key_size_keeps_the_state),
        BOTH(short_or_null_buffer_keeps_the_state),
        BOTH(sizes_before_init),
        BOTH(unknown_parameters_are_ignored),
        ROW("polymac", key_may_be_text),
        ROW("polymac", misuse_is_an_error),
        ROW("polymac", tag_is_refused),
        cmocka_unit_test(sequences_match),
        cmocka_unit_test(q_mac_matches),
        cmocka_unit_test(digest_sign_matches),
    };
    return cmocka_run_group_tests(tests, subjects_set_up, subjects_tear_down);
}
