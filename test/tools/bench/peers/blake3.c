/* BLAKE3 in its keyed mode, by its authors' C library. It takes no nonce. */
#include "bench/peers.h"

#include <blake3.h>
#include <stdlib.h>

typedef struct state {
    blake3_hasher hasher;
    const contender *who;
    const uint8_t *key;
} state;

static void *open_blake3(const contender *who, const uint8_t *key)
{
    state *s = malloc(sizeof *s);
    if (s != NULL) {
        *s = (state){.who = who, .key = key};
    }
    return s;
}

static bool run_blake3(void *opaque, batch *work)
{
    state *s = opaque;
    for (size_t i = 0; i < work->count; i++) {
        blake3_hasher_init_keyed(&s->hasher, s->key);
        for (size_t at = 0, size = 0; (size = batch_update_size(work, s->who, at)) != 0;
             at += size) {
            blake3_hasher_update(&s->hasher, work->message + at, size);
        }
        blake3_hasher_finalize(&s->hasher, work->tag, s->who->answer->tag_size);
    }
    return true;
}

static const driver calls = {
    .open = open_blake3, .run = run_blake3, .close = free, .version = blake3_version};

const peer module_peers[] = {{"blake3", "BLAKE3", &calls, true}, {0}};
