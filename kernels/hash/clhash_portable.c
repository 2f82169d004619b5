/* CLHASH's kernel in plain C. */
#include "hash/clhash.h"

#include "hash/binary.h"
#include "util/secret.h"

/* One term of CLNH. */
static pm_wide hash_unit(pm_wide unit, const uint8_t *key)
{
    pm_wide keyed = pm_binary_add(unit, pm_binary_load(key));
    return pm_binary_multiply(keyed.low, keyed.high);
}

/* a k mod x^128 + x^2 + x. As k has 126 bits, the top half has 125, and one fold is enough. */
static pm_wide multiply_by_key(pm_wide a, pm_wide k)
{
    pm_wide high;
    pm_wide low = pm_binary_multiply_wide(a, k, &high);
    return pm_binary_add(low, pm_binary_add(pm_binary_shift(high, 1), pm_binary_shift(high, 2)));
}

/* a mod x^64 + x^4 + x^3 + x + 1. What the first fold would push out is folded along with it. */
static uint64_t reduce(pm_wide a)
{
    uint64_t top = a.high ^ a.high >> 63 ^ a.high >> 61 ^ a.high >> 60;
    return a.low ^ top ^ top << 1 ^ top << 3 ^ top << 4;
}

static PM_NOINLINE void hash_units(const pm_clhash_key *key, uint8_t state[16], const uint8_t *data,
                                   size_t size, size_t used)
{
    pm_wide sum = pm_binary_load(state);
    for (size_t at = 0; at < size; at += PM_CLHASH_UNIT) {
        if (used == PM_CLHASH_CHUNK) {
            sum = multiply_by_key(sum, pm_binary_load(key->polynomial));
            used = 0;
        }
        sum = pm_binary_add(sum, hash_unit(pm_binary_load(data + at), key->units + used));
        used += PM_CLHASH_UNIT;
    }
    pm_binary_store(state, sum);
}

static PM_NOINLINE void write_tag(const pm_clhash_key *key, const uint8_t state[16],
                                  uint64_t length, const uint8_t *pad, uint8_t *tag)
{
    pm_wide sum = pm_binary_load(state);
    if (length > PM_CLHASH_CHUNK) {
        sum = hash_unit(sum, key->fold);
    }
    sum = pm_binary_add(sum, pm_binary_multiply(pm_load_le64(key->length), length));
    pm_store_le64(tag, reduce(sum) ^ pm_load_le64(pad));
}

static void absorb(const pm_clhash_key *key, uint8_t state[16], const uint8_t *data, size_t size,
                   size_t used)
{
    hash_units(key, state, data, size, used);
    pm_wipe_stack();
}

static void finish(const pm_clhash_key *key, const uint8_t state[16], uint64_t length,
                   const uint8_t *pad, uint8_t *tag)
{
    write_tag(key, state, length, pad, tag);
    pm_wipe_stack();
}

const pm_clhash_kernel pm_clhash_portable = {"portable", absorb, finish};
