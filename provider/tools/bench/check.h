#ifndef BENCH_CHECK_H
#define BENCH_CHECK_H

#include "contender.h"

/*
 * Exits unless the contender, called as it will be timed, gives its known answer and agrees with
 * its judge at every size. TLS has no known answer, since its keys are random.
 */
void check_contender(const contender *who, const options *asked);

#endif
