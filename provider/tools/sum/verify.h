#ifndef SUM_VERIFY_H
#define SUM_VERIFY_H

#include "polymac.h"

#include <stdbool.h>

typedef struct verify_options {
    const polymac_algorithm *algorithm; /* null for whichever the list names */
    bool is_quiet;                      /* no line for a file that is OK */
    bool is_silent;                     /* no line for any, and no summary */
    bool ignores_missing;
} verify_options;

/* Checks each list's own tag, and then its files. The paths end with a null. */
bool verify_lists(char *const *paths, const verify_options *options);

#endif
