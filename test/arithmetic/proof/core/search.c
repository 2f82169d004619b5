#include "hunt.h"

#include <stdlib.h>

/* So many draws come before any suspect. The last of them is random. */
enum {
    FIRST_DRAWS = 16
};

bool work_out(search *s, const plan *steps)
{
    s->effort -= steps->cost + 15;
    return carry_out(steps);
}

static bool is_false(search *s, const claim *c)
{
    if (c->says == IS_ZERO) {
        return mpz_sgn(c->formula->sample->element) != 0;
    }
    get_value(s->x, c->value);
    if (c->says == IS_WITHIN) {
        return mpz_cmp(s->x, c->number) > 0;
    }
    mpz_mod(s->y, c->formula->sample->element, c->number);
    return mpz_cmp(s->x, s->y) != 0;
}

void try_claim(search *s)
{
    if (!is_over(s) && work_out(s, &s->whole) && is_false(s, s->claim)) {
        s->finding = COUNTEREXAMPLE;
    }
}

/* The suspect has come about. */
void try_suspect(search *s)
{
    if (s->frees_powers && s->finding == NOTHING && are_powers_reduced(s)) {
        s->finding = LOST_CARRY;
    }
    if (!s->frees_powers || (s->freed_degree != 0 && recover_key(s))) {
        try_claim(s);
    }
}

/* ---- Inputs ---- */

/* Adds a power of two, or takes one away. Those at the ends of a word are the likeliest. */
static void nudge(search *s, mpz_t number, unsigned width)
{
    const size_t ends[] = {below(s, 4), 64 * below(s, width / 64 + 1), width - below(s, 7) % width};
    mpz_set_ui(s->y, 0);
    mpz_setbit(s->y, below(s, 2) ? below(s, width) : ends[below(s, 3)]);
    (below(s, 2) ? mpz_add : mpz_sub)(number, number, s->y);
}

static void draw_bits(search *s, mpz_t number, unsigned width)
{
    mpz_set_ui(number, 0);
    for (unsigned at = 0; at < width; at += 64) {
        mpz_mul_2exp(number, number, 64);
        mpz_add_ui(number, number, test_random_next(&s->random));
    }
    mpz_fdiv_r_2exp(number, number, width);
}

void draw_run(search *s, mpz_t number, unsigned width)
{
    const size_t from = below(s, 1 + below(s, 1 + below(s, width)));
    const size_t to = below(s, 2) ? width : from + below(s, width - from);
    draw_bits(s, number, width);
    set_ones(s->y, (unsigned)(to - from));
    mpz_mul_2exp(s->y, s->y, from);
    mpz_ior(number, number, s->y);
    if (below(s, 2)) {
        mpz_xor(number, number, s->y);
    }
}

void set_wrapping(search *s, node *input)
{
    mpz_add_ui(s->y, input->max, 1);
    mpz_mod(s->x, s->x, s->y);
    mpz_fdiv_r_2exp(s->x, s->x, input->used);
    set_input(input, s->x);
}

/* A largest value may have some slack above a power of two, and then FULL is the ones below it. */
typedef enum style {
    RANDOM,
    SMALLEST,
    LARGEST,
    FULL,
    SPARSE,
    RUN,
    STYLES
} style;

static void draw(search *s, node *input, style how)
{
    mpz_set_si(s->x, how == LARGEST ? -1 : 0);
    if (how == FULL) {
        set_ones(s->x, input->width - (mpz_popcount(input->max) != input->width));
    } else if (how == RANDOM) {
        draw_bits(s, s->x, input->width + 64);
    } else if (how == RUN) {
        draw_run(s, s->x, input->used);
    }
    for (size_t i = how == SPARSE ? 1 + below(s, 3) : below(s, 8) == 0; i > 0; i--) {
        nudge(s, s->x, input->used);
    }
    set_wrapping(s, input);
}

/* Most inputs have the same style. */
static void draw_all(search *s, const list *inputs, bool is_random)
{
    const style usual = is_random ? RANDOM : (style)below(s, STYLES);
    const size_t exceptions_in_8 = is_random ? 0 : below(s, 8);
    for (size_t i = 0; i < inputs->count; i++) {
        draw(s, inputs->items[i], below(s, 8) < exceptions_in_8 ? (style)below(s, STYLES) : usual);
    }
    s->effort -= 10 * (int64_t)inputs->count;
}

/* ---- Suspects ---- */

static void add_suspect(list *suspects, node *of, unsigned k)
{
    variable *made = allocate(sizeof *made);
    *made = (variable){of, k, NULL};
    list_add(suspects, made);
}

