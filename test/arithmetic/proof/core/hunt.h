/*
 * What the parts of the search share.
 *
 * Random inputs show most faults, but almost never a rare carry. So the search also picks a carry
 * that the proof could not account for, a *suspect*, and changes the inputs to bring it about.
 */
#ifndef PROOF_HUNT_H
#define PROOF_HUNT_H

#include "sample.h"
#include "search.h"
#include "support/random.h"

/* Word `word` of the key's power `degree` is word `at` of a node. */
typedef struct power_word {
    node *of;
    unsigned at, degree, word;
} power_word;

typedef struct search {
    const claim *claim;
    plan whole;
    finding finding;
    test_random random;
    int64_t effort;

    const value *key; /* the oldest value of a claim modulo a prime, with its mask */
    node *key_input;
    list power_words;
    unsigned only_degree;  /* of the claim, if its power comes from a lower one that is not found */
    unsigned freed_degree; /* of the one power that stands in for the key, or 0 */
    bool frees_powers;

    /* The suspect, and what it depends on. It comes about once its height reaches the goal. */
    variable suspect;
    plan part;
    plan moving; /* the steps of `part` that depend on the inputs that are being changed */
    mpz_t height, goal;

    mpz_t x, y; /* scratch */
} search;

static inline size_t below(search *s, size_t bound)
{
    return test_random_below(&s->random, bound);
}

static inline bool is_over(const search *s)
{
    return s->finding == COUNTEREXAMPLE;
}

/* search.c */
bool work_out(search *s, const plan *steps);
void try_claim(search *s);
void try_suspect(search *s);
/* Random bits, but for one long run of ones or zeros. It overwrites y. */
void draw_run(search *s, mpz_t number, unsigned width);
/* Sets an input to x, modulo the count of its values. It overwrites x and y. */
void set_wrapping(search *s, node *input);

/* climb.c: changes the inputs of `part` towards the goal. */
void chase(search *s);

/* powers.c */
void find_powers(search *s);
void draw_root(search *s);
void try_known_keys(search *s);
/* Plans `part` with some of the key's powers as inputs, and says whether it takes any. */
bool plan_with_free_powers(search *s);
bool are_powers_reduced(const search *s);
/* Sets the key to a root of the power that stands in for it, if there is one. */
bool recover_key(search *s);

#endif
