#include "hash/stream.h"

enum {
    SHORT_TAIL = 128
};

/* The padding is written now, so that it has reached the cache when finish reads across it. */
static inline void append(pm_stream *stream, const uint8_t *data, size_t size)
{
    uint8_t *end = pm_stream_bytes(stream) + stream->size;
    stream->size += (uint32_t)size;
    if (stream->dirty < stream->size) {
        stream->dirty = stream->size;
    }
    memset(end + size, 0, PM_TAIL_PADDING);
    memcpy(end, data, size);
}

void pm_stream_hold(pm_stream *stream, const uint8_t *data, size_t size)
{
    if (size >= SHORT_TAIL) {
        append(stream, data, size);
        return;
    }
    uint8_t *last_block = pm_stream_bytes(stream) + (size & ~(size_t)15);
    stream->size = (uint32_t)size;
    if (stream->dirty < size) {
        stream->dirty = (uint32_t)size;
    }
    memset(last_block + (size & 15) + 16, 0, 16);
    memset(last_block, 0, PM_TAIL_PADDING);
    pm_copy_in_blocks(pm_stream_bytes(stream), data, size);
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
