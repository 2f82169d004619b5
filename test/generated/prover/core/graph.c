#include "graph.h"

#include "aes.h"

#include <stdlib.h>
#include <string.h>

#define ONE UINT32_MAX
#define FIRST_BIT (UINT32_C(1) << 31)

void *allocate(size_t size)
{
    void *memory = calloc(1, size);
    if (memory == NULL) {
        fail("out of memory");
    }
    return memory;
}

/* It has room up to the next power of two. */
void list_add(list *to, void *item)
{
    if ((to->count & (to->count - 1)) == 0) {
        void **items = allocate(2 * (to->count + 1) * sizeof *items);
        for (size_t i = 0; i < to->count; i++) {
            items[i] = to->items[i];
        }
        free(to->items);
        to->items = items;
    }
    to->items[to->count++] = item;
}

void set_uint128(mpz_t out, uint128 x)
{
    mp_limb_t *limbs = mpz_limbs_write(out, 2);
    limbs[0] = (uint64_t)x;
    limbs[1] = (uint64_t)(x >> 64);
    mpz_limbs_finish(out, 2);
}

uint128 get_uint128(const mpz_t x)
{
    return (uint128)mpz_getlimbn(x, 1) << 64 | mpz_getlimbn(x, 0);
}

void set_ones(mpz_t out, unsigned count)
{
    mpz_set_ui(out, 0);
    mpz_setbit(out, count);
    mpz_sub_ui(out, out, 1);
}

/* ---- What exists already ---- */

typedef struct entry {
    struct entry *next;
    const void *key;
    size_t size;
    void *item;
} entry;

enum {
    BUCKETS = 1 << 16
};

