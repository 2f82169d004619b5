/* The EVP_CIPHER adapter. Each cipher has the calling rules of OpenSSL's own, where it has one. */
#ifndef PMP_CIPHER_H
#define PMP_CIPHER_H

#include "core.h"

#include <string.h>

/* OpenSSL 3.0 has no macro for it. */
#define PMP_PARAM_IV_GENERATED "iv-generated"

enum {
    /* TLS 1.2's AAD: sequence number (8), type (1), version (2) and length (2). */
    PMP_RECORD_HEADER_SIZE = 13,
    /* The end of the iv that changes with each record, or with each `tlsivgen`. */
    PMP_IV_COUNTER_SIZE = 8
};

/* Where the calling rules differ. docs/cipher.md compares them. */
typedef struct pmp_cipher_rules {
    uint32_t mode; /* as EVP_CIPHER_get_mode() reports it */
    bool has_records;
    bool needs_whole_tag;
    /*
     * ChaCha20-Poly1305's. The iv starts as zeros, opens any number of messages, and seals again
     * under another key. A record's nonce comes from its header. Elsewhere an iv serves one
     * message.
     */
    bool keeps_iv;
    /* GCM's. An iv can be random or counted, and a record starts with the iv's counter. */
    bool makes_ivs;
    /* AES-GCM-SIV's. The text is one update, the iv starts as zeros, and any init renews it. */
    bool has_one_text;
} pmp_cipher_rules;

typedef enum pmp_cipher_phase {
    PMP_CIPHER_IDLE,
    PMP_CIPHER_RUNNING,
    /* With `keeps_iv` or `has_one_text`: how the last message ended, which another final repeats.
     */
    PMP_CIPHER_DONE,
    PMP_CIPHER_REJECTED
} pmp_cipher_phase;

/*
 * The key and iv of the last message that was encrypted. Many calls lead back to an iv, so the one
 * check for a repeat comes where a message starts. Passing an iv to init waives it.
 */
typedef struct pmp_cipher_sealed {
    size_t iv_size; /* 0 if there is nothing to check */
    bool key_was_replaced;
    uint8_t key[POLYMAC_AEAD_MAX_KEY_SIZE]; /* only if it was */
    uint8_t iv[POLYMAC_AEAD_MAX_IV_SIZE];
} pmp_cipher_sealed;

/*
 * What EVP's callers expect a context to remember. They set the parts in any order, and each
 * outlives the message, whereas the library uses an iv up and takes the tag last.
 */
typedef struct pmp_cipher_settings {
    pmp_cipher_phase phase;
    bool sealing;
    bool has_key;
    bool has_iv;
    bool iv_is_spent;
    bool iv_is_loaded; /* init has passed it to the library, and nothing has used it */
    bool iv_is_random;
    bool iv_can_count; /* `tlsivfixed` has been set */
    bool has_tag;
    bool record_is_next; /* the next text is a whole TLS 1.2 record */
    bool has_seen_record;
    bool is_interrupted; /* a message was abandoned by a call that does not ask for a new one */
    bool has_text;       /* with `has_one_text`: the running message lacks only its final */
    bool is_genuine;     /* what that final will say */
    bool is_speed_test;
    uint8_t header[PMP_RECORD_HEADER_SIZE];
    size_t iv_size;
    size_t tag_size;
    uint8_t tag[POLYMAC_AEAD_TAG_SIZE]; /* the last one set or computed */
    uint8_t iv[POLYMAC_AEAD_MAX_IV_SIZE];
    uint8_t base_iv[POLYMAC_AEAD_IV_SIZE]; /* with `keeps_iv`: as it was before any record */
    uint8_t key[POLYMAC_AEAD_MAX_KEY_SIZE];
    pmp_cipher_sealed last;
} pmp_cipher_settings;

typedef struct pmp_cipher {
    const pmp_core *core;
    const polymac_cipher *algorithm;
    pmp_cipher_rules rules;
    pmp_cipher_settings settings;
    _Alignas(64) unsigned char state[]; /* the part of a polymac_aead that the algorithm uses */
} pmp_cipher;

static inline polymac_aead *pmp_cipher_state(pmp_cipher *cipher)
{
    return (polymac_aead *)(void *)cipher->state;
}

/* In constant time. Only the answer is public. */
static inline bool pmp_is_same(const uint8_t *a, const uint8_t *b, size_t size)
{
    uint32_t difference = 0;
    size_t at = 0;
    for (uint32_t words[2]; size - at >= sizeof words[0]; at += sizeof words[0]) {
        memcpy(&words[0], a + at, sizeof words[0]);
        memcpy(&words[1], b + at, sizeof words[1]);
        difference |= words[0] ^ words[1];
    }
    for (; at < size; at++) {
        difference |= a[at] ^ b[at];
    }
    __asm__("" : "+r"(difference)); /* else the compiler could leave the loops early */
    return difference == 0;
}

