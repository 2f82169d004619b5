/* Plain big integers, and arithmetic modulo 2^bits - c. They share nothing with the kernels. */
#ifndef TEST_CARRIES_NUMBER_H
#define TEST_CARRIES_NUMBER_H

#include <stddef.h>
#include <stdint.h>

enum {
    NUMBER_DIGITS = 18
};

/* Results must fit, and a difference must not be negative. */
typedef struct number {
    uint32_t digits[NUMBER_DIGITS];
} number;

number number_of(uint32_t value);
number number_bit(unsigned position);
number number_from_bytes(const uint8_t *bytes, size_t size);
void number_to_bytes(number x, uint8_t *bytes, size_t size);

unsigned number_length(number x);
int number_compare(number x, number y);
number number_add(number x, number y);
number number_subtract(number x, number y);
number number_low(number x, unsigned bits);
number number_high(number x, unsigned bits);

typedef struct modulus {
    unsigned bits;
    uint32_t c;
} modulus;

number modulus_value(modulus p);
number mod_reduce(modulus p, number x);
number mod_subtract(modulus p, number x, number y);
/* x * y + z */
number mod_multiply_add(modulus p, number x, number y, number z);
number mod_multiply(modulus p, number x, number y);
number mod_power(modulus p, number x, number exponent);
/* x / y, or 0 if y is 0. */
number mod_divide(modulus p, number x, number y);

#endif
