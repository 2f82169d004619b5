/*
 * bare_host MODULE KNOWN_ANSWERS
 *
 * Stands in for libcrypto where there is none, as for musl on Debian. It loads the module, checks
 * the MACs' known answers, and has libpolymac open a message that the module has sealed. All that
 * runs in a thread, whose stack is small under musl.
 */
#include "support/cases.h"
#include "support/require.h"

#include <dlfcn.h>
#include <openssl/core_dispatch.h>
#include <openssl/params.h>
#include <polymac.h>
#include <pthread.h>
#include <string.h>

#define CALL(table, id, name) OSSL_FUNC_##name(find(table, OSSL_FUNC_##id))

static const OSSL_DISPATCH *provider;
static void *provider_context;
static size_t cases;

static int no_options(const OSSL_CORE_HANDLE *handle, OSSL_PARAM params[])
{
    (void)handle, (void)params;
    return 1;
}

static void *allocate(size_t size, const char *file, int line)
{
    (void)file, (void)line;
    return malloc(size);
}

static void release(void *memory, const char *file, int line)
{
    (void)file, (void)line;
    free(memory);
}

static const OSSL_DISPATCH *find(const OSSL_DISPATCH *table, int id)
{
    for (; table->function_id != id; table++) {
        TEST_REQUIRE(table->function_id != 0);
    }
    return table;
}

static const OSSL_DISPATCH *fetch(int operation, const char *name)
{
    int no_store = 0;
    const OSSL_ALGORITHM *entry =
        CALL(provider, PROVIDER_QUERY_OPERATION, provider_query_operation)(provider_context,
                                                                           operation, &no_store);
    for (;; entry++) {
        const char *names = entry->algorithm_names;
        TEST_REQUIRE(names != NULL);
        if (strcspn(names, ":") == strlen(name) && strncmp(names, name, strlen(name)) == 0) {
            return entry->implementation;
        }
    }
}

/* name keying key iv message tag */
static void check_mac(test_case *test, void *unused)
{
    (void)unused;
    test_bytes key = test_case_bytes(test, 2);
    test_bytes iv = test_case_bytes(test, 3);
    test_bytes message = test_case_bytes(test, 4);
    test_bytes expected = test_case_bytes(test, 5);
    char *keying = (char *)test->fields[1];
    OSSL_PARAM params[3] = {0};
    OSSL_PARAM *next = params;
    if (strcmp(keying, "-") != 0) {
        *next++ = (OSSL_PARAM)OSSL_PARAM_utf8_string("keying", keying, strlen(keying));
    }
    if (iv.size != 0) {
        *next = (OSSL_PARAM)OSSL_PARAM_octet_string("iv", (void *)iv.data, iv.size);
    }
    const OSSL_DISPATCH *mac = fetch(OSSL_OP_MAC, test->fields[0]);
    void *context = CALL(mac, MAC_NEWCTX, mac_newctx)(provider_context);
    uint8_t tag[POLYMAC_MAX_TAG_SIZE];
    size_t size = 0;
    if (!CALL(mac, MAC_INIT, mac_init)(context, key.data, key.size, params) ||
        !CALL(mac, MAC_UPDATE, mac_update)(context, message.data, message.size) ||
        !CALL(mac, MAC_FINAL, mac_final)(context, tag, &size, sizeof tag) ||
        size != expected.size || memcmp(tag, expected.data, size) != 0) {
        test_case_fail(test, "wrong tag");
    }
    CALL(mac, MAC_FREECTX, mac_freectx)(context);
    cases++;
}

/* Given no iv, the module draws one from the system. */
static void check_cipher(void)
{
    static const uint8_t key[32] = {1};
    static const uint8_t text[1500] = {2};
    uint8_t sealed[sizeof text];
    uint8_t iv[12];
    uint8_t tag[16];
    size_t size = 0;
    OSSL_PARAM params[] = {OSSL_PARAM_octet_string("iv", iv, sizeof iv),
                           OSSL_PARAM_octet_string("tag", tag, sizeof tag), OSSL_PARAM_END};
    const OSSL_DISPATCH *gcm = fetch(OSSL_OP_CIPHER, "AES-256-GCM");
    void *context = CALL(gcm, CIPHER_NEWCTX, cipher_newctx)(provider_context);
    TEST_REQUIRE(CALL(gcm, CIPHER_ENCRYPT_INIT, cipher_encrypt_init)(context, key, sizeof key, NULL,
                                                                     0, NULL));
    TEST_REQUIRE(CALL(gcm, CIPHER_UPDATE, cipher_update)(context, sealed, &size, sizeof sealed,
                                                         text, sizeof text));
    TEST_REQUIRE(CALL(gcm, CIPHER_FINAL, cipher_final)(context, sealed, &size, 0));
    TEST_REQUIRE(CALL(gcm, CIPHER_GET_CTX_PARAMS, cipher_get_ctx_params)(context, params));
    CALL(gcm, CIPHER_FREECTX, cipher_freectx)(context);
    REQUIRE_OK(polymac_cipher_open(polymac_cipher_find("AES-256-GCM"), key, sizeof key, iv,
                                   sizeof iv, NULL, 0, sealed, sizeof sealed, sealed, tag,
                                   sizeof tag));
    TEST_REQUIRE(memcmp(sealed, text, sizeof text) == 0);
}

static void *check_all(void *answers)
{
    test_for_each_case(answers, check_mac, NULL);
    TEST_REQUIRE(cases > 1000);
    check_cipher();
    return NULL;
}

int main(int count, char **arguments)
{
    /* No call here should raise an error. */
    static const OSSL_DISPATCH core[] = {{OSSL_FUNC_CORE_GET_PARAMS, (void (*)(void))no_options},
                                         {OSSL_FUNC_CRYPTO_MALLOC, (void (*)(void))allocate},
                                         {OSSL_FUNC_CRYPTO_FREE, (void (*)(void))release},
                                         {OSSL_FUNC_CORE_NEW_ERROR, abort},
                                         {OSSL_FUNC_CORE_SET_ERROR_DEBUG, abort},
                                         {OSSL_FUNC_CORE_VSET_ERROR, abort},
                                         {0, NULL}};
    TEST_REQUIRE(count == 3);
    void *module = dlopen(arguments[1], RTLD_NOW);
    TEST_REQUIRE(module != NULL);
    OSSL_provider_init_fn *start = (OSSL_provider_init_fn *)dlsym(module, "OSSL_provider_init");
    TEST_REQUIRE(start != NULL && start(NULL, core, &provider, &provider_context));
    pthread_t thread;
    TEST_REQUIRE(pthread_create(&thread, NULL, check_all, arguments[2]) == 0 &&
                 pthread_join(thread, NULL) == 0);
    printf("passed: %zu known answers, and AES-GCM\n", cases);
    return 0;
}
