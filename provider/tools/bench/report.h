#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "measure.h"

/* Prints what measure() returned, as a table or as CSV, under the conditions of the run. */
void report(const roster *list, const options *asked, const timing *ns);

#endif
