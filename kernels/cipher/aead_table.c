/* The table of ciphers. */
#include "cipher/aead.h"

#include "util/name.h"

const polymac_cipher pm_chacha20_poly1305 = {.name = "ChaCha20-Poly1305",
                                             .mode = &pm_aead_chacha,
                                             .key_size = POLYMAC_AEAD_KEY_SIZE,
                                             .iv_size = POLYMAC_AEAD_IV_SIZE,
                                             .min_iv_size = POLYMAC_AEAD_IV_SIZE,
                                             .max_iv_size = POLYMAC_AEAD_IV_SIZE,
                                             .max_text_size = POLYMAC_AEAD_MAX_TEXT_SIZE,
                                             .max_aad_size = UINT64_MAX};

static const polymac_cipher xchacha20_poly1305 = {.name = "XChaCha20-Poly1305",
                                                  .mode = &pm_aead_xchacha,
                                                  .key_size = POLYMAC_AEAD_KEY_SIZE,
                                                  .iv_size = PM_XCHACHA_IV_SIZE,
                                                  .min_iv_size = PM_XCHACHA_IV_SIZE,
                                                  .max_iv_size = PM_XCHACHA_IV_SIZE,
                                                  .max_text_size = POLYMAC_AEAD_MAX_TEXT_SIZE,
                                                  .max_aad_size = UINT64_MAX};

/* GCM counts blocks in 32 bits, and the standard leaves two of the values unused for text. */
#define AES_GCM(bits)                                                                              \
    {.name = "AES-" #bits "-GCM",                                                                  \
     .mode = &pm_aead_gcm,                                                                         \
     .key_size = (bits) / 8,                                                                       \
     .iv_size = POLYMAC_AEAD_IV_SIZE,                                                              \
     .min_iv_size = 1,                                                                             \
     .max_iv_size = POLYMAC_AEAD_MAX_IV_SIZE,                                                      \
     .max_text_size = (UINT64_C(1) << 36) - 32,                                                    \
     .max_aad_size = UINT64_MAX / 8}

static const polymac_cipher aes_gcm[] = {AES_GCM(128), AES_GCM(192), AES_GCM(256)};

/* The RFC has no AES-192, but OpenSSL does. */
#define AES_GCM_SIV(bits)                                                                          \
    {.name = "AES-" #bits "-GCM-SIV",                                                              \
     .mode = &pm_aead_siv,                                                                         \
     .key_size = (bits) / 8,                                                                       \
     .iv_size = POLYMAC_AEAD_IV_SIZE,                                                              \
     .min_iv_size = POLYMAC_AEAD_IV_SIZE,                                                          \
     .max_iv_size = POLYMAC_AEAD_IV_SIZE,                                                          \
     .max_text_size = UINT64_C(1) << 36,                                                           \
     .max_aad_size = UINT64_C(1) << 36}

static const polymac_cipher aes_siv[] = {AES_GCM_SIV(128), AES_GCM_SIV(192), AES_GCM_SIV(256)};

static const polymac_cipher *const ciphers[] = {
    &pm_chacha20_poly1305, &xchacha20_poly1305, &aes_gcm[0], &aes_gcm[1],
    &aes_gcm[2],           &aes_siv[0],         &aes_siv[1], &aes_siv[2]};

const polymac_cipher *polymac_cipher_at(size_t index)
{
    return index < sizeof ciphers / sizeof ciphers[0] ? ciphers[index] : NULL;
}

const polymac_cipher *polymac_cipher_find(const char *name)
{
    for (size_t i = 0; name != NULL && polymac_cipher_at(i) != NULL; i++) {
        if (pm_same_name(name, ciphers[i]->name)) {
            return ciphers[i];
        }
    }
    return NULL;
}

const char *polymac_cipher_name(const polymac_cipher *cipher)
{
    return cipher->name;
}

size_t polymac_cipher_key_size(const polymac_cipher *cipher)
{
    return cipher->key_size;
}

size_t polymac_cipher_iv_size(const polymac_cipher *cipher)
{
    return cipher->iv_size;
}

uint64_t polymac_cipher_max_text_size(const polymac_cipher *cipher)
{
    return cipher->max_text_size;
}
