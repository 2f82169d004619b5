#include "hash/stream.h"

#include "util/block.h"

enum {
    UNIT = 16,
    FEW_UNITS = 8 * UNIT
};

static inline uint8_t *lengthen(pm_stream *stream, size_t size)
{
    uint8_t *end = pm_stream_bytes(stream) + stream->size;
    stream->size += (uint32_t)size;
    if (stream->dirty < stream->size) {
        stream->dirty = stream->size;
    }
    return end;
}

/* The padding is written now, so that it has reached the cache when finish reads across it. */
static inline void append(pm_stream *stream, const uint8_t *data, size_t size)
{
    uint8_t *end = lengthen(stream, size);
    memset(end + size, 0, PM_TAIL_PADDING);
    memcpy(end, data, size);
}

/* A short tail is stored in whole units, which a kernel's loads can take without waiting. */
void pm_stream_hold(pm_stream *stream, const uint8_t *data, size_t size)
{
    if (size >= FEW_UNITS) {
        append(stream, data, size);
        return;
    }
    uint8_t *to = lengthen(stream, size);
    memset(to + size + UNIT, 0, UNIT);
    for (; size >= UNIT; size -= UNIT, data += UNIT, to += UNIT) {
        pm_copy_block(to, data);
    }
    pm_store_block(to, pm_load_short(data, size));
    memset(to + UNIT, 0, UNIT);
}

PM_NOINLINE void pm_stream_continue(pm_stream *stream, const pm_hash *hash, pm_hash_key *key,
                                    pm_hash_state *state, const uint8_t *data, size_t size)
{
    size_t missing = state->gather_size - stream->size;
    if (size < missing) {
        append(stream, data, size);
        return;
    }
    append(stream, data, missing);
    size_t taken = missing - hash->absorb(key, state, pm_stream_bytes(stream), stream->size);
    stream->size = 0;
    pm_stream_pass(stream, hash, key, state, data + taken, size - taken);
}
