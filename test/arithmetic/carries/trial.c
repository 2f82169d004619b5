#include "arithmetic/carries/trial.h"

#include <string.h>

enum {
    FAVOURITES = 4,
    LARGEST_SCALE = 59
};

/* Keys that took too long to find for each run. They go into the inputs from the 64th on. */
static const number rare_keys[] = {
    /* Clamped, with a square, a cube and a fourth power below 2^40 modulo 2^130 - 5. */
    {{0x0098ac62, 0x0e05f4b4, 0x0ec3e3e0, 0x0bb0d770}},
    {{0x07341850, 0x0c7ff128, 0x0bd16dc0, 0x099645f0}},
    {{0x0af29660, 0x0a3412f4, 0x04624a28, 0x0e9e86c0}},
    /* With a square and a fourth power just above the root of 2^257: their squares just carry. */
    {{0x28f4ebe4, 0xf00a9450, 0xda68e798, 0x14dd040f}},
    {{0xf887464d, 0x033dd849, 0x9e965609, 0x70078edd}},
};

bool trial_exists(const trial *t)
{
    static input in;
    in.field = t->field;
    in.variant = t->kernel->variant;
    return t->kernel->size(t->kernels, &in, 1) != 0;
}

static bool one_in(test_random *random, size_t count)
{
    return test_random_below(random, count) == 0;
}

static number block_max(unsigned size)
{
    return number_subtract(number_bit(8 * size), number_of(1));
}

/* The inverse of 3 modulo what is left of p - 1 without its factors of 3. */
static number cube_root_exponent(number p)
{
    number order = number_subtract(p, number_of(1));
    for (number third = order; number_divide(&third, 3) == 0;) {
        order = third;
    }
    number once = number_add(order, number_of(1));
    number twice = number_add(once, order);
    number_divide(&twice, 3);
    return number_divide(&once, 3) == 0 ? once : twice;
}

/* Of x or -x, where p is 3 modulo 4. */
static number square_root(const field *f, number x)
{
    return mod_power(f->p, x, number_high(number_add(modulus_value(f->p), number_of(1)), 2));
}

/* x, or else -x, which may fit. */
static number as_key(const field *f, number x)
{
    return number_length(x) > f->key_bits ? number_subtract(modulus_value(f->p), x) : x;
}

/* A number whose 2nd, 3rd, 4th, 6th or 8th power is hard, where these powers find such a root. */
static number draw_root(const field *f, test_random *random)
{
    static const unsigned degrees[] = {2, 3, 4, 6, 8};
    unsigned degree = degrees[test_random_below(random, 5)];
    number p = modulus_value(f->p);
    number x = mod_reduce(f->p, field_draw(f, random, field_element_max(f)));
    if (degree % 3 == 0) {
        x = mod_power(f->p, x, cube_root_exponent(p));
    }
    for (; degree % 2 == 0; degree /= 2) {
        x = square_root(f, x);
    }
    return as_key(f, x);
}

/* Products of 0, 1 and -1 hand a hard number on to the next step as it is. */
static number draw_factor(const field *f, test_random *random, size_t plainness, number max)
{
    if (test_random_below(random, 4) >= plainness) {
        return field_draw(f, random, max);
    }
    number x = field_edge(f, test_random_below(random, 5));
    return number_compare(x, max) <= 0 ? x : number_of(0);
}

static void draw_powers(const trial *t, test_random *random, input *in)
{
    const field *f = t->field;
    size_t plainness = test_random_below(random, 4);
    number key = draw_factor(f, random, plainness / 2, block_max(f->tag_size));
    number_to_bytes(one_in(random, 16) ? draw_root(f, random) : key, in->key, f->tag_size);
    in->squares[0] = field_key(f, in->key);
    for (size_t level = 1; level < INPUT_SQUARES; level++) {
        in->squares[level] = draw_factor(f, random, plainness, field_element_max(f));
    }
    in->cube = draw_factor(f, random, plainness, field_element_max(f));
    if (in->variant >= 2 && one_in(random, 16)) {
        in->squares[in->variant] = draw_root(f, random);
    }
}

/* Kernels hand on numbers that are not fully reduced, so p is added where it fits. */
static number either_form(const field *f, test_random *random, number x)
{
    number raised = number_add(x, modulus_value(f->p));
    return number_compare(raised, field_element_max(f)) <= 0 && one_in(random, 2) ? raised : x;
}

static void make_powers_true(test_random *random, input *in)
{
    const field *f = in->field;
    number r = in->squares[0];
    in->squares[1] = either_form(f, random, mod_multiply(f->p, r, r));
    in->cube = either_form(f, random, mod_multiply(f->p, in->squares[1], r));
    in->squares[2] = either_form(f, random, mod_multiply(f->p, in->cube, r));
}

/* Most blocks are one of a few, so that all the terms of a sum are extreme together. */
static void draw_data(test_random *random, input *in)
{
    const field *f = in->field;
    number max = block_max(f->block_size);
    uint8_t favourites[FAVOURITES][32];
    size_t plainness = test_random_below(random, 5);
    size_t count = 1 + test_random_below(random, FAVOURITES);
    size_t rarity = (size_t)1 << test_random_below(random, 5);
    for (size_t i = 0; i < count; i++) {
        number_to_bytes(draw_factor(f, random, plainness, max), favourites[i], f->block_size);
    }
    for (size_t at = 0; at < in->size; at += f->block_size) {
        if (one_in(random, rarity)) {
            number_to_bytes(field_draw(f, random, max), in->data + at, f->block_size);
        } else {
            memcpy(in->data + at, favourites[test_random_below(random, count)], f->block_size);
        }
    }
}

