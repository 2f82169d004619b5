/*
 * Tags a file of any size with 4-HASH1271, and prints the nonce and the tag. The nonce is random,
 * which is safe at 24 bytes. The provider comes from the configuration: see openssl.cnf.
 */
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <stdio.h>

static int read_key(const char *path, unsigned char key[32])
{
    FILE *file = fopen(path, "rb");
    int ok = file != NULL && fread(key, 1, 32, file) == 32 && fgetc(file) == EOF;
    if (!ok) {
        fprintf(stderr, "%s must be a readable file of 32 bytes\n", path);
    }
    if (file != NULL) {
        fclose(file);
    }
    return ok;
}

static int absorb_file(EVP_MAC_CTX *context, const char *path)
{
    static unsigned char buffer[65536];
    FILE *file = fopen(path, "rb");
    int ok = file != NULL;
    while (ok && !feof(file)) {
        size_t size = fread(buffer, 1, sizeof buffer, file);
        ok = !ferror(file) && EVP_MAC_update(context, buffer, size);
    }
    if (!ok) {
        perror(path);
    }
    if (file != NULL) {
        fclose(file);
    }
    return ok;
}

static void print_hex(const char *label, const unsigned char *bytes, size_t size)
{
    printf("%s ", label);
    for (size_t i = 0; i < size; i++) {
        printf("%02x", bytes[i]);
    }
    putchar('\n');
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: stream_file KEY_FILE FILE\n", stderr);
        return 2;
    }
    unsigned char key[32];
    unsigned char nonce[24];
    unsigned char tag[16];
    size_t tag_size = 0;
    OSSL_PARAM params[] = {OSSL_PARAM_octet_string(OSSL_MAC_PARAM_IV, nonce, sizeof nonce),
                           OSSL_PARAM_END};

    EVP_MAC *mac = EVP_MAC_fetch(NULL, "4-HASH1271", NULL);
    EVP_MAC_CTX *context = mac != NULL ? EVP_MAC_CTX_new(mac) : NULL;
    int ok = context != NULL && read_key(argv[1], key) && RAND_bytes(nonce, sizeof nonce) == 1 &&
             EVP_MAC_init(context, key, sizeof key, params) && absorb_file(context, argv[2]) &&
             EVP_MAC_final(context, tag, &tag_size, sizeof tag);
    if (ok) {
        print_hex("nonce", nonce, sizeof nonce);
        print_hex("tag", tag, tag_size);
    }
    ERR_print_errors_fp(stderr);
    OPENSSL_cleanse(key, sizeof key);
    EVP_MAC_CTX_free(context);
    EVP_MAC_free(mac);
    return ok ? 0 : 1;
}
