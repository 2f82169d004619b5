#include "hash/stream.h"

PM_NOINLINE void pm_stream_short_block(uint8_t block[16], const uint8_t *data, size_t size,
                                       bool is_marked)
{
    pm_store_block(block, is_marked ? pm_load_marked(data, size) : pm_load_short(data, size));
    pm_clear_dead_registers();
}

PM_NOINLINE void pm_stream_continue(pm_stream *stream, const pm_hash *hash, pm_hash_key *key,
                                    pm_hash_state *state, const uint8_t *data, size_t size)
{
    size_t missing = state->gather_size - stream->size;
    pm_stream_append(stream, data, missing);
    size_t taken = missing - hash->absorb(key, state, pm_stream_bytes(stream), stream->size);
    stream->size = 0;
    pm_stream_pass(stream, hash, key, state, data + taken, size - taken);
}
