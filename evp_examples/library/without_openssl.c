/* libpolymac on its own: tag a message in pieces, verify it in one call, then seal and open it. */
#include <polymac.h>
#include <stdio.h>
#include <stdlib.h>

static void check(polymac_status status)
{
    if (status != POLYMAC_OK) {
        fprintf(stderr, "%s\n", polymac_status_text(status));
        exit(1);
    }
}

/* Real keys are random, and a MAC and a cipher never share one. No nonce may repeat under a key. */
static const unsigned char mac_key[32] = {1};
static const unsigned char cipher_key[POLYMAC_AEAD_KEY_SIZE] = {2};
static const unsigned char nonce[12] = {0};

static void authenticate(void)
{
    const polymac_algorithm *algorithm = polymac_algorithm_find("4-HASH1271");
    unsigned char tag[16];
    polymac_mac mac;
    polymac_mac_init(&mac, algorithm, POLYMAC_BACKEND_AUTO);
    check(polymac_mac_set_key(&mac, mac_key, sizeof mac_key));
    check(polymac_mac_set_iv(&mac, nonce, sizeof nonce));
    check(polymac_mac_update(&mac, "hel", 3));
    check(polymac_mac_update(&mac, "lo", 2));
    check(polymac_mac_final(&mac, tag, sizeof tag));
    polymac_mac_wipe(&mac);

    const char *received[][2] = {{"genuine", "hello"}, {"altered", "jello"}};
    for (size_t i = 0; i < 2; i++) {
        polymac_status verdict = polymac_verify(algorithm, mac_key, sizeof mac_key, nonce,
                                                sizeof nonce, received[i][1], 5, tag, sizeof tag);
        printf("%s: %s\n", received[i][0], verdict == POLYMAC_OK ? "accepted" : "rejected");
    }
}

static void encrypt_in_place(void)
{
    char text[] = "hello";
    unsigned char tag[POLYMAC_AEAD_TAG_SIZE];
    check(polymac_seal(cipher_key, sizeof cipher_key, nonce, sizeof nonce, "header", 6, text,
                       sizeof text, text, tag, sizeof tag));
    check(polymac_open(cipher_key, sizeof cipher_key, nonce, sizeof nonce, "header", 6, text,
                       sizeof text, text, tag, sizeof tag));
    printf("opened: %s\n", text);
}

int main(void)
{
    authenticate();
    encrypt_in_place();
    return 0;
}
