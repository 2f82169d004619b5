/* Our MACs and ciphers through libpolymac, in one call under a prepared key. */
#include "drivers.h"
#include "fatal.h"

#include <stdlib.h>

typedef struct state {
    union {
        polymac_key mac;
        polymac_cipher_key cipher;
    };
    const contender *who;
    const uint8_t *key;
} state;

static bool prepare(state *s)
{
    const contender *who = s->who;
    size_t size = who->answer->key_size;
    if (who->cipher != NULL) {
        return polymac_cipher_key_init(&s->cipher, who->cipher, s->key, size, who->backend) ==
               POLYMAC_OK;
    }
    return polymac_key_init(&s->mac, who->algorithm, who->keying, s->key, size, who->backend) ==
           POLYMAC_OK;
}

static void *open_direct(const contender *who, const uint8_t *key)
{
    state *s = allocate(sizeof *s);
    s->who = who;
    s->key = key;
    if (!who->has_one_time_key && !prepare(s)) {
        free(s);
        return NULL;
    }
    return s;
}

static bool run_mac(void *opaque, batch *work)
{
    state *s = opaque;
    const contender *who = s->who;
    bool ok = true;
    for (size_t i = 0; i < work->count; i++) {
        const uint8_t *fresh = batch_fresh(work, i);
        if (who->has_one_time_key) {
            ok &= polymac_sign(who->algorithm, fresh, who->answer->key_size, NULL, 0, work->message,
                               work->size, work->tag, sizeof work->tag) == POLYMAC_OK;
            continue;
        }
        if (who->calling.new_context) {
            polymac_key_wipe(&s->mac);
            ok &= prepare(s);
        }
        ok &= polymac_key_sign(&s->mac, fresh, who->iv_size, work->message, work->size, work->tag,
                               sizeof work->tag) == POLYMAC_OK;
    }
    return ok;
}

static bool run_cipher(void *opaque, batch *work)
{
    state *s = opaque;
    const contender *who = s->who;
    bool ok = true;
    for (size_t i = 0; i < work->count; i++) {
        if (who->calling.new_context) {
            polymac_cipher_key_wipe(&s->cipher);
            ok &= prepare(s);
        }
        const uint8_t *iv = batch_fresh(work, i);
        ok &=
            (who->opening
                 ? polymac_cipher_key_open(&s->cipher, iv, who->iv_size, work->aad, work->aad_size,
                                           work->message, work->size, work->output, work->tags[i],
                                           sizeof work->tags[i])
                 : polymac_cipher_key_seal(&s->cipher, iv, who->iv_size, work->aad, work->aad_size,
                                           work->message, work->size, work->output, work->tags[i],
                                           sizeof work->tags[i])) == POLYMAC_OK;
    }
    return ok;
}

const driver driver_direct = {.open = open_direct, .run = run_mac, .close = free};
const driver driver_direct_cipher = {.open = open_direct, .run = run_cipher, .close = free};
