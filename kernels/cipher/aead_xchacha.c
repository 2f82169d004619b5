/*
 * XChaCha20-Poly1305 (draft-irtf-cfrg-xchacha-03): ChaCha20-Poly1305 under a key that HChaCha20
 * derives from the iv's first 16 bytes, with a nonce of four zeros and the iv's last 8.
 */
#include "cipher/aead.h"
#include "cipher/aead_chacha.h"
#include "util/bytes.h"
#include "util/registers.h"
#include "util/secret.h"

enum {
    ROW = 16 /* of a ChaCha20 block, which has four */
};

typedef struct PM_MAY_ALIAS xchacha {
    pm_chacha_state inner; /* first, so that the inner mode takes a pointer to the whole */
    uint8_t key[PM_CHACHA20_KEY_SIZE];
} xchacha;

_Static_assert(sizeof(xchacha) + PM_XCHACHA_IV_SIZE <= PM_AEAD_MODE_ROOM, "the state is too large");

static void subtract_row(uint8_t *out, const uint8_t *sum, const uint8_t *input)
{
    for (size_t at = 0; at < ROW; at += 4) {
        pm_store_le32(out + at, pm_load_le32(sum + at) - pm_load_le32(input + at));
    }
}

/*
 * HChaCha20 is the first and last rows of a block, without the addition that ends one. What was
 * added to those rows is public: the constant, and the iv in the place of counter and nonce.
 */
static void derive(pm_features features, const uint8_t *key, const uint8_t *iv, uint8_t *inner_key,
                   uint8_t *nonce)
{
    uint8_t block[PM_CHACHA20_BLOCK_SIZE];
    pm_chacha20_block(features, block, key, pm_load_le32(iv), iv + 4);
    subtract_row(inner_key, block, (const uint8_t *)"expand 32-byte k");
    subtract_row(inner_key + ROW, block + sizeof block - ROW, iv);
    memset(nonce, 0, 4);
    memcpy(nonce + 4, iv + ROW, PM_XCHACHA_IV_SIZE - ROW);
    pm_wipe(block, sizeof block);
    pm_clear_dead_registers();
}

static void whole(const void *key, const pm_aead_message *message,
                  uint8_t tag[POLYMAC_AEAD_TAG_SIZE])
{
    const pm_chacha_key *self = key;
    struct {
        pm_chacha_key key;
        uint8_t nonce[PM_CHACHA20_NONCE_SIZE];
    } inner = {.key.features = self->features};
    pm_aead_message same = *message;
    same.iv = inner.nonce;
    same.iv_size = sizeof inner.nonce;
    derive(self->features, self->bytes, message->iv, inner.key.bytes, inner.nonce);
    pm_aead_chacha.whole(&inner.key, &same, tag);
    pm_wipe(&inner, sizeof inner);
}

static void set_key(void *state, const uint8_t *key, size_t size)
{
    xchacha *self = state;
    (void)size;
    memcpy(self->key, key, sizeof self->key);
}

static void start(void *state, const uint8_t *iv, size_t size)
{
    xchacha *self = state;
    (void)size;
    derive(self->inner.features, self->key, iv, self->inner.key, self->inner.nonce);
}

static void finish(void *state, uint8_t tag[POLYMAC_AEAD_TAG_SIZE])
{
    xchacha *self = state;
    pm_aead_chacha.finish(state, tag);
    pm_wipe(self->inner.key, sizeof self->inner.key);
}

static void reset(void *state)
{
    xchacha *self = state;
    pm_aead_chacha.reset(state);
    pm_wipe(self->inner.key, sizeof self->inner.key);
}

static void wipe(void *state)
{
    xchacha *self = state;
    pm_aead_chacha.wipe(state);
    pm_wipe(self->key, sizeof self->key);
}

static void run(void *state, const pm_aead_message *message, uint8_t tag[POLYMAC_AEAD_TAG_SIZE])
{
    pm_aead_run_steps(&pm_aead_xchacha, state, message, tag);
}

const pm_aead_mode pm_aead_xchacha = {.key_size = sizeof(pm_chacha_key),
                                      .prepare = pm_chacha_prepare,
                                      .whole = whole,
                                      .state_size = sizeof(xchacha),
                                      .init = pm_chacha_init,
                                      .set_key = set_key,
                                      .start = start,
                                      .aad = pm_chacha_aad,
                                      .text = pm_chacha_text,
                                      .finish = finish,
                                      .reset = reset,
                                      .run = run,
                                      .wipe = wipe};
