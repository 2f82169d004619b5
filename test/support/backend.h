/* The backends that a test runs on. */
#ifndef TEST_SUPPORT_BACKEND_H
#define TEST_SUPPORT_BACKEND_H

#include "polymac.h"
#include "support/require.h"

/*
 * The one that POLYMAC_TEST_BACKEND names, as EACH_BACKEND in CMake sets it, or else the automatic
 * one. If this CPU or build lacks it, the program ends as skipped.
 */
static inline polymac_backend test_backend(void)
{
    const char *name = getenv("POLYMAC_TEST_BACKEND");
    polymac_backend wanted = polymac_backend_find(name);
    if (wanted != POLYMAC_BACKEND_AUTO && polymac_backend_select(wanted) != wanted) {
        printf("skipped: this CPU or build has no %s backend\n", name);
        exit(TEST_SKIPPED);
    }
    return polymac_backend_select(wanted);
}

/* The first backend after `last` that can run here, or POLYMAC_BACKEND_AUTO if there is none. */
static inline polymac_backend test_next_backend(polymac_backend last)
{
    for (unsigned i = (unsigned)last + 1; polymac_backend_name((polymac_backend)i) != NULL; i++) {
        if (polymac_backend_select((polymac_backend)i) == (polymac_backend)i) {
            return (polymac_backend)i;
        }
    }
    return POLYMAC_BACKEND_AUTO;
}

/* For a test that compares backends with each other. */
#define FOR_EACH_BACKEND(backend)                                                                  \
    for (polymac_backend backend = POLYMAC_BACKEND_PORTABLE; (backend) != POLYMAC_BACKEND_AUTO;    \
         (backend) = test_next_backend(backend))

#endif
