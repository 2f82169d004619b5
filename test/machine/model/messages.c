/*
 * One message after another through EVP, for model.pl to trace: messages PROVIDER NAME SIZE ...
 *
 * NAME is a MAC or an AEAD. Each message has a fresh nonce or one-time key and a reused context.
 * After some runs that settle the context, one stands between two `yield` instructions.
 */
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
    RUNS = 3,
    MAX_SIZE = 65536,
    NONCE_SIZE = 12,
    AAD_SIZE = 13,
    TAG_SIZE = 16
};

static _Alignas(64) unsigned char text[MAX_SIZE];
static unsigned char key[32];
static unsigned char nonce[NONCE_SIZE];

static bool authenticate(EVP_MAC_CTX *mac, bool has_nonce, size_t size)
{
    const OSSL_PARAM iv[] = {OSSL_PARAM_octet_string("iv", nonce, sizeof nonce), OSSL_PARAM_END};
    unsigned char tag[EVP_MAX_MD_SIZE];
    size_t written = 0;
    return (has_nonce ? EVP_MAC_init(mac, NULL, 0, iv)
                      : EVP_MAC_init(mac, key, sizeof key, NULL)) &&
           EVP_MAC_update(mac, text, size) && EVP_MAC_final(mac, tag, &written, sizeof tag);
}

static bool seal(EVP_CIPHER_CTX *cipher, size_t size)
{
    unsigned char tag[TAG_SIZE];
    int written = 0;
    return EVP_EncryptInit_ex(cipher, NULL, NULL, NULL, nonce) &&
           EVP_EncryptUpdate(cipher, NULL, &written, text, AAD_SIZE) &&
           EVP_EncryptUpdate(cipher, text, &written, text, (int)size) &&
           EVP_EncryptFinal_ex(cipher, tag, &written) &&
           EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_GET_TAG, sizeof tag, tag) > 0;
}

static bool set_key(EVP_MAC_CTX *mac, const char *name)
{
    OSSL_PARAM aes[] = {OSSL_PARAM_utf8_string("cipher", "AES-128-GCM", 11), OSSL_PARAM_END};
    size_t size = strstr(name, "GMAC") != NULL ? 16 : sizeof key;
    return EVP_MAC_init(mac, key, size, strcmp(name, "GMAC") == 0 ? aes : NULL) == 1;
}

static bool run(const char *name, size_t size)
{
    const bool has_nonce = strcmp(name, "POLY1305") != 0;
    EVP_MAC *mac_type = EVP_MAC_fetch(NULL, name, NULL);
    EVP_CIPHER *cipher_type = mac_type == NULL ? EVP_CIPHER_fetch(NULL, name, NULL) : NULL;
    EVP_MAC_CTX *mac = mac_type != NULL ? EVP_MAC_CTX_new(mac_type) : NULL;
    EVP_CIPHER_CTX *cipher = EVP_CIPHER_CTX_new();
    bool ok = size <= MAX_SIZE &&
              (mac != NULL ? set_key(mac, name)
                           : EVP_EncryptInit_ex(cipher, cipher_type, NULL, key, NULL) == 1);
    for (int left = RUNS; ok && left > 0; left--) {
        nonce[0] += 16; /* not a count, or the traced message would find its key ready */
        if (left == 1) {
            __asm__ volatile("yield");
        }
        ok = mac != NULL ? authenticate(mac, has_nonce, size) : seal(cipher, size);
    }
    __asm__ volatile("yield");
    EVP_MAC_CTX_free(mac);
    EVP_MAC_free(mac_type);
    EVP_CIPHER_CTX_free(cipher);
    EVP_CIPHER_free(cipher_type);
    return ok;
}

int main(int argc, char **argv)
{
    if (argc < 4 || argc % 2 != 0 || OSSL_PROVIDER_load(NULL, argv[1]) == NULL) {
        fputs("usage: messages PROVIDER NAME SIZE ..., with a provider that loads\n", stderr);
        return 2;
    }
    for (int at = 2; at < argc; at += 2) {
        if (!run(argv[at], strtoul(argv[at + 1], NULL, 10))) {
            fprintf(stderr, "messages: %s of %s failed\n", argv[at], argv[1]);
            ERR_print_errors_fp(stderr);
            return 1;
        }
    }
    return 0;
}
