/* libaegis's AEGIS-128X2 as a MAC. Each nonce needs a new state. */
#include "bench/peers.h"

#include <aegis.h>
#include <stdlib.h>

typedef struct state {
    aegis128x2_mac_state mac;
    const contender *who;
    const uint8_t *key;
} state;

static void *open_aegis(const contender *who, const uint8_t *key)
{
    state *s = aegis_init() == 0 ? aligned_alloc(_Alignof(state), sizeof *s) : NULL;
    if (s != NULL) {
        s->who = who;
        s->key = key;
    }
    return s;
}

static bool run_aegis(void *opaque, batch *work)
{
    state *s = opaque;
    int failed = 0;
    for (size_t i = 0; i < work->count; i++) {
        aegis128x2_mac_init(&s->mac, s->key, batch_fresh(work, i));
        for (size_t at = 0, size = 0; (size = batch_update_size(work, s->who, at)) != 0;
             at += size) {
            failed |= aegis128x2_mac_update(&s->mac, work->message + at, size);
        }
        failed |= aegis128x2_mac_final(&s->mac, work->tag, s->who->answer->tag_size);
    }
    return failed == 0;
}

static const driver calls = {.open = open_aegis, .run = run_aegis, .close = free};

const peer module_peers[] = {{"libaegis", "AEGIS-128X2", &calls, true}, {0}};
