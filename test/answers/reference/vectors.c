#include "answers/reference/vectors.h"

#include <stdio.h>
#include <string.h>

typedef struct reader {
    vector_visitor *visit;
    void *context;
} reader;

static polymac_keying keying_of(const test_case *line)
{
    const char *word = test_case_word(line, 1);
    polymac_keying keying = POLYMAC_KEYING_NONCE;
    for (; polymac_keying_name(keying) != NULL; keying++) {
        if (strcmp(word, polymac_keying_name(keying)) == 0) {
            return keying;
        }
    }
    if (strcmp(word, "-") != 0) {
        test_case_fail(line, "the keying is unknown");
    }
    return POLYMAC_KEYING_DEFAULT;
}

static void read_case(test_case *line, void *context)
{
    const reader *caller = context;
    vector test = {.line = line,
                   .algorithm = polymac_algorithm_find(test_case_word(line, 0)),
                   .cipher = polymac_cipher_find(test_case_word(line, 0)),
                   .key = test_case_bytes(line, 2),
                   .iv = test_case_bytes(line, 3),
                   .message = test_case_bytes(line, 4),
                   .tag = test_case_bytes(line, 5)};
    if (test.algorithm != NULL) {
        test.keying = keying_of(line);
    } else if (test.cipher != NULL) {
        test.aad = test_case_bytes(line, 1);
        test.ciphertext = line->count > 6 ? test_case_bytes(line, 6) : test.ciphertext;
    } else {
        test_case_fail(line, "the name is unknown");
    }
    caller->visit(&test, caller->context);
}

void vectors_in_file(const char *path, vector_visitor *visit, void *context)
{
    test_for_each_case(path, read_case, &(reader){visit, context});
}

void vectors_for_each(vector_set set, vector_visitor *visit, void *context)
{
    if (set == VECTORS_FROZEN) {
        vectors_in_file(OWN_ANSWERS "/reference/known_answers.txt", visit, context);
        vectors_in_file(OWN_ANSWERS "/ciphers/known_answers.txt", visit, context);
    } else if (set == VECTORS_PUBLISHED) {
        vectors_in_file(OWN_ANSWERS "/reference/published.txt", visit, context);
        vectors_in_file(OWN_ANSWERS "/ciphers/published.txt", visit, context);
    } else if (OUTSIDE_ANSWERS[0] != '\0') {
        vectors_in_file(OUTSIDE_ANSWERS, visit, context);
    } else {
        (void)fprintf(stderr, "skipped: POLYMAC_OUTSIDE_VECTORS is not set\n");
    }
}
