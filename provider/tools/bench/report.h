#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "measure.h"
#include "options.h"

/* The CPU, with its features if asked, and the OpenSSL that runs on it. */
void report_machine(bool with_features);

/* Prints what measure() returned, as a table or as CSV, under the conditions of the run. */
void report(const roster *list, const options *asked, const timing *ns);

#endif
