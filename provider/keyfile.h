/*
 * Reads a key file, for the parameter `keyfile` and for polymac-sum. It knows nothing of OpenSSL.
 *
 * A file of only hex digits and white space, after an optional UTF-8 byte-order mark, is a key in
 * hex. Any other file is the key's bytes.
 */
#ifndef PMP_KEYFILE_H
#define PMP_KEYFILE_H

#include <stdbool.h>
#include <stddef.h>

enum {
    PMP_KEYFILE_MAX_SIZE = 16384
};

typedef struct pmp_keyfile {
    size_t size;
    bool is_hex;
    char cause[96];       /* of a failure: a phrase to follow the file's name, without its bytes */
    unsigned char *bytes; /* on the heap, since a thread's whole stack may be no larger */
} pmp_keyfile;

/* The caller checks the size, and wipes after a success. A failure leaves nothing to wipe. */
bool pmp_keyfile_read(pmp_keyfile *key, const char *path);
/* Also frees the bytes. It may be called again. */
void pmp_keyfile_wipe(pmp_keyfile *key);

#endif
