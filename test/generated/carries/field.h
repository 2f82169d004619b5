/* The fields as docs/algorithms.md defines them, their hashes, and the numbers that are hard. */
#ifndef TEST_CARRIES_FIELD_H
#define TEST_CARRIES_FIELD_H

#include "hash/prime.h"

#include <gmp.h>

typedef struct field {
    const char *name; /* its pm_prime is pm_primeNAME */
    const pm_prime *prime;
    unsigned bits, c; /* p = 2^bits - c */
    unsigned block_size;
    unsigned tag_size; /* and of a key */
    unsigned key_bits; /* and of a digest */
    bool is_clamped;
} field;

/* Null after the last, or if there is none of that name. */
const field *field_at(size_t index);
const field *field_named(const char *name);

/* The low bytes of a number that is not negative, lowest first. */
void field_write(uint8_t *bytes, size_t size, const mpz_t x);

void field_modulus(mpz_t p, const field *f);
void field_reduce(mpz_t x, const field *f);
/* x = x * y, reduced. */
void field_multiply(mpz_t x, const field *f, const mpz_t y);

void field_key(mpz_t r, const field *f, const uint8_t *bytes);
/* For an h that is reduced. */
void field_tag(const field *f, const mpz_t h, const uint8_t *pad, uint8_t *tag);

/* Takes h through marked blocks. */
void field_horner(mpz_t h, const field *f, const mpz_t r, const uint8_t *data, size_t size);
/* Adds to h the BRW of 2^height - 1 blocks, `spacing` bytes apart. squares[i] is r^(2^i). */
void field_add_brw(mpz_t h, const field *f, mpz_t *squares, unsigned height, const uint8_t *data,
                   size_t spacing);

enum {
    FIELD_EDGES = 16
};

/* 0, 1, p - 1, p, p + 1, an element's bound, all ones, and their like. */
void field_edge(mpz_t out, const field *f, size_t index);

#endif
