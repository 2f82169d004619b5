/* Nodes and formulas for particular inputs. No proof depends on this. */
#ifndef PROOF_SAMPLE_H
#define PROOF_SAMPLE_H

#include "formula.h"

typedef struct sample {
    /* One of these two. */
    node *node;
    formula *formula;
    struct assumption *assumption;      /* of an input that follows from others */
    struct field *fields;               /* of a node's operands */
    uint64_t words[MAX_WIDTH / 64 + 2]; /* of a node */
    mpz_t element;                      /* of a formula */
    unsigned plan;                      /* the last that took it */
    bool is_free;                       /* a plan takes the node as an input */
} sample;

/* What must be worked out, in order, and the inputs that are free. */
typedef struct plan {
    unsigned id;
    list steps, inputs;
    int64_t cost; /* in operations on nodes */
    bool is_unmodelled;
} plan;

/* Makes these inputs follow from `total`, as `assume` says. */
void derive_inputs(formula *total, const run *inputs, unsigned count);

/* Only the newest plan can be added to. */
plan new_plan(void);
void plan_node(plan *to, node *of);
void plan_value(plan *to, const value *x);
void plan_formula(plan *to, formula *of);
/* The steps of a plan that depend on the nodes of these runs. */
plan dependent_steps(const plan *of, const run *inputs, unsigned count);
void free_plan(plan *done);
/* Fails if the inputs do not meet the assumptions. */
bool carry_out(const plan *steps);

/* For what a plan has taken. */
void set_input(node *of, const mpz_t number);
void get_node(mpz_t out, const node *of);
void get_run(mpz_t out, const run *part); /* without its shift */
void get_value(mpz_t out, const value *x);

#endif
