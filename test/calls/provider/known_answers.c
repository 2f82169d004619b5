/* The frozen and the published answers through EVP_MAC, on each backend. */
#include "answers/reference/vectors.h"
#include "calls/provider/calls.h"
#include "support/backend.h"

enum {
    MAX_ALGORITHMS = 64
};

typedef struct run {
    OSSL_LIB_CTX *library;
    const char *backend;
    size_t cases[MAX_ALGORITHMS]; /* by place in the library's table */
} run;

/* A case under the default keying is signed without naming it, and verified with it named. */
static bool is_default_keying(const vector *test)
{
    polymac_mac mac;
    polymac_mac_init(&mac, polymac_algorithm_find(test->name), POLYMAC_BACKEND_AUTO);
    return test->keying == polymac_mac_keying(&mac);
}

static void check_case(const run *r, const vector *test, bool verify)
{
    OSSL_PARAM params[4];
    size_t count = 0;
    if (test->iv.size != 0) {
        params[count++] = BYTES("iv", test->iv.data, test->iv.size);
    }
    if (verify) {
        params[count++] = BYTES("tag", test->tag.data, test->tag.size);
    }
    if (test->keying_name != NULL && (verify || !is_default_keying(test))) {
        params[count++] = TEXT("keying", test->keying_name);
    }
    params[count] = OSSL_PARAM_construct_end();

    EVP_MAC_CTX *context = test_mac_new(r->library, test->name, "polymac");
    char *backend = NULL;
    assert_true(EVP_MAC_CTX_get_params(
        context, PARAMS(OSSL_PARAM_construct_utf8_ptr("backend", &backend, 0))));
    assert_string_equal(backend, r->backend);

    tag actual;
    size_t cut = verify ? test->message.size / 3 : 0;
    if (!EVP_MAC_init(context, test->key.data, test->key.size, params) ||
        !EVP_MAC_update(context, test->message.data, cut) ||
        !EVP_MAC_update(context, test->message.data + cut, test->message.size - cut) ||
        !final_into(context, &actual) || EVP_MAC_CTX_get_mac_size(context) != test->tag.size ||
        memcmp(actual.bytes, test->tag.data, test->tag.size) != 0) {
        fail_msg("%s:%zu: %s", test->path, test->line, test_take_errors());
    }
    EVP_MAC_CTX_free(context);
}

static void visit(const vector *test, void *context)
{
    run *r = context;
    const polymac_algorithm *algorithm = polymac_algorithm_find(test->name);
    assert_non_null(algorithm);
    check_case(r, test, false);
    if (strcmp(test->name, "POLY1305") != 0) {
        check_case(r, test, true);
    }
    for (size_t i = 0; i < MAX_ALGORITHMS; i++) {
        r->cases[i] += polymac_algorithm_at(i) == algorithm;
    }
}

static void check_backend(void **state)
{
    (void)state;
    polymac_backend backend = test_backend();
    run r = {.library = test_module_load(backend), .backend = polymac_backend_name(backend)};
    assert_true(vectors_for_each(VECTORS_FROZEN, visit, &r));
    for (size_t i = 0; i < MAX_ALGORITHMS && polymac_algorithm_at(i) != NULL; i++) {
        if (r.cases[i] == 0) {
            fail_msg("%s has no frozen answer", polymac_algorithm_name(polymac_algorithm_at(i)));
        }
    }
    assert_true(vectors_for_each(VECTORS_PUBLISHED, visit, &r));
    OSSL_LIB_CTX_free(r.library);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(check_backend)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
