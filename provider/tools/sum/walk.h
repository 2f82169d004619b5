#ifndef SUM_WALK_H
#define SUM_WALK_H

#include "exclude.h"

/* An error is an errno, for a folder that was visited but whose contents cannot be read. */
typedef void walk_visitor(void *context, const char *name, bool is_folder, int error);

/* Visits all that is under a folder, in walk_order(). It follows no link but the root. */
void walk(const char *root, const excludes *left_out, walk_visitor *visit, void *context);
/* As strcmp(), but a folder's contents come straight after it. */
int walk_order(const char *a, const char *b);
/* Whether the name starts with the folder's and goes on. */
bool walk_is_under(const char *name, const char *folder);

#endif
