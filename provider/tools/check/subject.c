/* Drives POLY1305 and ChaCha20-Poly1305 through EVP, whoever provides them. */
#include "check.h"

#include <openssl/evp.h>
#include <openssl/params.h>
#include <openssl/provider.h>
#include <string.h>

const char *subject_name(subject_kind kind)
{
    return kind == SUBJECT_MAC ? "POLY1305" : "ChaCha20-Poly1305";
}

static bool open_mac(subject *self, OSSL_LIB_CTX *library, const char *query)
{
    EVP_MAC *mac = EVP_MAC_fetch(library, subject_name(SUBJECT_MAC), query);
    if (mac == NULL) {
        return false;
    }
    self->provider = OSSL_PROVIDER_get0_name(EVP_MAC_get0_provider(mac));
    self->mac = EVP_MAC_CTX_new(mac);
    EVP_MAC_free(mac);
    return self->mac != NULL;
}

static bool open_cipher(subject *self, OSSL_LIB_CTX *library, const char *query)
{
    EVP_CIPHER *cipher = EVP_CIPHER_fetch(library, subject_name(SUBJECT_CIPHER), query);
    if (cipher == NULL) {
        return false;
    }
    self->provider = OSSL_PROVIDER_get0_name(EVP_CIPHER_get0_provider(cipher));
    self->cipher = EVP_CIPHER_CTX_new();
    bool ok = self->cipher != NULL && EVP_EncryptInit_ex2(self->cipher, cipher, NULL, NULL, NULL);
    EVP_CIPHER_free(cipher);
    return ok;
}

bool subject_open(subject *self, subject_kind kind, OSSL_LIB_CTX *library, const char *query)
{
    *self = (subject){0};
    if (kind == SUBJECT_MAC ? open_mac(self, library, query) : open_cipher(self, library, query)) {
        return true;
    }
    subject_close(self);
    return false;
}

void subject_close(subject *self)
{
    EVP_MAC_CTX_free(self->mac);
    EVP_CIPHER_CTX_free(self->cipher);
    *self = (subject){0};
}

bool subject_is_polymac(const subject *self)
{
    return self->provider != NULL && strcmp(self->provider, "polymac") == 0;
}

polymac_backend subject_backend(const subject *self)
{
    char name[32] = "";
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_string("backend", name, sizeof name - 1),
                           OSSL_PARAM_END};
    int ok = self->mac != NULL ? EVP_MAC_CTX_get_params(self->mac, params)
                               : EVP_CIPHER_CTX_get_params(self->cipher, params);
    return polymac_backend_find(ok ? name : NULL);
}

bool subject_seal(subject *self, const message *input, unsigned char *ciphertext,
                  unsigned char tag[TAG_SIZE])
{
    if (self->mac != NULL) {
        size_t tag_size = 0;
        return EVP_MAC_init(self->mac, input->key, KEY_SIZE, NULL) &&
               EVP_MAC_update(self->mac, input->text, input->size) &&
               EVP_MAC_final(self->mac, tag, &tag_size, TAG_SIZE) && tag_size == TAG_SIZE;
    }
    int written = 0;
    return EVP_EncryptInit_ex2(self->cipher, NULL, input->key, input->nonce, NULL) &&
           EVP_EncryptUpdate(self->cipher, NULL, &written, input->aad, AAD_SIZE) &&
           EVP_EncryptUpdate(self->cipher, ciphertext, &written, input->text, (int)input->size) &&
           EVP_EncryptFinal_ex(self->cipher, ciphertext + written, &written) &&
           EVP_CIPHER_CTX_ctrl(self->cipher, EVP_CTRL_AEAD_GET_TAG, TAG_SIZE, tag) > 0;
}
