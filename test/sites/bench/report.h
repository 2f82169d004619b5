#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "roster.h"

/* Prints what measure() returned, as a table or as CSV, under the conditions of the run. */
void report(const roster *list, const options *asked, const double *ns);

#endif
