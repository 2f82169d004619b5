/* CLHASH's kernel in plain C, with carry-less products made from integer ones. */
#include "hash/clhash.h"

#include "util/bytes.h"
#include "util/secret.h"
#include "util/wide.h"

/*
 * Each factor is split into four parts that keep every fourth bit. In the integer product of two
 * parts at most eight terms meet in one place, so their carries stay in the three bits above it,
 * and the place itself holds their parity.
 */
static uint64_t multiply_halves(uint32_t a, uint32_t b)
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

/* By Karatsuba's method. */
static pm_wide multiply(uint64_t a, uint64_t b)
{
    uint64_t low = multiply_halves((uint32_t)a, (uint32_t)b);
    uint64_t high = multiply_halves((uint32_t)(a >> 32), (uint32_t)(b >> 32));
    uint64_t middle =
        multiply_halves((uint32_t)(a ^ a >> 32), (uint32_t)(b ^ b >> 32)) ^ low ^ high;
    return (pm_wide){low ^ middle << 32, high ^ middle >> 32};
}

static pm_wide add(pm_wide a, pm_wide b)
{
    return (pm_wide){a.low ^ b.low, a.high ^ b.high};
}

static pm_wide load(const uint8_t *bytes)
{
    return (pm_wide){pm_load_le64(bytes), pm_load_le64(bytes + 8)};
}

/* One term of CLNH. */
static pm_wide hash_unit(pm_wide unit, const uint8_t *key)
{
    pm_wide keyed = add(unit, load(key));
    return multiply(keyed.low, keyed.high);
}

static pm_wide shift_left(pm_wide a, unsigned count)
{
    return (pm_wide){a.low << count, a.high << count | a.low >> (64 - count)};
}

/* a k mod x^128 + x^2 + x. As k has 126 bits, the top half has 125, and one fold is enough. */
static pm_wide multiply_by_key(pm_wide a, pm_wide k)
{
    pm_wide low = multiply(a.low, k.low);
    pm_wide high = multiply(a.high, k.high);
    pm_wide middle = add(multiply(a.low ^ a.high, k.low ^ k.high), add(low, high));
    low.high ^= middle.low;
    high.low ^= middle.high;
    return add(low, add(shift_left(high, 1), shift_left(high, 2)));
}

/* a mod x^64 + x^4 + x^3 + x + 1. What the first fold would push out is folded along with it. */
static uint64_t reduce(pm_wide a)
{
    uint64_t top = a.high ^ a.high >> 63 ^ a.high >> 61 ^ a.high >> 60;
    return a.low ^ top ^ top << 1 ^ top << 3 ^ top << 4;
}

static PM_NOINLINE void hash_units(pm_clhash_core *core, const uint8_t *data, size_t size,
                                   size_t used)
{
    pm_wide sum = {core->sum[0], core->sum[1]};
    for (size_t at = 0; at < size; at += PM_CLHASH_UNIT) {
        if (used == PM_CLHASH_CHUNK) {
            sum = multiply_by_key(sum, load(core->key.polynomial));
            used = 0;
        }
        sum = add(sum, hash_unit(load(data + at), core->key.units + used));
        used += PM_CLHASH_UNIT;
    }
    core->sum[0] = sum.low;
    core->sum[1] = sum.high;
}

static PM_NOINLINE void write_tag(const pm_clhash_core *core, uint64_t length, const uint8_t *pad,
                                  uint8_t *tag)
{
    pm_wide sum = {core->sum[0], core->sum[1]};
    if (length > PM_CLHASH_CHUNK) {
        sum = hash_unit(sum, core->key.fold);
    }
    sum = add(sum, multiply(pm_load_le64(core->key.length), length));
    pm_store_le64(tag, reduce(sum) ^ pm_load_le64(pad));
}

static void absorb(pm_clhash_core *core, const uint8_t *data, size_t size, size_t used)
{
    hash_units(core, data, size, used);
    pm_wipe_stack();
}

static void finish(const pm_clhash_core *core, uint64_t length, const uint8_t *pad, uint8_t *tag)
{
    write_tag(core, length, pad, tag);
    pm_wipe_stack();
}

const pm_clhash_kernel pm_clhash_portable = {"portable", absorb, finish};
