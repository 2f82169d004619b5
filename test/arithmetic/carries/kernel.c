#include "arithmetic/carries/kernel.h"

#include "cpu/assembly.h"

#include <string.h>

#ifdef PM_ASSEMBLY
#include PM_GENERATED(chacha20)
stitched_kernel *kernel_stitched = PM_ON_VECTORS(pm_chacha20, stitched);
#else
stitched_kernel *kernel_stitched;
#endif

enum {
    PLAIN = 1,
    WIDE = 2,
    MULTIPLY = 0,
    ADD = 1,
    NODE = 2
};

static _Alignas(64) uint8_t table[PM_HORNER_TABLE_SIZE];
static pm_element powers[INPUT_SQUARES + 1];

/* The words that no kernel may read hold rubbish. */
static pm_element element_of(const input *in, number x)
{
    pm_element element;
    memset(&element, 0xa5, sizeof element);
    number_to_words(x, element.words, field_words(in->field));
    return element;
}

/* Fills `powers`, and returns the first output, which starts as h. */
static pm_element *begin(const pm_kernels *kernels, const input *in, output *out)
{
    for (size_t level = 0; level < INPUT_SQUARES; level++) {
        powers[level < 2 ? level : level + 1] = element_of(in, in->squares[level]);
    }
    powers[2] = element_of(in, in->cube);
    kernels->load_key(&powers[0], in->key);
    out->elements[0] = element_of(in, in->h);
    return &out->elements[0];
}

static number block_at(const input *in, size_t offset)
{
    return number_from_bytes(in->data + offset, in->field->block_size);
}

/* ---- Horner's rule ---- */

static pm_loop *scalar_loop(const pm_kernels *kernels, unsigned variant)
{
    pm_loop *loops[] = {kernels->marked, kernels->plain, kernels->wide_marked, kernels->wide_plain};
    return loops[variant];
}

static size_t scalar_size(const pm_kernels *kernels, const input *in, size_t scale)
{
    size_t runs = scale == 0 && (in->variant & WIDE) == 0 ? 1 : scale;
    size_t run = kernels->block_size * ((in->variant & WIDE) != 0 ? 4 : 1);
    return scalar_loop(kernels, in->variant) == NULL ? 0 : runs * run;
}

static void scalar_run(const pm_kernels *kernels, const input *in, output *out)
{
    pm_element *h = begin(kernels, in, out);
    out->left = scalar_loop(kernels, in->variant)(h, powers, in->data, in->size);
}

static number scalar_model(const input *in, size_t size, unsigned index)
{
    (void)index;
    const field *f = in->field;
    bool marked = (in->variant & PLAIN) == 0;
    if ((in->variant & WIDE) == 0) {
        return field_horner(f, in->h, in->squares[0], in->data, size, marked);
    }
    const number weights[] = {in->squares[2], in->cube, in->squares[1], in->squares[0]};
    number h = in->h;
    for (size_t i = 0; i < size / f->block_size; i++) {
        number term = field_horner(f, i % 4 == 0 ? h : number_of(0), weights[i % 4],
                                   in->data + i * f->block_size, f->block_size, marked);
        h = i % 4 == 0 ? term : number_add(h, term);
    }
    return h;
}

/* The largest scale fills the longest stride twice over. */
static size_t vector_size(const pm_kernels *kernels, const input *in, size_t scale)
{
    size_t blocks = 11 + in->groups + 5 * scale;
    return kernels->horner[in->variant].absorb == NULL ? 0 : blocks * kernels->block_size;
}

static void vector_run(const pm_kernels *kernels, const input *in, output *out)
{
    const pm_horner_kernels *loop = &kernels->horner[in->variant];
    size_t groups = in->groups < loop->max_groups ? in->groups : loop->max_groups;
    pm_element *h = begin(kernels, in, out);
    loop->seed(table, powers);
    for (size_t made = 1; made < groups; made *= 2) {
        loop->extend(table + loop->header_size + made * loop->group_size, table,
                     groups < 2 * made ? groups - made : made);
    }
    out->left = loop->absorb(h, powers, in->data, in->size, table, groups * loop->group_span);
}

static number marked_model(const input *in, size_t size, unsigned index)
{
    (void)index;
    return field_horner(in->field, in->h, in->squares[0], in->data, size, true);
}

static size_t stitched_size(const pm_kernels *kernels, const input *in, size_t scale)
{
    bool exists = in->field->is_clamped && kernels->horner[1].absorb != NULL;
    return exists ? (scale < 4 ? 512 : 1024) : 0;
}

static void stitched_run(const pm_kernels *kernels, const input *in, output *out)
{
    pm_element arguments[3] = {{{0}}};
    arguments[1] = *begin(kernels, in, out);
    arguments[0] = powers[0];
    kernel_stitched(table, in->data, in->size, in->key, in->data, (void *)arguments);
    out->elements[0] = arguments[1];
}

