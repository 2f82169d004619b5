#ifndef SUM_MAKE_H
#define SUM_MAKE_H

#include "exclude.h"
#include "names_from.h"
#include "polymac.h"

typedef struct make_options {
    const polymac_algorithm *algorithm;
    bool recurses;
    excludes left_out;
} make_options;

/* Prints the list of the names, which end with a null, and then of `more` unless that is null. */
bool make_list(char *const *names, names_from *more, const make_options *options);

#endif
