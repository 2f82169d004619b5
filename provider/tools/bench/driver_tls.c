/*
 * Whole TLS 1.3 records under libssl's default cipher. A server writes each message and a client
 * reads it, in one thread and through memory.
 */
#include "drivers.h"
#include "fatal.h"
#include "providers.h"

#include <openssl/provider.h>
#include <openssl/ssl.h>
#include <stdlib.h>
#include <string.h>

#define PREFERENCE "?provider=polymac"

enum {
    MAX_RECORD = 16384,
    MAX_FLIGHTS = 8,
    /*
     * The C library's copies of a record can take several times as long, by where malloc put its
     * buffers. So each contender has a few connections, each for a run of batches.
     */
    CONNECTIONS = 4,
    BATCHES_IN_A_RUN = 16
};

typedef struct connection {
    const contender *who;
    SSL *server;
    SSL *client;
} connection;

typedef struct connections {
    connection *links[CONNECTIONS];
    size_t batches;
} connections;

static _Atomic(const char *) negotiated;

static bool give_certificate(SSL_CTX *settings, OSSL_LIB_CTX *library)
{
    EVP_PKEY *key = EVP_PKEY_Q_keygen(library, NULL, "ED25519");
    X509 *certificate = X509_new_ex(library, NULL);
    bool ok = key != NULL && certificate != NULL && X509_set_pubkey(certificate, key) &&
              X509_gmtime_adj(X509_getm_notBefore(certificate), 0) != NULL &&
              X509_gmtime_adj(X509_getm_notAfter(certificate), 0) != NULL &&
              X509_sign(certificate, key, NULL) > 0 &&
              SSL_CTX_use_cert_and_key(settings, certificate, key, NULL, 1);
    X509_free(certificate);
    EVP_PKEY_free(key);
    return ok;
}

static SSL *new_end(polymac_backend backend, bool is_server)
{
    OSSL_LIB_CTX *library = providers_get_with_default(backend);
    SSL_CTX *settings = SSL_CTX_new_ex(library, PREFERENCE, TLS_method());
    bool ok = settings != NULL && SSL_CTX_set_min_proto_version(settings, TLS1_3_VERSION) &&
              SSL_CTX_set_num_tickets(settings, 0) &&
              (!is_server || give_certificate(settings, library));
    SSL *end = ok ? SSL_new(settings) : NULL;
    SSL_CTX_free(settings);
    if (end == NULL) {
        fatal("cannot set TLS up");
    }
    return end;
}

static connection *connect_to(const contender *who, polymac_backend client_backend)
{
    connection *link = allocate(sizeof *link);
    *link = (connection){who, new_end(who->backend, true), new_end(client_backend, false)};
    BIO *server_side = NULL;
    BIO *client_side = NULL;
    if (!BIO_new_bio_pair(&server_side, 2 * MAX_RECORD, &client_side, 2 * MAX_RECORD)) {
        fatal("cannot set TLS up");
    }
    SSL_set_bio(link->server, server_side, server_side);
    SSL_set_bio(link->client, client_side, client_side);
    for (int flight = 0; flight < MAX_FLIGHTS; flight++) {
        bool is_connected = SSL_connect(link->client) == 1;
        if (SSL_accept(link->server) == 1 && is_connected) {
            return link;
        }
    }
    fatal("%s: the handshake fails", who->label);
}

static void disconnect(connection *link)
{
    SSL_free(link->server);
    SSL_free(link->client);
    free(link);
}

static void close_tls(void *opaque)
{
    connections *all = opaque;
    for (size_t i = 0; i < CONNECTIONS; i++) {
        disconnect(all->links[i]);
    }
    free(all);
}

/* libssl does not show the cipher that it fetched, so this makes the same fetch. */
static bool has_right_provider(const connection *link)
{
    polymac_backend backend = link->who->backend;
    int number = SSL_CIPHER_get_cipher_nid(SSL_get_current_cipher(link->server));
    EVP_CIPHER *cipher =
        EVP_CIPHER_fetch(providers_get_with_default(backend), OBJ_nid2sn(number), PREFERENCE);
    bool ok =
        cipher != NULL && strcmp(OSSL_PROVIDER_get0_name(EVP_CIPHER_get0_provider(cipher)),
                                 backend != POLYMAC_BACKEND_AUTO ? "polymac" : "default") == 0;
    EVP_CIPHER_free(cipher);
    return ok;
}

static void *open_tls(const contender *who, const uint8_t *key)
{
    (void)key;
    /* The site's openssl.cnf could choose another cipher. */
    OPENSSL_init_ssl(OPENSSL_INIT_NO_LOAD_CONFIG, NULL);
    /* Two ends with the same fault would agree, so first meet the default provider. */
    disconnect(connect_to(who, POLYMAC_BACKEND_AUTO));
    connections *all = allocate(sizeof *all);
    all->batches = 0;
    for (size_t i = 0; i < CONNECTIONS; i++) {
        all->links[i] = connect_to(who, who->backend);
    }
    const connection *link = all->links[0];
    negotiated = SSL_get_cipher_name(link->server);
    if (!has_right_provider(link)) {
        fatal("%s: another provider answers for %s", who->label, negotiated);
    }
    return all;
}

static bool run_tls(void *opaque, batch *work)
{
    connections *all = opaque;
    const connection *link = all->links[all->batches++ / BATCHES_IN_A_RUN % CONNECTIONS];
    bool ok = true;
    for (size_t i = 0; i < work->count; i++) {
        for (size_t at = 0, size = 0; (size = batch_update_size(work, link->who, at)) != 0;
             at += size) {
            size = size < MAX_RECORD ? size : MAX_RECORD;
            ok &= SSL_write(link->server, work->message + at, (int)size) == (int)size;
            ok &= SSL_read(link->client, work->output + at, (int)size) == (int)size;
        }
    }
    return ok;
}

static const char *cipher_name(void)
{
    return negotiated;
}

const driver driver_tls = {
    .open = open_tls, .run = run_tls, .close = close_tls, .version = cipher_name};
