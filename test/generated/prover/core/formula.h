/*
 * Formulas in values, as polynomials over a ring that are evaluated at a random point.
 *
 * Let cut(n, k) be node n without its low k bits. Then bits `from` up to `to` of n are exactly
 * cut(n, from) - 2^(to - from) cut(n, to). A cut is 0 where a bound says so, and cut(n, 0) follows
 * from the operands. Every other cut, and every input, is a variable. A lost carry leaves a
 * variable that does not cancel.
 *
 * In a binary ring XOR adds and CLMUL multiplies. An XOR has no carries, so all its cuts follow.
 */
#ifndef PROOF_FORMULA_H
#define PROOF_FORMULA_H

#include "ring.h"

typedef struct formula {
    ring *ring;
    operation how;
    const value *value;
    struct formula *operands[2], *older;
    mpz_t at_point, slope;
} formula;

formula *formula_of_number(ring *in, const mpz_t number);
formula *formula_of_value(ring *in, const value *x);
formula *formula_of_operation(operation how, formula *x, formula *y);

/* A precondition: these whole new inputs add up to something congruent to `total`. Lowest first. */
void assume(formula *total, const run *inputs, unsigned count);

/* Draws anew the variables of the nodes from `first` on. Older formulas keep their values. */
void redraw(ring *in, uint32_t first);

typedef struct variable {
    node *of;
    unsigned k;
    formula *slope; /* a number */
} variable;

/* The variables of the nodes from `first` on by which the derivative is not 0, newest first. */
list gradient(formula *of, uint32_t first);

/* At the point. In a linear ring, coefficient by coefficient, so its modulus may be any number. */
bool is_zero(formula *of);

#endif
