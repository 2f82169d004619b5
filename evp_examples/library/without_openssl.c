/* libpolymac on its own: tag and verify a message, tag one in pieces, then seal and open one. */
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
static const unsigned char cipher_key[32] = {2};
static const unsigned char nonce[12] = {0};

static void authenticate(void)
{
    const polymac_algorithm *algorithm = polymac_algorithm_find("CLHASH-128");
    unsigned char tag[16];
    polymac_key key; /* prepared once, for any number of messages and threads */
    check(polymac_key_init(&key, algorithm, POLYMAC_KEYING_DEFAULT, mac_key, sizeof mac_key,
                           POLYMAC_BACKEND_AUTO));
    check(polymac_key_sign(&key, nonce, sizeof nonce, "hello", 5, tag, sizeof tag));

    const char *received[][2] = {{"genuine", "hello"}, {"altered", "jello"}};
    for (size_t i = 0; i < 2; i++) {
        polymac_status verdict =
            polymac_key_verify(&key, nonce, sizeof nonce, received[i][1], 5, tag, sizeof tag);
        printf("%s: %s\n", received[i][0], verdict == POLYMAC_OK ? "accepted" : "rejected");
    }
    polymac_key_wipe(&key);

    polymac_mac mac; /* for a message in pieces */
    polymac_mac_init(&mac, algorithm, POLYMAC_BACKEND_AUTO);
    check(polymac_mac_set_key(&mac, mac_key, sizeof mac_key));
    check(polymac_mac_set_iv(&mac, nonce, sizeof nonce));
    check(polymac_mac_update(&mac, "hel", 3));
    check(polymac_mac_update(&mac, "lo", 2));
    check(polymac_mac_verify(&mac, tag, sizeof tag));
    polymac_mac_wipe(&mac);
}

static void encrypt_in_place(void)
{
    char text[] = "hello";
    unsigned char tag[POLYMAC_AEAD_TAG_SIZE];
    polymac_cipher_key key;
    check(polymac_cipher_key_init(&key, polymac_cipher_find("AES-256-GCM"), cipher_key,
                                  sizeof cipher_key, POLYMAC_BACKEND_AUTO));
    check(polymac_cipher_key_seal(&key, nonce, sizeof nonce, "header", 6, text, sizeof text, text,
                                  tag, sizeof tag));
    check(polymac_cipher_key_open(&key, nonce, sizeof nonce, "header", 6, text, sizeof text, text,
                                  tag, sizeof tag));
    polymac_cipher_key_wipe(&key);
    printf("opened: %s\n", text);
}

int main(void)
{
    authenticate();
    encrypt_in_place();
    return 0;
}
