/* The search for inputs that show a claim to be false. No proof depends on this. */
#ifndef PROOF_SEARCH_H
#define PROOF_SEARCH_H

#include "formula.h"

typedef struct claim {
    enum {
        IS_ZERO,   /* formula = 0 */
        IS_WITHIN, /* value <= number */
        IS_RESIDUE /* value = (the least residue of the formula) mod number */
    } says;
    formula *formula;
    const value *value;
    mpz_t number;
} claim;

typedef enum finding {
    NOTHING,
    /* A carry that is not accounted for comes about if the key's powers may be any elements. */
    LOST_CARRY,
    /* The samples are inputs for which the claim is false. */
    COUNTEREXAMPLE
} finding;

/* Gives up after about so many operations. */
finding refute(const claim *wrong, uint64_t effort);

#endif
