/*
 * Directed inputs for a kernel. Each has a number, from which alone it is made.
 *
 * The first ones put every edge into the accumulator at entry, and then solve for every edge at
 * exit. The others mix hard numbers freely.
 */
#ifndef TEST_CARRIES_TRIAL_H
#define TEST_CARRIES_TRIAL_H

#include "arithmetic/carries/kernel.h"

enum {
    /* The suite runs so many of each kernel. */
    TRIAL_COUNT = 256
};

typedef struct trial {
    const field *field;
    const kernel *kernel;
    const pm_kernels *kernels;
} trial;

bool trial_exists(const trial *t);
void trial_draw(const trial *t, uint64_t serial, input *in);
void trial_run(const trial *t, const input *in, output *out);
/* Whether the output is the model's, and within the bound. */
bool trial_is_right(const trial *t, const input *in, const output *out);

#endif
