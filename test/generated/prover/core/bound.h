/* Bounds on whole numbers, where those of their words are too coarse. */
#ifndef PROOF_BOUND_H
#define PROOF_BOUND_H

#include "graph.h"

/* Whether the sum of these runs is shown never to pass `limit`. They may overlap. */
bool at_most(const mpz_t limit, const run *runs, unsigned count);

#endif