/* ---- Single steps ---- */

static size_t one_block(const pm_kernels *kernels, const input *in, size_t scale)
{
    (void)in;
    (void)scale;
    return kernels->block_size;
}

static void powers_run(const pm_kernels *kernels, const input *in, output *out)
{
    begin(kernels, in, out);
    memset(&powers[1], 0, 3 * sizeof powers[0]);
    kernels->first_powers(powers);
    memcpy(out->elements, &powers[1], 3 * sizeof powers[0]);
}

static number powers_model(const input *in, size_t size, unsigned index)
{
    (void)size;
    return mod_power(in->field->p, in->squares[0], number_of(index + 2));
}

static void finish_run(const pm_kernels *kernels, const input *in, output *out)
{
    const pm_element *h = begin(kernels, in, out);
    if (in->variant == 0) {
        kernels->finish(out->tag, h, in->pad);
    } else {
        kernels->finish_block(out->tag, h, in->pad, powers, in->data);
    }
}

static number finish_model(const input *in, size_t size, unsigned index)
{
    (void)index;
    return field_horner(in->field, in->h, in->squares[0], in->data, size * in->variant, false);
}

static size_t binary_size(const pm_kernels *kernels, const input *in, size_t scale)
{
    return kernels->multiply == NULL ? 0 : one_block(kernels, in, scale);
}

static void binary_run(const pm_kernels *kernels, const input *in, output *out)
{
    pm_element *h = begin(kernels, in, out);
    if (in->variant == NODE) {
        kernels->node(h, h, &powers[1], in->data);
    } else {
        (in->variant == ADD ? kernels->add : kernels->multiply)(h, h, &powers[1]);
    }
}

static number binary_model(const input *in, size_t size, unsigned index)
{
    (void)size;
    (void)index;
    number y = in->variant == NODE ? number_add(in->squares[1], block_at(in, 0)) : in->squares[1];
    return in->variant == ADD ? number_add(in->h, y) : mod_multiply(in->field->p, in->h, y);
}

/* ---- BRW ---- */

static size_t group_size(const pm_kernels *kernels, const input *in)
{
    return (((size_t)1 << in->variant) - 1) * kernels->block_size;
}

static size_t groups_size(const pm_kernels *kernels, const input *in, size_t scale)
{
    size_t group = group_size(kernels, in);
    return kernels->groups[in->variant] == NULL ? 0 : (scale < 4 ? (scale + 2) / 3 : 3) * group;
}

static void groups_run(const pm_kernels *kernels, const input *in, output *out)
{
    pm_element *h = begin(kernels, in, out);
    out->left = kernels->groups[in->variant](h, powers, in->data, in->size);
}

static number groups_model(const input *in, size_t size, unsigned index)
{
    (void)index;
    return field_groups(in->field, in->h, in->squares, in->variant, in->data, size);
}

static size_t lanes_size(const pm_kernels *kernels, const input *in, size_t scale)
{
    return kernels->two_level[in->variant].stride * (scale < 3 ? 1 : 2);
}

static void lanes_run(const pm_kernels *kernels, const input *in, output *out)
{
    const pm_two_level_kernels *loop = &kernels->two_level[in->variant];
    pm_element *h = begin(kernels, in, out);
    loop->prepare(table, powers);
    loop->enter(table, h);
    out->left = loop->absorb(table, powers, in->data, in->size);
    loop->leave(h, powers, table);
}

/* AVX2's `leave` alone, on a state that is written here, with limbs up to their bounds. */
static size_t leave_size(const pm_kernels *kernels, const input *in, size_t scale)
{
    const pm_kernels *avx2 = in->field->prime->backends[POLYMAC_BACKEND_AVX2];
    size_t stride = kernels->two_level[in->variant].stride;
    bool is_avx2 = stride != 0 && avx2 != NULL && stride == avx2->two_level[in->variant].stride;
    return is_avx2 ? one_block(kernels, in, scale) : 0;
}

static uint32_t leave_limb(const input *in, size_t lane, unsigned limb)
{
    test_random random = {in->noise + 8 * lane};
    size_t usual = test_random_below(&random, 8);
    random.state += 1 + limb;
    uint32_t top = UINT32_C(1) << (limb < 4 ? 26 : in->field->p.bits - 104);
    const uint32_t limbs[] = {
        0,       1,   top - 1,          top - 1,
        top - 1, top, top + (top >> 8), (uint32_t)test_random_below(&random, top)};
    return limbs[test_random_below(&random, 3) == 0 ? test_random_below(&random, 8) : usual];
}

