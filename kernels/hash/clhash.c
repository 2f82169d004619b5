/* CLHASH as a construction. A kernel can stop and resume at any unit, so little is held back. */
#include "hash/clhash.h"

#include "cpu/assembly.h"
#include "util/secret.h"

typedef struct PM_MAY_ALIAS clhash_key {
    union {
        struct {
            pm_hash_key base;
            const pm_clhash_kernel *kernel;
        };
        uint8_t line[64]; /* keeps what follows as well aligned as the whole */
    };
    pm_clhash_key parts;
} clhash_key;

typedef struct PM_MAY_ALIAS clhash_state {
    pm_hash_state base;
    uint32_t used; /* of the current chunk; 0 only at the start of a message */
    uint8_t alignment[8];
    uint8_t sum[16];
} clhash_state;

_Static_assert(sizeof(pm_clhash_key) == PM_CLHASH_KEY_SIZE, "the key is copied whole");

#ifdef PM_ASSEMBLY
#include PM_GENERATED(clhash)

static const pm_clhash_kernel clmul128 = {"clmul128", PM_ON_ONE_BLOCK(pm_clhash_absorb),
                                          PM_ON_ONE_BLOCK(pm_clhash_finish)};
#endif
#ifdef PM_X86_64
static const pm_clhash_kernel clmul256 = {"clmul256", pm_clhash_absorb_256, pm_clhash_finish_128};
#endif

const pm_clhash_kernel *pm_clhash_select(pm_features features)
{
#ifdef PM_X86_64
    if ((features & PM_CLMUL256) != 0) {
        return &clmul256;
    }
#endif
#ifdef PM_ASSEMBLY
    if ((features & PM_CLMUL) != 0) {
        return &clmul128;
    }
#endif
    (void)features;
    return &pm_clhash_portable;
}

static void init(pm_hash_key *base, const pm_hash_shape *shape, pm_features features)
{
    (void)shape;
    ((clhash_key *)base)->kernel = pm_clhash_select(features);
}

static void set_key(pm_hash_key *base, const uint8_t *bytes)
{
    pm_clhash_key *parts = &((clhash_key *)base)->parts;
    memcpy(parts, bytes, sizeof *parts);
    parts->polynomial[15] &= 0x3f;
}

static void wipe(pm_hash_key *base)
{
    pm_wipe(&((clhash_key *)base)->parts, sizeof(pm_clhash_key));
}

static void start(const pm_hash_key *base, pm_hash_state *head)
{
    clhash_state *state = (clhash_state *)head;
    (void)base;
    head->gather_size = PM_CLHASH_UNIT;
    state->used = 0;
    pm_wipe(state->sum, sizeof state->sum);
}

static size_t absorb(pm_hash_key *base, pm_hash_state *head, const uint8_t *data, size_t size)
{
    const clhash_key *key = (clhash_key *)base;
    clhash_state *state = (clhash_state *)head;
    size_t whole = size - size % PM_CLHASH_UNIT;
    key->kernel->absorb(&key->parts, state->sum, data, whole, state->used);
    state->used = (uint32_t)((state->used + whole - 1) % PM_CLHASH_CHUNK + 1);
    return size - whole;
}

static void finish(pm_hash_key *base, pm_hash_state *head, pm_stream *stream, const uint8_t *pad,
                   uint8_t *tag)
{
    const clhash_key *key = (clhash_key *)base;
    if (stream->size != 0) {
        absorb(base, head, pm_stream_bytes(stream), PM_CLHASH_UNIT);
    }
    key->kernel->finish(&key->parts, ((clhash_state *)head)->sum, stream->length, pad, tag);
    start(base, head);
}

const pm_hash pm_hash_clhash = {.key_size = sizeof(clhash_key),
                                .state_size = sizeof(clhash_state),
                                .buffer_size = PM_CLHASH_UNIT,
                                .init = init,
                                .set_key = set_key,
                                .wipe = wipe,
                                .start = start,
                                .restart = start,
                                .absorb = absorb,
                                .finish = finish};
