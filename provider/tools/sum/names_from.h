/* The names of --files-from. */
#ifndef SUM_NAMES_FROM_H
#define SUM_NAMES_FROM_H

#include <stdbool.h>
#include <stdio.h>

typedef struct names_from {
    FILE *file;
    const char *path;
    char separator;
    bool has_failed; /* which has then been reported */
} names_from;

/* `-` is the standard input. Exits if the file cannot be opened. */
names_from names_open(const char *path, char separator);
/* Valid until the next call, and never `-`. At the end it closes the file, and returns null. */
const char *names_next(names_from *from);

#endif
