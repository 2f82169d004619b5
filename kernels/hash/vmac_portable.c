/* VHASH's kernels in plain C. p is 2^127 - 1 and p' is 2^64 - 257. */
#include "hash/vmac.h"

#include "util/big_endian.h"
#include "util/secret.h"

#define LOW_62_BITS (UINT64_MAX >> 2)
#define LOW_63_BITS (UINT64_MAX >> 1)

static inline pm_wide nh(const uint64_t *key, const uint8_t *data, size_t units)
{
    pm_wide sum = {0, 0};
    for (size_t i = 0; i < 2 * units; i += 2) {
        sum = pm_wide_add(sum, pm_wide_multiply(pm_load_le64(data + 8 * i) + key[i],
                                                pm_load_le64(data + 8 * i + 8) + key[i + 1]));
    }
    sum.high &= LOW_62_BITS;
    return sum;
}

/* y k + term, modulo p and below 2^127 + 2^64. */
static inline pm_wide polynomial_step(pm_wide y, const pm_vmac_lane *lane, pm_wide term)
{
    /* Below 2^126 + 2^125 + 2^126. */
    pm_wide low = pm_wide_add(pm_wide_add(term, pm_wide_multiply(y.low, lane->key.low)),
                              pm_wide_multiply(y.high, lane->doubled_high));
    /* Of weight 2^64, and below 2^126 + 2^64. Its bits from 63 up come round to weight 1. */
    pm_wide middle = pm_wide_add(pm_wide_multiply(y.low, lane->key.high),
                                 pm_wide_multiply(y.high, lane->key.low));
    middle = pm_wide_add_word(middle, low.high);
    return pm_wide_add_word((pm_wide){low.low, middle.low & LOW_63_BITS},
                            middle.high << 1 | middle.low >> 63);
}

/* y mod p, for y < 2p. It is y + 1 - 2^127 where y + 1 reaches 2^127. */
static pm_wide reduce_127(pm_wide y)
{
    y = pm_wide_add_word(y, pm_wide_add_word(y, 1).high >> 63);
    y.high &= LOW_63_BITS;
    return y;
}

/*
 * Divides y < 2^127 by 2^64 - 2^32 = B D, where B = 2^32 and D = B - 1.
 *
 * If y has the digits a, b, c, d in base B, then y = (a B + a + b) B D + (a + b + c) B + d. That
 * leaves t = a + b + c < 3 B to divide by D. For such t the quotient e is (t + t / B + 1) / B, and
 * the remainder is t + e mod B.
 */
static void divide(pm_wide y, uint64_t *quotient, uint64_t *remainder)
{
    uint64_t a = y.high >> 32;
    uint64_t t = a + (y.high & UINT32_MAX) + (y.low >> 32);
    uint64_t e = (t + (t >> 32) + 1) >> 32;
    *quotient = y.high + a + e;
    *remainder = (t + e) << 32 | (y.low & UINT32_MAX);
}

/* A word congruent to a + b modulo p', for b < p'. A sum that wraps is below b, so 257 more fit. */
static uint64_t add_64(uint64_t a, uint64_t b)
{
    return a + b + (PM_VMAC_LAST_OFFSET & pm_mask(pm_carry(a, b)));
}

/* x mod p'. */
static uint64_t reduce_64(pm_wide x)
{
    x = pm_wide_add_word(pm_wide_multiply(x.high, PM_VMAC_LAST_OFFSET), x.low);
    uint64_t word = add_64(x.low, x.high * PM_VMAC_LAST_OFFSET); /* x.high is at most 257 */
    return word + (PM_VMAC_LAST_OFFSET & pm_mask(pm_carry(word, PM_VMAC_LAST_OFFSET)));
}

static PM_NOINLINE void hash_chunks(const pm_vmac_core *core, pm_wide *sums, size_t lanes,
                                    const uint8_t *data, size_t count)
{
    for (size_t i = 0; i < count; i++, data += PM_VMAC_CHUNK) {
        for (size_t j = 0; j < lanes; j++) {
            const pm_vmac_lane *lane = &core->lanes[j];
            pm_wide term = nh(core->nh + 2 * j, data, PM_VMAC_CHUNK / PM_VMAC_UNIT);
            sums[j] = polynomial_step(sums[j], lane, term);
        }
    }
}

static PM_NOINLINE void hash_short_chunk(const pm_vmac_core *core, pm_wide *sums, size_t lanes,
                                         const uint8_t *data, size_t units)
{
    for (size_t j = 0; j < lanes; j++) {
        const pm_vmac_lane *lane = &core->lanes[j];
        sums[j] = polynomial_step(sums[j], lane, nh(core->nh + 2 * j, data, units));
    }
}

static PM_NOINLINE void write_tag(const pm_vmac_core *core, const pm_wide *sums, size_t lanes,
                                  uint64_t tail_bits, const uint8_t *pad, uint8_t *tag)
{
    for (size_t j = 0; j < lanes; j++) {
        const pm_vmac_lane *lane = &core->lanes[j];
        uint64_t q = 0;
        uint64_t s = 0;
        divide(reduce_127((pm_wide){sums[j].low, sums[j].high + tail_bits}), &q, &s);
        uint64_t hash =
            reduce_64(pm_wide_multiply(add_64(q, lane->last[0]), add_64(s, lane->last[1])));
        pm_store_be64(tag + 8 * j, hash + pm_load_be64(pad + 8 * j));
    }
}

#define DEFINE_KERNEL(lanes)                                                                       \
    static void absorb_##lanes(const pm_vmac_core *core, pm_wide *sums, const uint8_t *data,       \
                               size_t count)                                                       \
    {                                                                                              \
        hash_chunks(core, sums, lanes, data, count);                                               \
        pm_wipe_stack();                                                                           \
    }                                                                                              \
    static void absorb_short_##lanes(const pm_vmac_core *core, pm_wide *sums, const uint8_t *data, \
                                     size_t units)                                                 \
    {                                                                                              \
        hash_short_chunk(core, sums, lanes, data, units);                                          \
        pm_wipe_stack();                                                                           \
    }                                                                                              \
    static void finish_##lanes(const pm_vmac_core *core, const pm_wide *sums, uint64_t tail_bits,  \
                               const uint8_t *pad, uint8_t *tag)                                   \
    {                                                                                              \
        write_tag(core, sums, lanes, tail_bits, pad, tag);                                         \
        pm_wipe_stack();                                                                           \
    }

DEFINE_KERNEL(1)
DEFINE_KERNEL(2)

const pm_vmac_kernel pm_vmac_portable[PM_VMAC_MAX_LANES] = {
    {"portable", absorb_1, absorb_short_1, finish_1},
    {"portable", absorb_2, absorb_short_2, finish_2}};
