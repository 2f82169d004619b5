/* AES-GCM as a mode of the AEAD's life cycle. */
#include "cipher/aead.h"
#include "cipher/gcm.h"

_Static_assert(sizeof(pm_gcm) + POLYMAC_AEAD_MAX_IV_SIZE <= PM_AEAD_MODE_ROOM,
               "the state is too large");
_Static_assert(_Alignof(pm_gcm) <= _Alignof(polymac_aead), "the state may be misaligned");

static void init(void *state, pm_features features)
{
    pm_gcm_init(&((pm_gcm *)state)->key, features);
}

static void set_key(void *state, const uint8_t *key, size_t size)
{
    pm_gcm_set_key(&((pm_gcm *)state)->key, key, size);
}

static void start(void *state, const uint8_t *iv, size_t size)
{
    pm_gcm *gcm = state;
    pm_gcm_start(&gcm->key, &gcm->message, iv, size);
}

static void aad(void *state, const uint8_t *data, size_t size)
{
    pm_gcm *gcm = state;
    pm_gcm_aad(&gcm->key, &gcm->message, data, size);
}

static void text(void *state, bool decrypt, uint8_t *out, const uint8_t *in, size_t size)
{
    pm_gcm *gcm = state;
    pm_gcm_text(&gcm->key, &gcm->message, decrypt, out, in, size);
}

static void finish(void *state, uint8_t tag[POLYMAC_AEAD_TAG_SIZE])
{
    pm_gcm *gcm = state;
    pm_gcm_finish(&gcm->key, &gcm->message, tag);
}

static void reset(void *state)
{
    pm_gcm_reset(&((pm_gcm *)state)->message);
}

static void wipe(void *state)
{
    pm_gcm *gcm = state;
    pm_wipe(&gcm->key.tables, sizeof gcm->key.tables);
    pm_wipe(&gcm->message, sizeof gcm->message);
}

static void prepare(void *key, pm_features features, const uint8_t *bytes, size_t size)
{
    pm_gcm_init(key, features);
    pm_gcm_set_key(key, bytes, size);
}

static inline void run_under(const pm_gcm_key *key, pm_gcm_message *state,
                             const pm_aead_message *message, uint8_t *tag)
{
    if (message->iv != NULL) {
        pm_gcm_start(key, state, message->iv, message->iv_size);
    }
    if (message->aad_size != 0) {
        pm_gcm_aad(key, state, message->aad, message->aad_size);
    }
    pm_gcm_finish_with(key, state, &message->text, tag);
}

static void run(void *state, const pm_aead_message *message, uint8_t tag[POLYMAC_AEAD_TAG_SIZE])
{
    pm_gcm *gcm = state;
    run_under(&gcm->key, &gcm->message, message, tag);
}

static void whole(const void *key, const pm_aead_message *message,
                  uint8_t tag[POLYMAC_AEAD_TAG_SIZE])
{
    _Alignas(64) pm_gcm_message state;
    run_under(key, &state, message, tag);
    pm_wipe(state.core.counter, sizeof state.core.counter);
    pm_wipe_blocks(state.core.held, PM_GCM_MAX_VECTOR);
}

const pm_aead_mode pm_aead_gcm = {.key_size = sizeof(pm_gcm_key),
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