static void saturate(input *in)
{
    memset(in->key, 0xff, sizeof in->key);
    memset(in->data, 0xff, in->size);
    in->cube = number_subtract(field_element_max(in->field), number_of(1));
    in->squares[0] = field_key(in->field, in->key);
    for (size_t level = 1; level < INPUT_SQUARES; level++) {
        in->squares[level] = in->cube;
    }
}

/* Every kernel is linear in h, so h can be chosen for the result after `size` bytes. */
static void solve(const trial *t, input *in, size_t size, number target)
{
    modulus p = t->field->p;
    in->h = number_of(0);
    number offset = t->kernel->model(in, size, 0);
    in->h = number_of(1);
    number slope = mod_subtract(p, t->kernel->model(in, size, 0), offset);
    in->h = mod_divide(p, mod_subtract(p, target, offset), slope);
}

/* The bytes that the kernel takes of this input, or those of a shorter run. */
static size_t draw_stop(const trial *t, test_random *random, const input *in, bool is_exit)
{
    output out;
    trial_run(t, in, &out);
    size_t taken = in->size - out.left;
    size_t early = t->kernel->size(t->kernels, in, 1 + test_random_below(random, 3));
    return is_exit || early > taken || one_in(random, 2) ? taken : early;
}

/*
 * One step of the loop on words, with the key or h solved so that a hard number stands in one lane,
 * or in the first product of the ending. A lane has half a block times r^2.
 */
static void aim_at_ending(test_random *random, input *in)
{
    const field *f = in->field;
    size_t lane = test_random_below(random, 8);
    number target = field_draw(f, random, field_element_max(f));
    number mark = number_bit(128);
    in->size = 48;
    if (lane >= 4) {
        target = mod_subtract(f->p, target, number_add(mark, number_from_bytes(in->data + 32, 16)));
        in->h = mod_subtract(f->p, mod_divide(f->p, target, in->squares[1]),
                             number_add(mark, number_from_bytes(in->data, 16)));
        return;
    }
    test_random_fill(random, in->data + 8 * lane, 8);
    number factor = number_from_bytes(in->data + 8 * lane, 8);
    factor = number_add(factor, lane % 2 == 0 ? mark : number_of(0));
    factor = number_add(factor, lane == 0 ? in->h : number_of(0));
    number_to_bytes(as_key(f, square_root(f, mod_divide(f->p, target, factor))), in->key, 16);
    in->squares[0] = field_key(f, in->key);
    make_powers_true(random, in);
}

void trial_draw(const trial *t, uint64_t serial, input *in)
{
    const field *f = t->field;
    test_random seeder = {serial};
    test_random random = {test_random_next(&seeder)};
    size_t round = serial < 4 * (uint64_t)FIELD_EDGES ? (size_t)serial / FIELD_EDGES : 4;
    bool is_saturated = round < 2;
    bool is_solved = round < 4 ? round % 2 != 0 : one_in(&random, 16);

    in->field = f;
    in->noise = test_random_next(&seeder);
    in->variant = t->kernel->variant;
    in->groups = round == 0 ? 16 : 1 + test_random_below(&random, 16);
    size_t scale = 1 + test_random_below(&random, one_in(&random, 16) ? LARGEST_SCALE : 3);
    if (round == 0 && serial % 8 == 5) {
        scale = LARGEST_SCALE;
    } else if (round == 4 && serial % 16 == 15) {
        scale = 0;
    }
    in->size = t->kernel->size(t->kernels, in, scale);
    draw_powers(t, &random, in);
    uint64_t rare = serial - 4 * (uint64_t)FIELD_EDGES;
    if (rare < sizeof rare_keys / sizeof rare_keys[0]) {
        number_to_bytes(rare_keys[rare], in->key, f->tag_size);
        in->squares[0] = field_key(f, in->key);
    }
    draw_data(&random, in);
    memset(in->data + in->size, 0, INPUT_SLACK);
    number_to_bytes(field_draw(f, &random, block_max(f->tag_size)), in->pad, f->tag_size);
    if (is_saturated) {
        saturate(in);
    }
    if (t->kernel->needs_true_powers) {
        make_powers_true(&random, in);
    }
    in->h = round < 4 ? field_edge(f, (size_t)serial % FIELD_EDGES)
                      : field_draw(f, &random, field_element_max(f));
    if (round == 4 && serial % 16 == 7 && strcmp(t->kernel->name, "horner1") == 0) {
        aim_at_ending(&random, in);
    } else if (is_solved) {
        solve(t, in, draw_stop(t, &random, in, round < 4), in->h);
        in->h = either_form(f, &random, in->h);
    }
}

void trial_run(const trial *t, const input *in, output *out)
{
    memset(out, 0, sizeof *out);
    t->kernel->run(t->kernels, in, out);
}

bool trial_is_right(const trial *t, const input *in, const output *out)
{
    const field *f = t->field;
    /* Only vector Horner may leave blocks, fewer than a step, to the scalar loop. */
    if (out->left > (t->kernel->needs_true_powers ? 3 * f->block_size : 0)) {
        return false;
    }
    size_t size = in->size - out->left;
    for (unsigned i = 0; i < t->kernel->elements; i++) {
        number actual = number_from_words(out->elements[i].words, field_words(f));
        if (number_compare(actual, field_element_max(f)) > 0 ||
            number_length(mod_subtract(f->p, actual, t->kernel->model(in, size, i))) != 0) {
            return false;
        }
    }
    uint8_t tag[sizeof out->tag] = {0};
    if (t->kernel->elements == 0) {
        field_tag(f, t->kernel->model(in, size, 0), in->pad, tag);
    }
    return memcmp(tag, out->tag, sizeof tag) == 0;
}