/* The entry for a key of 32-bit words. A new one has no item, and needs a key that lasts. */
static entry *look_up(entry **buckets, const void *key, size_t size)
{
    uint64_t hash = 0;
    for (size_t at = 0; at < size; at += 4) {
        uint32_t word;
        memcpy(&word, (const char *)key + at, 4);
        hash = (hash << 7 ^ hash >> 32 ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    }
    entry **place = &buckets[(hash >> 32) % BUCKETS];
    while (*place != NULL && ((*place)->size != size || memcmp((*place)->key, key, size) != 0)) {
        place = &(*place)->next;
    }
    if (*place == NULL) {
        *place = allocate(sizeof(entry));
        (*place)->size = size;
    }
    return *place;
}

/* ---- Nodes ---- */

static list nodes;

static node *add_node(kind how, const mpz_t max)
{
    node *made = allocate(sizeof *made);
    *made = (node){.kind = how, .id = (uint32_t)nodes.count};
    made->width = (unsigned)mpz_sizeinbase(max, 2);
    mpz_init_set(made->max, max);
    list_add(&nodes, made);
    if (nodes.count >= FIRST_BIT / MAX_WIDTH ||
        made->width > (how >= SUM ? RESULT_WIDTH : MAX_WIDTH)) {
        fail("too many nodes, or too wide a one");
    }
    return made;
}

uint32_t node_count(void)
{
    if (nodes.count == 0) {
        mpz_t max;
        mpz_init(max);
        set_ones(max, MAX_WIDTH);
        add_node(ONES, max);
        mpz_clear(max);
    }
    return (uint32_t)nodes.count;
}

node *node_at(uint32_t id)
{
    if (id >= node_count()) {
        fail("there is no such node");
    }
    return nodes.items[id];
}

static void all_bits(bits *out, const node *of)
{
    unparse(out, &(run){of->id, 0, of->width, 0}, 1);
}

void new_input(bits *out, const mpz_t max)
{
    out->width = 0;
    if (node_count() != 0 && mpz_sgn(max) > 0) {
        all_bits(out, add_node(INPUT, max));
    }
}

/* ---- Values ---- */

void run_max(mpz_t out, const run *part)
{
    const node *of = node_at(part->id);
    if (part->to < of->width) {
        set_ones(out, part->to - part->from);
    } else {
        mpz_tdiv_q_2exp(out, of->max, part->from);
    }
}

static unsigned find_runs(run *runs, const bits *x)
{
    unsigned count = 0;
    for (unsigned at = 0; at < x->width; at++) {
        const uint32_t bit = x->at[at];
        if (bit == 0) {
            continue;
        }
        const bool goes_on =
            at > 0 && count > 0 &&
            (bit == ONE ? x->at[at - 1] == ONE : x->at[at - 1] == bit - 1 && bit % MAX_WIDTH != 0);
        if (!goes_on) {
            const uint32_t from = bit == ONE ? 0 : bit % MAX_WIDTH;
            runs[count++] = (run){bit == ONE ? 0 : (bit - FIRST_BIT) / MAX_WIDTH, from, from, at};
        }
        runs[count - 1].to++;
    }
    return count;
}

const value *parse(const bits *x)
{
    static entry *values[BUCKETS];
    run runs[MAX_WIDTH];
    const unsigned count = find_runs(runs, x);
    entry *known = look_up(values, runs, count * sizeof(run));
    if (known->item != NULL) {
        return known->item;
    }
    value *made = known->item = allocate(sizeof *made + count * sizeof(run));
    known->key = memcpy(made->runs, runs, count * sizeof(run));
    made->count = count;
    mpz_t part;
    mpz_inits(made->max, part, NULL);
    for (unsigned i = 0; i < count; i++) {
        node *of = node_at(runs[i].id);
        of->used = runs[i].to > of->used ? runs[i].to : of->used;
        of->starts |= (uint128)(runs[i].from < RESULT_WIDTH) << runs[i].from % RESULT_WIDTH;
        run_max(part, &runs[i]);
        mpz_mul_2exp(part, part, runs[i].at);
        mpz_add(made->max, made->max, part);
    }
    mpz_clear(part);
    return made;
}

void unparse(bits *out, const run *runs, unsigned count)
{
    out->width = 0;
    for (const run *part = runs; part < runs + count; part++) {
        while (out->width < part->at) {
            out->at[out->width++] = 0;
        }
        for (uint32_t i = part->from; i < part->to; i++) {
            out->at[out->width++] = part->id == 0 ? ONE : FIRST_BIT + MAX_WIDTH * part->id + i;
        }
    }
}

bool is_constant(const value *x)
{
    for (unsigned i = 0; i < x->count; i++) {
        if (x->runs[i].id != 0) {
            return false;
        }
    }
    return true;
}

/* ---- Operations ---- */

static uint128 carryless_product(uint128 x, uint128 y)
{
    uint128 product = 0;
    for (; y != 0; y >>= 1, x <<= 1) {
        product ^= y & 1 ? x : 0;
    }
    return product;
}

uint128 compute(kind how, const uint128 *operands)
{
    const uint128 x = operands[0], y = operands[1];
    switch (how) {
    case SUM:
        return x + y + operands[2];
    case PRODUCT:
        return x * y;
    case XOR:
        return x ^ y;
    case CLMUL:
        return carryless_product(x, y);
    case AND:
        return x & y;
    case OR:
        return x | y;
    case SUBSTITUTE:
        return substitute_column((uint32_t)x);
    case MIX:
        return mix_column((uint32_t)x);
    default:
        fail("there is no such operation");
    }
}

/* Whether the result is made of the operands' own bits, as with a mask or with disjoint bits. */
static bool only_moves(bits *out, kind how, const bits *operands, unsigned count)
{
    out->width = 0;
    for (const bits *y = operands; y < operands + count; y++) {
        while (out->width < y->width) {
            out->at[out->width++] = how == AND && y == operands ? ONE : 0;
        }
        for (unsigned i = 0; i < out->width; i++) {
            const uint32_t a = out->at[i], b = i < y->width ? y->at[i] : 0;
            const bool is_plain = a == 0 || b == 0 || (a == b && how != SUM) ||
                                  ((a == ONE || b == ONE) && (how == AND || how == OR));
            if (!is_plain) {
                return false;
            }
            out->at[i] = how == AND ? a & b : how == XOR ? a ^ b : a | b;
        }
    }
    return true;
}

static void result_max(mpz_t out, kind how, const value *const *operands, unsigned count)
{
    if (how == SUM) {
        for (unsigned i = 0; i < count; i++) {
            mpz_add(out, out, operands[i]->max);
        }
        return;
    }
    if (how >= SUBSTITUTE) {
        set_ones(out, 32);
        return;
    }
    const mpz_srcptr x = operands[0]->max, y = operands[1]->max;
    const unsigned x_width = (unsigned)mpz_sizeinbase(x, 2);
    const unsigned y_width = (unsigned)mpz_sizeinbase(y, 2);
    if (how == PRODUCT || (how == CLMUL && mpz_sgn(x) * mpz_sgn(y) == 0)) {
        mpz_mul(out, x, y);
    } else {
        set_ones(out, how == CLMUL ? x_width + y_width - 1 : x_width > y_width ? x_width : y_width);
    }
}

/* The order decides nothing, but must not depend on addresses if proofs are to repeat. */
static int compare_values(const void *a, const void *b)
{
    const value *x = *(const value *const *)a, *y = *(const value *const *)b;
    return x->count != y->count ? (int)x->count - (int)y->count
                                : memcmp(x->runs, y->runs, x->count * sizeof(run));
}

static const node *result_node(kind how, const value **operands, unsigned count, const mpz_t max)
{
    static entry *results[MIX - SUM + 1][BUCKETS];
    qsort(operands, count, sizeof(const value *), compare_values);
    entry *known = look_up(results[how - SUM], operands, count * sizeof(const value *));
    if (known->item == NULL) {
        node *made = known->item = add_node(how, max);
        known->key = memcpy(made->operands, operands, known->size);
        made->count = count;
    }
    return known->item;
}

void operate(bits *out, kind how, const bits *operands, unsigned count)
{
    if (how == SUM ? count > MAX_OPERANDS : count != (how >= SUBSTITUTE ? 1 : 2)) {
        fail("an operation has too few or too many operands");
    }
    if (how != PRODUCT && how != CLMUL && how < SUBSTITUTE &&
        only_moves(out, how, operands, count)) {
        return;
    }
    const value *values[MAX_OPERANDS];
    unsigned kept = 0;
    uint128 numbers[MAX_OPERANDS] = {0};
    bool is_exact = true;
    for (unsigned i = 0; i < count; i++) {
        values[kept] = parse(&operands[i]);
        numbers[i] = get_uint128(values[kept]->max);
        is_exact &= is_constant(values[kept]);
        kept += how != SUM || values[kept]->count != 0;
    }
    mpz_t max;
    mpz_init(max);
    result_max(max, how, values, kept);
    if (is_exact || mpz_sgn(max) == 0) {
        if (mpz_sizeinbase(max, 2) > RESULT_WIDTH) {
            fail("a result is too wide");
        }
        set_uint128(max, is_exact ? compute(how, numbers) : 0);
        out->width = (unsigned)mpz_sizeinbase(max, 2);
        for (unsigned i = 0; i < out->width; i++) {
            out->at[i] = mpz_tstbit(max, i) ? ONE : 0;
        }
    } else {
        all_bits(out, result_node(how, values, kept, max));
    }
    mpz_clear(max);
}

/* ---- Sums modulo 2^32 ---- */

static void cut_to_word(bits *x)
{
    while (x->width < 32) {
        x->at[x->width++] = 0;
    }
    x->width = 32;
}

/* Takes what constants it can out of a word, and returns their sum. */
static uint32_t take_constants(bits *word)
{
    cut_to_word(word);
    const value *x = parse(word);
    if (is_constant(x)) {
        word->width = 0;
        return (uint32_t)mpz_get_ui(x->max);
    }
    const run part = x->runs[0];
    const node *of = node_at(part.id);
    if (x->count != 1 || part.from != 0 || part.at != 0 || part.to != 32 || of->kind != SUM ||
        of->count != 2) {
        return 0;
    }
    for (unsigned i = 0; i < 2; i++) {
        if (is_constant(of->operands[i])) {
            unparse(word, of->operands[!i]->runs, of->operands[!i]->count);
            return (uint32_t)mpz_get_ui(of->operands[i]->max) + take_constants(word);
        }
    }
    return 0;
}

void add_words(bits *out, const bits *operands)
{
    bits terms[2] = {operands[0], operands[1]};
    const uint32_t constant = take_constants(&terms[0]) + take_constants(&terms[1]);
    operate(out, SUM, terms, 2);
    cut_to_word(out);
    if (constant != 0) {
        terms[0] = *out;
        for (terms[1].width = 0; terms[1].width < 32; terms[1].width++) {
            terms[1].at[terms[1].width] = constant >> terms[1].width & 1 ? ONE : 0;
        }
        operate(out, SUM, terms, 2);
        cut_to_word(out);
    }
}
