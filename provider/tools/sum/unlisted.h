/* Finds the names that a list lacks. It names every folder, so each is searched by itself. */
#ifndef SUM_UNLISTED_H
#define SUM_UNLISTED_H

#include "walk.h"

#include <stdint.h>

typedef struct listed_folder {
    const char *name;
    const uint8_t *next; /* the entries after its own, which start with all that is under it */
    const uint8_t *end;
    uint64_t seed; /* unknown to those who named the files, so that they cannot slow a search */
} listed_folder;

/* Visits, in order, each name in the folder that has no entry, and all that is under it. */
void unlisted_find(listed_folder folder, const excludes *left_out, walk_visitor *visit,
                   void *context);

#endif
