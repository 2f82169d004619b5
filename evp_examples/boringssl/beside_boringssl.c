/* Links libpolymac beside BoringSSL, which has no providers, and compares their Poly1305 tags. */
#include <openssl/crypto.h>
#include <openssl/poly1305.h>
#include <openssl/rand.h>
#include <polymac.h>
#include <stdio.h>

int main(void)
{
    const polymac_algorithm *poly1305 = polymac_algorithm_find("POLY1305");
    static uint8_t message[4096];
    RAND_bytes(message, sizeof message);

    for (size_t size = 0; size <= sizeof message; size++) {
        uint8_t key[32]; /* a Poly1305 key serves one message */
        RAND_bytes(key, sizeof key);

        uint8_t theirs[16];
        poly1305_state state;
        CRYPTO_poly1305_init(&state, key);
        CRYPTO_poly1305_update(&state, message, size);
        CRYPTO_poly1305_finish(&state, theirs);

        polymac_status status = polymac_verify(poly1305, key, sizeof key, NULL, 0, message, size,
                                               theirs, sizeof theirs);
        if (status != POLYMAC_OK) {
            fprintf(stderr, "%zu bytes: %s\n", size, polymac_status_text(status));
            return 1;
        }
    }
    printf("libpolymac and %s agree on every length from 0 to %zu\n",
           OpenSSL_version(OPENSSL_VERSION), sizeof message);
    return 0;
}
