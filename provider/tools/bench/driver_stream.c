/* Our MACs and ciphers through the streaming calls of libpolymac. */
#include "drivers.h"
#include "fatal.h"

#include <stdlib.h>

typedef struct state {
    union {
        polymac_mac mac;
        polymac_aead aead;
    };
    const contender *who;
    const uint8_t *key;
} state;

static bool start(state *s)
{
    const contender *who = s->who;
    polymac_mac_init(&s->mac, who->algorithm, who->backend);
    return polymac_mac_set_keying(&s->mac, who->keying) == POLYMAC_OK &&
           (who->has_one_time_key ||
            polymac_mac_set_key(&s->mac, s->key, who->answer->key_size) == POLYMAC_OK);
}

static void *open_mac(const contender *who, const uint8_t *key)
{
    state *s = allocate(sizeof *s);
    s->who = who;
    s->key = key;
    if (!start(s) || polymac_mac_backend(&s->mac) != who->backend) {
        fatal("%s: cannot start it", who->label);
    }
    return s;
}

static bool run_mac(void *opaque, batch *work)
{
    state *s = opaque;
    const contender *who = s->who;
    bool ok = true;
    for (size_t i = 0; i < work->count; i++) {
        if (who->calling.new_context) {
            polymac_mac_wipe(&s->mac);
            ok &= start(s);
        }
        const uint8_t *fresh = batch_fresh(work, i);
        if (who->iv_size != 0) {
            ok &= polymac_mac_set_iv(&s->mac, fresh, who->iv_size) == POLYMAC_OK;
        } else if (who->has_one_time_key) {
            ok &= polymac_mac_set_key(&s->mac, fresh, who->answer->key_size) == POLYMAC_OK;
        } else {
            ok &= polymac_mac_restart(&s->mac) == POLYMAC_OK;
        }
        for (size_t at = 0, size = 0; (size = batch_update_size(work, who, at)) != 0; at += size) {
            ok &= polymac_mac_update(&s->mac, work->message + at, size) == POLYMAC_OK;
        }
        ok &= polymac_mac_final(&s->mac, work->tag, sizeof work->tag) == POLYMAC_OK;
    }
    return ok;
}

const driver driver_stream = {.open = open_mac, .run = run_mac, .close = free};

static bool start_cipher(state *s)
{
    polymac_aead_init_with(&s->aead, s->who->cipher, s->who->backend);
    return polymac_aead_set_key(&s->aead, s->key, s->who->answer->key_size) == POLYMAC_OK;
}

static void *open_cipher(const contender *who, const uint8_t *key)
{
    state *s = allocate(sizeof *s);
    s->who = who;
    s->key = key;
    if (!start_cipher(s) || polymac_aead_backend(&s->aead) != who->backend) {
        fatal("%s: cannot start it", who->label);
    }
    return s;
}

static bool run_cipher(void *opaque, batch *work)
{
    state *s = opaque;
    const contender *who = s->who;
    polymac_aead *aead = &s->aead;
    bool ok = true;
    for (size_t i = 0; i < work->count; i++) {
        if (who->calling.new_context) {
            polymac_aead_wipe(aead);
            ok &= start_cipher(s);
        }
        ok &= polymac_aead_set_iv(aead, batch_fresh(work, i), who->iv_size) == POLYMAC_OK;
        ok &= polymac_aead_add_aad(aead, work->aad, work->aad_size) == POLYMAC_OK;
        for (size_t at = 0, size = 0; (size = batch_update_size(work, who, at)) != 0; at += size) {
            ok &= (who->opening ? polymac_aead_decrypt : polymac_aead_encrypt)(
                      aead, work->message + at, size, work->output + at) == POLYMAC_OK;
        }
        ok &= (who->opening
                   ? polymac_aead_verify(aead, work->tags[i], sizeof work->tags[i])
                   : polymac_aead_final(aead, work->tags[i], sizeof work->tags[i])) == POLYMAC_OK;
    }
    return ok;
}

const driver driver_stream_cipher = {.open = open_cipher, .run = run_cipher, .close = free};
