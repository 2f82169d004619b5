/* Loading and unloading the module, and what it registers. */
#include "calls/provider/subject.h"

#include <openssl/provider.h>

/* cli/options.t has the names of the settable parameters. */
static void registers_itself_but_not_for_fips(const subject *s, EVP_MAC_CTX *context)
{
    const EVP_MAC *mac = EVP_MAC_CTX_get0_mac(context);
    assert_string_equal(EVP_MAC_get0_description(mac), polymac_algorithm_description(s->algorithm));
    assert_ptr_equal(EVP_MAC_settable_ctx_params(mac), EVP_MAC_CTX_settable_params(context));
    assert_non_null(OSSL_PARAM_locate_const(EVP_MAC_CTX_gettable_params(context), "backend"));
    assert_non_null(OSSL_PARAM_locate_const(EVP_MAC_gettable_params(mac), "size"));
    assert_refused(EVP_MAC_fetch(library, s->name, "fips=yes") != NULL, "unsupported");
}

static void loads_keep_their_own_options(void **state)
{
    (void)state;
    OSSL_LIB_CTX *second = test_module_load_with("backend = portable\nreplace = no");
    assert_string_equal(test_module_text(second, "buildinfo"), "backend=portable; replace=no");
    assert_refused(EVP_MAC_fetch(second, "POLY1305", "provider=polymac") != NULL, "unsupported");
    EVP_MAC_CTX_free(test_mac_new(second, "POLY1305-FAST", "polymac"));
    OSSL_LIB_CTX_free(second);

    assert_string_equal(test_module_text(library, "backend"),
                        polymac_backend_name(polymac_backend_select(POLYMAC_BACKEND_AUTO)));
    EVP_MAC_CTX *context = test_mac_new(library, "POLY1305", "polymac");
    assert_refused(final_and_discard(context), "no key set");
    EVP_MAC_CTX_free(context);
}

static void works_alone_and_outlives_an_unload(void **state)
{
    (void)state;
    subject s = subject_of(polymac_algorithm_find("4-HASH1271"), POLYMAC_KEYING_NONCE);
    OSSL_LIB_CTX *alone = OSSL_LIB_CTX_new();
    assert_true(OSSL_PROVIDER_set_default_search_path(alone, test_module_folder()));
    OSSL_PROVIDER *provider = OSSL_PROVIDER_load(alone, "polymac");
    assert_non_null(provider);
    assert_false(OSSL_PROVIDER_available(alone, "default"));

    EVP_MAC_CTX *context = test_mac_new(alone, s.name, "polymac");
    prepare(&s, context, 0, 0);
    assert_true(OSSL_PROVIDER_unload(provider));
    feed(context, MESSAGE_SIZE);
    EVP_MAC_CTX *copy = EVP_MAC_CTX_dup(context);
    EVP_MAC_CTX_free(context);
    assert_final(copy, tag_of(&s, 0, 0, MESSAGE_SIZE));
    assert_refused(final_and_discard(copy), "the iv is used up");
    EVP_MAC_CTX_free(copy);
    OSSL_LIB_CTX_free(alone);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RULE(registers_itself_but_not_for_fips),
        cmocka_unit_test(loads_keep_their_own_options),
        cmocka_unit_test(works_alone_and_outlives_an_unload),
    };
    return cmocka_run_group_tests(tests, subjects_set_up, subjects_tear_down);
}
