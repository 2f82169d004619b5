/* The numbers of nodes for particular inputs, by which an instruction table is tested. */
#ifndef PROOF_SAMPLE_H
#define PROOF_SAMPLE_H

#include "graph.h"

/* Before any node that takes this input is worked out. */
void set_input(node *of, const mpz_t number);

/*
 * The number that x is, and a mask of its bits that rest on an input which was not set. Fails if a
 * node passes its bound.
 */
void work_out(mpz_t number, mpz_t unset, const value *x);

#endif
