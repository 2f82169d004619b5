/*
 * Symbolic values, as a graph.
 *
 * A node is a natural number with a largest value: an input, or the exact result of an operation on
 * values. Nothing wraps round: to drop a carry is to leave a bit out. A value is a list of bits,
 * each of which is 0, 1 or a bit of a node.
 *
 * Nothing is freed, since each proof has a process of its own.
 */
#ifndef PROOF_GRAPH_H
#define PROOF_GRAPH_H

#include <gmp.h>
#include <stdbool.h>
#include <stdint.h>

__extension__ typedef unsigned __int128 uint128;

/* An operation takes and gives at most RESULT_WIDTH bits. */
enum {
    MAX_WIDTH = 512,
    RESULT_WIDTH = 128,
    MAX_OPERANDS = 3
};

/* Node 0 is ONES, and constants are made of its bits. */
typedef enum kind {
    ONES,
    INPUT,
    SUM,
    PRODUCT,
    XOR,
    CLMUL,
    AND,
    OR,
    SUBSTITUTE, /* these two take one column of AES */
    MIX
} kind;

/* Lowest first. A bit is 0, UINT32_MAX for 1, or 2^31 + MAX_WIDTH * node + its place there. */
typedef struct bits {
    unsigned width;
    uint32_t at[MAX_WIDTH];
} bits;

/* Bits `from` up to `to` of a node, at bit `at` of a value. */
typedef struct run {
    uint32_t id, from, to, at;
} run;

/* Equal values are the same object. */
typedef struct value {
    mpz_t max;
    unsigned count;
    run runs[];
} value;

typedef struct node {
    kind kind;
    uint32_t id;
    unsigned width, count;
    const value *operands[MAX_OPERANDS];
    mpz_t max;
    /* Only hints: how many of its bits values have used, and at which their runs have started. */
    unsigned used;
    uint128 starts;
    mpz_ptr sample; /* see sample.h */
} node;

/* The binding supplies this. It ends the proof. */
_Noreturn void fail(const char *message);

void *allocate(size_t size); /* zeroed */

typedef struct list {
    size_t count;
    void **items;
} list;

void list_add(list *to, void *item);

void set_uint128(mpz_t out, uint128 x);
uint128 get_uint128(const mpz_t x);
void set_ones(mpz_t out, unsigned count);

uint32_t node_count(void);
node *node_at(uint32_t id);
/* If `max` is 0, there is no node and no bit. */
void new_input(bits *out, const mpz_t max);
/* An operation on MAX_OPERANDS numbers, of which the spare ones are 0. */
uint128 compute(kind how, const uint128 *operands);
/* The same operands give the same node. The result has only as many bits as it needs. */
void operate(bits *out, kind how, const bits *operands, unsigned count);
/*
 * The sum modulo 2^32. Constants are taken out of the operands and added last, so a counter has
 * the same bits by whatever steps it came to its value.
 */
void add_words(bits *out, const bits *operands);

const value *parse(const bits *x);
void unparse(bits *out, const run *runs, unsigned count);
bool is_constant(const value *x);
/* The most that the run's bits can be, without its shift. */
void run_max(mpz_t out, const run *part);

#endif
