/* Threads that run one batch at the same moment, each with contexts and buffers of its own. */
#ifndef TIMING_CREW_H
#define TIMING_CREW_H

#include "contender.h"

typedef struct crew crew;

/* The calling thread is the first member. The contenders' providers must be loaded. */
crew *crew_start(const roster *list, const plan *asked);
/* Nanoseconds from the first member's start to the last one's end. */
double crew_time_batch(crew *team, size_t contender_index, size_t size, size_t count);
void crew_stop(crew *team);

double now_ns(void);

#endif
