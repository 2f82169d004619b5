#include "secrets/heap.h"

#include "polymac.h"
#include "support/require.h"

#include <stdbool.h>
#include <string.h>

enum {
    HEAP_SIZE = 32 << 20,
    MAX_BLOCKS = 1 << 17,
    MAX_LARGE = 256,
    HEADER_SIZE = 16 /* holds the block's index */
};

typedef struct block {
    size_t start;
    size_t size;
    bool is_live;
} block;

static _Alignas(64) uint8_t heap[HEAP_SIZE];
static block blocks[MAX_BLOCKS];
static size_t count;
static size_t kept; /* the count at the last rewind */
static size_t large[MAX_LARGE];
static size_t large_count;

static size_t end_of(size_t block_count)
{
    return block_count == 0 ? 0 : blocks[block_count - 1].start + blocks[block_count - 1].size;
}

static block *block_of(const void *memory)
{
    size_t index = 0;
    memcpy(&index, (const uint8_t *)memory - HEADER_SIZE, sizeof index);
    TEST_REQUIRE(index < count && blocks[index].is_live);
    return &blocks[index];
}

void *heap_allocate(size_t size)
{
    size_t start = end_of(count) + HEADER_SIZE;
    size_t rounded = (size + HEADER_SIZE - 1) / HEADER_SIZE * HEADER_SIZE;
    TEST_REQUIRE(count < MAX_BLOCKS && start + rounded <= HEAP_SIZE);
    if (size >= sizeof(polymac_aead)) {
        TEST_REQUIRE(large_count < MAX_LARGE);
        large[large_count++] = count;
    }
    memset(heap + start - HEADER_SIZE, 0xa5, HEADER_SIZE + rounded);
    memcpy(heap + start - HEADER_SIZE, &count, sizeof count);
    blocks[count++] = (block){start, rounded, true};
    return heap + start;
}

void *heap_resize(void *memory, size_t size)
{
    if (memory != NULL && size <= block_of(memory)->size) {
        return memory;
    }
    void *moved = heap_allocate(size);
    if (memory != NULL) {
        memcpy(moved, memory, block_of(memory)->size);
        heap_free(memory);
    }
    return moved;
}

void heap_free(void *memory)
{
    if (memory != NULL) {
        block_of(memory)->is_live = false;
    }
}

void heap_rewind(void)
{
    while (count != 0 && !blocks[count - 1].is_live) {
        count--;
    }
    while (large_count != 0 && large[large_count - 1] >= count) {
        large_count--;
    }
    kept = count;
}

size_t heap_snapshot(uint8_t *out, size_t capacity)
{
    size_t size = end_of(count) - end_of(kept);
    TEST_REQUIRE(size <= capacity);
    memcpy(out, heap + end_of(kept), size);
    for (size_t i = 0; i < large_count && large[i] < kept; i++) {
        const block *old = &blocks[large[i]];
        if (old->is_live) {
            TEST_REQUIRE(old->size <= capacity - size);
            memcpy(out + size, heap + old->start, old->size);
            size += old->size;
        }
    }
    return size;
}
