/* Feeds a hash from updates of any size, by holding back what it cannot take yet. */
#ifndef PM_HASH_STREAM_H
#define PM_HASH_STREAM_H

#include "hash/hash.h"
#include "util/secret.h"

typedef struct pm_stream {
    size_t size;
    size_t dirty; /* how far the bytes have been written since the last wipe */
    uint8_t bytes[PM_MAX_GRANULE + PM_TAIL_PADDING];
} pm_stream;

static inline void pm_stream_init(pm_stream *stream)
{
    stream->size = 0;
    stream->dirty = 0;
}

static inline void pm_stream_wipe(pm_stream *stream)
{
    pm_wipe(stream->bytes, stream->dirty + PM_TAIL_PADDING);
    pm_stream_init(stream);
}

static inline void pm_stream_hold(pm_stream *stream, const uint8_t *data, size_t size)
{
    memcpy(stream->bytes + stream->size, data, size);
    stream->size += size;
    if (stream->dirty < stream->size) {
        stream->dirty = stream->size;
    }
}

/* `size` is not 0. */
static inline void pm_stream_update(pm_stream *stream, const pm_hash *hash, pm_hash_state *state,
                                    const uint8_t *data, size_t size)
{
    if (stream->size != 0) {
        size_t missing = state->granule - stream->size;
        if (size < missing) {
            pm_stream_hold(stream, data, size);
            return;
        }
        pm_stream_hold(stream, data, missing);
        hash->absorb(state, stream->bytes, stream->size);
        stream->size = 0;
        data += missing;
        size -= missing;
    }
    size_t taken = hash->absorb(state, data, size);
    if (taken != size) {
        pm_stream_hold(stream, data + taken, size - taken);
    }
}

static inline void pm_stream_finish(pm_stream *stream, const pm_hash *hash, pm_hash_state *state,
                                    uint64_t length, const uint8_t *pad, uint8_t *tag)
{
    memset(stream->bytes + stream->size, 0, PM_TAIL_PADDING);
    hash->finish(state, stream->bytes, stream->size, length, pad, tag);
    stream->size = 0;
}

#endif
