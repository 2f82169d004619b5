#ifndef SUM_WALK_H
#define SUM_WALK_H

#include <stdbool.h>

/* Returns false if it failed, and has then said why. */
typedef bool walk_visitor(const char *name, void *context);

/*
 * Visits the files under a folder, whose entries are sorted by their bytes, or else the file of
 * that name. It goes on after a failure, and then returns false.
 */
bool walk(const char *name, walk_visitor *visit, void *context);

#endif
