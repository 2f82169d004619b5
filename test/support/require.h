/* For what a test needs in order to run at all. */
#ifndef TEST_SUPPORT_REQUIRE_H
#define TEST_SUPPORT_REQUIRE_H

#include <stdio.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* The exit status of a program that could test nothing. */
enum {
    TEST_SKIPPED = 77
};

/* Unlike assert(), this is never compiled out. */
#define TEST_REQUIRE(condition)                                                                    \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            (void)fprintf(stderr, "%s:%d: required: %s\n", __FILE__, __LINE__, #condition);        \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

#define REQUIRE_OK(call) TEST_REQUIRE((call) == POLYMAC_OK)

#endif