static bool is_clear(search *s, const node *of, unsigned k)
{
    get_node(s->x, of);
    return k > 0 && mpz_sizeinbase(s->x, 2) <= k;
}

/*
 * Of the carries that are 0 for these random inputs, those that do not cancel. A claim that is no
 * congruence has all of them, the dropped ones last, and a bound has the value's own nodes too.
 */
static list find_suspects(search *s)
{
    list suspects = {0};
    if (s->claim->says == IS_ZERO) {
        const list variables = gradient(s->claim->formula, 0);
        for (size_t i = 0; i < variables.count; i++) {
            const variable *each = variables.items[i];
            if (each->of->sample != NULL && is_clear(s, each->of, each->k)) {
                list_add(&suspects, variables.items[i]);
            }
        }
        return suspects;
    }
    for (unsigned is_dropped = 0; is_dropped < 2; is_dropped++) {
        for (size_t i = s->whole.steps.count; i-- > 0;) {
            node *of = ((sample *)s->whole.steps.items[i])->node;
            for (unsigned k = 1; of != NULL && of->kind == SUM && k < of->width; k++) {
                if ((is_dropped ? k == of->used : of->starts >> k & 1) && is_clear(s, of, k)) {
                    add_suspect(&suspects, of, k);
                }
            }
        }
    }
    for (unsigned i = 0; i < s->claim->value->count && s->claim->says == IS_WITHIN; i++) {
        node *of = node_at(s->claim->value->runs[i].id);
        add_suspect(&suspects, of, of->width);
    }
    return suspects;
}

/* One fault makes suspects of later nodes too, so the last in the list are the likeliest. */
static void pursue(search *s, const list *suspects)
{
    size_t rank = below(s, suspects->count);
    for (unsigned i = 0; i < 3; i++) {
        rank = below(s, 2) ? below(s, rank + 1) : rank;
    }
    s->suspect = *(variable *)suspects->items[suspects->count - 1 - rank];
    s->part = new_plan();
    s->frees_powers = below(s, 2) && plan_with_free_powers(s);
    if (s->frees_powers) {
        draw_all(s, &s->part.inputs, false);
    }
    plan_node(&s->part, s->suspect.of);
    chase(s);
    try_claim(s);
    free_plan(&s->part);
}

/* ---- The search ---- */

static void start(search *s)
{
    const claim *wrong = s->claim;
    if (wrong->says != IS_WITHIN) {
        plan_formula(&s->whole, wrong->formula);
    }
    if (wrong->says != IS_ZERO) {
        plan_value(&s->whole, wrong->value);
    }
    for (const formula *f = wrong->formula; f != NULL && f->ring->kind == INTEGERS; f = f->older) {
        s->key = f->how == VALUE && !is_constant(f->value) ? f->value : s->key;
    }
    if (s->key != NULL) {
        plan_value(&s->whole, s->key);
        s->key_input = node_at(s->key->runs[0].id);
    }
    for (unsigned i = 1; i <= FIRST_DRAWS && !is_over(s); i++) {
        draw_all(s, &s->whole.inputs, i <= 4 || i == FIRST_DRAWS);
        try_claim(s);
    }
}

/* Suspects get four times the effort of plain draws. Roots get more if no power can be freed. */
static void hunt(search *s)
{
    const list suspects = find_suspects(s);
    if (s->key != NULL && s->claim->says == IS_ZERO) {
        find_powers(s);
        try_known_keys(s);
    }
    for (int64_t draws = 0, roots = 0, pursuits = 0; !is_over(s) && s->effort > 0;) {
        const bool takes_root = s->key != NULL && roots < draws * (s->only_degree != 0 ? 16 : 1);
        int64_t before = s->effort;
        draw_all(s, &s->whole.inputs, false);
        if (takes_root) {
            draw_root(s);
        }
        try_claim(s);
        *(takes_root ? &roots : &draws) += before - s->effort;
        if (suspects.count != 0 && !is_over(s) && pursuits < 4 * draws) {
            before = s->effort;
            pursue(s, &suspects);
            pursuits += before - s->effort;
        }
    }
}

finding refute(const claim *wrong, uint64_t effort)
{
    search s = {.claim = wrong, .random = {effort}, .effort = (int64_t)effort, .whole = new_plan()};
    mpz_inits(s.height, s.goal, s.x, s.y, NULL);
    start(&s);
    if (!is_over(&s) && !s.whole.is_unmodelled) {
        hunt(&s);
    }
    free_plan(&s.whole);
    free_plan(&s.moving);
    mpz_clears(s.height, s.goal, s.x, s.y, NULL);
    return s.finding;
}
