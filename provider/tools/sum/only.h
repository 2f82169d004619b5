/* The names to which a check is confined. A leading `./` and a trailing `/` do not count. */
#ifndef SUM_ONLY_H
#define SUM_ONLY_H

#include <stdbool.h>

/* The name is copied. */
void only_add(const char *name);
/* Call it after the last name. Until then, every name is wanted. */
void only_start(void);
bool only_has_started(void);
/* Whether it, or a folder that it is under, was added. */
bool only_wants(const char *name);
/* Complains of each name that only_wants() never met, and is then false. */
bool only_finish(void);

#endif
