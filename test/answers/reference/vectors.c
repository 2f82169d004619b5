#define _POSIX_C_SOURCE 200809L /* getline, strtok_r */

#include "answers/reference/vectors.h"
#include "support/hex.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof(array)[0])

static const char blanks[] = " \t\r\n";

static _Noreturn void give_up(const vector *test, const char *why)
{
    (void)fprintf(stderr, "%s:%zu: %s\n", test->path, test->line, why);
    abort();
}

static const char *next_field(const vector *test, char **rest)
{
    const char *field = strtok_r(NULL, blanks, rest);
    if (field == NULL) {
        give_up(test, "a field is missing");
    }
    return field;
}

static size_t index_of(const vector *test, const char *word, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (strcmp(word, words[i]) == 0) {
            return i;
        }
    }
    give_up(test, "unknown keying");
}

/* Exactly the size, so that a sanitizer sees a read beyond it. */
static uint8_t *allocate(const vector *test, size_t size)
{
    uint8_t *bytes = malloc(size != 0 ? size : 1);
    if (bytes == NULL) {
        give_up(test, "out of memory");
    }
    return bytes;
}

static vector_bytes read_hex(const vector *test, const char *hex)
{
    size_t digits = strcmp(hex, "-") == 0 ? 0 : strlen(hex);
    if (digits % 2 != 0 || strspn(hex, "0123456789abcdefABCDEF") != digits) {
        give_up(test, "a field is not hex");
    }
    uint8_t *bytes = allocate(test, digits / 2);
    test_from_hex(bytes, digits / 2, digits != 0 ? hex : "");
    return (vector_bytes){bytes, digits / 2};
}

static vector_bytes read_message(const vector *test, const char *recipe)
{
    if (strncmp(recipe, "hex:", 4) == 0) {
        return read_hex(test, recipe + 4);
    }
    bool sequence = strncmp(recipe, "seq:", 4) == 0;
    if (!sequence && strncmp(recipe, "ff:", 3) != 0 && strncmp(recipe, "00:", 3) != 0) {
        give_up(test, "the message is none of hex:, seq:, ff: and 00:");
    }
    const char *digits = recipe + (sequence ? 4 : 3);
    if (*digits == '\0' || strspn(digits, "0123456789") != strlen(digits)) {
        give_up(test, "the message's length is not a number");
    }
    size_t size = strtoul(digits, NULL, 10);
    uint8_t *bytes = allocate(test, size);
    memset(bytes, recipe[0] == 'f' ? 0xff : 0, size);
    for (size_t i = 0; sequence && i < size; i++) {
        bytes[i] = (uint8_t)(167 * i + 13 + i / 256);
    }
    return (vector_bytes){bytes, size};
}

/* False for a line without a case. */
static bool read_case(vector *test, char *line)
{
    static const char *const keyings[] = {"-", "nonce", "fixed", "raw"};

    char *rest = NULL;
    test->name = strtok_r(line, blanks, &rest);
    if (test->name == NULL || test->name[0] == '#') {
        return false;
    }
    size_t keying = index_of(test, next_field(test, &rest), keyings, COUNT(keyings));
    test->keying = (polymac_keying)keying;
    test->keying_name = keying != 0 ? keyings[keying] : NULL;
    test->key = read_hex(test, next_field(test, &rest));
    test->iv = read_hex(test, next_field(test, &rest));
    test->message = read_message(test, next_field(test, &rest));
    test->tag = read_hex(test, next_field(test, &rest));
    return true;
}

bool vectors_for_each(const char *path, vector_visitor *visit, void *context)
{
    vector test = {.path = path};
    FILE *file = fopen(path, "r");
    if (file == NULL) {
        if (errno == ENOENT) {
            return false;
        }
        give_up(&test, strerror(errno));
    }
    char *line = NULL;
    size_t capacity = 0;
    bool any = false;
    while (getline(&line, &capacity, file) >= 0) {
        test.line++;
        if (read_case(&test, line)) {
            any = true;
            visit(&test, context);
            free((void *)test.key.data);
            free((void *)test.iv.data);
            free((void *)test.message.data);
            free((void *)test.tag.data);
        }
    }
    free(line);
    if (ferror(file) || fclose(file) != 0 || !any) {
        give_up(&test, "the file cannot be read, or has no case");
    }
    return true;
}
