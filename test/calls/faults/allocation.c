/*
 * Fails each allocation of an operation in turn, OpenSSL's as well as ours. The operation must then
 * fail or be right, explain a failure of ours, spoil no other context, and leak nothing of ours.
 */
#include "calls/faults/session.h"

#include <openssl/err.h>
#include <openssl/provider.h>
#include <stdlib.h>

typedef struct operation {
    /* Fails its nth allocation, and returns whether it succeeded. */
    bool (*attempt)(const session *it, size_t nth, bool is_copy);
    bool is_copy;
    size_t session_number;
} operation;

static ledger_failure failure;

static bool stop_failing(bool succeeded)
{
    failure = ledger_failed();
    ledger_fail(0);
    return succeeded;
}

static OSSL_LIB_CTX *empty_library(void)
{
    OSSL_LIB_CTX *fresh = OSSL_LIB_CTX_new();
    assert_true(OSSL_PROVIDER_set_default_search_path(fresh, test_module_folder()));
    return fresh;
}

static bool load(const session *it, size_t nth, bool is_copy)
{
    (void)it, (void)is_copy;
    OSSL_LIB_CTX *fresh = empty_library();
    ledger_fail_in_module(nth);
    OSSL_PROVIDER *provider = OSSL_PROVIDER_load(fresh, "polymac");
    stop_failing(true);
    if (provider != NULL) {
        session other = session_open(fresh, nth);
        session_finish(&other);
        session_free(&other);
        assert_true(OSSL_PROVIDER_unload(provider));
    }
    OSSL_LIB_CTX_free(fresh);
    return provider != NULL;
}

/* A context that was made must give the right answer. Returns `was_made`. */
static bool use_and_free(session *other, bool was_made, bool is_copy)
{
    if (was_made) {
        if (!is_copy) {
            session_rewind(other);
        }
        session_finish(other);
    }
    session_free(other);
    return was_made;
}

static bool make_mac(const session *it, size_t nth, bool is_copy)
{
    session other = session_copy(it);
    EVP_MAC_CTX_free(other.mac.state);
    ledger_fail(nth);
    other.mac.state = is_copy ? EVP_MAC_CTX_dup(it->mac.state)
                              : EVP_MAC_CTX_new(EVP_MAC_CTX_get0_mac(it->mac.state));
    bool succeeded = stop_failing(other.mac.state != NULL);
    return use_and_free(&other, succeeded, is_copy);
}

static bool make_cipher(const session *it, size_t nth, bool is_copy)
{
    session other = session_copy(it);
    EVP_CIPHER_CTX_reset(other.cipher.state);
    const EVP_CIPHER *cipher = EVP_CIPHER_CTX_get0_cipher(it->cipher.state);
    ledger_fail(nth);
    bool succeeded =
        stop_failing(is_copy ? EVP_CIPHER_CTX_copy(other.cipher.state, it->cipher.state)
                             : EVP_EncryptInit_ex2(other.cipher.state, cipher, NULL, NULL, NULL));
    return use_and_free(&other, succeeded, is_copy);
}

static void fail_each(void **state)
{
    const operation *op = *state;
    OSSL_LIB_CTX *from = test_module_load(POLYMAC_BACKEND_AUTO);
    session it = session_open(from, op->session_number);
    size_t ours = 0;
    size_t nth = 0;
    do {
        bool succeeded = op->attempt(&it, ++nth, op->is_copy);
        assert_true(succeeded || failure != LEDGER_NONE);
        if (failure == LEDGER_IN_MODULE) {
            assert_refused(succeeded, op->attempt == load ? "could not allocate"
                                                          : "out of memory: could not allocate");
            ours++;
        }
        ERR_clear_error();
        session_check_copy(&it);
    } while (failure != LEDGER_NONE);
    assert_int_equal(ours, 1);
    session_free(&it);
    OSSL_LIB_CTX_free(from);
    assert_int_equal(ledger_live(), 0);
    print_message("failed %zu allocations in turn\n", nth - 1);
}

/*
 * When its own allocations fail in a load, OpenSSL 3.0 may leak, skip our teardown, or lose its
 * store of algorithms. So only a crash counts here, and the child ends before any check for leaks.
 */
static void load_while_openssl_fails(void *unused)
{
    (void)unused;
    size_t nth = 0;
    do {
        OSSL_LIB_CTX *fresh = empty_library();
        ledger_fail(++nth);
        OSSL_PROVIDER *provider = OSSL_PROVIDER_load(fresh, "polymac");
        stop_failing(true);
        EVP_MAC_free(EVP_MAC_fetch(fresh, "POLY1305", "provider=polymac"));
        if (provider != NULL) {
            OSSL_PROVIDER_unload(provider);
        }
        OSSL_LIB_CTX_free(fresh);
        ERR_clear_error();
    } while (failure != LEDGER_NONE);
    print_message("failed %zu allocations in turn\n", nth - 1);
    _Exit(nth > 2 ? EXIT_SUCCESS : EXIT_FAILURE);
}

static void in_openssls_part_of_the_load(void **state)
{
    (void)state;
    assert_true(child_survives(load_while_openssl_fails, NULL));
}

/* Once its context has had two long updates, after which it may take room for a table. */
static void a_message_allocates_nothing(void **state)
{
    (void)state;
    OSSL_LIB_CTX *from = test_module_load(POLYMAC_BACKEND_AUTO);
    for (size_t i = 0; polymac_algorithm_at(i) != NULL; i++) {
        session it = session_open(from, i);
        feed(it.mac.state, MESSAGE_SIZE);
        feed(it.mac.state, MESSAGE_SIZE);
        ledger_fail(1);
        session_rewind(&it);
        session_finish(&it);
        assert_int_equal(ledger_failed(), LEDGER_NONE);
        ledger_fail(0);
        session_free(&it);
    }
    OSSL_LIB_CTX_free(from);
}

int main(int argc, char **argv)
{
    suite_begin(argc, argv);
    const struct CMUnitTest tests[] = {
        {"in_load", fail_each, .initial_state = &(operation){load, false, 0}},
        {"in_new_mac", fail_each, .initial_state = &(operation){make_mac, false, 1}},
        {"in_copy_mac", fail_each, .initial_state = &(operation){make_mac, true, 2}},
        {"in_new_cipher", fail_each, .initial_state = &(operation){make_cipher, false, 3}},
        {"in_copy_cipher", fail_each, .initial_state = &(operation){make_cipher, true, 4}},
        cmocka_unit_test(in_openssls_part_of_the_load),
        cmocka_unit_test(a_message_allocates_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
