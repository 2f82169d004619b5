/* Matching names without regard to case or locale. */
#ifndef PM_UTIL_NAME_H
#define PM_UTIL_NAME_H

#include <stdbool.h>

static inline int pm_ascii_lower(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static inline bool pm_same_name(const char *a, const char *b)
{
    while (*a != '\0' && pm_ascii_lower(*a) == pm_ascii_lower(*b)) {
        a++;
        b++;
    }
    return *a == '\0' && *b == '\0';
}

#endif
