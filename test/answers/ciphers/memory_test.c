/* What a cipher's context and an idle TLS connection take from OpenSSL's allocator. */
#include "answers/ciphers/evp.h"
#include "support/unit.h"

#include <openssl/provider.h>
#include <openssl/ssl.h>

enum {
    MAX_CONTEXT_SIZE = 2304,
    PREFIX = 16 /* holds a block's size, and keeps malloc's alignment */
};

static size_t live, live_in_module;

static void count(const char *file, size_t change)
{
    live += change;
    live_in_module += file != NULL && strstr(file, "provider/core.c") != NULL ? change : 0;
}

static void *resize(void *memory, size_t size, const char *file, int line)
{
    (void)line;
    size_t *block = memory != NULL ? (size_t *)memory - PREFIX / sizeof *block : NULL;
    count(file, size - (block != NULL ? *block : 0));
    if (size == 0) {
        free(block);
        return NULL;
    }
    size_t *moved = realloc(block, PREFIX + size);
    TEST_REQUIRE(moved != NULL);
    *moved = size;
    return moved + PREFIX / sizeof *moved;
}

static void *allocate(size_t size, const char *file, int line)
{
    return resize(NULL, size, file, line);
}

static void release(void *memory, const char *file, int line)
{
    resize(memory, 0, file, line);
}

static void a_context_is_small(void **state)
{
    (void)state;
    OSSL_LIB_CTX *library = test_module_load(POLYMAC_BACKEND_AUTO);
    for (size_t i = 0; i < cipher_count(); i++) {
        size_t before = live_in_module;
        EVP_CIPHER_CTX *context = evp_ours(library, polymac_cipher_at(i));
        print_message("%s: %zu bytes\n", polymac_cipher_name(polymac_cipher_at(i)),
                      live_in_module - before);
        assert_in_range(live_in_module - before, 1, MAX_CONTEXT_SIZE);
        EVP_CIPHER_CTX_free(context);
    }
    OSSL_LIB_CTX_free(library);
}

static void add_certificate(OSSL_LIB_CTX *library, SSL_CTX *site)
{
    EVP_PKEY *key = EVP_PKEY_Q_keygen(library, NULL, "EC", "P-256");
    X509 *certificate = X509_new_ex(library, NULL);
    assert_true(X509_gmtime_adj(X509_getm_notBefore(certificate), 0) &&
                X509_gmtime_adj(X509_getm_notAfter(certificate), 60) &&
                X509_set_pubkey(certificate, key) && X509_sign(certificate, key, EVP_sha256()) &&
                SSL_CTX_use_certificate(site, certificate) && SSL_CTX_use_PrivateKey(site, key));
    X509_free(certificate);
    EVP_PKEY_free(key);
}

static void send_record(SSL *from, SSL *to)
{
    static char text[3000];
    assert_int_equal(SSL_write(from, text, sizeof text), sizeof text);
    assert_int_equal(SSL_read(to, text, sizeof text), sizeof text);
}

/* The server's side after a request and a reply. Like nginx, it gives its buffers back. */
static size_t idle_size(OSSL_LIB_CTX *library, const char *suite, bool is_ours)
{
    SSL_CTX *site =
        SSL_CTX_new_ex(library, is_ours ? "?provider=polymac" : "?provider=default", TLS_method());
    assert_true(strncmp(suite, "TLS_", 4) == 0
                    ? SSL_CTX_set_ciphersuites(site, suite)
                    : SSL_CTX_set_cipher_list(site, suite) &&
                          SSL_CTX_set_max_proto_version(site, TLS1_2_VERSION));
    SSL_CTX_set_mode(site, SSL_MODE_RELEASE_BUFFERS);
    add_certificate(library, site);

    SSL *client = SSL_new(site);
    SSL *server = SSL_new(site);
    BIO *ends[2];
    assert_true(BIO_new_bio_pair(&ends[0], 0, &ends[1], 0) && BIO_up_ref(ends[1]));
    SSL_set_bio(client, ends[0], ends[0]);
    SSL_set_bio(server, ends[1], ends[1]);
    for (int flight = 0; flight < 3; flight++) {
        (void)SSL_connect(client);
        (void)SSL_accept(server);
    }
    send_record(client, server);
    send_record(server, client);
    assert_string_equal(SSL_get_cipher_name(server), suite);

    size_t size = live;
    size_t in_module = live_in_module;
    SSL_free(server);
    size -= live;
    assert_int_equal(in_module != live_in_module, is_ours);
    SSL_free(client);
    BIO_free(ends[1]);
    SSL_CTX_free(site);
    return size;
}

static void an_idle_connection_is_at_most_a_quarter_larger(void **state)
{
    static const char *const suites[] = {
        "TLS_CHACHA20_POLY1305_SHA256",  "TLS_AES_128_GCM_SHA256",
        "TLS_AES_256_GCM_SHA384",        "ECDHE-ECDSA-CHACHA20-POLY1305",
        "ECDHE-ECDSA-AES128-GCM-SHA256", "ECDHE-ECDSA-AES256-GCM-SHA384"};
    (void)state;
    OSSL_LIB_CTX *library = test_module_load(POLYMAC_BACKEND_AUTO);
    for (size_t i = 0; i < COUNT_OF(suites); i++) {
        size_t ours = idle_size(library, suites[i], true);
        size_t theirs = idle_size(library, suites[i], false);
        print_message("%s: %zu bytes, and %zu without polymac\n", suites[i], ours, theirs);
        assert_true(4 * ours <= 5 * theirs);
    }
    OSSL_LIB_CTX_free(library);
}

int main(void)
{
    TEST_REQUIRE(CRYPTO_set_mem_functions(allocate, resize, release));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_context_is_small),
        cmocka_unit_test(an_idle_connection_is_at_most_a_quarter_larger)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