/* Rows of four limbs follow the squares and a factor. Then come g^2, g^W and the scalar lanes. */
static void leave_run(const pm_kernels *kernels, const input *in, output *out)
{
    uint64_t rows[5][4];
    for (unsigned i = 0; i < 5 * 4; i++) {
        rows[i / 4][i % 4] = leave_limb(in, i % 4, i / 4);
    }
    pm_element *h = begin(kernels, in, out);
    const pm_element elements[] = {element_of(in, in->squares[6]), *h, powers[2], *h};
    memcpy(table + (in->variant + 1) * sizeof rows, rows, sizeof rows);
    memcpy(table + (in->variant + 2) * sizeof rows, elements, sizeof elements);
    kernels->two_level[in->variant].leave(h, powers, table);
}

static number leave_model(const input *in, size_t size, unsigned index)
{
    (void)size;
    (void)index;
    modulus p = in->field->p;
    size_t stride = in->field->prime->backends[POLYMAC_BACKEND_AVX2]->two_level[in->variant].stride;
    size_t width = stride / in->field->block_size / ((1U << in->variant) - 1);
    number lanes[6] = {[4] = in->cube, [5] = in->h};
    for (unsigned i = 0; i < 5 * 4; i++) {
        lanes[i % 4] = mod_multiply_add(p, number_of(leave_limb(in, i % 4, i / 4)),
                                        number_bit(i / 4 * 26), lanes[i % 4]);
    }
    number h = number_of(0);
    for (size_t i = 0; i < width; i += 2) {
        number pair = mod_multiply_add(p, lanes[i], in->squares[in->variant], lanes[i + 1]);
        h = mod_multiply_add(p, h, in->squares[6], pair);
    }
    return h;
}

static size_t tree_size(const pm_kernels *kernels, const input *in, size_t scale)
{
    (void)in;
    size_t units = scale < 4 ? scale / 2 + 1 : (size_t)1 << scale % 6;
    return kernels->tree.prepare == NULL ? 0 : 64 * units * kernels->block_size;
}

static void tree_run(const pm_kernels *kernels, const input *in, output *out)
{
    const pm_tree_kernels *tree = &kernels->tree;
    begin(kernels, in, out);
    for (size_t level = 0; level < INPUT_SQUARES; level++) {
        tree->prepare(table + level * tree->level_size, &powers[level < 2 ? level : level + 1]);
    }
    (in->variant == 0 ? tree->side_by_side : tree->decimated)(out->elements, table, in->data,
                                                              in->size / kernels->block_size / 64);
}

static number tree_model(const input *in, size_t size, unsigned index)
{
    size_t block = in->field->block_size;
    unsigned height = number_length(number_of((uint32_t)(size / block / 4))) - 1;
    return in->variant == 0
               ? field_brw(in->field, in->squares, height, in->data + index * size / 4, block)
               : field_brw(in->field, in->squares, height, in->data + index * block, 4 * block);
}

#define AT_HEIGHT(d)                                                                               \
    {"leave" #d, d, 1, false, leave_size, leave_run, leave_model},                                 \
        {"groups" #d, d, 1, false, groups_size, groups_run, groups_model},                         \
    {                                                                                              \
        "two_level" #d, d, 1, false, lanes_size, lanes_run, groups_model                           \
    }

static const kernel all[] = {
    {"marked", 0, 1, false, scalar_size, scalar_run, scalar_model},
    {"plain", PLAIN, 1, false, scalar_size, scalar_run, scalar_model},
    {"wide_marked", WIDE, 1, false, scalar_size, scalar_run, scalar_model},
    {"wide_plain", WIDE | PLAIN, 1, false, scalar_size, scalar_run, scalar_model},
    {"horner0", 0, 1, true, vector_size, vector_run, marked_model},
    {"horner1", 1, 1, true, vector_size, vector_run, marked_model},
    {"stitched", 0, 1, false, stitched_size, stitched_run, marked_model},
    {"first_powers", 0, 3, false, one_block, powers_run, powers_model},
    {"finish", 0, 0, false, one_block, finish_run, finish_model},
    {"finish_block", 1, 0, false, one_block, finish_run, finish_model},
    {"multiply", MULTIPLY, 1, false, binary_size, binary_run, binary_model},
    {"add", ADD, 1, false, binary_size, binary_run, binary_model},
    {"node", NODE, 1, false, binary_size, binary_run, binary_model},
    AT_HEIGHT(2),
    AT_HEIGHT(3),
    AT_HEIGHT(4),
    AT_HEIGHT(5),
    {"side_by_side", 0, 4, false, tree_size, tree_run, tree_model},
    {"decimated", 1, 4, false, tree_size, tree_run, tree_model},
};

const kernel *kernel_at(size_t index)
{
    return index < sizeof all / sizeof all[0] ? &all[index] : NULL;
}

const kernel *kernel_named(const char *name)
{
    size_t i = 0;
    while (kernel_at(i) != NULL && strcmp(kernel_at(i)->name, name) != 0) {
        i++;
    }
    return kernel_at(i);
}
