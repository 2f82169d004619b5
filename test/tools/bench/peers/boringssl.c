/* BoringSSL's ciphers, through its EVP_AEAD. */
#include "bench/peers.h"

#include <openssl/aead.h>
#include <stdlib.h>

typedef struct state {
    EVP_AEAD_CTX context;
    const EVP_AEAD *cipher;
    const contender *who;
    const uint8_t *key;
    bool is_siv;
} state;

static bool start(state *s)
{
    return EVP_AEAD_CTX_init(&s->context, s->cipher, s->key, s->who->answer->key_size,
                             POLYMAC_AEAD_TAG_SIZE, NULL);
}

static const EVP_AEAD *cipher_of(const contender *who)
{
    const answer *known = who->answer;
    if (contender_is_siv(who)) {
        return known->key_size == 16 ? EVP_aead_aes_128_gcm_siv() : EVP_aead_aes_256_gcm_siv();
    }
    if (known->name[0] == 'C') {
        return EVP_aead_chacha20_poly1305();
    }
    return known->key_size == 16 ? EVP_aead_aes_128_gcm() : EVP_aead_aes_256_gcm();
}

static void *open_aead(const contender *who, const uint8_t *key)
{
    state *s = malloc(sizeof *s);
    if (s == NULL) {
        return NULL;
    }
    *s = (state){.cipher = cipher_of(who), .who = who, .key = key, .is_siv = contender_is_siv(who)};
    if (!start(s)) {
        free(s);
        return NULL;
    }
    return s;
}

static bool process(const state *s, const batch *work, const uint8_t *iv, uint8_t *tag)
{
    size_t size = POLYMAC_AEAD_TAG_SIZE;
    /* Its GCM-SIV opens only a text that has the tag at its end. */
    if (s->is_siv && s->who->opening) {
        memcpy((uint8_t *)work->message + work->size, tag, size);
        return EVP_AEAD_CTX_open(&s->context, work->output, &size, work->size, iv, s->who->iv_size,
                                 work->message, work->size + size, work->aad, work->aad_size);
    }
    if (s->who->opening) {
        return EVP_AEAD_CTX_open_gather(&s->context, work->output, iv, s->who->iv_size,
                                        work->message, work->size, tag, size, work->aad,
                                        work->aad_size);
    }
    return EVP_AEAD_CTX_seal_scatter(&s->context, work->output, tag, &size, size, iv,
                                     s->who->iv_size, work->message, work->size, NULL, 0, work->aad,
                                     work->aad_size);
}

static bool run_aead(void *opaque, batch *work)
{
    state *s = opaque;
    bool ok = true;
    for (size_t i = 0; ok && i < work->count; i++) {
        if (s->who->calling.new_context) {
            EVP_AEAD_CTX_cleanup(&s->context);
            ok = start(s);
        }
        ok = ok && process(s, work, batch_fresh(work, i), work->tags[i]);
    }
    return ok;
}

static void close_aead(void *opaque)
{
    state *s = opaque;
    EVP_AEAD_CTX_cleanup(&s->context);
    free(s);
}

static const driver calls = {
    .open = open_aead, .run = run_aead, .close = close_aead, .one_update_only = true};

const peer module_peers[] = {{"boringssl", "AES-128-GCM", &calls, false},
                             {"boringssl", "AES-256-GCM", &calls, false},
                             {"boringssl", "AES-128-GCM-SIV", &calls, false},
                             {"boringssl", "AES-256-GCM-SIV", &calls, false},
                             {"boringssl", "ChaCha20-Poly1305", &calls, false},
                             {0}};
