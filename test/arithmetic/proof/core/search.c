/*
 * Random inputs show most faults, but almost never a rare carry. So the search also picks a carry
 * that the proof could not account for, a suspect, and changes the inputs to bring it about.
 */
#include "search.h"

#include "sample.h"
#include "support/random.h"

#include <stdlib.h>

enum { CLIMB_STEPS = 400, MOVED_WORDS = 3, SOLVING_ROUNDS = 400 };

typedef struct search {
    const claim *claim;
    test_random random;
    int64_t effort;
    plan whole;
    const node *key; /* if the claim is modulo a prime, and it is the only wide input */
    /* The suspect, and what it depends on. It comes about once its height reaches the goal. */
    variable suspect;
    plan part;
    mpz_t height, goal, x, y;
    bool is_done;
} search;

static size_t below(search *s, size_t bound)
{
    return test_random_below(&s->random, bound);
}

static void get_node(mpz_t out, const node *of)
{
    get_run(out, &(run){of->id, 0, of->width, 0});
}

static bool work_out(search *s, const plan *steps)
{
    s->effort -= (int64_t)steps->steps.count + 10;
    return carry_out(steps);
}

static void try_claim(search *s)
{
    const claim *c = s->claim;
    if (!work_out(s, &s->whole)) {
        return;
    }
    if (c->says == IS_ZERO) {
        s->is_done = mpz_sgn(c->formula->sample->element) != 0;
        return;
    }
    get_value(s->x, c->value);
    if (c->says == IS_RESIDUE) {
        mpz_mod(s->y, c->formula->sample->element, c->number);
    }
    s->is_done = c->says == IS_RESIDUE ? mpz_cmp(s->x, s->y) != 0 : mpz_cmp(s->x, c->number) > 0;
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

static void set_wrapping(search *s, node *input, mpz_t number)
{
    mpz_add_ui(s->y, input->max, 1);
    mpz_mod(number, number, s->y);
    set_input(input, number);
}

/*
 * Replaces x by a key that has a low power like it, if one turns up. The exponent `1 / degree` is
 * taken modulo the part of p - 1 that is prime to 6, so it gives a root only now and then.
 */
static void take_root(search *s, const node *key)
{
    const mpz_srcptr p = s->claim->formula->ring->modulus;
    const unsigned long degree = (unsigned long[]){2, 2, 2, 3, 4, 4, 6, 8, 12, 16}[below(s, 10)];
    mpz_t exponent, power, root;
    mpz_inits(exponent, power, root, NULL);
    mpz_sub_ui(power, p, 1);
    for (unsigned long factor = 2; factor <= 3; factor++) {
        mpz_set_ui(root, factor);
        mpz_remove(power, power, root);
    }
    mpz_set_ui(exponent, degree);
    mpz_invert(exponent, exponent, power);
    for (bool is_found = false; !is_found && s->effort > 0; s->effort -= 200) {
        mpz_set_ui(power, 0);
        for (size_t i = 1 + below(s, 4); i > 0; i--) {
            nudge(s, power, (unsigned)mpz_sizeinbase(p, 2));
        }
        mpz_powm(s->x, power, exponent, p);
        if (mpz_sizeinbase(s->x, 2) > key->used) {
            mpz_sub(s->x, p, s->x);
        }
        mpz_powm_ui(root, s->x, degree, p);
        is_found = mpz_sizeinbase(s->x, 2) <= key->used && mpz_congruent_p(root, power, p);
    }
    mpz_clears(exponent, power, root, NULL);
}

typedef enum style { RANDOM, SMALLEST, LARGEST, SPARSE, STYLES } style;

static void draw(search *s, node *input, style how)
{
    mpz_set_si(s->x, how == LARGEST ? -1 : 0);
    for (unsigned at = 0; how == RANDOM && at < input->width + 64; at += 64) {
        mpz_mul_2exp(s->x, s->x, 64);
        mpz_add_ui(s->x, s->x, test_random_next(&s->random));
    }
    for (size_t i = how == SPARSE ? 1 + below(s, 3) : 0; i > 0; i--) {
        nudge(s, s->x, input->used);
    }
    if (how == SPARSE && below(s, 2) && input == s->key) {
        take_root(s, input);
    }
    set_wrapping(s, input, s->x);
}

/* Most inputs have the same style. */
static void draw_all(search *s, style usual, size_t exceptions_in_8)
{
    for (size_t i = 0; i < s->whole.inputs.count; i++) {
        draw(s, s->whole.inputs.items[i],
             below(s, 8) < exceptions_in_8 ? (style)below(s, STYLES) : usual);
    }
    s->effort -= 10 * (int64_t)s->whole.inputs.count;
}

/* ---- Suspects ---- */

/* The newest carry that a sum takes in: an operand that is the top of another sum. */
static const run *carry_into(const node *of)
{
    const run *newest = NULL;
    for (unsigned i = 0; i < of->count && of->kind == SUM; i++) {
        const run *part = of->operands[i]->runs;
        const node *lower = node_at(part->id);
        if (of->operands[i]->count == 1 && part->at == 0 && part->from > 0 && lower->kind == SUM &&
            part->to == lower->width && (newest == NULL || part->id > newest->id)) {
            newest = part;
        }
    }
    return newest;
}

/* The height is the suspect's node, with the words that carry into it as a fraction. */
static bool measure(search *s)
{
    if (!work_out(s, &s->part)) {
        return false;
    }
    unsigned places = s->suspect.k;
    get_node(s->height, s->suspect.of);
    for (const run *carry = carry_into(s->suspect.of); carry != NULL && places < MAX_WIDTH;
         carry = carry_into(node_at(carry->id))) {
        get_run(s->x, &(run){carry->id, 0, carry->from, 0});
        mpz_mul_2exp(s->height, s->height, carry->from);
        mpz_add(s->height, s->height, s->x);
        places += carry->from;
    }
    mpz_set_ui(s->goal, 0);
    mpz_setbit(s->goal, places);
    if (mpz_cmp(s->height, s->goal) >= 0) {
        try_claim(s);
    }
    return true;
}

/* Changes one input at a time, and keeps the change unless the height falls. */
static void climb(search *s)
{
    mpz_t best, old, changed;
    mpz_init_set(best, s->height);
    mpz_inits(old, changed, NULL);
    for (unsigned idle = 0; idle < CLIMB_STEPS && !s->is_done && s->effort > 0; idle++) {
        node *input = s->part.inputs.items[below(s, s->part.inputs.count)];
        get_node(old, input);
        if (below(s, 8) == 0) {
            draw(s, input, (style)below(s, STYLES));
        } else {
            mpz_set(changed, old);
            nudge(s, changed, input->used);
            set_wrapping(s, input, changed);
        }
        const int change = measure(s) ? mpz_cmp(s->height, best) : -1;
        if (change < 0 && !s->is_done) {
            set_input(input, old);
        } else if (change > 0) {
            idle = mpz_cmp(best, s->goal) < 0 ? idle / 2 : idle + CLIMB_STEPS / 8;
            mpz_set(best, s->height);
        }
    }
    mpz_clears(best, old, changed, NULL);
    if (!s->is_done) {
        try_claim(s);
    }
}

/* A change of a few inputs' words, and what it adds to the height, modulo the goal. */
typedef struct move {
    mpz_t counts[MOVED_WORDS], rise;
} move;

static void make_move(search *s, const run *words, const move *step, const mpz_t times)
{
    for (unsigned i = 0; i < MOVED_WORDS; i++) {
        mpz_mul(s->y, step->counts[i], times);
        mpz_mul_2exp(s->y, s->y, words[i].from);
        get_node(s->x, node_at(words[i].id));
        mpz_add(s->x, s->x, s->y);
        set_wrapping(s, node_at(words[i].id), s->x);
    }
}

/* The nearest whole number to x / y, or 0. */
static void divide(mpz_t out, const mpz_t x, const mpz_t y)
{
    mpz_mul_2exp(out, x, 1);
    mpz_add(out, out, y);
    mpz_sgn(y) != 0 ? mpz_fdiv_q(out, out, y) : mpz_set_ui(out, 0);
    mpz_fdiv_q_2exp(out, out, 1);
}

static void centre(search *s, mpz_t x)
{
    divide(s->x, x, s->goal);
    mpz_submul(x, s->x, s->goal);
}

static void find_rise(search *s, const run *words, move *step, const mpz_t base)
{
    mpz_set_si(step->rise, 1);
    make_move(s, words, step, step->rise);
    measure(s);
    mpz_set_si(step->rise, s->is_done ? 0 : -1);
    make_move(s, words, step, step->rise);
    mpz_sub(step->rise, s->height, base);
    centre(s, step->rise);
}

static int by_falling_rise(const void *x, const void *y)
{
    return mpz_cmpabs(((const move *)y)->rise, ((const move *)x)->rise);
}

/* Words of the inputs that lie side by side, from a random one on. */
static void choose_words(search *s, run *words)
{
    const node *input = s->part.inputs.items[below(s, s->part.inputs.count)];
    run word = {.id = input->id, .from = 64 * (uint32_t)below(s, (input->used + 63) / 64)};
    for (unsigned i = 0; i < MOVED_WORDS; i++) {
        words[i] = word;
        words[i].from += below(s, 4) == 0 ? 8 * (uint32_t)below(s, 4) : 0;
        const node *next = node_at(word.id + 1 < node_count() ? word.id + 1 : word.id);
        if (word.from + 64 < node_at(word.id)->used) {
            word.from += 64;
        } else if (next->kind == INPUT && next->sample != NULL && below(s, 4) != 0) {
            word = (run){.id = next->id};
        }
    }
}

/*
 * A carry out of a word of ones is no hill: the height wraps round at the goal as an input grows.
 * But it is nearly linear in a message's words. So Euclid's algorithm, in Brun's form, finds moves
 * with ever smaller rises, and each brings the height nearer to the goal.
 */
static void solve(search *s)
{
    run words[MOVED_WORDS];
    move moves[MOVED_WORDS + 1];
    mpz_t base, times;
    mpz_init_set(base, s->height);
    mpz_init(times);
    choose_words(s, words);
    for (unsigned i = 0; i <= MOVED_WORDS; i++) {
        mpz_init_set(moves[i].rise, s->goal);
        for (unsigned j = 0; j < MOVED_WORDS; j++) {
            mpz_init_set_ui(moves[i].counts[j], i == j);
        }
        if (i < MOVED_WORDS && !s->is_done) {
            find_rise(s, words, &moves[i], base);
        }
    }
    for (unsigned round = 0; round < SOLVING_ROUNDS && !s->is_done; round++) {
        qsort(moves, MOVED_WORDS + 1, sizeof *moves, by_falling_rise);
        if (mpz_sgn(moves[1].rise) == 0 || mpz_sizeinbase(moves[1].counts[0], 2) > 96) {
            break;
        }
        mpz_neg(base, base);
        centre(s, base);
        divide(times, base, moves[1].rise);
        make_move(s, words, &moves[1], times);
        measure(s);
        mpz_set(base, s->height);
        divide(times, moves[0].rise, moves[1].rise);
        for (unsigned j = 0; j < MOVED_WORDS; j++) {
            mpz_submul(moves[0].counts[j], times, moves[1].counts[j]);
        }
        if (!s->is_done) {
            find_rise(s, words, &moves[0], base);
        }
    }
    for (unsigned i = 0; i <= MOVED_WORDS; i++) {
        for (unsigned j = 0; j < MOVED_WORDS; j++) {
            mpz_clear(moves[i].counts[j]);
        }
        mpz_clear(moves[i].rise);
    }
    mpz_clears(base, times, NULL);
}

static void add_suspect(list *suspects, node *of, unsigned k)
{
    variable *made = allocate(sizeof *made);
    *made = (variable){of, k, NULL};
    list_add(suspects, made);
}

/* The variables that do not cancel. If there is no such formula, every carry that is 0 just now. */
static list find_suspects(search *s)
{
    list suspects = {0};
    if (s->claim->says == IS_ZERO) {
        return gradient(s->claim->formula, 0);
    }
    for (size_t i = s->whole.steps.count; i-- > 0;) {
        node *of = ((sample *)s->whole.steps.items[i])->node;
        if (of == NULL || of->kind != SUM) {
            continue;
        }
        get_node(s->x, of);
        for (unsigned k = (unsigned)mpz_sizeinbase(s->x, 2); k < of->width; k++) {
            if (k == of->used || (of->starts >> k & 1)) {
                add_suspect(&suspects, of, k);
            }
        }
    }
    for (unsigned i = 0; i < s->claim->value->count && s->claim->says == IS_WITHIN; i++) {
        node *of = node_at(s->claim->value->runs[i].id);
        add_suspect(&suspects, of, of->width);
    }
    return suspects;
}

/* One fault makes suspects of later nodes too, so the oldest are the likeliest. */
static void pursue(search *s, const list *suspects)
{
    size_t rank = below(s, suspects->count);
    for (unsigned i = 0; i < 3 && s->claim->says == IS_ZERO; i++) {
        rank = below(s, 2) ? below(s, rank + 1) : rank;
    }
    s->suspect = *(variable *)suspects->items[suspects->count - 1 - rank];
    s->part = new_plan();
    plan_node(&s->part, s->suspect.of);
    for (size_t turn = below(s, 2); turn < 3 && s->part.inputs.count != 0; turn++) {
        if (measure(s) && !s->is_done) {
            (turn % 2 ? solve : climb)(s);
        }
        if (s->is_done) {
            break;
        }
    }
    free_plan(&s->part);
}

bool refute(const claim *wrong, uint64_t effort)
{
    search s = {.claim = wrong, .random = {effort}, .effort = (int64_t)effort, .whole = new_plan()};
    mpz_inits(s.height, s.goal, s.x, s.y, NULL);
    if (wrong->says != IS_WITHIN) {
        plan_formula(&s.whole, wrong->formula);
    }
    if (wrong->says != IS_ZERO) {
        plan_value(&s.whole, wrong->value);
    }
    for (size_t i = 0, wide = 0; i < s.whole.inputs.count && wrong->says == IS_ZERO; i++) {
        const node *input = s.whole.inputs.items[i];
        if (input->width > 1 && wrong->formula->ring->kind == INTEGERS) {
            s.key = wide++ == 0 ? input : NULL;
        }
    }
    list suspects = {0};
    int64_t pursued = 0;
    for (unsigned round = 0; !s.is_done && s.effort > 0 && !s.whole.is_unmodelled; round++) {
        const bool is_random = round < 4 || round == 16;
        draw_all(&s, is_random ? RANDOM : (style)below(&s, STYLES), is_random ? 0 : below(&s, 8));
        try_claim(&s);
        if (round == 16 && !s.is_done) {
            suspects = find_suspects(&s);
        }
        /* Half of the effort goes to the suspects. */
        if (suspects.count != 0 && !s.is_done && 2 * pursued <= (int64_t)effort - s.effort) {
            pursued += s.effort;
            pursue(&s, &suspects);
            pursued -= s.effort;
        }
    }
    free_plan(&s.whole);
    mpz_clears(s.height, s.goal, s.x, s.y, NULL);
    return s.is_done;
}
