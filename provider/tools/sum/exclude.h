/* The patterns of --exclude. */
#ifndef SUM_EXCLUDE_H
#define SUM_EXCLUDE_H

#include <stdbool.h>
#include <stddef.h>

/* Starts as zeros. The caller frees `patterns`. */
typedef struct excludes {
    const char **patterns;
    size_t count;
    size_t room;
} excludes;

/* The pattern is not copied. */
void excludes_add(excludes *set, const char *pattern);
/* Stored lists rely on what this answers, so it never changes. */
bool excludes_match(const excludes *set, const char *name, bool is_folder);

#endif
