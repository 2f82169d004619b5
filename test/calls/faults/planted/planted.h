/*
 * Faults for the checks to catch. The linker's --wrap puts them round the real functions, in copies
 * of the module and of one fuzz target. POLYMAC_PLANT names the fault that is active.
 */
#ifndef TEST_FAULTS_PLANTED_H
#define TEST_FAULTS_PLANTED_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define WRAPS(function) __typeof__(function) __real_##function, __wrap_##function

static inline bool is_planted(const char *fault)
{
    const char *chosen = getenv("POLYMAC_PLANT");
    return chosen != NULL && strcmp(chosen, fault) == 0;
}

#endif
