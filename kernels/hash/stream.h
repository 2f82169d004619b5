/* Feeds a hash from updates of any size, by holding back what it cannot take yet. */
#ifndef PM_HASH_STREAM_H
#define PM_HASH_STREAM_H

#include "hash/hash.h"
#include "util/block.h"
#include "util/registers.h"
#include "util/secret.h"

/* For the bytes that follow a stream. */
static inline size_t pm_stream_room(const pm_hash *hash, const pm_hash_shape *shape)
{
    return (hash->buffer_size_for != NULL ? hash->buffer_size_for(shape) : hash->buffer_size) +
           PM_TAIL_PADDING;
}

/* For a stream that follows the hash's state, as a MAC's does. */
static inline pm_stream *pm_stream_after(const pm_hash *hash, pm_hash_state *state)
{
    return (pm_stream *)(void *)((uint8_t *)state + hash->state_size);
}

static inline void pm_stream_init(pm_stream *stream)
{
    *stream = (pm_stream){0};
}

static inline void pm_stream_restart(pm_stream *stream)
{
    stream->length = 0;
    stream->size = 0;
}

static inline void pm_stream_wipe(pm_stream *stream)
{
    pm_wipe(pm_stream_bytes(stream), PM_TAIL_PADDING);
    if (stream->dirty != 0) {
        pm_wipe(pm_stream_bytes(stream) + PM_TAIL_PADDING, stream->dirty);
    }
    pm_stream_init(stream);
}

/* Makes so many of its bytes the tail, and pads that. */
static inline void pm_stream_adopt(pm_stream *stream, size_t size)
{
    stream->size = (uint32_t)size;
    stream->dirty = stream->dirty > size ? stream->dirty : (uint32_t)size;
    pm_wipe(pm_stream_bytes(stream) + size, PM_TAIL_PADDING);
}

/*
 * `size` is not 0. The padding is written now, so that it has reached the cache when finish reads
 * across it.
 */
static inline void pm_stream_append(pm_stream *stream, const uint8_t *data, size_t size)
{
    uint8_t *end = pm_stream_bytes(stream) + stream->size;
    pm_stream_adopt(stream, stream->size + size);
    pm_copy_unseen(end, data, size);
}

/*
 * Writes 1 to 15 bytes as one block for a kernel, with a mark if asked and then zeros. The caller
 * still owes the guard. As a call of its own, it leaves nothing in a register that a kernel saves.
 */
void pm_stream_short_block(uint8_t block[16], const uint8_t *data, size_t size, bool is_marked);

/* For an update that completes a tail. */
void pm_stream_continue(pm_stream *stream, const pm_hash *hash, pm_hash_key *key,
                        pm_hash_state *state, const uint8_t *data, size_t size);

static inline void pm_stream_pass(pm_stream *stream, const pm_hash *hash, pm_hash_key *key,
                                  pm_hash_state *state, const uint8_t *data, size_t size)
{
    size_t left = size < state->gather_size ? size : hash->absorb(key, state, data, size);
    if (left != 0) {
        pm_stream_append(stream, data + size - left, left);
    }
}

/* `size` is not 0. Only the hash's absorb may leave a secret in a register. */
static inline void pm_stream_update(pm_stream *stream, const pm_hash *hash, pm_hash_key *key,
                                    pm_hash_state *state, const uint8_t *data, size_t size)
{
    stream->length += size;
    if (size < state->gather_size - stream->size) {
        pm_stream_append(stream, data, size);
    } else if (PM_UNLIKELY(stream->size != 0)) {
        pm_stream_continue(stream, hash, key, state, data, size);
    } else {
        pm_stream_pass(stream, hash, key, state, data, size);
    }
}

#endif
