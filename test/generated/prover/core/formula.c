#include "formula.h"

#include "bound.h"

/* How a cut follows from the operands: as their SUM, PRODUCT or XOR. A variable has INPUT. */
typedef struct cut {
    struct cut *next;
    unsigned k, count;
    kind rule;
    mpz_t at_point, slope;
} cut;

static void evaluate(ring *in, mpz_t out, const value *x, unsigned k);

/* The costly bound is tried only where nothing takes the bits from k on. */
static bool fits(const node *of, unsigned k)
{
    mpz_t limit;
    mpz_init(limit);
    set_ones(limit, k);
    const bool holds = !(of->starts >> k & 1) && at_most(limit, &(run){of->id, 0, of->width, 0}, 1);
    mpz_clear(limit);
    return holds;
}

static void choose_rule(const ring *in, const node *of, cut *made)
{
    made->rule = INPUT;
    made->count = of->count;
    if (in->kind >= BINARY) {
        made->rule = of->kind == XOR ? XOR : of->kind == CLMUL && made->k == 0 ? PRODUCT : INPUT;
    } else if (of->kind != SUM && of->kind != PRODUCT) {
        return;
    } else if (made->k > 0) {
        made->rule = fits(of, made->k) ? SUM : INPUT;
        made->count = 0;
    } else if (of->kind == SUM || in->kind != LINEAR || is_constant(of->operands[0]) ||
               is_constant(of->operands[1])) {
        made->rule = of->kind;
    }
}

static cut *cuts_of(const ring *in, uint32_t id)
{
    return id < in->cuts.count ? in->cuts.items[id] : NULL;
}

static cut *cut_of(ring *in, uint32_t id, unsigned k)
{
    for (cut *known = cuts_of(in, id); known != NULL; known = known->next) {
        if (known->k == k) {
            return known;
        }
    }
    while (in->cuts.count <= id) {
        list_add(&in->cuts, NULL);
    }
    cut *made = allocate(sizeof *made);
    *made = (cut){.next = in->cuts.items[id], .k = k};
    in->cuts.items[id] = made;

    const node *of = node_at(id);
    mpz_t operand;
    mpz_inits(made->at_point, made->slope, operand, NULL);
    choose_rule(in, of, made);
    if (made->rule == INPUT) {
        ring_random(in, made->at_point);
    }
    for (unsigned i = 0; i < made->count && made->rule != INPUT; i++) {
        evaluate(in, operand, of->operands[i], k);
        ring_operate(in, made->rule == PRODUCT && i > 0 ? MULTIPLY : ADD, made->at_point,
                     made->at_point, operand);
    }
    mpz_clear(operand);
    return made;
}

/* What is left of a run when its value loses the low k bits. It may be empty. */
static run without_low_bits(run part, unsigned k)
{
    part.from += part.at < k ? k - part.at : 0;
    part.at = part.at < k ? 0 : part.at - k;
    return part;
}

/* Of x without its low k bits. */
static void evaluate(ring *in, mpz_t out, const value *x, unsigned k)
{
    mpz_t term;
    mpz_init(term);
    mpz_set_ui(out, 0);
    for (unsigned i = 0; i < x->count; i++) {
        const run part = without_low_bits(x->runs[i], k);
        if (part.from >= part.to) {
            continue;
        }
        mpz_set_ui(term, 0);
        if (part.id == 0) {
            set_ones(term, part.to - part.from);
            ring_lift(in, term, term);
        } else {
            if (part.to < node_at(part.id)->width) {
                ring_shift(in, term, cut_of(in, part.id, part.to)->at_point, part.to - part.from);
            }
            ring_operate(in, SUBTRACT, term, cut_of(in, part.id, part.from)->at_point, term);
        }
        ring_shift(in, term, term, part.at);
        ring_operate(in, ADD, out, out, term);
    }
    mpz_clear(term);
}

/* ---- Formulas ---- */

static formula *new_formula(ring *in, operation how)
{
    formula *made = allocate(sizeof *made);
    *made = (formula){.ring = in, .how = how, .older = in->newest};
    mpz_inits(made->at_point, made->slope, NULL);
    return in->newest = made;
}

formula *formula_of_number(ring *in, const mpz_t number)
{
    formula *made = new_formula(in, NUMBER);
    ring_lift(in, made->at_point, number);
    return made;
}

formula *formula_of_value(ring *in, const value *x)
{
    formula *made = new_formula(in, VALUE);
    made->value = x;
    evaluate(in, made->at_point, x, 0);
    return made;
}

formula *formula_of_operation(operation how, formula *x, formula *y)
{
    if (x->ring != y->ring) {
        fail("the operands are of two rings");
    }
    formula *made = new_formula(x->ring, x->how == NUMBER && y->how == NUMBER ? NUMBER : how);
    made->operands[0] = x;
    made->operands[1] = y;
    if (!ring_operate(x->ring, how, made->at_point, x->at_point, y->at_point)) {
        fail("there is no inverse");
    }
    return made;
}

