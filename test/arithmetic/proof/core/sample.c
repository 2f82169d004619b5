#include "sample.h"

#include <stdlib.h>
#include <string.h>

/* The inputs are the digits of the least residue, or of the next one if `choice` is 1 and it fits.
 */
typedef struct assumption {
    formula *total;
    node *choice;
    unsigned count;
    run inputs[];
} assumption;

/* A run of an operand, laid out for speed. The last of each says how it `joins` the result. */
typedef struct field {
    const uint64_t *words;
    uint8_t shift, spare, at, joins;
} field;

static sample *sample_of(node *of)
{
    if (of->sample == NULL) {
        of->sample = allocate(sizeof(sample));
        of->sample->node = of;
        memset(of->sample->words, of->kind == ONES ? 0xff : 0, MAX_WIDTH / 8);
    }
    return of->sample;
}

static field *fields_of(const node *of)
{
    size_t count = 1;
    for (unsigned i = 0; i < of->count; i++) {
        count += of->operands[i]->count;
    }
    field *fields = allocate(count * sizeof *fields), *next = fields;
    for (unsigned i = 0; i < of->count; i++) {
        const value *x = of->operands[i];
        for (const run *part = x->runs; part < x->runs + x->count; part++) {
            *next++ =
                (field){node_at(part->id)->sample->words + part->from / 64, part->from % 64,
                        (uint8_t)(RESULT_WIDTH - (part->to - part->from)), (uint8_t)part->at, ONES};
        }
        next[-1].joins = (uint8_t)(i == 0 ? SUM : of->kind);
    }
    return fields;
}

void derive_inputs(formula *total, const run *inputs, unsigned count)
{
    assumption *made = allocate(sizeof *made + count * sizeof(run));
    bits choice;
    mpz_t one;
    mpz_init_set_ui(one, 1);
    new_node(&choice, INPUT, one);
    mpz_clear(one);
    *made = (assumption){total, node_at(parse(&choice)->runs[0].id), count};
    memcpy(made->inputs, inputs, count * sizeof(run));
    for (unsigned i = 0; i < count; i++) {
        sample_of(node_at(inputs[i].id))->assumption = made;
    }
}

/* ---- Plans ---- */

plan new_plan(void)
{
    static unsigned count;
    return (plan){.id = ++count};
}

void free_plan(plan *done)
{
    free(done->steps.items);
    free(done->inputs.items);
}

static bool is_new(const plan *to, sample *step)
{
    const bool was_taken = step->plan == to->id;
    step->plan = to->id;
    return !was_taken;
}

/* One step sets all the inputs of an assumption. */
static void add_step(plan *to, sample *step)
{
    step->plan = to->id;
    for (unsigned i = 0; step->assumption != NULL && i < step->assumption->count; i++) {
        node_at(step->assumption->inputs[i].id)->sample->plan = to->id;
    }
    list_add(&to->steps, step);
    to->cost += step->assumption != NULL ? 10 * step->assumption->count
                : step->formula != NULL  ? 5
                                         : 1;
}

void plan_node(plan *to, node *of)
{
    sample *step = sample_of(of);
    if (!is_new(to, step)) {
        return;
    }
    const assumption *follows = step->assumption;
    if (step->is_free || (of->kind == INPUT && follows == NULL)) {
        list_add(&to->inputs, of);
        return;
    }
    if (follows != NULL) {
        plan_formula(to, follows->total);
        plan_node(to, follows->choice);
    }
    for (unsigned i = 0; i < of->count; i++) {
        plan_value(to, of->operands[i]);
    }
    if (of->kind >= SUM && step->fields == NULL) {
        step->fields = fields_of(of);
    }
    to->is_unmodelled |= of->kind == UNMODELLED;
    if (follows != NULL || of->kind >= SUM) {
        add_step(to, step);
    }
}

void plan_value(plan *to, const value *x)
{
    for (unsigned i = 0; i < x->count; i++) {
        plan_node(to, node_at(x->runs[i].id));
    }
}

void plan_formula(plan *to, formula *of)
{
    if (of->sample == NULL) {
        of->sample = allocate(sizeof(sample));
        of->sample->formula = of;
        mpz_init_set(of->sample->element, of->at_point);
    }
    if (of->how == NUMBER || !is_new(to, of->sample)) {
        return;
    }
    if (of->how == VALUE) {
        plan_value(to, of->value);
    } else {
        plan_formula(to, of->operands[0]);
        plan_formula(to, of->operands[1]);
    }
    add_step(to, of->sample);
}

static bool takes_from(const plan *marked, const value *x)
{
    bool takes = false;
    for (unsigned i = 0; i < x->count && !takes; i++) {
        takes = node_at(x->runs[i].id)->sample->plan == marked->id;
    }
    return takes;
}

