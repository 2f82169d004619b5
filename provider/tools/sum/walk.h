#ifndef SUM_WALK_H
#define SUM_WALK_H

#include "exclude.h"

/* An error is an errno, for a folder whose contents cannot be read. */
typedef void walk_visitor(void *context, const char *name, bool is_folder, int error);

/*
 * Visits all that is under a folder, depth first and sorted. It follows no link but the root. A
 * name is its folder's without the slashes at its end, a slash, and its own.
 */
void walk(const char *root, const excludes *left_out, walk_visitor *visit, void *context);

#endif
