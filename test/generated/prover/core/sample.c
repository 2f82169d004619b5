#include "sample.h"

void set_input(node *of, const mpz_t number)
{
    if (mpz_cmp(number, of->max) > 0) {
        fail("a node passes its bound");
    }
    of->sample = allocate(sizeof(mpz_t));
    mpz_init_set(of->sample, number);
}

static void work_out_node(node *of)
{
    uint128 operands[MAX_OPERANDS] = {0};
    mpz_t number, unset;
    mpz_inits(number, unset, NULL);
    for (unsigned i = 0; i < of->count && mpz_sgn(unset) == 0; i++) {
        work_out(number, unset, of->operands[i]);
        operands[i] = get_uint128(number);
    }
    if (of->kind == ONES) {
        set_input(of, of->max);
    } else if (of->kind != INPUT && mpz_sgn(unset) == 0) {
        set_uint128(number, compute(of->kind, operands));
        set_input(of, number);
    }
    mpz_clears(number, unset, NULL);
}

void work_out(mpz_t number, mpz_t unset, const value *x)
{
    mpz_set_ui(number, 0);
    mpz_set_ui(unset, 0);
    for (const run *part = x->runs; part < x->runs + x->count; part++) {
        node *of = node_at(part->id);
        if (of->sample == NULL) {
            work_out_node(of);
        }
        for (unsigned i = part->from; i < part->to; i++) {
            if (of->sample == NULL || mpz_tstbit(of->sample, i)) {
                mpz_setbit(of->sample == NULL ? unset : number, part->at + i - part->from);
            }
        }
    }
}
