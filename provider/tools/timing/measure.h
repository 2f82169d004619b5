#ifndef TIMING_MEASURE_H
#define TIMING_MEASURE_H

#include "contender.h"

/* Nanoseconds for a message, in the fastest batch and in the median one. */
typedef struct timing {
    double fastest;
    double median;
} timing;

/* On stderr. A terminal gets one line that is rewritten, and a log a line for each tenth. */
void show_progress(const plan *asked, const char *stage, size_t done, size_t total);

/* Returns a row of contenders for each size. The caller frees it. */
timing *measure(const roster *list, const plan *asked);

#endif
