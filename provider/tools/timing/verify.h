/* The checks before a contender is timed. Each gives null, or a fault that lasts until the next. */
#ifndef TIMING_VERIFY_H
#define TIMING_VERIFY_H

#include "contender.h"

const char *verify_known_answer(const contender *timed);
/* Called as it will be timed, it agrees with the judge at every size, and opens no wrong tag. */
const char *verify_against(const contender *who, const contender *judge, const plan *asked);

#endif
