/* Repeatable test data: Steele, Lea and Flood's SplitMix64. */
#ifndef TEST_SUPPORT_RANDOM_H
#define TEST_SUPPORT_RANDOM_H

#include <stddef.h>
#include <stdint.h>

/* Any value is a good seed: `test_random random = {42};`. */
typedef struct test_random {
    uint64_t state;
} test_random;

uint64_t test_random_next(test_random *random);
/* From 0 to bound - 1. */
size_t test_random_below(test_random *random, size_t bound);
/* The same bytes in either byte order. */
void test_random_fill(test_random *random, void *out, size_t size);

#endif
