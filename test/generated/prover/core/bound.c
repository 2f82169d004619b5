/*
 * The sum to be bounded is a set of runs of nodes' bits, each with a density: bit i of the node
 * weighs density * 2^i. For any d >= 0, a node's runs add up to at most d * node, plus what the
 * bits of a density above d have in excess. The node is then replaced by its operands, newest
 * first. With d the density of the top bits, the carries of an addition go back into the words that
 * they left.
 */
#include "bound.h"

#include <stdlib.h>

enum {
    SCALE = 1024, /* densities are rounded up to this many binary places */
    EFFORT = 300, /* nodes to replace before giving up */
    CASE_EFFORT = 60,
    SPLITS = 6,
    MAX_LIFT = 5
};

typedef struct term {
    run part;
    mpz_t density;
} term;

/*
 * One case: the top of a node is `number`. Then it is known exactly whatever d is, and d is 0 or
 * 2^(64 (lift - 1)). So a large top can leave less room for the words below it.
 */
typedef struct assumed {
    run top;
    unsigned number, lift;
} assumed;

/* `total` stays a bound on the sum. `products` has those that were replaced by their maximum. */
typedef struct sum {
    list terms, products;
    mpz_t total, least, scratch;
    const assumed *given; /* or null */
    /* The first few runs that were met which are the top one or two bits of a sum. */
    unsigned split_count;
    run splits[SPLITS];
} sum;

static term *add_term(list *to, run part)
{
    term *made = allocate(sizeof *made);
    made->part = part;
    mpz_init(made->density);
    list_add(to, made);
    return made;
}

static void free_terms(list *terms)
{
    for (size_t i = 0; i < terms->count; i++) {
        mpz_clear(((term *)terms->items[i])->density);
        free(terms->items[i]);
    }
    free(terms->items);
}

static void start(sum *s)
{
    *s = (sum){0};
    mpz_inits(s->total, s->least, s->scratch, NULL);
}

static void end(sum *s)
{
    free_terms(&s->terms);
    free_terms(&s->products);
    mpz_clears(s->total, s->least, s->scratch, NULL);
}

/* The most that the bits of a run add to their node. */
static mpz_srcptr reach(sum *s, const run *part)
{
    run_max(s->scratch, part);
    mpz_mul_2exp(s->scratch, s->scratch, part->from);
    return s->scratch;
}

static void add(sum *s, const run *runs, unsigned count, const mpz_t weight)
{
    for (const run *part = runs; part < runs + count; part++) {
        term *made = add_term(&s->terms, *part);
        mpz_mul_2exp(made->density, weight, part->at);
        mpz_cdiv_q_2exp(made->density, made->density, part->from);
        mpz_addmul(s->total, made->density, reach(s, part));
    }
}

/* Moves the terms of the newest node to `taken`, and returns that node. Constants stay. */
static const node *take_newest(sum *s, list *taken)
{
    uint32_t id = 0;
    for (size_t i = 0; i < s->terms.count; i++) {
        const term *each = s->terms.items[i];
        id = each->part.id > id ? each->part.id : id;
    }
    for (size_t i = s->terms.count; id != 0 && i-- > 0;) {
        term *each = s->terms.items[i];
        if (each->part.id == id) {
            mpz_submul(s->total, each->density, reach(s, &each->part));
            list_add(taken, each);
            s->terms.items[i] = s->terms.items[--s->terms.count];
        }
    }
    return id != 0 ? node_at(id) : NULL;
}

/* The longest run below bit `to` whose bits have one density. */
static run even_run(mpz_t density, const node *of, const list *taken, unsigned to)
{
    run part = {.id = of->id, .to = to};
    mpz_set_ui(density, 0);
    for (size_t i = 0; i < taken->count; i++) {
        const term *each = taken->items[i];
        const unsigned edge = each->part.to < to ? each->part.to : each->part.from;
        part.from = edge < to && edge > part.from ? edge : part.from;
        if (each->part.from < to && to <= each->part.to) {
            mpz_add(density, density, each->density);
        }
    }
    return part;
}

