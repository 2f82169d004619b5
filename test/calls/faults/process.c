/* Loading, unloading, exit and fork, with contexts in mid-message. */
#define _GNU_SOURCE /* RTLD_NOLOAD */

#include "calls/faults/session.h"
#include "support/require.h"

#include <dlfcn.h>
#include <limits.h>
#include <openssl/err.h>
#include <openssl/provider.h>

enum {
    ROUNDS = 40
};

static OSSL_PROVIDER *load_into(OSSL_LIB_CTX *context)
{
    TEST_REQUIRE(OSSL_PROVIDER_set_default_search_path(context, test_module_folder()));
    OSSL_PROVIDER *provider = OSSL_PROVIDER_load(context, "polymac");
    TEST_REQUIRE(provider != NULL);
    return provider;
}

static bool module_is_mapped(void)
{
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/polymac.so", test_module_folder());
    void *handle = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
    return handle != NULL && dlclose(handle) == 0;
}

/* The low bits of the round choose the order of events. */
static void two_libraries_load_and_unload(void **state)
{
    (void)state;
    for (size_t round = 0; round < ROUNDS; round++) {
        OSSL_LIB_CTX *libraries[2] = {OSSL_LIB_CTX_new(), OSSL_LIB_CTX_new()};
        OSSL_PROVIDER *providers[2] = {load_into(libraries[0]), load_into(libraries[1])};
        session sessions[2] = {session_open(libraries[0], round),
                               session_open(libraries[1], round + 1)};
        assert_true(module_is_mapped());
        for (size_t turn = 0; turn < 2; turn++) {
            size_t i = turn ^ (round & 1);
            assert_true(OSSL_PROVIDER_unload(providers[i]));
            session_check_copy(&sessions[i]);
            if ((round & 2) != 0) {
                assert_true(OSSL_PROVIDER_unload(load_into(libraries[i])));
            }
            if ((round & 4) != 0) {
                session_finish(&sessions[i]);
            }
            session_free(&sessions[i]);
            OSSL_LIB_CTX_free(libraries[i]);
        }
        assert_int_equal(ledger_live(), 0);
    }
}

static void an_error_can_be_read_after_the_unload(void **state)
{
    (void)state;
    OSSL_LIB_CTX *from = test_module_load(POLYMAC_BACKEND_AUTO);
    EVP_MAC_CTX *context = test_mac_new(from, "POLY1305", "polymac");
    assert_false(EVP_MAC_update(context, message, 1));
    EVP_MAC_CTX_free(context);
    OSSL_LIB_CTX_free(from);

    const char *file = NULL;
    const char *function = NULL;
    assert_true(ERR_peek_error_all(&file, NULL, &function, NULL, NULL) != 0);
    assert_non_null(strstr(file, "provider/"));
    assert_true(strlen(function) > 0);
    assert_non_null(strstr(test_take_errors(), "POLY1305"));
}

/* What a child leaves behind. LSan looks here too. */
static struct {
    OSSL_LIB_CTX *library;
    OSSL_PROVIDER *provider;
    session sessions[2];
} volatile left;

static void finish_at_exit(void)
{
    session it = left.sessions[0];
    session_finish(&it);
    session_free(&it);
}

static void leave_things_behind(void *argument)
{
    size_t round = *(const size_t *)argument;
    left.provider = load_into(NULL);
    left.library = test_module_load(POLYMAC_BACKEND_AUTO);
    session first = session_open(NULL, round);
    session_check_copy(&first);
    left.sessions[0] = first;
    left.sessions[1] = session_open(left.library, round);
    TEST_REQUIRE((round & 1) == 0 || OSSL_PROVIDER_unload(left.provider));
    if ((round & 6) == 2) {
        TEST_REQUIRE(atexit(finish_at_exit) == 0);
    } else if ((round & 6) == 4) {
        OPENSSL_cleanup();
    } else if ((round & 6) == 6) {
        TEST_REQUIRE(!EVP_MAC_update(first.mac.state, NULL, 1));
    }
}

static void exit_with_live_contexts(void **state)
{
    (void)state;
    for (size_t round = 0; round < 16; round++) {
        assert_true(child_survives(leave_things_behind, &round));
    }
}

static void finish(void *it)
{
    session_check_copy(it);
    session_finish(it);
}

static void fork_again_and_finish(void *it)
{
    TEST_REQUIRE(child_survives(finish, it));
    finish(it);
}

static void fork_in_mid_message(void **state)
{
    (void)state;
    library = test_module_load(POLYMAC_BACKEND_AUTO);
    for (size_t i = 0; polymac_algorithm_at(i) != NULL; i++) {
        session it = session_open(library, i);
        assert_true(child_survives(i % 8 == 0 ? fork_again_and_finish : finish, &it));
        finish(&it);
        session_free(&it);
    }
    OSSL_LIB_CTX_free(library);
}

int main(int argc, char **argv)
{
    suite_begin(argc, argv);
    const struct CMUnitTest tests[] = {cmocka_unit_test(two_libraries_load_and_unload),
                                       cmocka_unit_test(an_error_can_be_read_after_the_unload),
                                       cmocka_unit_test(exit_with_live_contexts),
                                       cmocka_unit_test(fork_in_mid_message)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