static inline void pmp_cipher_drop_replaced_key(pmp_cipher_sealed *last)
{
    if (!PMP_LIKELY(!last->key_was_replaced)) {
        memset(last->key, 0, sizeof last->key);
        last->key_was_replaced = false;
    }
}

/* After a running message, a final could vouch for text that it has not covered. */
static inline void pmp_cipher_abandon(pmp_cipher_settings *settings)
{
    settings->is_interrupted |= settings->phase == PMP_CIPHER_RUNNING;
    settings->phase = PMP_CIPHER_IDLE;
    settings->iv_is_loaded = false;
}

/* The iv is fresh, and a running message is abandoned. */
static inline void pmp_cipher_renew(pmp_cipher_settings *settings)
{
    pmp_cipher_abandon(settings);
    settings->iv_is_spent = false;
}

/* A message starts under an iv that needs no check: init has cleared `last`, and copied it there.
 */
static inline int pmp_cipher_use_loaded_iv(pmp_cipher *cipher)
{
    pmp_cipher_settings *settings = &cipher->settings;
    settings->last.iv_size =
        settings->sealing && !cipher->rules.has_one_text ? settings->iv_size : 0;
    settings->phase = PMP_CIPHER_RUNNING;
    settings->iv_is_spent = settings->sealing | !cipher->rules.keeps_iv;
    settings->iv_is_loaded = false;
    return 1;
}

/* A function that returns an int returns 1, or 0 with the cause on the error queue. */

/* cipher.c. Each file calls only those that come before it here. */
void *pmp_cipher_new(const pmp_core *core, const polymac_cipher *algorithm,
                     const pmp_cipher_rules *rules);
OSSL_FUNC_cipher_dupctx_fn pmp_cipher_dup;
OSSL_FUNC_cipher_freectx_fn pmp_cipher_free;
/* Raises a status with advice. */
PMP_COLD int pmp_cipher_fail(const pmp_cipher *cipher, polymac_status status);
PMP_COLD int pmp_cipher_refuse_interrupted(const pmp_cipher *cipher);
/* For an update that has no input, or too little room for its output. */
PMP_COLD int pmp_cipher_odd_update(const pmp_cipher *cipher, const uint8_t *out, size_t *outl,
                                   size_t outsize, const uint8_t *in, size_t inl);

/* cipher_iv.c: the start of a message, and ivs that the caller does not pass whole. */
/* Both need a key and an iv. The first leaves it to the caller to give the library that iv. */
int pmp_cipher_admit(pmp_cipher *cipher);
int pmp_cipher_start(pmp_cipher *cipher);
/* For a context that has no iv yet. Only sealing with `makes_ivs` can succeed. */
PMP_COLD int pmp_cipher_make_iv(pmp_cipher *cipher);
/* The rest is for `makes_ivs`. `size` is (size_t)-1 for the whole iv. */
int pmp_cipher_fix_iv(pmp_cipher *cipher, const uint8_t *start, size_t size);
/* Each starts a message. The first writes the end of the iv and counts on; the second sets it. */
int pmp_cipher_count_iv(pmp_cipher *cipher, uint8_t *end, size_t size);
int pmp_cipher_receive_iv(pmp_cipher *cipher, const uint8_t *end, size_t size);
/* Either, for the first 8 bytes of a record. It only admits the message, and returns its iv or
 * null. */
const uint8_t *pmp_cipher_record_iv(pmp_cipher *cipher, uint8_t *record);

/* cipher_message.c: AAD, text, records and tags. */
OSSL_FUNC_cipher_update_fn pmp_cipher_update;
OSSL_FUNC_cipher_final_fn pmp_cipher_final;
OSSL_FUNC_cipher_cipher_fn pmp_cipher_step;

/* cipher_siv.c: the same with `has_one_text`. */
OSSL_FUNC_cipher_update_fn pmp_siv_update;
OSSL_FUNC_cipher_final_fn pmp_siv_final;
OSSL_FUNC_cipher_cipher_fn pmp_siv_step;

/* cipher_settings.c: init and parameters. */
OSSL_FUNC_cipher_encrypt_init_fn pmp_cipher_encrypt_init;
OSSL_FUNC_cipher_decrypt_init_fn pmp_cipher_decrypt_init;
OSSL_FUNC_cipher_set_ctx_params_fn pmp_cipher_set_ctx_params;
OSSL_FUNC_cipher_get_ctx_params_fn pmp_cipher_get_ctx_params;

#endif