void assume(formula *total, const run *inputs, unsigned count)
{
    ring *in = total->ring;
    mpz_t rest, term;
    mpz_init_set(rest, total->at_point);
    mpz_init(term);
    for (unsigned i = count; i-- > 0;) {
        const node *of = node_at(inputs[i].id);
        if (of->kind != INPUT || inputs[i].from != 0 || inputs[i].to != of->width ||
            inputs[0].at != 0 || cuts_of(in, of->id) != NULL) {
            fail("only whole new inputs can be assumed");
        }
        cut *whole = cut_of(in, of->id, 0);
        if (i == 0) {
            mpz_set(whole->at_point, rest);
        }
        ring_shift(in, term, whole->at_point, inputs[i].at);
        ring_operate(in, SUBTRACT, rest, rest, term);
    }
    mpz_clears(rest, term, NULL);
}

void redraw(ring *in, uint32_t first)
{
    for (size_t id = first; id < in->cuts.count; id++) {
        in->cuts.items[id] = NULL;
    }
}

/* ---- Derivatives, from the result back to the variables ---- */

static void add_slope(ring *in, operation how, uint32_t id, unsigned k, const mpz_t slope)
{
    cut *to = cut_of(in, id, k);
    ring_operate(in, how, to->slope, to->slope, slope);
}

static void spread(ring *in, const value *x, unsigned k, const mpz_t slope, uint32_t first)
{
    mpz_t share;
    mpz_init(share);
    for (unsigned i = 0; i < x->count; i++) {
        const run part = without_low_bits(x->runs[i], k);
        if (part.from >= part.to || part.id == 0 || part.id < first) {
            continue;
        }
        ring_shift(in, share, slope, part.at);
        add_slope(in, ADD, part.id, part.from, share);
        if (part.to < node_at(part.id)->width) {
            ring_shift(in, share, share, part.to - part.from);
            add_slope(in, SUBTRACT, part.id, part.to, share);
        }
    }
    mpz_clear(share);
}

static void pass_on(formula *to, operation how, const mpz_t share)
{
    ring_operate(to->ring, how, to->slope, to->slope, share);
}

static void spread_formula(formula *f, mpz_t share, uint32_t first)
{
    if (f->how == VALUE) {
        spread(f->ring, f->value, 0, f->slope, first);
    } else if (f->how == ADD || f->how == SUBTRACT) {
        pass_on(f->operands[0], ADD, f->slope);
        pass_on(f->operands[1], f->how, f->slope);
    } else if (f->how == MULTIPLY) {
        for (unsigned i = 0; i < 2; i++) {
            ring_operate(f->ring, MULTIPLY, share, f->slope, f->operands[!i]->at_point);
            pass_on(f->operands[i], ADD, share);
        }
    } else if (f->how == INVERT) {
        ring_operate(f->ring, MULTIPLY, share, f->slope, f->at_point);
        ring_operate(f->ring, MULTIPLY, share, share, f->at_point);
        pass_on(f->operands[0], SUBTRACT, share);
    }
}

static void spread_cut(ring *in, node *of, const cut *each, uint32_t first, list *found)
{
    if (each->rule == INPUT) {
        variable *made = allocate(sizeof *made);
        *made = (variable){of, each->k, new_formula(in, NUMBER)};
        mpz_set(made->slope->at_point, each->slope);
        list_add(found, made);
        return;
    }
    mpz_t share;
    mpz_init_set(share, each->slope);
    for (unsigned i = 0; i < each->count; i++) {
        if (each->rule == PRODUCT) {
            evaluate(in, share, of->operands[!i], 0);
            ring_operate(in, MULTIPLY, share, share, each->slope);
        }
        spread(in, of->operands[i], each->k, share, first);
    }
    mpz_clear(share);
}

list gradient(formula *of, uint32_t first)
{
    ring *in = of->ring;
    mpz_t share;
    mpz_init(share);
    mpz_set_ui(of->slope, 1);
    for (formula *f = of; f != NULL; f = f->older) {
        if (mpz_sgn(f->slope) != 0) {
            spread_formula(f, share, first);
            mpz_set_ui(f->slope, 0);
        }
    }
    mpz_clear(share);

    list found = {0};
    for (uint32_t id = (uint32_t)in->cuts.count; id-- > first;) {
        for (cut *each = cuts_of(in, id); each != NULL; each = each->next) {
            if (mpz_sgn(each->slope) != 0) {
                spread_cut(in, node_at(id), each, first, &found);
                mpz_set_ui(each->slope, 0);
            }
        }
    }
    return found;
}

bool is_zero(formula *of)
{
    return mpz_sgn(of->at_point) == 0 && (of->ring->kind != LINEAR || gradient(of, 0).count == 0);
}
