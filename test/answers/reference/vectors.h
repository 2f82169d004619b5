/*
 * Reads known answers, which have one case a line:
 *
 *     mac keying key iv message tag
 *     cipher aad key iv plaintext tag [ciphertext]
 *
 * The keying is `-` for a MAC that has no choice. A cipher's line may have only the start of the
 * tag, and only the end of the ciphertext. support/cases.h describes the bytes.
 */
#ifndef TEST_REFERENCE_VECTORS_H
#define TEST_REFERENCE_VECTORS_H

#include "polymac.h"
#include "support/cases.h"

typedef enum vector_set {
    VECTORS_FROZEN,    /* the answers of the Perl reference */
    VECTORS_PUBLISHED, /* those of the standards */
    VECTORS_OUTSIDE    /* from POLYMAC_OUTSIDE_VECTORS. Without it, the test shows as skipped. */
} vector_set;

typedef struct vector {
    const test_case *line;
    const polymac_algorithm *algorithm; /* null for a cipher */
    const polymac_cipher *cipher;
    polymac_keying keying;
    test_bytes key, iv, aad, message, tag, ciphertext;
} vector;

/* The case is valid only during the call. */
typedef void vector_visitor(const vector *test, void *context);

/* A missing file, a malformed line or a file with no case ends the program with a message. */
void vectors_for_each(vector_set set, vector_visitor *visit, void *context);
void vectors_in_file(const char *path, vector_visitor *visit, void *context);

#endif
