/*
 * Reads files of MAC test vectors, which have one case a line:
 *
 *     name keying key iv message tag
 *
 * The keying is `-` for an algorithm that has no choice. support/cases.h describes the bytes.
 */
#ifndef TEST_REFERENCE_VECTORS_H
#define TEST_REFERENCE_VECTORS_H

#include "polymac.h"
#include "support/cases.h"

#include <stdbool.h>

/*
 * CMake defines these paths for whatever links `test_vectors`:
 *
 * VECTORS_FROZEN     the answers of the Perl reference
 * VECTORS_PUBLISHED  those of RFC 8439, the VMAC draft and the GCM specification
 * VECTORS_OUTSIDE    a folder, which may be absent, with more files of this form
 * VECTORS_BORINGSSL  BoringSSL's cases from that folder. The ctest fixture `boringssl_vectors`
 *                    writes it if they are there.
 */

typedef struct vector {
    const char *path;
    size_t line;
    const char *name;
    const char *keying_name; /* null where there is no choice */
    polymac_keying keying;   /* POLYMAC_KEYING_DEFAULT there */
    test_bytes key;
    test_bytes iv;
    test_bytes message;
    test_bytes tag;
} vector;

/* The case is valid only during the call. */
typedef void vector_visitor(const vector *test, void *context);

/*
 * Visits each case in turn. Returns false if the file does not exist. Any other fault, such as a
 * malformed line or a file with no case, ends the program with a message.
 */
POLYMAC_MUST_CHECK bool vectors_for_each(const char *path, vector_visitor *visit, void *context);

#endif
