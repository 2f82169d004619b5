/* The fields as docs/algorithms.md defines them, their hashes, and the numbers that are hard. */
#ifndef TEST_CARRIES_FIELD_H
#define TEST_CARRIES_FIELD_H

#include "arithmetic/carries/number.h"
#include "hash/prime.h"

typedef struct field {
    const char *name; /* its pm_prime is pm_primeNAME */
    const pm_prime *prime;
    modulus p;
    unsigned block_size;
    unsigned tag_size; /* and of a key */
    unsigned key_bits; /* and of a digest */
    bool is_clamped;
} field;

/* Null after the last, or if there is none of that name. */
const field *field_at(size_t index);
const field *field_named(const char *name);

/* What every kernel must accept, and none may pass: 2^bits + 2^(bits - 8). */
number field_element_max(const field *f);
number field_key(const field *f, const uint8_t *bytes);
void field_tag(const field *f, number h, const uint8_t *pad, uint8_t *tag);

number field_horner(const field *f, number h, number r, const uint8_t *data, size_t size,
                    bool marked);
/* Of 2^height - 1 blocks that are `spacing` bytes apart. squares[i] stands for r^(2^i). */
number field_brw(const field *f, const number *squares, unsigned height, const uint8_t *data,
                 size_t spacing);
number field_groups(const field *f, number h, const number *squares, unsigned height,
                    const uint8_t *data, size_t size);

enum {
    FIELD_EDGES = 16
};

/* 0, 1, p - 1, p, p + 1, the bound, all ones, and their like. */
number field_edge(const field *f, size_t index);

#endif
