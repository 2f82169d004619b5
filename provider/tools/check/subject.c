/* Drives POLY1305 and the ciphers through EVP, whoever provides them. */
#include "check.h"

#include <openssl/evp.h>
#include <openssl/params.h>

const char *subject_name(subject_kind kind)
{
    static const char *const names[SUBJECT_COUNT] = {"POLY1305", "ChaCha20-Poly1305", "AES-128-GCM",
                                                     "AES-192-GCM", "AES-256-GCM"};
    return names[kind];
}

static bool open_mac(subject *self, OSSL_LIB_CTX *library, const char *query)
{
    EVP_MAC *mac = EVP_MAC_fetch(library, subject_name(self->kind), query);
    if (mac == NULL) {
        return false;
    }
    self->provider = EVP_MAC_get0_provider(mac);
    self->mac = EVP_MAC_CTX_new(mac);
    EVP_MAC_free(mac);
    return self->mac != NULL;
}

static bool open_cipher(subject *self, OSSL_LIB_CTX *library, const char *query)
{
    EVP_CIPHER *cipher = EVP_CIPHER_fetch(library, subject_name(self->kind), query);
    if (cipher == NULL) {
        return false;
    }
    self->provider = EVP_CIPHER_get0_provider(cipher);
    self->cipher = EVP_CIPHER_CTX_new();
    bool ok = self->cipher != NULL && EVP_EncryptInit_ex2(self->cipher, cipher, NULL, NULL, NULL);
    EVP_CIPHER_free(cipher);
    return ok;
}

bool subject_open(subject *self, subject_kind kind, OSSL_LIB_CTX *library, const char *query)
{
    *self = (subject){.kind = kind};
    if (kind == SUBJECT_POLY1305 ? open_mac(self, library, query)
                                 : open_cipher(self, library, query)) {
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

polymac_backend subject_backend(const subject *self)
{
    char name[32] = "";
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_string("backend", name, sizeof name - 1),
                           OSSL_PARAM_END};
    int ok = self->mac != NULL ? EVP_MAC_CTX_get_params(self->mac, params)
                               : EVP_CIPHER_CTX_get_params(self->cipher, params);
    return polymac_backend_find(ok ? name : NULL);
}

static bool run_cipher(subject *self, const message *input, unsigned char *output, int sealing)
{
    int written = 0;
    return EVP_CipherInit_ex2(self->cipher, NULL, input->keeps_key ? NULL : input->key,
                              input->nonce, sealing, NULL) &&
           EVP_CipherUpdate(self->cipher, NULL, &written, input->aad, (int)input->aad_size) &&
           EVP_CipherUpdate(self->cipher, output, &written, input->text, (int)input->size);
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
    return run_cipher(self, input, ciphertext, 1) &&
           EVP_EncryptFinal_ex(self->cipher, ciphertext + input->size, &written) &&
           EVP_CIPHER_CTX_ctrl(self->cipher, EVP_CTRL_AEAD_GET_TAG, TAG_SIZE, tag) > 0;
}

bool subject_unseal(subject *self, const message *input, unsigned char *plaintext,
                    unsigned char tag[TAG_SIZE])
{
    int written = 0;
    return run_cipher(self, input, plaintext, 0) &&
           EVP_CIPHER_CTX_ctrl(self->cipher, EVP_CTRL_AEAD_SET_TAG, TAG_SIZE, tag) > 0 &&
           EVP_DecryptFinal_ex(self->cipher, plaintext + input->size, &written) > 0;
}
