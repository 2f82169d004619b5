/* AES-GCM as a mode of the AEAD's life cycle. */
#include "cipher/aead.h"
#include "cipher/gcm.h"

_Static_assert(sizeof(pm_gcm) + POLYMAC_AEAD_MAX_IV_SIZE <= PM_AEAD_MODE_ROOM,
               "the state is too large");
_Static_assert(_Alignof(pm_gcm) <= _Alignof(polymac_aead), "the state may be misaligned");

static void init(void *state, pm_features features)
{
    pm_gcm_init(state, features);
}

static void set_key(void *state, const uint8_t *key, size_t size)
{
    pm_gcm_set_key(state, key, size);
}

static void start(void *state, const uint8_t *iv, size_t size)
{
    pm_gcm_start(state, iv, size);
}

static void aad(void *state, const uint8_t *data, size_t size)
{
    pm_gcm_aad(state, data, size);
}

static void text(void *state, bool decrypt, uint8_t *out, const uint8_t *in, size_t size)
{
    pm_gcm_text(state, decrypt, out, in, size);
}

static void finish(void *state, uint8_t tag[POLYMAC_AEAD_TAG_SIZE])
{
    pm_gcm_finish(state, tag);
}

static void reset(void *state)
{
    pm_gcm_reset(state);
}

static void wipe(void *state)
{
    pm_gcm_wipe(state);
}

static void prepare(void *key, pm_features features, const uint8_t *bytes, size_t size)
{
    pm_gcm_init(key, features);
    pm_gcm_set_key(key, bytes, size);
}

static void run(void *state, const pm_aead_message *message, uint8_t tag[POLYMAC_AEAD_TAG_SIZE])
{
    pm_aead_run_steps(&pm_aead_gcm, state, message, tag);
}

static void whole(const void *key, const pm_aead_message *message,
                  uint8_t tag[POLYMAC_AEAD_TAG_SIZE])
{
    _Alignas(64) pm_gcm gcm;
    pm_gcm_borrow_key(&gcm, key, message->text.size);
    run(&gcm, message, tag);
    pm_gcm_wipe_borrowed(&gcm);
}

const pm_aead_mode pm_aead_gcm = {.key_size = sizeof(pm_gcm),
                                  .prepare = prepare,
                                  .whole = whole,
                                  .state_size = sizeof(pm_gcm),
                                  .init = init,
                                  .set_key = set_key,
                                  .start = start,
                                  .aad = aad,
                                  .text = text,
                                  .finish = finish,
                                  .reset = reset,
                                  .run = run,
                                  .wipe = wipe};
