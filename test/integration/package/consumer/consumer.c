/* Valid as C99 and as C++. Prints the tag of RFC 8439's Poly1305 example. */
#include <polymac.h>
#include <stdio.h>
#include <string.h>

int main(void)
{
    static const char key[] = "\x85\xd6\xbe\x78\x57\x55\x6d\x33\x7f\x44\x52\xfe\x42\xd5\x06\xa8"
                              "\x01\x03\x80\x8a\xfb\x0d\xb2\xfd\x4a\xbf\xf6\xaf\x41\x49\xf5\x1b";
    static const char iv[POLYMAC_AEAD_IV_SIZE] = {0};
    char text[] = "Cryptographic Forum Research Group";
    size_t size = strlen(text);
    unsigned char tag[16];

    polymac_mac mac;
    polymac_mac_init(&mac, polymac_algorithm_find("poly1305"), POLYMAC_BACKEND_AUTO);
    if (polymac_seal(key, 32, iv, sizeof iv, NULL, 0, text, size, text, tag, 16) != POLYMAC_OK ||
        polymac_open(key, 32, iv, sizeof iv, NULL, 0, text, size, text, tag, 16) != POLYMAC_OK ||
        polymac_mac_set_key(&mac, key, 32) != POLYMAC_OK ||
        polymac_mac_update(&mac, text, size) != POLYMAC_OK ||
        polymac_mac_final(&mac, tag, sizeof tag) != POLYMAC_OK) {
        return 1;
    }
    polymac_mac_wipe(&mac);
    for (size_t i = 0; i < sizeof tag; i++) {
        printf("%02x", tag[i]);
    }
    printf("\n");
    return 0;
}
