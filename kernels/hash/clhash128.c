/* CLHASH-128 as a construction. A kernel can stop and resume at any run. */
#include "hash/clhash128.h"

#include "cpu/assembly.h"
#include "hash/stream.h"

enum {
    RUN = PM_CLHASH128_RUN,
    CHUNK = PM_CLHASH128_CHUNK
};

typedef struct PM_MAY_ALIAS clhash128_key {
    union {
        struct {
            pm_hash_key base;
            const pm_clhash128_kernel *kernel;
            size_t keyed; /* how many bytes of the run keys are set */
        };
        uint8_t line[64]; /* keeps what follows as well aligned as the whole */
    };
    pm_clhash128_key parts;
} clhash128_key;

typedef struct PM_MAY_ALIAS clhash128_state {
    union {
        struct {
            pm_hash_state base;
            uint32_t used; /* of the current chunk */
            bool has_runs;
        };
        uint8_t line[64];
    };
    pm_clhash128_sums sums;
} clhash128_state;

#ifdef PM_ASSEMBLY
#include PM_GENERATED(clhash)

#define KERNEL(width, vector, name, aes_name)                                                      \
    {name,                                                                                         \
     pm_clhash128_powers_##width,                                                                  \
     pm_clhash128_absorb_##width,                                                                  \
     pm_clhash128_finish_##width,                                                                  \
     pm_clhash128_whole_##width,                                                                   \
     (vector) == PM_MASKED_VECTOR}
static const pm_clhash128_kernel by_width[] = {PM_EACH_WIDTH(KERNEL)};
#endif

_Static_assert(sizeof(clhash128_key) <= PM_MAX_HASH_KEY, "the key is too large");
_Static_assert(offsetof(clhash128_state, sums) + sizeof(pm_clhash128_message) <= PM_MAX_WHOLE_STATE,
               "the message is too large");
_Static_assert(PM_LAZY_KEY_UNIT % RUN == 0, "a short run reads all of its key");

const pm_clhash128_kernel *pm_clhash128_select(pm_features features)
{
#ifdef PM_ASSEMBLY
    if ((features & PM_CLMUL) != 0) {
        return &by_width[pm_features_width(features, PM_CLMUL256)];
    }
#endif
    (void)features;
    return &pm_clhash128_portable;
}

/* ---- The key ---- */

static void init(pm_hash_key *base, const pm_hash_shape *shape, pm_features features)
{
    (void)shape;
    ((clhash128_key *)base)->kernel = pm_clhash128_select(features);
}

static uint8_t *lazy_key(pm_hash_key *base, size_t size)
{
    clhash128_key *key = (clhash128_key *)base;
    key->keyed = size;
    return key->parts.run_keys;
}

static void set_key_end(pm_hash_key *base, const uint8_t *end)
{
    clhash128_key *key = (clhash128_key *)base;
    key->keyed = 0;
    memcpy(key->parts.parity_key, end, RUN);
    memcpy(key->parts.powers[PM_CLHASH128_POWERS - 1], end + RUN, 16);
    if (key->kernel->powers != NULL) {
        key->kernel->powers(&key->parts);
    }
}

static void set_key(pm_hash_key *base, const uint8_t *bytes)
{
    set_key_end(base, bytes + CHUNK);
    memcpy(lazy_key(base, CHUNK), bytes, CHUNK);
}

static void wipe(pm_hash_key *base)
{
    clhash128_key *key = (clhash128_key *)base;
    pm_wipe_table(key->parts.run_keys, key->keyed);
    pm_wipe((uint8_t *)&key->parts + CHUNK, sizeof key->parts - CHUNK);
}

/* ---- A message ---- */

static void start(const pm_hash_key *base, pm_hash_state *head)
{
    clhash128_state *state = (clhash128_state *)head;
    (void)base;
    head->gather_size = RUN;
    state->used = 0;
    state->has_runs = false;
    pm_wipe(state->sums.sum, sizeof state->sums.sum);
}

static void restart(const pm_hash_key *base, pm_hash_state *head)
{
    clhash128_state *state = (clhash128_state *)head;
    if (state->has_runs) {
        pm_wipe_blocks(&state->sums, offsetof(pm_clhash128_sums, sum));
        start(base, head);
    }
}

