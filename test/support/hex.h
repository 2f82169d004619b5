#ifndef TEST_SUPPORT_HEX_H
#define TEST_SUPPORT_HEX_H

#include <stddef.h>
#include <stdint.h>

/* Returns the number of bytes. Aborts unless the text is whole bytes of hex that fit. */
size_t test_from_hex(uint8_t *out, size_t capacity, const char *hex);

#endif
