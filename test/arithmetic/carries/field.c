#include "arithmetic/carries/field.h"

#include <string.h>

static const field fields[] = {
    {"1271", &pm_prime1271, {127, 1}, 15, 16, 126, false},
    {"1305", &pm_prime1305, {130, 5}, 16, 16, 128, false},
    {"1305_clamped", &pm_prime1305_clamped, {130, 5}, 16, 16, 128, true},
    {"1163", &pm_prime1163, {116, 3}, 14, 14, 112, false},
    {"1223", &pm_prime1223, {122, 3}, 15, 15, 120, false},
    {"1503", &pm_prime1503, {150, 3}, 18, 18, 144, false},
    {"1743", &pm_prime1743, {174, 3}, 21, 21, 168, false},
    {"2663", &pm_prime2663, {266, 3}, 32, 32, 256, false},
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

number field_element_max(const field *f)
{
    return number_add(number_bit(f->p.bits), number_bit(f->p.bits - 8));
}

number field_key(const field *f, const uint8_t *bytes)
{
    number r = number_low(number_from_bytes(bytes, f->tag_size), f->key_bits);
    for (size_t i = 0; f->is_clamped && i < 4; i++) {
        r.digits[i] &= i == 0 ? 0x0fffffff : 0x0ffffffc;
    }
    return r;
}

void field_tag(const field *f, number h, const uint8_t *pad, uint8_t *tag)
{
    number digest = number_low(mod_reduce(f->p, h), f->key_bits);
    number_to_bytes(number_add(digest, number_from_bytes(pad, f->tag_size)), tag, f->tag_size);
}

number field_horner(const field *f, number h, number r, const uint8_t *data, size_t size,
                    bool marked)
{
    number mark = marked ? number_bit(8 * f->block_size) : number_of(0);
    for (size_t at = 0; at + f->block_size <= size; at += f->block_size) {
        number block = number_add(number_from_bytes(data + at, f->block_size), mark);
        h = mod_multiply(f->p, number_add(h, block), r);
    }
    return h;
}

/* NOLINTNEXTLINE(misc-no-recursion): it is the definition */
number field_brw(const field *f, const number *squares, unsigned height, const uint8_t *data,
                 size_t spacing)
{
    const uint8_t *middle = data + (((size_t)1 << (height - 1)) - 1) * spacing;
    number block = number_from_bytes(middle, f->block_size);
    if (height == 1) {
        return block;
    }
    number left = field_brw(f, squares, height - 1, data, spacing);
    return mod_multiply_add(f->p, height == 2 ? number_add(left, squares[0]) : left,
                            number_add(squares[height - 1], block),
                            field_brw(f, squares, height - 1, middle + spacing, spacing));
}

number field_groups(const field *f, number h, const number *squares, unsigned height,
                    const uint8_t *data, size_t size)
{
    size_t group = (((size_t)1 << height) - 1) * f->block_size;
    for (size_t at = 0; at + group <= size; at += group) {
        h = mod_multiply_add(f->p, h, squares[height],
                             field_brw(f, squares, height, data + at, f->block_size));
    }
    return h;
}

static number ones(unsigned bits)
{
    return number_subtract(number_bit(bits), number_of(1));
}

number field_edge(const field *f, size_t index)
{
    number p = modulus_value(f->p);
    number max = field_element_max(f);
    unsigned whole_words = f->p.bits / 64 * 64;
    const number edges[FIELD_EDGES] = {
        number_of(0),
        number_of(1),
        number_subtract(p, number_of(1)),
        p,
        number_add(p, number_of(1)),
        max,
        number_subtract(max, number_of(1)),
        ones(f->p.bits),
        number_bit(f->p.bits),
        number_of(f->p.c),
        number_subtract(p, number_of(2)),
        ones(whole_words),
        number_bit(whole_words),
        number_add(number_bit(f->p.bits), ones(64)),
        number_subtract(ones(f->p.bits), ones(64)),
        ones(f->key_bits),
    };
    return edges[index];
}
