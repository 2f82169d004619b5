/*
 * Polynomials over GF(2) in plain C, in constant time. Bit i stands for x^i. The compiler may spill
 * them, so callers wipe the stack.
 */
#ifndef PM_HASH_BINARY_H
#define PM_HASH_BINARY_H

#include "util/bytes.h"
#include "util/wide.h"

static inline pm_wide pm_binary_load(const uint8_t *bytes)
{
    return (pm_wide){pm_load_le64(bytes), pm_load_le64(bytes + 8)};
}

static inline void pm_binary_store(uint8_t *bytes, pm_wide a)
{
    pm_store_le64(bytes, a.low);
    pm_store_le64(bytes + 8, a.high);
}

static inline pm_wide pm_binary_add(pm_wide a, pm_wide b)
{
    return (pm_wide){a.low ^ b.low, a.high ^ b.high};
}

/* a x^count mod x^128, for a count below 64. */
static inline pm_wide pm_binary_shift(pm_wide a, unsigned count)
{
    return (pm_wide){a.low << count, a.high << count | a.low >> 1 >> (63 - count)};
}

pm_wide pm_binary_multiply(uint64_t a, uint64_t b);

/* Returns the low half of the product. */
pm_wide pm_binary_multiply_wide(pm_wide a, pm_wide b, pm_wide *high);

/* POLYVAL's product (RFC 8452): a b x^-128 mod x^128 + x^127 + x^126 + x^121 + 1. */
pm_wide pm_binary_dot(pm_wide a, pm_wide b);

#endif
