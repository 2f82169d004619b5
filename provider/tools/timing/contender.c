#include "contender.h"

#include "fatal.h"

#include <strings.h>

/* An algorithm has one answer for each variant, or two if it has two sizes of iv. */
const answer *answer_find(const char *name, const char *variant, size_t iv_size)
{
    const answer *found = NULL;
    for (const answer *known = answers; known->name != NULL; known++) {
        if (strcasecmp(known->name, name) == 0 && strcasecmp(known->variant, variant) == 0 &&
            (found == NULL || known->iv_size == iv_size)) {
            found = known;
        }
    }
    if (found == NULL) {
        fatal("%s has no known answer to be checked against", name);
    }
    return found;
}

void *contender_open(const contender *who, const uint8_t *key)
{
    void *state = who->driver->open(who, key);
    if (state == NULL) {
        fatal("%s cannot start here", who->label);
    }
    return state;
}
