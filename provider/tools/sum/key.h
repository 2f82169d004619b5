/* Key files, and the MACs that a list needs. These report their own failures. */
#ifndef SUM_KEY_H
#define SUM_KEY_H

#include "polymac.h"

#include <stdbool.h>

#define DEFAULT_ALGORITHM "CLHASH-128"

typedef struct macs {
    _Alignas(64) polymac_mac of_file;
    polymac_mac of_link;
    polymac_mac of_list; /* list_cover_start() sets its iv */
} macs;

/* Writes a random key to a new file that only its owner can read. */
bool key_create(const char *path);
/* Reads the key that the MACs use. It is wiped at exit. */
bool key_load(const char *path, bool must_be_random, bool warns);

/* All are ready for a message. The result is valid until the next call, and is wiped at exit. */
macs *macs_start(const polymac_algorithm *algorithm);
/* Likewise, a MAC by which a list's text is known again. Its tags are never printed. */
polymac_mac *mac_of_text(void);

#endif
