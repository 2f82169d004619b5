#include "arithmetic/carries/number.h"

number number_of(uint32_t value)
{
    return (number){{value}};
}

number number_bit(unsigned position)
{
    number x = {{0}};
    x.digits[position / 32] = UINT32_C(1) << position % 32;
    return x;
}

number number_from_bytes(const uint8_t *bytes, size_t size)
{
    number x = {{0}};
    for (size_t i = 0; i < size; i++) {
        x.digits[i / 4] |= (uint32_t)bytes[i] << i % 4 * 8;
    }
    return x;
}

void number_to_bytes(number x, uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        bytes[i] = (uint8_t)(x.digits[i / 4] >> i % 4 * 8);
    }
}

static unsigned digit_count(const number *x)
{
    unsigned count = NUMBER_DIGITS;
    while (count != 0 && x->digits[count - 1] == 0) {
        count--;
    }
    return count;
}

unsigned number_length(number x)
{
    unsigned length = 32 * digit_count(&x);
    while (length != 0 && (x.digits[(length - 1) / 32] >> (length - 1) % 32) == 0) {
        length--;
    }
    return length;
}

int number_compare(number x, number y)
{
    for (size_t i = NUMBER_DIGITS; i-- != 0;) {
        if (x.digits[i] != y.digits[i]) {
            return x.digits[i] < y.digits[i] ? -1 : 1;
        }
    }
    return 0;
}

/* sum += x * factor * 2^(32 * offset), where x has `count` digits. */
static void add_row(number *sum, const uint32_t *x, unsigned count, uint32_t factor,
                    unsigned offset)
{
    uint64_t carry = 0;
    for (unsigned i = 0; (i < count || carry != 0) && i + offset < NUMBER_DIGITS; i++) {
        carry += sum->digits[i + offset] + (i < count ? (uint64_t)x[i] * factor : 0);
        sum->digits[i + offset] = (uint32_t)carry;
        carry >>= 32;
    }
}

number number_add(number x, number y)
{
    add_row(&x, y.digits, digit_count(&y), 1, 0);
    return x;
}

number number_subtract(number x, number y)
{
    uint64_t borrow = 0;
    for (size_t i = 0; i < NUMBER_DIGITS; i++) {
        uint64_t difference = (uint64_t)x.digits[i] - y.digits[i] - borrow;
        x.digits[i] = (uint32_t)difference;
        borrow = difference >> 63;
    }
    return x;
}

number number_low(number x, unsigned bits)
{
    x.digits[bits / 32] &= (UINT32_C(1) << bits % 32) - 1;
    for (size_t i = bits / 32 + 1; i < NUMBER_DIGITS; i++) {
        x.digits[i] = 0;
    }
    return x;
}

number number_high(number x, unsigned bits)
{
    number high = {{0}};
    for (size_t i = bits / 32; i < NUMBER_DIGITS; i++) {
        uint64_t next = i + 1 < NUMBER_DIGITS ? x.digits[i + 1] : 0;
        high.digits[i - bits / 32] = (uint32_t)((next << 32 | x.digits[i]) >> bits % 32);
    }
    return high;
}

number modulus_value(modulus p)
{
    return number_subtract(number_bit(p.bits), number_of(p.c));
}

number mod_reduce(modulus p, number x)
{
    while (digit_count(&x) > p.bits / 32 + 1 || x.digits[p.bits / 32] >> p.bits % 32 != 0) {
        number high = number_high(x, p.bits);
        x = number_low(x, p.bits);
        add_row(&x, high.digits, digit_count(&high), p.c, 0);
    }
    if (x.digits[1] != UINT32_MAX) {
        return x;
    }
    number value = modulus_value(p);
    return number_compare(x, value) < 0 ? x : number_subtract(x, value);
}

number mod_subtract(modulus p, number x, number y)
{
    return mod_reduce(p, number_subtract(number_add(x, modulus_value(p)), mod_reduce(p, y)));
}

number mod_multiply_add(modulus p, number x, number y, number z)
{
    unsigned count = digit_count(&x);
    for (unsigned i = digit_count(&y); i-- != 0;) {
        add_row(&z, x.digits, count, y.digits[i], i);
    }
    return mod_reduce(p, z);
}

number mod_multiply(modulus p, number x, number y)
{
    return mod_multiply_add(p, x, y, number_of(0));
}

number mod_power(modulus p, number x, number exponent)
{
    number result = number_of(1);
    for (unsigned i = number_length(exponent); i-- != 0;) {
        result = mod_multiply(p, result, result);
        if ((exponent.digits[i / 32] >> i % 32 & 1) != 0) {
            result = mod_multiply(p, result, x);
        }
    }
    return result;
}

number mod_divide(modulus p, number x, number y)
{
    return mod_multiply(p, x, mod_power(p, y, number_subtract(modulus_value(p), number_of(2))));
}
