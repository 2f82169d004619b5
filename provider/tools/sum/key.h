/* Key files, and the two MACs that a list needs. These report their own failures. */
#ifndef SUM_KEY_H
#define SUM_KEY_H

#include "polymac.h"

#include <stdbool.h>

enum {
    KEY_SIZE = 32,
    TAG_SIZE = 16
};

typedef struct macs {
    _Alignas(64) polymac_mac of_file;
    polymac_mac of_list;
} macs;

/* Writes a random key in hex to a new file that only its owner can read. */
bool key_create(const char *path);
/* Reads the key that macs_start() uses. It is wiped at exit. */
bool key_load(const char *path);

/* Null unless the name is that of an algorithm with `encrypted` keying. Prints nothing. */
const polymac_algorithm *macs_algorithm(const char *name);
/* Both are ready for a message. The result is valid until the next call, and is wiped at exit. */
macs *macs_start(const polymac_algorithm *algorithm);
/* For calls that cannot fail in this program. Exits if one does. */
void must(polymac_status status);

#endif
