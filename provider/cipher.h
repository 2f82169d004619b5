/* The EVP_CIPHER adapter: ChaCha20-Poly1305, with the calling rules of OpenSSL's own. */
#ifndef PMP_CIPHER_H
#define PMP_CIPHER_H

#include "core.h"

/* Every name here is one that OpenSSL has too. */
extern const OSSL_ALGORITHM pmp_ciphers[];

enum {
    /* TLS 1.2's AAD: sequence number (8), type (1), version (2) and length (2). */
    PMP_RECORD_HEADER_SIZE = 13,
    PMP_SEQUENCE_NUMBER_SIZE = 8
};

typedef enum pmp_cipher_phase {
    PMP_CIPHER_IDLE,
    PMP_CIPHER_RUNNING,
    PMP_CIPHER_DONE /* a message ended well, and nothing has been set since */
} pmp_cipher_phase;

/*
 * What EVP's callers expect a context to remember. They set the parts in any order, and each
 * outlives the message, whereas the library uses an iv up and takes the tag last.
 */
typedef struct pmp_cipher_settings {
    pmp_cipher_phase phase;
    bool sealing;
    bool nonce_is_spent; /* something was sealed since the key or the nonce was last set */
    bool has_tag;
    bool record_is_next; /* the next text is a whole TLS 1.2 record */
    bool has_seen_record;
    size_t tag_size; /* 0 until the caller sets one */
    size_t payload_size;
    uint8_t iv[POLYMAC_AEAD_IV_SIZE];
    uint8_t nonce[POLYMAC_AEAD_IV_SIZE]; /* the iv, or what the last record made of it */
    uint8_t tag[POLYMAC_AEAD_TAG_SIZE];  /* the last one set or computed */
    uint8_t header[PMP_RECORD_HEADER_SIZE];
} pmp_cipher_settings;

typedef struct pmp_cipher {
    const pmp_core *core;
    pmp_cipher_settings settings;
    _Alignas(64) polymac_aead state;
} pmp_cipher;

/* cipher_message.c: AAD, text, records and tags. */
OSSL_FUNC_cipher_update_fn pmp_cipher_update;
OSSL_FUNC_cipher_final_fn pmp_cipher_final;
OSSL_FUNC_cipher_cipher_fn pmp_cipher_step;

/* cipher_settings.c: init and parameters. */
OSSL_FUNC_cipher_encrypt_init_fn pmp_cipher_encrypt_init;
OSSL_FUNC_cipher_decrypt_init_fn pmp_cipher_decrypt_init;
OSSL_FUNC_cipher_set_ctx_params_fn pmp_cipher_set_ctx_params;
OSSL_FUNC_cipher_get_ctx_params_fn pmp_cipher_get_ctx_params;
OSSL_FUNC_cipher_settable_ctx_params_fn pmp_cipher_settable_ctx_params;
OSSL_FUNC_cipher_gettable_ctx_params_fn pmp_cipher_gettable_ctx_params;

#endif
