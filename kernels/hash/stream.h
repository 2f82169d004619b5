/* Feeds a hash from updates of any size, by holding back what it cannot take yet. */
#ifndef PM_HASH_STREAM_H
#define PM_HASH_STREAM_H

#include "hash/hash.h"
#include "util/secret.h"

/* Its bytes follow it: pm_stream_room() of them. */
typedef struct PM_MAY_ALIAS pm_stream {
    size_t size;
    size_t dirty; /* how far the bytes have been written since the last wipe */
} pm_stream;

static inline size_t pm_stream_room(const pm_hash *hash, const pm_hash_shape *shape)
{
    return (hash->buffer_size_for != NULL ? hash->buffer_size_for(shape) : hash->buffer_size) +
           PM_TAIL_PADDING;
}

static inline uint8_t *pm_stream_bytes(pm_stream *stream)
{
    return (uint8_t *)stream + sizeof *stream;
}

static inline void pm_stream_init(pm_stream *stream)
{
    stream->size = 0;
    stream->dirty = 0;
}

static inline void pm_stream_wipe(pm_stream *stream)
{
    pm_wipe(pm_stream_bytes(stream), PM_TAIL_PADDING);
    if (stream->dirty != 0) {
        pm_wipe(pm_stream_bytes(stream) + PM_TAIL_PADDING, stream->dirty);
    }
    pm_stream_init(stream);
}

/* For an update that meets held bytes, or leaves some. */
void pm_stream_hold(pm_stream *stream, const uint8_t *data, size_t size);
void pm_stream_continue(pm_stream *stream, const pm_hash *hash, pm_hash_state *state,
                        const uint8_t *data, size_t size);
/* Gives the hash what it can take of bytes that were held beyond its gather size. */
void pm_stream_release(pm_stream *stream, const pm_hash *hash, pm_hash_state *state);

static inline void pm_stream_pass(pm_stream *stream, const pm_hash *hash, pm_hash_state *state,
                                  const uint8_t *data, size_t size)
{
    size_t left = hash->absorb(state, data, size);
    if (left != 0) {
        pm_stream_hold(stream, data + size - left, left);
    }
}

/* `size` is not 0. */
static inline void pm_stream_update(pm_stream *stream, const pm_hash *hash, pm_hash_state *state,
                                    const uint8_t *data, size_t size)
{
    if (PM_UNLIKELY(stream->size != 0)) {
        pm_stream_continue(stream, hash, state, data, size);
    } else {
        pm_stream_pass(stream, hash, state, data, size);
    }
}

static inline void pm_stream_finish(pm_stream *stream, const pm_hash *hash, pm_hash_state *state,
                                    uint64_t length, const uint8_t *pad, uint8_t *tag)
{
    hash->finish(state, pm_stream_bytes(stream), stream->size, length, pad, tag);
}

#endif
