/* cmocka, with the headers that it needs first. */
#ifndef TEST_SUPPORT_UNIT_H
#define TEST_SUPPORT_UNIT_H

#include "support/require.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

/* cmocka compares byte by byte, which is slow for a sweep. */
#define assert_same_bytes(a, b, size)                                                              \
    do {                                                                                           \
        if (memcmp(a, b, size) != 0) {                                                             \
            assert_memory_equal(a, b, size);                                                       \
        }                                                                                          \
    } while (0)

#define assert_ok(call) assert_int_equal(call, POLYMAC_OK)

#endif
