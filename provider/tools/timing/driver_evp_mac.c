/* Any provider's MAC through EVP_MAC. Ours and the default provider's take the same calls. */
#include "contender.h"
#include "fatal.h"

#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

typedef struct state {
    const contender *who;
    const uint8_t *key;
    const char *name;
    EVP_MAC_CTX *context;
    size_t tag_size;
    OSSL_PARAM setup[3]; /* for a new context: what selects the algorithm, then any iv */
    OSSL_PARAM *iv;      /* the end of that list; null if there is no iv */
} state;

static OSSL_PARAM text_param(const char *name, const char *value)
{
    return OSSL_PARAM_construct_utf8_string(name, (char *)value, 0);
}

/* Returns the end of the list. */
static OSSL_PARAM *select_algorithm(state *s)
{
    OSSL_PARAM *next = s->setup;
    if (strcmp(s->name, "GMAC") == 0) {
        *next++ = text_param("cipher", "AES-128-GCM");
    } else if (strcmp(s->name, "SIPHASH") == 0) {
        *next++ = OSSL_PARAM_construct_size_t("size", &s->tag_size);
    } else if (strcmp(s->name, "HMAC-SHA256") == 0) {
        s->name = "HMAC";
        *next++ = text_param("digest", "SHA256");
    } else if (s->who->keying != POLYMAC_KEYING_DEFAULT) {
        *next++ = text_param("keying", polymac_keying_name(s->who->keying));
    }
    return next;
}

static void close_mac(void *opaque)
{
    state *s = opaque;
    EVP_MAC_CTX_free(s->context);
    free(s);
}

static void *open_mac(const contender *who, const uint8_t *key)
{
    state *s = allocate(sizeof *s);
    *s = (state){
        .who = who, .key = key, .name = who->answer->name, .tag_size = who->answer->tag_size};
    OSSL_PARAM *end = select_algorithm(s);
    EVP_MAC *mac = EVP_MAC_fetch(who->library, s->name, NULL);
    s->context = mac != NULL ? EVP_MAC_CTX_new(mac) : NULL;
    EVP_MAC_free(mac);
    if (s->context == NULL || !EVP_MAC_init(s->context, key, who->answer->key_size, s->setup)) {
        close_mac(s);
        return NULL;
    }
    if (who->iv_size != 0) {
        s->iv = end;
        *s->iv = OSSL_PARAM_construct_octet_string("iv", NULL, who->iv_size);
    }
    return s;
}

static bool run_mac(void *opaque, batch *work)
{
    state *s = opaque;
    const contender *who = s->who;
    const bool one_time = who->has_one_time_key;
    const size_t key_size = who->answer->key_size;
    bool ok = true;
    for (size_t i = 0; i < work->count; i++) {
        const uint8_t *fresh = batch_fresh(work, i);
        size_t written = 0;
        if (s->iv != NULL) {
            s->iv->data = (void *)fresh;
        }
        if (who->calling.new_context) {
            ok &= EVP_Q_mac(who->library, s->name, NULL, NULL,
                            s->setup[0].key != NULL ? s->setup : NULL, one_time ? fresh : s->key,
                            key_size, work->message, work->size, work->tag, sizeof work->tag,
                            &written) != NULL;
            continue;
        }
        ok &=
            EVP_MAC_init(s->context, one_time ? fresh : NULL, one_time ? key_size : 0, s->iv) == 1;
        for (size_t at = 0, size = 0; (size = batch_update_size(work, who, at)) != 0; at += size) {
            ok &= EVP_MAC_update(s->context, work->message + at, size) == 1;
        }
        ok &= EVP_MAC_final(s->context, work->tag, &written, sizeof work->tag) == 1;
    }
    return ok;
}

const driver driver_evp_mac = {.open = open_mac, .run = run_mac, .close = close_mac};
