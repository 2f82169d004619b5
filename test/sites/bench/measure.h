#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "roster.h"

/*
 * Checks every contender, then times it. Returns nanoseconds for a message, as a row of contenders
 * for each size. The caller frees it.
 */
double *measure(const roster *list, const options *asked);

#endif
