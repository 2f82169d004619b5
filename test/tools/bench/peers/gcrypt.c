/* libgcrypt's Poly1305. */
#include "bench/peers.h"

#include <gcrypt.h>

typedef struct state {
    const contender *who;
    gcry_mac_hd_t handle;
} state;

/* This call also initialises the library. */
static const char *version(void)
{
    return gcry_check_version(NULL);
}

static gcry_error_t new_handle(state *s)
{
    return gcry_mac_open(&s->handle, GCRY_MAC_POLY1305, 0, NULL);
}

static void *open_gcrypt(const contender *who, const uint8_t *key)
{
    (void)key;
    version();
    state *s = malloc(sizeof *s);
    if (s == NULL || new_handle(s) != 0) {
        free(s);
        return NULL;
    }
    s->who = who;
    return s;
}

static bool run_gcrypt(void *opaque, batch *work)
{
    state *s = opaque;
    gcry_error_t failed = 0;
    for (size_t i = 0; i < work->count; i++) {
        if (s->who->calling.new_context) {
            gcry_mac_close(s->handle);
            if (new_handle(s) != 0) {
                return false;
            }
        }
        failed |= gcry_mac_setkey(s->handle, batch_fresh(work, i), s->who->answer->key_size);
        for (size_t at = 0, size = 0; (size = batch_update_size(work, s->who, at)) != 0;
             at += size) {
            failed |= gcry_mac_write(s->handle, work->message + at, size);
        }
        size_t tag_size = s->who->answer->tag_size;
        failed |= gcry_mac_read(s->handle, work->tag, &tag_size);
    }
    return failed == 0;
}

static void close_gcrypt(void *opaque)
{
    state *s = opaque;
    gcry_mac_close(s->handle);
    free(s);
}

static const driver calls = {
    .open = open_gcrypt, .run = run_gcrypt, .close = close_gcrypt, .version = version};

const peer module_peers[] = {{"libgcrypt", "POLY1305", &calls, true}, {0}};
