#include "generated/carries/field.h"

#include <string.h>

static const field fields[] = {
    {"1271", &pm_prime1271, 127, 1, 15, 16, 126, false},
    {"1305", &pm_prime1305, 130, 5, 16, 16, 128, false},
    {"1305_clamped", &pm_prime1305_clamped, 130, 5, 16, 16, 128, true},
    {"1163", &pm_prime1163, 116, 3, 14, 14, 112, false},
    {"1223", &pm_prime1223, 122, 3, 15, 15, 120, false},
    {"1503", &pm_prime1503, 150, 3, 18, 18, 144, false},
    {"1743", &pm_prime1743, 174, 3, 21, 21, 168, false},
    {"2663", &pm_prime2663, 266, 3, 32, 32, 256, false},
};

const field *field_at(size_t index)
{
    return index < sizeof fields / sizeof fields[0] ? &fields[index] : NULL;
}

const field *field_named(const char *name)
{
    size_t i = 0;
    while (field_at(i) != NULL && strcmp(fields[i].name, name) != 0) {
        i++;
    }
    return field_at(i);
}

/* ---- Numbers ---- */

static void add_bytes(mpz_t sum, const uint8_t *bytes, size_t size)
{
    mpz_t x;
    mpz_init(x);
    mpz_import(x, size, -1, 1, 0, 0, bytes);
    mpz_add(sum, sum, x);
    mpz_clear(x);
}

/* Adds factor * 2^exponent. */
static void add_power(mpz_t sum, long factor, unsigned exponent)
{
    mpz_t x;
    mpz_init_set_si(x, factor);
    mpz_mul_2exp(x, x, exponent);
    mpz_add(sum, sum, x);
    mpz_clear(x);
}

void field_write(uint8_t *bytes, size_t size, const mpz_t x)
{
    mpz_t low;
    mpz_init(low);
    mpz_fdiv_r_2exp(low, x, 8 * size);
    memset(bytes, 0, size);
    mpz_export(bytes, NULL, -1, 1, 0, 0, low);
    mpz_clear(low);
}

void field_modulus(mpz_t p, const field *f)
{
    mpz_set_si(p, -(long)f->c);
    add_power(p, 1, f->bits);
}

void field_reduce(mpz_t x, const field *f)
{
    mpz_t p;
    mpz_init(p);
    field_modulus(p, f);
    mpz_mod(x, x, p);
    mpz_clear(p);
}

void field_multiply(mpz_t x, const field *f, const mpz_t y)
{
    mpz_mul(x, x, y);
    field_reduce(x, f);
}

/* ---- Hashes ---- */

void field_key(mpz_t r, const field *f, const uint8_t *bytes)
{
    mpz_t mask;
    mpz_init_set_str(mask, f->is_clamped ? "0ffffffc0ffffffc0ffffffc0fffffff" : "-1", 16);
    mpz_import(r, f->tag_size, -1, 1, 0, 0, bytes);
    mpz_and(r, r, mask);
    mpz_fdiv_r_2exp(r, r, f->key_bits);
    mpz_clear(mask);
}

void field_tag(const field *f, const mpz_t h, const uint8_t *pad, uint8_t *tag)
{
    mpz_t sum;
    mpz_init(sum);
    mpz_fdiv_r_2exp(sum, h, f->key_bits);
    add_bytes(sum, pad, f->tag_size);
    field_write(tag, f->tag_size, sum);
    mpz_clear(sum);
}

void field_horner(mpz_t h, const field *f, const mpz_t r, const uint8_t *data, size_t size)
{
    for (size_t at = 0; at + f->block_size <= size; at += f->block_size) {
        add_bytes(h, data + at, f->block_size);
        add_power(h, 1, 8 * f->block_size);
        field_multiply(h, f, r);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): it is the definition */
void field_add_brw(mpz_t h, const field *f, mpz_t *squares, unsigned height, const uint8_t *data,
                   size_t spacing)
{
    if (height == 1) {
        add_bytes(h, data, f->block_size);
        field_reduce(h, f);
        return;
    }
    const uint8_t *middle = data + (((size_t)1 << (height - 1)) - 1) * spacing;
    mpz_t left, right;
    mpz_init(left);
    mpz_init_set(right, squares[height - 1]);
    if (height == 2) {
        mpz_set(left, squares[0]);
    }
    field_add_brw(left, f, squares, height - 1, data, spacing);
    add_bytes(right, middle, f->block_size);
    mpz_addmul(h, left, right);
    field_add_brw(h, f, squares, height - 1, middle + spacing, spacing);
    mpz_clears(left, right, NULL);
}

void field_edge(mpz_t out, const field *f, size_t index)
{
    const long c = (long)f->c;
    const unsigned whole_words = f->bits / 64 * 64;
    /* Each is top * 2^bits + factor * 2^exponent + small. */
    const struct {
        long top, small, factor;
        unsigned exponent;
    } edges[FIELD_EDGES] = {
        {0, 0, 0, 0},           {0, 1, 0, 0},
        {0, c, 0, 0},           {1, -c - 2, 0, 0},
        {1, -c - 1, 0, 0},      {1, -c, 0, 0},
        {1, -c + 1, 0, 0},      {1, -1, 0, 0},
        {1, 0, 0, 0},           {1, -1, 1, f->bits - 8},
        {1, 0, 1, f->bits - 8}, {0, -1, 1, whole_words},
        {0, 0, 1, whole_words}, {1, -1, 1, 64},
        {1, 0, -1, 64},         {0, -1, 1, f->key_bits},
    };
    mpz_set_si(out, edges[index].small);
    add_power(out, edges[index].top, f->bits);
    add_power(out, edges[index].factor, edges[index].exponent);
}