/* In the case that is given, this changes the density by which the node is replaced. */
static void at_small_top(sum *s, mpz_t density, run top)
{
    if (s->split_count < SPLITS) {
        s->splits[s->split_count++] = top;
    }
    if (s->given != NULL && s->given->top.id == top.id && s->given->top.from == top.from) {
        mpz_set_ui(s->scratch, s->given->number);
        mpz_mul_2exp(s->scratch, s->scratch, top.from);
        mpz_addmul(s->total, density, s->scratch);
        mpz_set_ui(density, 0);
        if (s->given->lift > 0) {
            mpz_setbit(density, SCALE + 64 * (s->given->lift - 1));
        }
        mpz_submul(s->total, density, s->scratch);
    }
}

/* Adds the node times a density, which this may overwrite. */
static void add_operands(sum *s, const node *of, mpz_t density)
{
    for (unsigned i = 0; i < of->count; i++) {
        const value *x = of->operands[i];
        if (of->kind == PRODUCT && is_constant(of->operands[!i])) {
            mpz_mul(density, density, of->operands[!i]->max);
            add(s, x->runs, x->count, density);
            return;
        }
        if (of->kind == SUM) {
            add(s, x->runs, x->count, density);
        }
    }
    if (of->kind != SUM) {
        mpz_addmul(s->total, density, of->max);
    }
    if (of->kind == PRODUCT) {
        mpz_set(add_term(&s->products, (run){.id = of->id})->density, density);
    }
}

static void replace(sum *s, const node *of, const list *taken)
{
    unsigned to = of->used;
    for (size_t i = 0; i < taken->count; i++) {
        const term *each = taken->items[i];
        to = each->part.to > to ? each->part.to : to;
    }
    mpz_t top, density;
    mpz_inits(top, density, NULL);
    run part = even_run(top, of, taken, to);
    if (of->kind == SUM && to == of->width && part.from > 0 && to - part.from <= 2) {
        at_small_top(s, top, part);
    }
    while (part.from > 0) {
        part = even_run(density, of, taken, part.from);
        mpz_sub(density, density, top);
        if (mpz_sgn(density) > 0) {
            mpz_addmul(s->total, density, reach(s, &part));
        }
    }
    if (mpz_sgn(top) > 0) {
        add_operands(s, of, top);
    }
    mpz_clears(top, density, NULL);
}

/* Sets `least` to the least bound found, which is `enough` or lower if it can be. */
static void descend(sum *s, const mpz_t enough)
{
    mpz_set(s->least, s->total);
    const unsigned effort = s->given != NULL ? CASE_EFFORT : EFFORT;
    for (unsigned i = 0; i < effort && mpz_cmp(s->least, enough) > 0; i++) {
        list taken = {0};
        const node *newest = take_newest(s, &taken);
        if (newest == NULL) {
            return;
        }
        replace(s, newest, &taken);
        free_terms(&taken);
        if (mpz_cmp(s->total, s->least) < 0) {
            mpz_set(s->least, s->total);
        }
    }
}

/* ---- Products of numbers of several words ---- */

/* The weight of `word` in a number: that of its product with the other number's top word. */
static void weight_of(mpz_t out, const sum *s, const value *word, const value *other_top,
                      bool is_square)
{
    mpz_set_ui(out, 0);
    for (size_t i = 0; i < s->products.count; i++) {
        const term *each = s->products.items[i];
        const value *const *pair = node_at(each->part.id)->operands;
        if ((pair[0] == word && pair[1] == other_top) ||
            (pair[1] == word && pair[0] == other_top)) {
            mpz_tdiv_q_2exp(out, each->density, is_square && word != other_top);
        }
    }
}

