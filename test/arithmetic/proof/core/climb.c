/* Two ways to bring a suspect about: climbing, and solving. */
#include "hunt.h"

#include <stdlib.h>

enum {
    IDLE_SWEEPS = 12,
    MOVED_WORDS = 5,
    SOLVING_ROUNDS = 400,
    MOVE_EFFORT = 30
};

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

/*
 * The height is the suspect's node, with the words that carry into it as a fraction. A chain of
 * carries must start with something to add, so without that the height is lower by the goal.
 */
static bool measure(search *s)
{
    if (!work_out(s, &s->moving)) {
        return false;
    }
    unsigned places = s->suspect.k;
    const node *first = s->suspect.of;
    get_node(s->height, first);
    for (const run *carry = carry_into(first); carry != NULL && places < MAX_WIDTH;
         carry = carry_into(first)) {
        first = node_at(carry->id);
        get_run(s->x, &(run){carry->id, 0, carry->from, 0});
        mpz_mul_2exp(s->height, s->height, carry->from);
        mpz_add(s->height, s->height, s->x);
        places += carry->from;
    }
    mpz_set_ui(s->goal, 0);
    mpz_setbit(s->goal, places);
    if (mpz_cmp(s->height, s->goal) >= 0) {
        try_suspect(s);
        return true;
    }
    for (unsigned i = 0; i < first->count; i++) {
        get_value(s->x, first->operands[i]);
        if (mpz_sgn(s->x) == 0) {
            mpz_sub(s->height, s->height, s->goal);
        }
    }
    return true;
}

/* Measures the height, and prepares to change these inputs alone. */
static bool focus(search *s, const run *inputs, unsigned count)
{
    free_plan(&s->moving);
    s->moving = dependent_steps(&s->part, inputs, count);
    return work_out(s, &s->part) && measure(s);
}

/* ---- Climbing ---- */

/* Tries each power of two on an input, from the top down. Returns whether more may follow. */
static bool sweep(search *s, node *input)
{
    if (!focus(s, &(run){.id = input->id}, 1)) {
        return false;
    }
    mpz_t old, best;
    mpz_init(old);
    mpz_init_set(best, s->height);
    bool has_risen = false;
    for (unsigned turn = 2 * input->used; turn-- > 0 && !is_over(s);) {
        get_node(old, input);
        mpz_set_ui(s->x, 0);
        mpz_setbit(s->x, turn / 2);
        (turn % 2 ? mpz_add : mpz_sub)(s->x, old, s->x);
        set_wrapping(s, input);
        const int change = measure(s) ? mpz_cmp(s->height, best) : -1;
        if (change > 0) {
            has_risen = true;
            mpz_set(best, s->height);
        } else if (!is_over(s) && (change < 0 || below(s, 16) != 0)) {
            set_input(input, old);
        }
    }
    has_risen &= mpz_cmp(best, s->goal) < 0;
    mpz_clears(old, best, NULL);
    return has_risen;
}

/* A newer input is nearer to the suspect, and disturbs less. */
static node *choose_input(search *s)
{
    node *newest = NULL;
    for (size_t i = below(s, 2) ? 1 : 1 + below(s, 8); i > 0; i--) {
        node *each = s->part.inputs.items[below(s, s->part.inputs.count)];
        newest = newest == NULL || each->id > newest->id ? each : newest;
    }
    return newest;
}

static void climb(search *s)
{
    const size_t patience = 1 + below(s, IDLE_SWEEPS) % (2 * s->part.inputs.count);
    for (size_t idle = 0, left = 8 * patience; idle < patience && left > 0 && !is_over(s); left--) {
        idle = sweep(s, choose_input(s)) ? 0 : idle + 1;
    }
}

/* ---- Solving ---- */

/* A change of a few inputs' words, and what it adds to the height, modulo the goal. */
typedef struct move {
    mpz_t counts[MOVED_WORDS], rise;
} move;

/* Words of a message carry into one another. */
static void make_move(search *s, const run *words, const move *step, const mpz_t times)
{
    mpz_t carry;
    mpz_init(carry);
    for (unsigned i = 0; i < MOVED_WORDS; i++) {
        node *input = node_at(words[i].id);
        mpz_mul(s->y, step->counts[i], times);
        mpz_mul_2exp(s->y, s->y, words[i].from);
        mpz_add(s->y, s->y, carry);
        get_node(s->x, input);
        mpz_add(s->x, s->x, s->y);
        mpz_fdiv_q_2exp(carry, s->x, 64);
        if (input->width != 64 || i + 1 == MOVED_WORDS || words[i + 1].id == input->id) {
            mpz_set_ui(carry, 0);
        }
        set_wrapping(s, input);
    }
    mpz_clear(carry);
    s->effort -= MOVE_EFFORT;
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
    mpz_set_si(step->rise, is_over(s) ? 0 : -1);
    make_move(s, words, step, step->rise);
    mpz_sub(step->rise, s->height, base);
    centre(s, step->rise);
}

static int by_falling_rise(const void *x, const void *y)
{
    return mpz_cmpabs(((const move *)y)->rise, ((const move *)x)->rise);
}

static const node *next_input(const search *s, uint32_t id)
{
    const node *next = NULL;
    for (size_t i = 0; i < s->part.inputs.count; i++) {
        const node *each = s->part.inputs.items[i];
        next = each->id > id && (next == NULL || each->id < next->id) ? each : next;
    }
    return next;
}

/* Words of the inputs that lie side by side, from a random one on. */
static void choose_words(search *s, run *words)
{
    const node *input = choose_input(s);
    run word = {.id = input->id, .from = 64 * (uint32_t)below(s, (input->used + 63) / 64)};
    for (unsigned i = 0; i < MOVED_WORDS; i++) {
        words[i] = word;
        words[i].from += below(s, 4) == 0 ? 8 * (uint32_t)below(s, 4) : 0;
        const node *next = next_input(s, word.id);
        if (word.from + 64 < node_at(word.id)->used) {
            word.from += 64;
        } else if (next != NULL && below(s, 4) != 0) {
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
    choose_words(s, words);
    if (!focus(s, words, MOVED_WORDS)) {
        return;
    }
    mpz_t base, times;
    mpz_init_set(base, s->height);
    mpz_init(times);
    /* Either each word moves by itself, or they are one long number. */
    const unsigned separate = below(s, 2) ? MOVED_WORDS : 1;
    for (unsigned i = 0; i <= MOVED_WORDS; i++) {
        mpz_init_set(moves[i].rise, s->goal);
        for (unsigned j = 0; j < MOVED_WORDS; j++) {
            mpz_init_set_ui(moves[i].counts[j], i == j && i < separate);
        }
        if (i < MOVED_WORDS && !is_over(s)) {
            find_rise(s, words, &moves[i], base);
        }
    }
    for (unsigned round = 0; round < SOLVING_ROUNDS && !is_over(s); round++) {
        qsort(moves, MOVED_WORDS + 1, sizeof *moves, by_falling_rise);
        if (mpz_sgn(moves[1].rise) == 0 ||
            mpz_sizeinbase(moves[1].counts[0], 2) > 64 * MOVED_WORDS / separate + 32) {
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
        if (!is_over(s)) {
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

void chase(search *s)
{
    for (size_t turn = below(s, 2); turn < 3 && s->part.inputs.count != 0 && !is_over(s); turn++) {
        (turn % 2 ? solve : climb)(s);
    }
}
