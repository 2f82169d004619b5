/*
 * Reads files of test vectors, which have one case a line, in fields between blanks. Empty lines,
 * and lines that start with `#`, are ignored. A malformed file ends the program with a message.
 */
#ifndef TEST_SUPPORT_CASES_H
#define TEST_SUPPORT_CASES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    TEST_MAX_FIELDS = 12
};

typedef struct test_bytes {
    const uint8_t *data; /* never null */
    size_t size;
} test_bytes;

typedef struct test_case {
    const char *path;
    size_t line;
    size_t count;
    const char *fields[TEST_MAX_FIELDS];
    test_bytes decoded[TEST_MAX_FIELDS]; /* private */
} test_case;

/* The case, and all that was read from it, are valid only during the call. */
typedef void test_case_visitor(test_case *test, void *context);

void test_for_each_case(const char *path, test_case_visitor *visit, void *context);

const char *test_case_word(const test_case *test, size_t field);
/*
 * A field is hex, with or without `hex:`; `-` for no bytes; ff:N or 00:N for N such bytes; or
 * seq:N, whose byte i is 167i + 13 + i/256. seq1:N is the same from i = 1.
 */
test_bytes test_case_bytes(test_case *test, size_t field);
/* Names the file and the line, and ends the program. */
_Noreturn void test_case_fail(const test_case *test, const char *why);

#endif
