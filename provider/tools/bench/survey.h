/* --report: every backend of this CPU, checked and timed, on one page. */
#ifndef BENCH_SURVEY_H
#define BENCH_SURVEY_H

#include "options.h"

/* False if a backend failed. The others are still timed. */
bool survey(const options *asked);

#endif
