/*
 * Reads files of MAC test vectors, which have one case a line:
 *
 *     name keying key iv message tag
 *
 * keying   nonce, fixed or raw; `-` for an algorithm that has no choice
 * key, iv, tag   hex; `-` for none
 * message  hex:BYTES; ff:N or 00:N for N such bytes; seq:N, whose byte i is 167i + 13 + i/256
 *
 * Empty lines, and lines that start with `#`, are ignored.
 */
#ifndef TEST_REFERENCE_VECTORS_H
#define TEST_REFERENCE_VECTORS_H

#include "polymac.h"

#include <stdbool.h>

/*
 * CMake defines these paths for whatever links `test_vectors`:
 *
 * VECTORS_FROZEN     the answers of the Perl reference
 * VECTORS_PUBLISHED  those of RFC 8439 and the VMAC draft
 * VECTORS_OUTSIDE    a folder, which may be absent, with macs.txt, authors.txt and carries.txt
 * VECTORS_BORINGSSL  BoringSSL's cases from that folder. The ctest fixture `boringssl_vectors`
 *                    writes it if they are there.
 */

typedef struct vector_bytes {
    const uint8_t *data; /* never null */
    size_t size;
} vector_bytes;

typedef struct vector {
    const char *path;
    size_t line;
    const char *name;
    const char *keying_name; /* null where there is no choice */
    polymac_keying keying;   /* POLYMAC_KEYING_DEFAULT there */
    vector_bytes key;
    vector_bytes iv;
    vector_bytes message;
    vector_bytes tag;
} vector;

/* The case is valid only during the call. */
typedef void vector_visitor(const vector *test, void *context);

/*
 * Visits each case in turn. Returns false if the file does not exist. Any other fault, such as a
 * malformed line or a file with no case, ends the program with a message.
 */
POLYMAC_MUST_CHECK bool vectors_for_each(const char *path, vector_visitor *visit, void *context);

#endif
