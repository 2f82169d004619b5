/* libsodium's Poly1305. It has no context to reuse. */
#include "bench/peers.h"

#include <sodium.h>

typedef struct state {
    crypto_onetimeauth_poly1305_state mac;
    const contender *who;
} state;

static void *open_sodium(const contender *who, const uint8_t *key)
{
    (void)key;
    state *s = sodium_init() >= 0 ? aligned_alloc(_Alignof(state), sizeof *s) : NULL;
    if (s != NULL) {
        s->who = who;
    }
    return s;
}

static bool run_sodium(void *opaque, batch *work)
{
    state *s = opaque;
    int failed = 0;
    for (size_t i = 0; i < work->count; i++) {
        const uint8_t *key = batch_fresh(work, i);
        if (s->who->calling.chunk == 0) {
            failed |= crypto_onetimeauth_poly1305(work->tag, work->message, work->size, key);
            continue;
        }
        failed |= crypto_onetimeauth_poly1305_init(&s->mac, key);
        for (size_t at = 0, size = 0; (size = batch_update_size(work, s->who, at)) != 0;
             at += size) {
            failed |= crypto_onetimeauth_poly1305_update(&s->mac, work->message + at, size);
        }
        failed |= crypto_onetimeauth_poly1305_final(&s->mac, work->tag);
    }
    return failed == 0;
}

static const driver calls = {
    .open = open_sodium, .run = run_sodium, .close = free, .version = sodium_version_string};

const peer module_peers[] = {{"libsodium", "POLY1305", &calls, true}, {0}};
