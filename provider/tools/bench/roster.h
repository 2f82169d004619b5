/* From the names on the command line to contenders. */
#ifndef BENCH_ROSTER_H
#define BENCH_ROSTER_H

#include "options.h"

/* Those asked for and their baselines, each once. Exits on a mistake. The caller frees it. */
roster *roster_new(const options *asked);

/* Exits unless each gives its known answer, and agrees with another implementation. */
void roster_verify(const roster *list, const plan *asked);

void roster_print_names(void);

#endif