static size_t absorb(pm_hash_key *base, pm_hash_state *head, const uint8_t *data, size_t size)
{
    const clhash128_key *key = (clhash128_key *)base;
    clhash128_state *state = (clhash128_state *)head;
    const size_t whole = size - size % RUN;
    const size_t used = state->used;
    state->used = (uint32_t)((used + whole) % CHUNK);
    state->has_runs = true;
    key->kernel->absorb(&key->parts, &state->sums, data, whole, used);
    return size - whole;
}

static void finish(pm_hash_key *base, pm_hash_state *head, pm_stream *stream, const uint8_t *pad,
                   uint8_t *tag)
{
    const clhash128_key *key = (clhash128_key *)base;
    uint8_t *tail = pm_stream_bytes(stream);
    if (stream->size != 0) { /* lengthens the padding to a whole run */
        pm_wipe_blocks(tail + (stream->size & ~15U) + PM_TAIL_PADDING, RUN - PM_TAIL_PADDING);
    }
    key->kernel->finish(&key->parts, &((clhash128_state *)head)->sums, tail, stream->length, pad,
                        tag);
    restart(base, head);
}

const pm_hash pm_hash_clhash128 = {.key_size = sizeof(clhash128_key),
                                   .state_size = sizeof(clhash128_state),
                                   .buffer_size = 2 * RUN - 16 - PM_TAIL_PADDING, /* see finish */
                                   .unseen_with = PM_CLMUL,
                                   .init = init,
                                   .set_key = set_key,
                                   .wipe = wipe,
                                   .start = start,
                                   .restart = restart,
                                   .absorb = absorb,
                                   .finish = finish,
                                   .lazy_key_size = CHUNK,
                                   .set_key_end = set_key_end,
                                   .lazy_key = lazy_key};

/* ---- A whole message ---- */

static pm_clhash128_message *message_in(pm_hash_state *head)
{
    return (pm_clhash128_message *)(void *)&((clhash128_state *)head)->sums;
}

/* The tail is written in whole blocks, which the kernel's loads can take without waiting. */
static PM_NOINLINE void sign_with_copied_tail(const clhash128_key *key, const pm_aes_key *aes,
                                              pm_clhash128_message *message, const uint8_t *data,
                                              size_t size)
{
    const uint8_t *tail = data + (size - size % RUN);
    const size_t in_blocks = size % RUN / 16 * 16;
    pm_wipe_blocks(message->tail, RUN);
    if (in_blocks != 0) {
        pm_copy_unseen(message->tail, tail, in_blocks);
    }
    if (size % 16 != 0) {
        pm_stream_short_block(message->tail + in_blocks, tail + in_blocks, size % 16, false);
    }
    key->kernel->whole(&key->parts, aes, message, data, size);
    if (size % 16 != 0) {
        pm_guard(POLYMAC_OK);
    }
}

void pm_clhash128_sign(const pm_hash_key *key, pm_hash_state *state, const uint8_t *data,
                       size_t size, const pm_aes_key aes[2], const uint8_t iv[16])
{
    const clhash128_key *own = (const clhash128_key *)key;
    pm_clhash128_message *message = message_in(state);
    message->stream.length = size;
    memcpy(message->block, iv, sizeof message->block);
    if (own->kernel->masks || size % RUN == 0) {
        own->kernel->whole(&own->parts, aes, message, data, size);
    } else {
        sign_with_copied_tail(own, aes, message, data, size);
    }
}

void pm_clhash128_take_tag(pm_hash_state *state, uint8_t *tag)
{
    pm_clhash128_message *message = message_in(state);
    const uint64_t length = message->stream.length;
    message->stream.length = 0;
    pm_copy_words_unseen(tag, message->block, sizeof message->block);
    pm_wipe(message->block, sizeof message->block);
    if (length % RUN != 0) {
        pm_wipe_blocks(message->tail, RUN);
    }
    if (length >= RUN) {
        pm_wipe(&message->sums, sizeof message->sums);
    }
}

void pm_clhash128_resume(pm_hash_state *state)
{
    clhash128_state *own = (clhash128_state *)state;
    pm_clhash128_message *message = message_in(state);
    pm_stream *stream = &message->stream;
    pm_wipe(message->block, sizeof message->block);
    pm_stream_adopt(stream, (size_t)(stream->length % RUN));
    own->used = (uint32_t)(stream->length % CHUNK) - stream->size;
    own->has_runs = true;
}
