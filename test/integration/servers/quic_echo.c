/* quic_echo CERTIFICATE KEY echoes one QUIC stream on loopback. s_server has no QUIC. */
#define _POSIX_C_SOURCE 200809L

#include "support/require.h"

#include <netinet/in.h>
#include <openssl/quic.h>
#include <openssl/ssl.h>
#include <sys/socket.h>

static int choose_echo(SSL *ssl, const unsigned char **out, unsigned char *size,
                       const unsigned char *offered, unsigned offered_size, void *argument)
{
    (void)ssl;
    (void)offered;
    (void)offered_size;
    (void)argument;
    *out = (const unsigned char *)"echo";
    *size = 4;
    return SSL_TLSEXT_ERR_OK;
}

int main(int argc, char **argv)
{
    SSL_CTX *context = SSL_CTX_new(OSSL_QUIC_server_method());
    TEST_REQUIRE(argc == 3 && context != NULL);
    TEST_REQUIRE(SSL_CTX_use_certificate_chain_file(context, argv[1]) == 1);
    TEST_REQUIRE(SSL_CTX_use_PrivateKey_file(context, argv[2], SSL_FILETYPE_PEM) == 1);
    SSL_CTX_set_alpn_select_cb(context, choose_echo, NULL);

    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t address_size = sizeof address;
    int udp = socket(AF_INET, SOCK_DGRAM, 0);
    TEST_REQUIRE(udp >= 0 && bind(udp, (struct sockaddr *)&address, address_size) == 0);
    TEST_REQUIRE(getsockname(udp, (struct sockaddr *)&address, &address_size) == 0);
    SSL *listener = SSL_new_listener(context, 0);
    TEST_REQUIRE(listener != NULL && BIO_socket_nbio(udp, 1) && SSL_set_fd(listener, udp) &&
                 SSL_listen(listener));
    printf("port %d\n", ntohs(address.sin_port));
    fflush(stdout);

    SSL *connection = SSL_accept_connection(listener, 0);
    TEST_REQUIRE(connection != NULL);
    char data[4096];
    size_t size = 0;
    while (SSL_read_ex(connection, data, sizeof data, &size)) {
        TEST_REQUIRE(SSL_write_ex(connection, data, size, &size));
    }
    SSL_free(connection);
    SSL_free(listener);
    SSL_CTX_free(context);
    return 0;
}
