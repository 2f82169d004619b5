/* Known answers for every routine of the avx512 and neon backends. */
#ifndef PM_SELECT_SELF_TEST_H
#define PM_SELECT_SELF_TEST_H

#include "cpu/cpu.h"

#include <stdbool.h>

typedef struct pm_trial {
    const char *name;
    /* A checksum of its results, which is the same on every backend. */
    uint64_t (*run)(const void *subject, pm_features features);
    const void *subject;
    pm_features needs; /* without these it reaches no routine that is on probation */
    uint64_t answer;
} pm_trial;

/* Null past the last. */
const pm_trial *pm_trial_at(size_t index);

/* It needs about as much stack as a long update: a table of key powers and a kernel's frame. */
bool pm_self_test(pm_features features);

#endif
