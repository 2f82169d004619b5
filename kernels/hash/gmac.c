#include "hash/gmac.h"

#include "cpu/assembly.h"
#include "hash/stream.h"

#ifdef PM_ASSEMBLY
#include PM_GENERATED(gmac)
#endif

typedef struct PM_MAY_ALIAS gmac_key {
    union {
        struct {
            pm_hash_key base;
            const pm_ghash_kernel *kernel;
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
    ((gmac_key *)base)->kernel = pm_ghash_select(features);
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

bool pm_gmac_try_finish(pm_features features, pm_hash_key *base, pm_hash_state *head,
                        const pm_aes_key *aes, const uint8_t counter[16], uint8_t *tag)
{
#ifdef PM_ASSEMBLY
    if ((features & (PM_AESNI | PM_CLMUL)) == (PM_AESNI | PM_CLMUL)) {
        pm_gmac_message *message = (pm_gmac_message *)(void *)((gmac_state *)head)->sum;
        const uint64_t length = message->stream.length;
        pm_stream_restart(&message->stream);
        memcpy(message->counter, counter, sizeof message->counter);
        PM_ON_ONE_BLOCK(pm_gmac_finish)(&((gmac_key *)base)->parts, message, aes->round_keys,
                                        length, (size_t)aes->rounds, tag);
        return true;
    }
#endif
    (void)features, (void)base, (void)head, (void)aes, (void)counter, (void)tag;
    return false;
}

const pm_hash pm_hash_gmac = {.key_size = sizeof(gmac_key),
                              .state_size = sizeof(gmac_state),
                              .buffer_size = PM_GHASH_BLOCK,
                              .init = init,
                              .set_key = set_key,
                              .wipe = wipe,
                              .start = start,
                              .restart = start,
                              .absorb = absorb,
                              .finish = finish};
