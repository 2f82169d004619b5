/*
 * Carries that depend on a power of the key. Such a power follows no line and no hill as the key
 * changes. So the search chooses the power, and then takes its root.
 */
#include "hunt.h"

#include <stdlib.h>

enum {
    MAX_DEGREE = 256,
    ROOT_TRIES = 2000
};

static const ring *field(const search *s)
{
    return s->claim->formula->ring;
}

static void get_key_power(const search *s, mpz_t out, unsigned degree)
{
    get_value(out, s->key);
    mpz_powm_ui(out, out, degree, field(s)->modulus);
}

/* The newest node that has this word, which must be large enough to be no accident. */
static void find_word(search *s, unsigned degree, unsigned word, uint64_t number)
{
    for (size_t i = s->whole.steps.count; i-- > 0 && number >> 16 != 0;) {
        const sample *step = s->whole.steps.items[i];
        const unsigned at = step->assumption != NULL ? word : 0;
        if (step->node != NULL && step->words[at] == number) {
            power_word *found = allocate(sizeof *found);
            *found = (power_word){step->node, at, degree, word};
            list_add(&s->power_words, found);
            return;
        }
    }
}

/* The samples are those of a random key. */
void find_powers(search *s)
{
    for (unsigned degree = 2; degree <= MAX_DEGREE; degree++) {
        get_key_power(s, s->x, degree);
        const formula *wanted = s->claim->formula->operands[1];
        if (degree > 2 && s->power_words.count == 0 && wanted != NULL && wanted->sample != NULL &&
            mpz_cmp(wanted->sample->element, s->x) == 0) {
            s->only_degree = degree;
        }
        for (unsigned word = 0; word < mpz_size(s->x); word++) {
            find_word(s, degree, word, mpz_getlimbn(s->x, word));
        }
    }
}

/*
 * With t the part of p - 1 that is prime to 6, the exponent 1 / degree mod t gives a root but for a
 * factor whose order divides (p - 1) / t.
 */
static bool take_root(search *s, const mpz_t power, unsigned degree)
{
    const mpz_srcptr p = field(s)->modulus;
    mpz_t t, unit, first;
    mpz_inits(t, unit, first, NULL);
    mpz_sub_ui(t, p, 1);
    for (unsigned long factor = 2; factor <= 3; factor++) {
        mpz_set_ui(unit, factor);
        mpz_remove(t, t, unit);
    }
    mpz_set_ui(unit, test_random_next(&s->random) | 1);
    mpz_powm(unit, unit, t, p);
    mpz_set_ui(first, degree);
    mpz_invert(first, first, t);
    mpz_powm(first, power, first, p);

    bool is_found = false;
    mpz_set(s->x, first);
    do {
        ring_operate(field(s), MULTIPLY, s->x, s->x, unit);
        mpz_ior(s->y, s->x, s->key->max);
        if (mpz_cmp(s->y, s->key->max) == 0) {
            mpz_powm_ui(s->y, s->x, degree, p);
            is_found = mpz_congruent_p(s->y, power, p);
        }
    } while (!is_found && mpz_cmp(s->x, first) != 0);
    if (is_found) {
        set_wrapping(s, s->key_input);
    }
    s->effort -= 4 * (int64_t)mpz_sizeinbase(p, 2);
    mpz_clears(t, unit, first, NULL);
    return is_found;
}

static unsigned choose_degree(search *s)
{
    const size_t i = below(s, s->power_words.count + 3);
    return i < 3 ? 2 + (unsigned)i : ((power_word *)s->power_words.items[i - 3])->degree;
}

/* Sets a key that has a long run of ones or zeros in one of its powers. */
void draw_root(search *s)
{
    const unsigned degree = s->only_degree != 0 ? s->only_degree : choose_degree(s);
    mpz_t power;
    mpz_init(power);
    for (unsigned tries = 0; tries < ROOT_TRIES; tries++) {
        draw_run(s, power, (unsigned)mpz_sizeinbase(field(s)->modulus, 2));
        if (take_root(s, power, degree)) {
            break;
        }
    }
    mpz_clear(power);
}

/*
 * Poly1305 keys whose square, cube and fourth power are below 2^40. Only one root in 2^24 fits the
 * mask of such a key, which is too few to look for each time.
 */
void try_known_keys(search *s)
{
    static const char *const KEYS[] = {"0bb0d7700ec3e3e00e05f4b40098ac62",
                                       "099645f00bd16dc00c7ff12807341850",
                                       "0e9e86c004624a280a3412f40af29660"};
    for (size_t i = 0; i < sizeof KEYS / sizeof *KEYS && !is_over(s); i++) {
        mpz_set_str(s->x, KEYS[i], 16);
        set_wrapping(s, s->key_input);
        try_claim(s);
    }
}

/* Either one power, or all of them. */
bool plan_with_free_powers(search *s)
{
    s->freed_degree = below(s, 4) != 0 ? choose_degree(s) : 0;
    for (size_t i = 0; i < s->power_words.count; i++) {
        const power_word *each = s->power_words.items[i];
        each->of->sample->is_free = each->of->id < s->suspect.of->id &&
                                    (s->freed_degree == 0 || s->freed_degree == each->degree);
    }
    plan_node(&s->part, s->suspect.of);
    bool takes_any = false;
    for (size_t i = 0; i < s->power_words.count; i++) {
        sample *word = ((power_word *)s->power_words.items[i])->of->sample;
        takes_any |= word->is_free && word->plan == s->part.id;
        word->is_free = false;
    }
    if (takes_any && s->key_input->sample->plan == s->part.id) {
        s->freed_degree = 0;
    }
    return takes_any;
}

/* A power that the routine works out itself may have a tighter bound than its words have. */
bool are_powers_reduced(const search *s)
{
    const size_t width = mpz_sizeinbase(field(s)->modulus, 2);
    for (size_t i = 0; i < s->power_words.count; i++) {
        const power_word *each = s->power_words.items[i];
        const sample *word = each->of->sample;
        if (word->assumption == NULL && each->word == width / 64 && word->words[0] >> width % 64) {
            return false;
        }
    }
    return true;
}

bool recover_key(search *s)
{
    mpz_t power;
    mpz_init(power);
    get_key_power(s, power, s->freed_degree);
    for (size_t i = 0; i < s->power_words.count; i++) {
        const power_word *each = s->power_words.items[i];
        if (each->degree == s->freed_degree) {
            mpz_set_ui(s->x, each->of->sample->words[each->at]);
            mpz_sub_ui(s->x, s->x, mpz_getlimbn(power, each->word));
            mpz_mul_2exp(s->x, s->x, 64 * each->word);
            mpz_add(power, power, s->x);
        }
    }
    const bool is_found = take_root(s, power, s->freed_degree);
    mpz_clear(power);
    return is_found;
}
