/* Two ways to bring a suspect about: climbing, and solving. */
#include "hunt.h"

#include <stdlib.h>

enum {
    IDLE_SWEEPS = 12,
    MOVED_WORDS = 5,
    SOLVING_ROUNDS = 400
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
        try_suspect(s);
    }
    return true;
}

/* ---- Climbing ---- */

/* Tries each power of two on an input, from the top down. Returns whether the height rose. */
static bool sweep(search *s, node *input, mpz_t best)
{
    mpz_t old;
    mpz_init(old);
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
    mpz_clear(old);
    return has_risen;
}

static node *choose_input(search *s)
{
    return s->part.inputs.items[below(s, s->part.inputs.count)];
}

static void climb(search *s)
{
    mpz_t best;
    mpz_init_set(best, s->height);
    const size_t patience = 1 + below(s, IDLE_SWEEPS) % (2 * s->part.inputs.count);
    for (size_t idle = 0, left = 8 * patience; idle < patience && left > 0 && !is_over(s); left--) {
        idle = sweep(s, choose_input(s), best) && mpz_cmp(best, s->goal) < 0 ? 0 : idle + 1;
    }
    mpz_clear(best);
}

/* ---- Solving ---- */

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
        set_wrapping(s, node_at(words[i].id));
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
    mpz_t base, times;
    mpz_init_set(base, s->height);
    mpz_init(times);
    choose_words(s, words);
    for (unsigned i = 0; i <= MOVED_WORDS; i++) {
        mpz_init_set(moves[i].rise, s->goal);
        for (unsigned j = 0; j < MOVED_WORDS; j++) {
            mpz_init_set_ui(moves[i].counts[j], i == j);
        }
        if (i < MOVED_WORDS && !is_over(s)) {
            find_rise(s, words, &moves[i], base);
        }
    }
    for (unsigned round = 0; round < SOLVING_ROUNDS && !is_over(s); round++) {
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
        if (measure(s) && !is_over(s)) {
            (turn % 2 ? solve : climb)(s);
        }
    }
}
