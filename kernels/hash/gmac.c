#include "hash/gmac.h"

#include "cpu/assembly.h"
#include "hash/stream.h"

/*
 * A whole message of the stream's length: block = the digest XOR AES(block). It leaves the sum as
 * absorb would. If it masks, it copies a short block to the tail, with zeros; else it finds the
 * block there.
 */
typedef struct whole_kernel {
    void (*run)(const pm_ghash_key *key, const void *round_keys, pm_gmac_message *message,
                const uint8_t *data, size_t size, size_t rounds);
    bool masks;
} whole_kernel;

#ifdef PM_ASSEMBLY
#include PM_GENERATED(gmac)

#define KERNEL(width, vector, name, aes_name) {pm_gmac_whole_##width, (vector) == PM_MASKED_VECTOR}
static const whole_kernel by_width[] = {PM_EACH_WIDTH(KERNEL)};
#endif

typedef struct PM_MAY_ALIAS gmac_key {
    union {
        struct {
            pm_hash_key base;
            const pm_ghash_kernel *kernel;
            whole_kernel whole;
        };
        uint8_t line[64]; /* keeps what follows as well aligned as the whole */
    };
    pm_ghash_key parts;
} gmac_key;

typedef struct PM_MAY_ALIAS gmac_state {
    pm_hash_state base;
    uint8_t alignment[12];
    uint8_t sum[PM_GHASH_BLOCK];
} gmac_state;

static void init(pm_hash_key *base, const pm_hash_shape *shape, pm_features features)
{
    (void)shape;
    gmac_key *key = (gmac_key *)base;
    key->kernel = pm_ghash_select(features);
#ifdef PM_ASSEMBLY
    key->whole = by_width[pm_features_width(features, PM_CLMUL256)];
#endif
}

static void set_key(pm_hash_key *base, const uint8_t *bytes)
{
    gmac_key *key = (gmac_key *)base;
    pm_ghash_set_key(key->kernel, &key->parts, bytes);
}

static void wipe(pm_hash_key *base)
{
    pm_wipe(&((gmac_key *)base)->parts, sizeof(pm_ghash_key));
}

static void start(const pm_hash_key *base, pm_hash_state *head)
{
    (void)base;
    head->gather_size = PM_GHASH_BLOCK;
    pm_wipe(((gmac_state *)head)->sum, PM_GHASH_BLOCK);
}

static size_t absorb(pm_hash_key *base, pm_hash_state *head, const uint8_t *data, size_t size)
{
    const gmac_key *key = (gmac_key *)base;
    size_t left = size % PM_GHASH_BLOCK;
    key->kernel->absorb(&key->parts, ((gmac_state *)head)->sum, data, size - left);
    return left;
}

static void finish(pm_hash_key *base, pm_hash_state *head, pm_stream *stream, const uint8_t *pad,
                   uint8_t *tag)
{
    const gmac_key *key = (gmac_key *)base;
    pm_ghash_finish(key->kernel, &key->parts, ((gmac_state *)head)->sum, pm_stream_bytes(stream),
                    stream->size != 0 ? PM_GHASH_BLOCK : 0, stream->length, 0, pad, tag);
}

const pm_hash pm_hash_gmac = {.key_size = sizeof(gmac_key),
                              .state_size = sizeof(gmac_state),
                              .buffer_size = PM_GHASH_BLOCK,
                              .unseen_with = PM_CLMUL,
                              .init = init,
                              .set_key = set_key,
                              .wipe = wipe,
                              .start = start,
                              .restart = start,
                              .absorb = absorb,
                              .finish = finish};

/* ---- A whole message ---- */

static pm_gmac_message *message_in(pm_hash_state *head)
{
    return (pm_gmac_message *)(void *)((gmac_state *)head)->sum;
}

static PM_NOINLINE void sign_with_copied_tail(const gmac_key *key, const pm_aes_key *aes,
                                              pm_gmac_message *message, const uint8_t *data,
                                              size_t size)
{
    const size_t left = size % PM_GHASH_BLOCK;
    pm_stream_short_block(message->tail, data + size - left, left, false);
    key->whole.run(&key->parts, aes->round_keys, message, data, size, (size_t)aes->rounds);
    pm_guard(POLYMAC_OK);
}

void pm_gmac_sign(const pm_hash_key *key, pm_hash_state *state, const uint8_t *data, size_t size,
                  const pm_aes_key *aes, const uint8_t counter[16])
{
    const gmac_key *own = (const gmac_key *)key;
    pm_gmac_message *message = message_in(state);
    message->stream.length = size;
    memcpy(message->block, counter, sizeof message->block);
    if (own->whole.masks || size % PM_GHASH_BLOCK == 0) {
        own->whole.run(&own->parts, aes->round_keys, message, data, size, (size_t)aes->rounds);
    } else {
        sign_with_copied_tail(own, aes, message, data, size);
    }
}

void pm_gmac_take_tag(pm_hash_state *state, uint8_t *tag)
{
    pm_gmac_message *message = message_in(state);
    message->stream.length = 0;
    pm_copy_words_unseen(tag, message->block, sizeof message->block);
    pm_wipe(message->sum, sizeof message->sum);
    pm_wipe(message->tail, sizeof message->tail);
    pm_wipe(message->block, sizeof message->block);
}

void pm_gmac_resume(pm_hash_state *state)
{
    pm_stream *stream = &message_in(state)->stream;
    pm_stream_adopt(stream, (size_t)(stream->length % PM_GHASH_BLOCK)); /* over the tag */
}
