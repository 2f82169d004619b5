#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "roster.h"

/* Nanoseconds for a message, in the fastest batch and in the median one. */
typedef struct timing {
    double fastest;
    double median;
} timing;

/*
 * Checks every contender, then times it. Returns a row of contenders for each size. The caller
 * frees it.
 */
timing *measure(const roster *list, const options *asked);

#endif