static bool depends_on(const plan *marked, const sample *step)
{
    const formula *f = step->formula;
    if (f != NULL) {
        return f->how == VALUE ? takes_from(marked, f->value)
                               : f->operands[0]->sample->plan == marked->id ||
                                     f->operands[1]->sample->plan == marked->id;
    }
    const assumption *follows = step->assumption;
    bool depends = follows != NULL && (follows->total->sample->plan == marked->id ||
                                       follows->choice->sample->plan == marked->id);
    for (unsigned i = 0; i < step->node->count && !depends; i++) {
        depends = takes_from(marked, step->node->operands[i]);
    }
    return depends;
}

plan dependent_steps(const plan *of, const run *inputs, unsigned count)
{
    plan made = new_plan();
    for (unsigned i = 0; i < count; i++) {
        node_at(inputs[i].id)->sample->plan = made.id;
    }
    for (size_t i = 0; i < of->steps.count; i++) {
        sample *step = of->steps.items[i];
        if (depends_on(&made, step)) {
            add_step(&made, step);
        }
    }
    return made;
}

/* ---- Numbers ---- */

void set_input(node *of, const mpz_t number)
{
    sample *input = sample_of(of);
    for (unsigned i = 0; 64 * i < of->width; i++) {
        input->words[i] = mpz_getlimbn(number, i);
    }
}

void get_node(mpz_t out, const node *of)
{
    mpz_t words;
    mpz_set(out, mpz_roinit_n(words, of->sample->words, (of->width + 63) / 64));
}

void get_run(mpz_t out, const run *part)
{
    get_node(out, node_at(part->id));
    mpz_fdiv_r_2exp(out, out, part->to);
    mpz_fdiv_q_2exp(out, out, part->from);
}

void get_value(mpz_t out, const value *x)
{
    mpz_t term;
    mpz_init(term);
    mpz_set_ui(out, 0);
    for (const run *part = x->runs; part < x->runs + x->count; part++) {
        get_run(term, part);
        mpz_mul_2exp(term, term, part->at);
        mpz_add(out, out, term);
    }
    mpz_clear(term);
}

static uint128 combine(kind how, uint128 x, uint128 y)
{
    if (how != CLMUL) {
        return how == SUM       ? x + y
               : how == PRODUCT ? x * y
               : how == XOR     ? x ^ y
               : how == AND     ? x & y
                                : x | y;
    }
    uint128 product = 0;
    for (; y != 0; y >>= 1, x <<= 1) {
        product ^= y & 1 ? x : 0;
    }
    return product;
}

static void work_out_node(sample *step)
{
    uint128 result = 0, operand = 0;
    for (const field *f = step->fields; f->words != NULL; f++) {
        const uint128 above = (uint128)f->words[2] << 64 << 1 << (63 - f->shift);
        const uint128 number = ((uint128)f->words[1] << 64 | f->words[0]) >> f->shift | above;
        operand |= number << f->spare >> f->spare << f->at;
        if (f->joins != ONES) {
            result = combine(f->joins, result, operand);
            operand = 0;
        }
    }
    step->words[0] = (uint64_t)result;
    step->words[1] = (uint64_t)(result >> 64);
}

static bool work_out_formula(sample *step)
{
    const formula *of = step->formula;
    if (of->how != VALUE) {
        return ring_operate(of->ring, of->how, step->element, of->operands[0]->sample->element,
                            of->operands[1]->sample->element);
    }
    get_value(step->element, of->value);
    ring_lift(of->ring, step->element, step->element);
    return true;
}

static bool set_digits(const assumption *of, unsigned moduli)
{
    mpz_t rest, digit;
    mpz_init_set(rest, of->total->sample->element);
    mpz_init(digit);
    mpz_addmul_ui(rest, of->total->ring->modulus, moduli);
    for (unsigned i = of->count; i-- > 0;) {
        node *input = node_at(of->inputs[i].id);
        mpz_fdiv_q_2exp(digit, rest, of->inputs[i].at);
        if (mpz_cmp(digit, input->max) > 0) {
            mpz_set(digit, input->max);
        }
        set_input(input, digit);
        mpz_mul_2exp(digit, digit, of->inputs[i].at);
        mpz_sub(rest, rest, digit);
    }
    const bool fits = mpz_sgn(rest) == 0;
    mpz_clears(rest, digit, NULL);
    return fits;
}

bool carry_out(const plan *steps)
{
    bool is_possible = !steps->is_unmodelled;
    for (size_t i = 0; i < steps->steps.count && is_possible; i++) {
        sample *step = steps->steps.items[i];
        const assumption *follows = step->assumption;
        if (step->formula != NULL) {
            is_possible = work_out_formula(step);
        } else if (follows != NULL) {
            const bool is_raised =
                follows->choice->sample->words[0] != 0 && follows->total->ring->kind < BINARY;
            is_possible = (is_raised && set_digits(follows, 1)) || set_digits(follows, 0);
        } else {
            work_out_node(step);
        }
    }
    return is_possible;
}