/* Multiplies `bound` by a bound on the number whose words meet `other_top`. */
static void times_number(mpz_t bound, const sum *s, const value *other_top, bool is_square)
{
    sum number;
    mpz_t weight;
    start(&number);
    mpz_init(weight);
    for (size_t i = 0; i < s->products.count; i++) {
        const value *const *pair = node_at(((term *)s->products.items[i])->part.id)->operands;
        if (pair[0] == other_top || pair[1] == other_top) {
            const value *word = pair[pair[0] == other_top];
            weight_of(weight, s, word, other_top, is_square);
            add(&number, word->runs, word->count, weight);
        }
    }
    mpz_set_ui(weight, 0);
    descend(&number, weight);
    mpz_mul(bound, bound, number.least);
    mpz_clear(weight);
    end(&number);
}

/*
 * Lets the products of two numbers' words count as one product X Y / d, where d is the greatest
 * density. Any X and Y would be sound, since each product is taken out of the total only as far as
 * X Y / d contains it.
 */
static void with_whole_product(sum *s)
{
    const term *top = s->products.items[0];
    for (size_t i = 0; i < s->products.count; i++) {
        const term *each = s->products.items[i];
        top = mpz_cmp(each->density, top->density) > 0 ? each : top;
    }
    const value *x = node_at(top->part.id)->operands[0], *y = node_at(top->part.id)->operands[1];
    mpz_t share, u, v;
    mpz_inits(share, u, v, NULL);
    for (size_t i = 0; i < s->products.count; i++) {
        const term *each = s->products.items[i];
        const node *product = node_at(each->part.id);
        const value *const *pair = product->operands;
        mpz_set_ui(share, 0);
        for (unsigned side = 0; side < (pair[0] == pair[1] ? 1U : 2U); side++) {
            weight_of(u, s, pair[side], y, x == y);
            weight_of(v, s, pair[!side], x, x == y);
            mpz_addmul(share, u, v);
        }
        mpz_fdiv_q(share, share, top->density);
        mpz_submul(s->total, product->max,
                   mpz_cmp(share, each->density) < 0 ? share : each->density);
    }
    mpz_set_ui(share, 1);
    times_number(share, s, y, x == y);
    times_number(share, s, x, x == y);
    mpz_cdiv_q(share, share, top->density);
    mpz_add(share, s->total, share);
    if (mpz_cmp(share, s->least) < 0) {
        mpz_set(s->least, share);
    }
    mpz_clears(share, u, v, NULL);
}

/* ---- Cases ---- */

static bool is_enough(sum *s, const mpz_t enough, const run *runs, unsigned count)
{
    mpz_t unit;
    mpz_init(unit);
    mpz_setbit(unit, SCALE);
    add(s, runs, count, unit);
    mpz_clear(unit);
    descend(s, enough);
    if (mpz_cmp(s->least, enough) > 0 && s->products.count != 0) {
        with_whole_product(s);
    }
    return mpz_cmp(s->least, enough) <= 0;
}

static bool holds_in_each_case(run top, const mpz_t enough, const run *runs, unsigned count)
{
    bool holds = true;
    mpz_t max;
    mpz_init(max);
    run_max(max, &top);
    for (assumed given = {.top = top}; holds && mpz_cmp_ui(max, given.number) >= 0;
         given.number++) {
        holds = false;
        for (given.lift = 0; given.lift <= MAX_LIFT && !holds; given.lift++) {
            sum s;
            start(&s);
            s.given = &given;
            holds = is_enough(&s, enough, runs, count);
            end(&s);
        }
    }
    mpz_clear(max);
    return holds;
}

bool at_most(const mpz_t limit, const run *runs, unsigned count)
{
    sum s;
    mpz_t enough;
    start(&s);
    mpz_init(enough);
    mpz_add_ui(enough, limit, 1);
    mpz_mul_2exp(enough, enough, SCALE);
    mpz_sub_ui(enough, enough, 1);
    bool holds = is_enough(&s, enough, runs, count);

    /* Cases are worth their cost only after a near miss. */
    mpz_sub(s.least, s.least, enough);
    const bool is_near = mpz_sizeinbase(s.least, 2) + 16 < mpz_sizeinbase(enough, 2);
    for (unsigned i = 0; i < s.split_count && is_near && !holds; i++) {
        holds = holds_in_each_case(s.splits[i], enough, runs, count);
    }
    mpz_clear(enough);
    end(&s);
    return holds;
}
