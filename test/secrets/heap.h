/* An allocator whose freed blocks stay as their owners left them, at repeatable addresses. */
#ifndef TEST_SECRETS_HEAP_H
#define TEST_SECRETS_HEAP_H

#include <stddef.h>
#include <stdint.h>

void *heap_allocate(size_t size);
void *heap_resize(void *memory, size_t size);
void heap_free(void *memory);

/* Takes back the freed blocks above the last live one. The next blocks have the same addresses. */
void heap_rewind(void);
/*
 * Copies every block since the last rewind, freed or not, and each older live one that is large
 * enough for a context. Returns the count of bytes.
 */
size_t heap_snapshot(uint8_t *out, size_t capacity);

#endif
