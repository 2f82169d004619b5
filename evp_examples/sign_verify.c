/*
 * A sender and a receiver share a key, and each message's number is its nonce. A key that outlives
 * the program needs a counter that does too. The provider comes from openssl.cnf.
 */
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum {
    TAG_SIZE = 16
};

static int tag_message(EVP_MAC_CTX *context, uint64_t number, const char *message,
                       unsigned char tag[TAG_SIZE])
{
    unsigned char nonce[12] = {0};
    for (int i = 0; i < 8; i++) {
        nonce[i] = (unsigned char)(number >> 8 * i);
    }
    OSSL_PARAM params[] = {OSSL_PARAM_octet_string(OSSL_MAC_PARAM_IV, nonce, sizeof nonce),
                           OSSL_PARAM_END};
    size_t size = 0;
    return EVP_MAC_init(context, NULL, 0, params) &&
           EVP_MAC_update(context, (const unsigned char *)message, strlen(message)) &&
           EVP_MAC_final(context, tag, &size, TAG_SIZE);
}

static int is_genuine(EVP_MAC_CTX *context, uint64_t number, const char *message,
                      unsigned char tag[TAG_SIZE])
{
    /* `tag` turns final into a check. It needs a real buffer: with NULL it checks nothing. */
    OSSL_PARAM params[] = {OSSL_PARAM_octet_string("tag", tag, TAG_SIZE), OSSL_PARAM_END};
    unsigned char unused[TAG_SIZE];
    int genuine =
        EVP_MAC_CTX_set_params(context, params) && tag_message(context, number, message, unused);
    ERR_clear_error();
    return genuine;
}

int main(void)
{
    static const char *const sent[] = {"open valve 1", "open valve 2", "close valve 1"};
    static const char *const received[] = {"open valve 1", "open valve 7", "close valve 1"};

    unsigned char key[32];
    EVP_MAC *mac = EVP_MAC_fetch(NULL, "4-HASH1271", NULL);
    EVP_MAC_CTX *sender = mac != NULL ? EVP_MAC_CTX_new(mac) : NULL;
    EVP_MAC_CTX *receiver = mac != NULL ? EVP_MAC_CTX_new(mac) : NULL;
    int ok = sender != NULL && receiver != NULL && RAND_priv_bytes(key, sizeof key) == 1 &&
             EVP_MAC_init(sender, key, sizeof key, NULL) &&
             EVP_MAC_init(receiver, key, sizeof key, NULL);
    OPENSSL_cleanse(key, sizeof key);

    for (size_t number = 0; ok && number < sizeof sent / sizeof sent[0]; number++) {
        unsigned char tag[TAG_SIZE];
        ok = tag_message(sender, number, sent[number], tag);
        if (ok) {
            int genuine = is_genuine(receiver, number, received[number], tag);
            printf("%s: %s\n", genuine ? "accepted" : "refused", received[number]);
        }
    }
    ERR_print_errors_fp(stderr);
    EVP_MAC_CTX_free(sender);
    EVP_MAC_CTX_free(receiver);
    EVP_MAC_free(mac);
    return ok ? 0 : 1;
}
