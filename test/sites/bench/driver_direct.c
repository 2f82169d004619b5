/* Our MACs through libpolymac. */
#include "contender.h"
#include "fatal.h"

#include <stdlib.h>

typedef struct state {
    polymac_mac mac;
    const contender *who;
    const uint8_t *key;
} state;

static bool start(state *s)
{
    const contender *who = s->who;
    polymac_mac_init(&s->mac, who->algorithm, who->backend);
    return polymac_mac_set_keying(&s->mac, who->keying) == POLYMAC_OK &&
           (who->answer->iv_size == 0 ||
            polymac_mac_set_key(&s->mac, s->key, who->answer->key_size) == POLYMAC_OK);
}

static void *open_direct(const contender *who, const uint8_t *key)
{
    state *s = allocate(sizeof *s);
    s->who = who;
    s->key = key;
    if (!start(s) || polymac_mac_backend(&s->mac) != who->backend) {
        fatal("%s: cannot start it", who->label);
    }
    return s;
}

static bool run_direct(void *opaque, batch *work)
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
        if (who->answer->iv_size != 0) {
            ok &= polymac_mac_set_iv(&s->mac, fresh, who->answer->iv_size) == POLYMAC_OK;
        } else {
            ok &= polymac_mac_set_key(&s->mac, fresh, who->answer->key_size) == POLYMAC_OK;
        }
        for (size_t at = 0, size = 0; (size = batch_update_size(work, who, at)) != 0; at += size) {
            ok &= polymac_mac_update(&s->mac, work->message + at, size) == POLYMAC_OK;
        }
        ok &= polymac_mac_final(&s->mac, work->tag, sizeof work->tag) == POLYMAC_OK;
    }
    return ok;
}

const driver driver_direct = {.open = open_direct, .run = run_direct, .close = free};
