/* Numbers of 128 bits as pairs of words, without branches, whatever the machine's word size. */
#ifndef PM_UTIL_WIDE_H
#define PM_UTIL_WIDE_H

#include <stdint.h>

typedef struct pm_wide {
    uint64_t low;
    uint64_t high;
} pm_wide;

/* The carry out of a + b. A comparison could become a branch where words have 32 bits. */
static inline uint64_t pm_carry(uint64_t a, uint64_t b)
{
    return ((a & b) | ((a | b) & ~(a + b))) >> 63;
}

/* All ones for 1 and zero for 0, hidden so that the compiler cannot turn its use into a branch. */
static inline uint64_t pm_mask(uint64_t bit)
{
    volatile uint64_t hidden = 0 - bit;
    return hidden;
}

#ifdef __SIZEOF_INT128__

__extension__ typedef unsigned __int128 pm_native_wide;

static inline pm_wide pm_wide_add(pm_wide a, pm_wide b)
{
    pm_native_wide sum =
        ((pm_native_wide)a.high << 64 | a.low) + ((pm_native_wide)b.high << 64 | b.low);
    return (pm_wide){(uint64_t)sum, (uint64_t)(sum >> 64)};
}

static inline pm_wide pm_wide_multiply(uint64_t a, uint64_t b)
{
    pm_native_wide product = (pm_native_wide)a * b;
    return (pm_wide){(uint64_t)product, (uint64_t)(product >> 64)};
}

#else

static inline pm_wide pm_wide_add(pm_wide a, pm_wide b)
{
    return (pm_wide){a.low + b.low, a.high + b.high + pm_carry(a.low, b.low)};
}

/* A product of two halves leaves room to add two more halves. */
static inline pm_wide pm_wide_multiply(uint64_t a, uint64_t b)
{
    uint64_t low = (a & UINT32_MAX) * (b & UINT32_MAX);
    uint64_t first = (a >> 32) * (b & UINT32_MAX) + (low >> 32);
    uint64_t second = (a & UINT32_MAX) * (b >> 32) + (first & UINT32_MAX);
    return (pm_wide){second << 32 | (low & UINT32_MAX),
                     (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32)};
}

#endif

static inline pm_wide pm_wide_add_word(pm_wide a, uint64_t b)
{
    return pm_wide_add(a, (pm_wide){b, 0});
}

#endif
