#include "answers/reference/vectors.h"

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
    const vector test = {.path = line->path,
                         .line = line->line,
                         .name = test_case_word(line, 0),
                         .keying_name = polymac_keying_name(keying_of(line)),
                         .keying = keying_of(line),
                         .key = test_case_bytes(line, 2),
                         .iv = test_case_bytes(line, 3),
                         .message = test_case_bytes(line, 4),
                         .tag = test_case_bytes(line, 5)};
    caller->visit(&test, caller->context);
}

bool vectors_for_each(const char *path, vector_visitor *visit, void *context)
{
    return test_for_each_case(path, read_case, &(reader){visit, context});
}
