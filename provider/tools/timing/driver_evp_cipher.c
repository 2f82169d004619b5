/* Any provider's AEAD through EVP_CIPHER, with the calls that TLS 1.3 makes. */
#include "contender.h"
#include "fatal.h"

#include <openssl/evp.h>
#include <stdlib.h>

typedef struct state {
    const contender *who;
    const uint8_t *key;
    EVP_CIPHER *cipher;
    EVP_CIPHER_CTX *context;
    bool keeps_aad; /* OpenSSL's GCM-SIV does, from message to message, until an empty update */
} state;

/* Null on failure. */
static EVP_CIPHER_CTX *new_context(const state *s, const uint8_t *iv)
{
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    if (context == NULL ||
        !EVP_CipherInit_ex2(context, s->cipher, s->key, iv, !s->who->opening, NULL)) {
        EVP_CIPHER_CTX_free(context);
        return NULL;
    }
    return context;
}

static void close_cipher(void *opaque)
{
    state *s = opaque;
    EVP_CIPHER_CTX_free(s->context);
    EVP_CIPHER_free(s->cipher);
    free(s);
}

static void *open_cipher(const contender *who, const uint8_t *key)
{
    state *s = allocate(sizeof *s);
    s->who = who;
    s->key = key;
    s->keeps_aad = contender_is_siv(who) && who->backend == POLYMAC_BACKEND_AUTO;
    s->cipher = EVP_CIPHER_fetch(who->library, who->answer->name, NULL);
    s->context = s->cipher != NULL ? new_context(s, NULL) : NULL;
    if (s->context == NULL) {
        close_cipher(s);
        return NULL;
    }
    return s;
}

/* Sealing writes the tag, and opening checks it. */
static bool process(const state *s, const batch *work, const uint8_t *iv, uint8_t *tag)
{
    const contender *who = s->who;
    EVP_CIPHER_CTX *context = who->calling.new_context ? new_context(s, iv) : s->context;
    if (context == NULL) {
        return false;
    }
    OSSL_PARAM params[] = {OSSL_PARAM_octet_string("tag", tag, POLYMAC_AEAD_TAG_SIZE),
                           OSSL_PARAM_END};
    int written = 0;
    bool ok = who->calling.new_context || EVP_CipherInit_ex2(context, NULL, NULL, iv, -1, NULL);
    ok &= !who->opening || EVP_CIPHER_CTX_set_params(context, params);
    ok &= !s->keeps_aad || EVP_CipherUpdate(context, NULL, &written, work->aad, 0) == 1;
    ok &= EVP_CipherUpdate(context, NULL, &written, work->aad, (int)work->aad_size) == 1;
    size_t at = 0;
    do { /* OpenSSL's GCM-SIV needs an update even for no text */
        size_t size = batch_update_size(work, who, at);
        ok &= EVP_CipherUpdate(context, work->output + at, &written, work->message + at,
                               (int)size) == 1;
        at += size;
    } while (at < work->size);
    ok &= EVP_CipherFinal_ex(context, work->output + work->size, &written) == 1;
    ok &= who->opening || EVP_CIPHER_CTX_get_params(context, params);
    if (who->calling.new_context) {
        EVP_CIPHER_CTX_free(context);
    }
    return ok;
}

static bool run_cipher(void *opaque, batch *work)
{
    state *s = opaque;
    bool ok = true;
    for (size_t i = 0; i < work->count; i++) {
        ok &= process(s, work, batch_fresh(work, i), work->tags[i]);
    }
    return ok;
}

const driver driver_evp_cipher = {.open = open_cipher, .run = run_cipher, .close = close_cipher};
