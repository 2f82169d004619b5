/* Carry-less products made from integer ones. */
#include "hash/binary.h"

/*
 * Each factor is split into four parts that keep every fourth bit. In the integer product of two
 * parts at most eight terms meet in one place, so their carries stay in the three bits above it,
 * and the place itself holds their parity.
 */
static inline uint64_t multiply_halves(uint32_t a, uint32_t b)
{
    const uint32_t comb = 0x11111111;
    const uint64_t wide_comb = UINT64_C(0x1111111111111111);
    const uint64_t x[4] = {a & comb, a & comb << 1, a & comb << 2, a & comb << 3};
    const uint64_t y[4] = {b & comb, b & comb << 1, b & comb << 2, b & comb << 3};
    return ((x[0] * y[0] ^ x[1] * y[3] ^ x[2] * y[2] ^ x[3] * y[1]) & wide_comb) |
           ((x[0] * y[1] ^ x[1] * y[0] ^ x[2] * y[3] ^ x[3] * y[2]) & wide_comb << 1) |
           ((x[0] * y[2] ^ x[1] * y[1] ^ x[2] * y[0] ^ x[3] * y[3]) & wide_comb << 2) |
           ((x[0] * y[3] ^ x[1] * y[2] ^ x[2] * y[1] ^ x[3] * y[0]) & wide_comb << 3);
}

/* This and the next use Karatsuba's method. */
pm_wide pm_binary_multiply(uint64_t a, uint64_t b)
{
    uint64_t low = multiply_halves((uint32_t)a, (uint32_t)b);
    uint64_t high = multiply_halves((uint32_t)(a >> 32), (uint32_t)(b >> 32));
    uint64_t middle =
        multiply_halves((uint32_t)(a ^ a >> 32), (uint32_t)(b ^ b >> 32)) ^ low ^ high;
    return (pm_wide){low ^ middle << 32, high ^ middle >> 32};
}

pm_wide pm_binary_multiply_wide(pm_wide a, pm_wide b, pm_wide *high)
{
    pm_wide low = pm_binary_multiply(a.low, b.low);
    *high = pm_binary_multiply(a.high, b.high);
    pm_wide middle = pm_binary_add(pm_binary_multiply(a.low ^ a.high, b.low ^ b.high),
                                   pm_binary_add(low, *high));
    low.high ^= middle.low;
    high->low ^= middle.high;
    return low;
}

/* a x^-64, where x^-64 is x^64 + x^63 + x^62 + x^57. */
static pm_wide divide_by_word(pm_wide a)
{
    return (pm_wide){a.high ^ a.low << 63 ^ a.low << 62 ^ a.low << 57,
                     a.low ^ a.low >> 1 ^ a.low >> 2 ^ a.low >> 7};
}

pm_wide pm_binary_dot(pm_wide a, pm_wide b)
{
    pm_wide high;
    pm_wide low = pm_binary_multiply_wide(a, b, &high);
    return pm_binary_add(high, divide_by_word(divide_by_word(low)));
}
