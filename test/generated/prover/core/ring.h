/* Arithmetic modulo a number, or modulo a polynomial over GF(2) of a degree up to 128. */
#ifndef PROOF_RING_H
#define PROOF_RING_H

#include "graph.h"

typedef enum ring_kind {
    INTEGERS,
    /* The same, where a proof takes each product of two variables for a new variable. */
    LINEAR,
    /* Bit i is the coefficient of x^i, and the modulus is irreducible. */
    BINARY,
    /* Modulo x alone: x is 0, and the binary field only supplies random values. */
    BINARY_AT_ZERO
} ring_kind;

typedef struct ring {
    ring_kind kind;
    mpz_t modulus;
    /* For formula.c: the newest formula, and the cuts of each node. */
    struct formula *newest;
    list cuts;
} ring;

typedef enum operation {
    NUMBER,
    VALUE,
    ADD,
    SUBTRACT,
    MULTIPLY,
    INVERT
} operation;

/* The element that a natural number's bits stand for. */
void ring_lift(const ring *in, mpz_t out, const mpz_t number);
void ring_random(const ring *in, mpz_t out);
/* Multiplies by 2^count, or by x^count. */
void ring_shift(const ring *in, mpz_t out, const mpz_t x, unsigned count);
/* From ADD on. INVERT ignores y, and fails if there is no inverse. */
bool ring_operate(const ring *in, operation how, mpz_t out, const mpz_t x, const mpz_t y);

#endif
