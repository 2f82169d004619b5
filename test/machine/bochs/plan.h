/* Collects trials on the host. */
#ifndef TEST_AVX512_PLAN_H
#define TEST_AVX512_PLAN_H

#include "machine/bochs/trial.h"

trial_span plan_keep(const void *bytes, size_t size);
/*
 * Sets the tag to the portable backend's for the uncut message, and returns it. Describes the
 * trial in a line of standard output.
 */
const uint8_t *plan_add(trial test, const char *origin);
void plan_write(const char *path);

#endif
