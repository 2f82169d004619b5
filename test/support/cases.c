#define _POSIX_C_SOURCE 200809L /* getline, strtok_r */

#include "support/cases.h"

#include "support/hex.h"
#include "support/require.h"

#include <errno.h>
#include <string.h>

void test_case_fail(const test_case *test, const char *why)
{
    (void)fprintf(stderr, "%s:%zu: %s\n", test->path, test->line, why);
    exit(EXIT_FAILURE);
}

const char *test_case_word(const test_case *test, size_t field)
{
    if (field >= test->count) {
        test_case_fail(test, "a field is missing");
    }
    return test->fields[field];
}

/* Exactly the size, so that a sanitizer sees a read beyond it. */
static uint8_t *allocate(size_t size)
{
    uint8_t *bytes = malloc(size != 0 ? size : 1);
    TEST_REQUIRE(bytes != NULL);
    return bytes;
}

static test_bytes from_hex(const test_case *test, const char *hex)
{
    size_t digits = strlen(hex);
    if (digits % 2 != 0 || strspn(hex, "0123456789abcdefABCDEF") != digits) {
        test_case_fail(test, "a field is not hex");
    }
    uint8_t *bytes = allocate(digits / 2);
    return (test_bytes){bytes, test_from_hex(bytes, digits / 2, hex)};
}

static test_bytes decode(const test_case *test, const char *word)
{
    const char *colon = strchr(word, ':');
    if (colon == NULL || strncmp(word, "hex:", 4) == 0) {
        const char *hex = colon != NULL ? colon + 1 : word;
        return from_hex(test, strcmp(hex, "-") != 0 ? hex : "");
    }
    size_t first = strncmp(word, "seq1:", 5) == 0;
    bool sequence = first != 0 || strncmp(word, "seq:", 4) == 0;
    if (!sequence && strncmp(word, "ff:", 3) != 0 && strncmp(word, "00:", 3) != 0) {
        test_case_fail(test, "a field is none of hex:, seq:, seq1:, ff: and 00:");
    }
    char *end = NULL;
    size_t size = strtoul(colon + 1, &end, 10);
    if (end == colon + 1 || *end != '\0') {
        test_case_fail(test, "a length is not a number");
    }
    uint8_t *bytes = allocate(size);
    memset(bytes, word[0] == 'f' ? 0xff : 0, size);
    for (size_t i = 0; sequence && i < size; i++) {
        bytes[i] = (uint8_t)(167 * (first + i) + 13 + (first + i) / 256);
    }
    return (test_bytes){bytes, size};
}

test_bytes test_case_bytes(test_case *test, size_t field)
{
    const char *word = test_case_word(test, field);
    if (test->decoded[field].data == NULL) {
        test->decoded[field] = decode(test, word);
    }
    return test->decoded[field];
}

/* False for a line without a case. */
static bool split(test_case *test, char *line)
{
    static const char blanks[] = " \t\r\n";
    char *rest = NULL;
    test->count = 0;
    for (char *word = strtok_r(line, blanks, &rest); word != NULL && word[0] != '#';
         word = strtok_r(NULL, blanks, &rest)) {
        if (test->count == TEST_MAX_FIELDS) {
            test_case_fail(test, "there are too many fields");
        }
        test->fields[test->count++] = word;
    }
    return test->count != 0;
}

void test_for_each_case(const char *path, test_case_visitor *visit, void *context)
{
    test_case test = {.path = path};
    FILE *file = fopen(path, "r");
    if (file == NULL) {
        test_case_fail(&test, strerror(errno));
    }
    char *line = NULL;
    size_t capacity = 0;
    bool any = false;
    while (getline(&line, &capacity, file) >= 0) {
        test.line++;
        if (split(&test, line)) {
            any = true;
            visit(&test, context);
        }
        for (size_t i = 0; i < test.count; i++) {
            free((void *)test.decoded[i].data);
            test.decoded[i].data = NULL;
        }
    }
    free(line);
    if (ferror(file) || fclose(file) != 0 || !any) {
        test_case_fail(&test, "the file cannot be read, or has no case");
    }
}
