/* Poly1305 in one call, on the example of RFC 8439. This program loads the provider itself. */
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <stdio.h>
#include <string.h>

int main(void)
{
    /* A POLY1305 key is for one message only. */
    static const unsigned char key[32] = {0x85, 0xd6, 0xbe, 0x78, 0x57, 0x55, 0x6d, 0x33,
                                          0x7f, 0x44, 0x52, 0xfe, 0x42, 0xd5, 0x06, 0xa8,
                                          0x01, 0x03, 0x80, 0x8a, 0xfb, 0x0d, 0xb2, 0xfd,
                                          0x4a, 0xbf, 0xf6, 0xaf, 0x41, 0x49, 0xf5, 0x1b};
    const char *message = "Cryptographic Forum Research Group";
    unsigned char tag[16];

    /* The last argument leaves the default provider available to the rest of the program. */
    OSSL_PROVIDER *polymac = OSSL_PROVIDER_try_load(NULL, "polymac", 1);
    if (polymac == NULL ||
        EVP_Q_mac(NULL, "POLY1305", "provider=polymac", NULL, NULL, key, sizeof key,
                  (const unsigned char *)message, strlen(message), tag, sizeof tag, NULL) == NULL) {
        fputs("Failed. Is OPENSSL_MODULES the folder that holds polymac.so?\n", stderr);
        ERR_print_errors_fp(stderr);
        return 1;
    }
    for (size_t i = 0; i < sizeof tag; i++) {
        printf("%02x", tag[i]);
    }
    putchar('\n');
    OSSL_PROVIDER_unload(polymac);
    return 0;
}
