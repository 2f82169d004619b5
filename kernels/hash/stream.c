#include "hash/stream.h"

/* The padding is written now, so that it has reached the cache when finish reads across it. */
void pm_stream_hold(pm_stream *stream, const uint8_t *data, size_t size)
{
    uint8_t *end = pm_stream_bytes(stream) + stream->size;
    stream->size += size;
    if (stream->dirty < stream->size) {
        stream->dirty = stream->size;
    }
    memset(end + size, 0, PM_TAIL_PADDING);
    memcpy(end, data, size);
}

PM_NOINLINE void pm_stream_continue(pm_stream *stream, const pm_hash *hash, pm_hash_state *state,
                                    const uint8_t *data, size_t size)
{
    size_t missing = state->gather_size - stream->size;
    if (size < missing) {
        pm_stream_hold(stream, data, size);
        return;
    }
    pm_stream_hold(stream, data, missing);
    hash->absorb(state, pm_stream_bytes(stream), stream->size);
    stream->size = 0;
    pm_stream_pass(stream, hash, state, data + missing, size - missing);
}

void pm_stream_release(pm_stream *stream, const pm_hash *hash, pm_hash_state *state)
{
    uint8_t *bytes = pm_stream_bytes(stream);
    size_t left = hash->absorb(state, bytes, stream->size);
    memmove(bytes, bytes + stream->size - left, left);
    memset(bytes + left, 0, PM_TAIL_PADDING);
    stream->size = left;
}
