/* What the CLHASH, VMAC and AES tests share. */
#ifndef TEST_PRIMITIVES_COMMON_H
#define TEST_PRIMITIVES_COMMON_H

#include "cpu/cpu.h"
#include "select/select.h"
#include "support/random.h"
#include "support/unit.h"

#include <stdbool.h>
#include <string.h>

/* A test under a feature mask, which it gets from forced_features(). */
#define WITH_FEATURES(test, mask)                                                                  \
    {                                                                                              \
        .name = #test " (" #mask ")", .test_func = (test), .initial_state = &(pm_features)         \
        {                                                                                          \
            mask                                                                                   \
        }                                                                                          \
    }

/* Skips the test if this CPU, or this build, lacks one of its features. */
static inline pm_features forced_features(void **state)
{
    pm_features wanted = *(const pm_features *)*state;
    if ((pm_features_select(POLYMAC_BACKEND_AUTO) & wanted) != wanted) {
        skip();
    }
    return wanted;
}

#endif
