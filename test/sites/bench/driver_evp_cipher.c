/* Any provider's ChaCha20-Poly1305 through EVP_CIPHER, with the calls that TLS 1.3 makes. */
#include "contender.h"
#include "fatal.h"
#include "providers.h"

#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

enum {
    TAG_SIZE = 16
};

/* The first 12 bytes are those of the known answer, from RFC 8439. */
static const uint8_t aad[AAD_SIZE] = {0x50, 0x51, 0x52, 0x53, 0xc0, 0xc1, 0xc2,
                                      0xc3, 0xc4, 0xc5, 0xc6, 0xc7, 0xc8};

typedef struct state {
    const contender *who;
    const uint8_t *key;
    EVP_CIPHER *cipher;
    EVP_CIPHER_CTX *context;
    struct state *sealer; /* for opening: the default provider's, which makes the tags */
    contender sealer_is;
    uint8_t tags[MAX_BATCH][TAG_SIZE];
} state;

static EVP_CIPHER_CTX *new_context(const state *s, const uint8_t *iv)
{
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    if (context == NULL ||
        !EVP_CipherInit_ex2(context, s->cipher, s->key, iv, !s->who->opening, NULL)) {
        fatal("%s: its provider cannot start it", s->who->label);
    }
    return context;
}

static state *new_state(const contender *who, const uint8_t *key)
{
    state *s = allocate(sizeof *s);
    s->who = who;
    s->key = key;
    s->cipher = EVP_CIPHER_fetch(providers_get(who->backend), CIPHER_NAME, NULL);
    if (s->cipher == NULL) {
        fatal("%s: its provider does not offer it", who->label);
    }
    s->context = new_context(s, NULL);
    return s;
}

static void *open_cipher(const contender *who, const uint8_t *key)
{
    state *s = new_state(who, key);
    if (who->opening) {
        s->sealer_is = (contender){.label = "openssl/" CIPHER_NAME};
        s->sealer = new_state(&s->sealer_is, key);
    }
    return s;
}

/* Sealing writes the tag, and opening checks it. */
static bool process(const state *s, const batch *work, const uint8_t *iv, uint8_t *tag)
{
    const contender *who = s->who;
    EVP_CIPHER_CTX *context = who->calling.new_context ? new_context(s, iv) : s->context;
    OSSL_PARAM params[] = {OSSL_PARAM_octet_string("tag", tag, TAG_SIZE), OSSL_PARAM_END};
    int written = 0;
    bool ok = who->calling.new_context || EVP_CipherInit_ex2(context, NULL, NULL, iv, -1, NULL);
    ok &= !who->opening || EVP_CIPHER_CTX_set_params(context, params);
    ok &= EVP_CipherUpdate(context, NULL, &written, aad, (int)work->aad_size) == 1;
    for (size_t at = 0, size = 0; (size = batch_update_size(work, who, at)) != 0; at += size) {
        ok &= EVP_CipherUpdate(context, work->output + at, &written, work->message + at,
                               (int)size) == 1;
    }
    ok &= EVP_CipherFinal_ex(context, work->output + work->size, &written) == 1;
    ok &= who->opening || EVP_CIPHER_CTX_get_params(context, params);
    if (who->calling.new_context) {
        EVP_CIPHER_CTX_free(context);
    }
    return ok;
}

/* Sealing the message twice gives it back, with the tag that it has as a ciphertext. */
static void prepare_cipher(void *opaque, const batch *work)
{
    state *s = opaque;
    if (!s->who->opening) {
        return;
    }
    batch again = *work;
    again.message = work->output;
    for (size_t i = 0; i < work->count; i++) {
        if (!process(s->sealer, work, batch_fresh(work, i), s->tags[i]) ||
            !process(s->sealer, &again, batch_fresh(work, i), s->tags[i])) {
            fatal("the default provider cannot seal");
        }
    }
}

static bool run_cipher(void *opaque, batch *work)
{
    state *s = opaque;
    bool ok = true;
    for (size_t i = 0; i < work->count; i++) {
        ok &= process(s, work, batch_fresh(work, i), s->tags[i]);
    }
    memcpy(work->tag, s->tags[work->count - 1], TAG_SIZE);
    return ok;
}

static void close_cipher(void *opaque)
{
    for (state *s = opaque; s != NULL;) {
        state *next = s->sealer;
        EVP_CIPHER_CTX_free(s->context);
        EVP_CIPHER_free(s->cipher);
        free(s);
        s = next;
    }
}

const driver driver_evp_cipher = {
    .open = open_cipher, .prepare = prepare_cipher, .run = run_cipher, .close = close_cipher};
