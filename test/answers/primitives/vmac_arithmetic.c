/*
 * VMAC's kernels against libcrypto's big numbers, on states that no key is known to reach: the
 * edges of the division, of both moduli and of each carry.
 */
#include "answers/primitives/common.h"
#include "hash/vmac.h"
#include "util/big_endian.h"

#include <openssl/bn.h>

#define BIT(n) (UINT64_C(1) << (n))
#define DIVISOR (0 - BIT(32))
#define LAST_PRIME (0 - UINT64_C(257))
#define KEY_MASK UINT64_C(0x1fffffff1fffffff)

/* Not a feature: picks the kernels of vmac_narrow.c. */
enum {
    NARROW = 1 << 30
};

extern const pm_vmac_kernel vmac_narrow[PM_VMAC_MAX_LANES];

static const pm_vmac_kernel *kernels(void **state, unsigned lanes)
{
    return *(const pm_features *)*state == NARROW ? &vmac_narrow[lanes - 1]
                                                  : pm_vmac_select(forced_features(state), lanes);
}

/* ---- Big numbers, which live until the enclosing BN_CTX_end ---- */

static BN_CTX *pool;

static BIGNUM *wide(pm_wide value)
{
    uint8_t bytes[16];
    pm_store_le64(bytes, value.low);
    pm_store_le64(bytes + 8, value.high);
    BIGNUM *number = BN_CTX_get(pool);
    assert_non_null(BN_lebin2bn(bytes, sizeof bytes, number));
    return number;
}

static BIGNUM *word(uint64_t value)
{
    return wide((pm_wide){value, 0});
}

static pm_wide to_wide(const BIGNUM *number)
{
    uint8_t bytes[16];
    assert_int_equal(BN_bn2lebinpad(number, bytes, sizeof bytes), sizeof bytes);
    return (pm_wide){pm_load_le64(bytes), pm_load_le64(bytes + 8)};
}

static BIGNUM *plus(const BIGNUM *a, const BIGNUM *b)
{
    BIGNUM *sum = BN_CTX_get(pool);
    assert_true(BN_add(sum, a, b));
    return sum;
}

static BIGNUM *times(const BIGNUM *a, const BIGNUM *b)
{
    BIGNUM *product = BN_CTX_get(pool);
    assert_true(BN_mul(product, a, b, pool));
    return product;
}

static BIGNUM *modulo(const BIGNUM *a, const BIGNUM *modulus)
{
    BIGNUM *remainder = BN_CTX_get(pool);
    assert_true(BN_nnmod(remainder, a, modulus, pool));
    return remainder;
}

static BIGNUM *modulo_127(const BIGNUM *a)
{
    return modulo(a, wide((pm_wide){UINT64_MAX, BIT(63) - 1}));
}

/* ---- The last layer ---- */

typedef struct ending {
    pm_wide sum;
    uint64_t last[2];
} ending;

static uint64_t last_layer(const ending *lane, uint64_t tail_bits)
{
    BN_CTX_start(pool);
    BIGNUM *y = modulo_127(plus(wide(lane->sum), wide((pm_wide){0, tail_bits})));
    BIGNUM *q = BN_CTX_get(pool);
    BIGNUM *s = BN_CTX_get(pool);
    assert_true(BN_div(q, s, y, word(DIVISOR), pool));
    BIGNUM *product = times(plus(q, word(lane->last[0])), plus(s, word(lane->last[1])));
    uint64_t hash = to_wide(modulo(product, word(LAST_PRIME))).low;
    BN_CTX_end(pool);
    return hash;
}

/* Tries the lane alone, and in each place beside another. */
static void check_finish(void **state, ending lane, uint64_t tail_bits)
{
    static const pm_vmac_lane other = {.last = {7, 11}};
    const uint64_t pads[2] = {UINT64_MAX - 1, UINT64_C(0x0123456789abcdef)};
    uint8_t pad[16];
    pm_store_be64(pad, pads[0]);
    pm_store_be64(pad + 8, pads[1]);
    uint64_t expected = last_layer(&lane, tail_bits);
    for (unsigned lanes = 1; lanes <= PM_VMAC_MAX_LANES; lanes++) {
        for (size_t j = 0; j < lanes; j++) {
            pm_vmac_core core = {.lanes = {other, other}};
            pm_wide sums[] = {{3, 5}, {3, 5}};
            memcpy(core.lanes[j].last, lane.last, sizeof lane.last);
            sums[j] = lane.sum;
            uint8_t tag[16];
            kernels(state, lanes)->finish(&core, sums, tail_bits, pad, tag);
            assert_int_equal(pm_load_be64(tag + 8 * j), expected + pads[j]);
        }
    }
}

/* Under these keys the hash tells any two nearby quotients or remainders apart. */
static void check_sum(void **state, pm_wide sum, uint64_t tail_bits)
{
    ending lane = {.sum = sum, .last = {UINT64_C(0x9e3779b97f4a7c15), LAST_PRIME - 5}};
    check_finish(state, lane, tail_bits);
}

static void divides_next_to_multiples(void **state)
{
    static const uint64_t quotients[] = {0,       1,           BIT(31),     BIT(32) - 1,
                                         BIT(32), BIT(32) + 1, BIT(63) - 1, BIT(63) + BIT(31) - 1};
    static const uint64_t remainders[] = {
        0, 1, BIT(32) - 1, BIT(32), BIT(33), DIVISOR - BIT(32) - 1, DIVISOR - BIT(32), DIVISOR - 1};
    test_random random = {1};
    for (size_t i = 0; i < 200; i++) {
        uint64_t q = i < COUNT_OF(quotients) ? quotients[i] : test_random_next(&random) >> 1;
        for (size_t k = 0; k < COUNT_OF(remainders); k++) {
            BN_CTX_start(pool);
            check_sum(state, to_wide(plus(times(word(q), word(DIVISOR)), word(remainders[k]))), 0);
            BN_CTX_end(pool);
        }
    }
}

/* The division adds up digits of 32 bits. The top digit stops below 2^31. */
static void divides_extreme_digits(void **state)
{
    static const uint64_t digits[] = {0,       1,           2,           BIT(31) - 2, BIT(31) - 1,
                                      BIT(31), BIT(32) - 3, BIT(32) - 2, BIT(32) - 1};
    const size_t n = COUNT_OF(digits);
    for (size_t i = 0; i < 5 * n * n * n; i++) {
        pm_wide sum = {digits[i / n % n] << 32 | digits[i % n],
                       digits[i / n / n / n] << 32 | digits[i / n / n % n]};
        check_sum(state, sum, 0);
    }
}

/* Sums that land on and around 2^127 - 1 once the length is added, and the largest there are. */
static void reduces_modulo_127(void **state)
{
    static const uint64_t lows[] = {0, 1, UINT64_MAX - 2, UINT64_MAX - 1, UINT64_MAX};
    for (uint64_t tail_bits = 0; tail_bits < 1024; tail_bits += 8) {
        for (size_t i = 0; i < COUNT_OF(lows); i++) {
            check_sum(state, (pm_wide){lows[i], BIT(63) - 1 - tail_bits}, tail_bits);
            check_sum(state, (pm_wide){lows[i], BIT(63) - tail_bits}, tail_bits);
            check_sum(state, (pm_wide){lows[i], BIT(63)}, tail_bits);
        }
    }
}

/* Each factor as a sum that stops short of the prime, meets it, reaches 2^64 or passes it. */
static void adds_the_last_keys(void **state)
{
    static const uint64_t parts[] = {0, 1, 2, 257, 258, 259, BIT(63)};
    static const uint64_t keys[] = {0, 1, BIT(63) - 1, BIT(63), LAST_PRIME - 2, LAST_PRIME - 1};
    const size_t n = COUNT_OF(parts);
    const size_t m = COUNT_OF(keys);
    for (size_t i = 0; i < n * n * m * m; i++) {
        BN_CTX_start(pool);
        uint64_t s = parts[i / n % n] == BIT(63) ? DIVISOR - 1 : parts[i / n % n];
        ending lane = {.sum = to_wide(plus(times(word(parts[i % n]), word(DIVISOR)), word(s))),
                       .last = {keys[i / n / n % m], keys[i / n / n / m]}};
        check_finish(state, lane, 0);
        BN_CTX_end(pool);
    }
}

/* Large products with a residue near 0 are the ones that carry twice, or need the last subtraction.
 */
static void reduces_modulo_64(void **state)
{
    test_random random = {2};
    for (uint64_t i = 0; i < 3000; i++) {
        uint64_t residue = i < 600 ? i : i < 1200 ? LAST_PRIME - (i - 599) : (i - 1200) * 37;
        uint64_t factor = test_random_next(&random) % (LAST_PRIME - 1) + 1;
        BN_CTX_start(pool);
        BIGNUM *inverse = BN_CTX_get(pool);
        assert_non_null(BN_mod_inverse(inverse, word(factor), word(LAST_PRIME), pool));
        BIGNUM *cofactor = modulo(times(inverse, word(residue)), word(LAST_PRIME));
        ending lane = {.last = {factor, to_wide(cofactor).low}};
        BN_CTX_end(pool);
        assert_int_equal(last_layer(&lane, 0), residue);
        check_finish(state, lane, 0);
    }
}

/* ---- NH and the polynomial ---- */

static BIGNUM *after_chunk(const BIGNUM *y, const pm_vmac_core *core, size_t j, const uint8_t *data,
                           size_t units)
{
    BIGNUM *nh = word(0);
    for (size_t i = 0; i < units; i++) {
        const uint64_t *key = core->nh + 2 * (i + j);
        nh = plus(nh, times(word(pm_load_le64(data + 16 * i) + key[0]),
                            word(pm_load_le64(data + 16 * i + 8) + key[1])));
    }
    nh = modulo(nh, wide((pm_wide){0, BIT(62)}));
    return modulo_127(plus(times(y, wide(core->lanes[j].key)), nh));
}

/* Mostly a word at which some carry starts or stops. */
static uint64_t edgy_word(test_random *random)
{
    static const uint64_t edges[] = {0,           0,       1,           2,          BIT(32) - 1,
                                     BIT(62) - 1, BIT(63), BIT(63) - 1, UINT64_MAX, UINT64_MAX};
    size_t pick = test_random_below(random, COUNT_OF(edges) + 2);
    return pick < COUNT_OF(edges) ? edges[pick] : test_random_next(random);
}

static void fill_edgy_core(test_random *random, pm_vmac_core *core, pm_wide *sums, bool zero_nh_key)
{
    for (size_t i = 0; i < COUNT_OF(core->nh); i++) {
        core->nh[i] = zero_nh_key ? 0 : edgy_word(random);
    }
    for (size_t j = 0; j < PM_VMAC_MAX_LANES; j++) {
        pm_vmac_lane *lane = &core->lanes[j];
        sums[j].low = edgy_word(random);
        sums[j].high = edgy_word(random);
        sums[j].high = sums[j].high < BIT(63) ? sums[j].high : BIT(63);
        lane->key.low = edgy_word(random) & KEY_MASK;
        lane->key.high = edgy_word(random) & KEY_MASK;
        lane->doubled_high = 2 * lane->key.high;
    }
}

/* With a zero NH key, the first unit gives an NH of 2^126 - 1, and the rest add nothing. */
static void fill_largest_chunk(uint8_t *data)
{
    memset(data, 0, PM_VMAC_CHUNK);
    pm_store_le64(data, BIT(63) - 1);
    pm_store_le64(data + 8, BIT(63) + 1);
}

static void steps_from_extreme_states(void **state)
{
    enum {
        SHORT_SIZES = PM_VMAC_CHUNK / PM_VMAC_UNIT + 1,
        MAX_CHUNKS = 4
    };
    test_random random = {3};
    for (size_t trial = 0; trial < 12000; trial++) {
        unsigned lanes = 1 + trial % 2;
        size_t shape = trial % (SHORT_SIZES + MAX_CHUNKS);
        size_t units = shape < SHORT_SIZES ? shape : SHORT_SIZES - 1;
        size_t chunks = shape < SHORT_SIZES ? 1 : shape - SHORT_SIZES + 1;
        uint8_t data[MAX_CHUNKS * PM_VMAC_CHUNK];
        for (size_t at = 0; at < sizeof data; at += 8) {
            pm_store_le64(data + at, edgy_word(&random));
        }
        pm_vmac_core core = {0};
        pm_wide before[PM_VMAC_MAX_LANES];
        fill_edgy_core(&random, &core, before, trial % 3 != 0);
        if (trial % 3 == 1) {
            fill_largest_chunk(data);
        }

        pm_wide sums[] = {before[0], before[1]};
        if (shape < SHORT_SIZES) {
            kernels(state, lanes)->absorb_short(&core, sums, data, units);
        } else {
            kernels(state, lanes)->absorb(&core, sums, data, chunks);
        }
        for (size_t j = 0; j < lanes; j++) {
            BN_CTX_start(pool);
            BIGNUM *y = wide(before[j]);
            for (size_t i = 0; i < chunks; i++) {
                y = after_chunk(y, &core, j, data + i * PM_VMAC_CHUNK, units);
            }
            assert_int_equal(BN_cmp(modulo_127(wide(sums[j])), y), 0);
            assert_true(sums[j].high <= BIT(63));
            BN_CTX_end(pool);
        }
    }
}

static void the_mask_picks_the_kernel(void **state)
{
    (void)state;
    for (unsigned lanes = 1; lanes <= PM_VMAC_MAX_LANES; lanes++) {
        assert_string_equal(pm_vmac_select(PM_AESNI, lanes)->name, "portable");
#ifdef PM_X86_64
        assert_string_equal(pm_vmac_select(PM_MULX, lanes)->name, "mulx");
#endif
    }
}

#ifdef PM_ARM64
#define WORDS PM_NEON
#else
#define WORDS PM_MULX
#endif

#define ON_EACH_KERNEL(test)                                                                       \
    WITH_FEATURES(test, 0), WITH_FEATURES(test, NARROW), WITH_FEATURES(test, WORDS)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_mask_picks_the_kernel), ON_EACH_KERNEL(divides_next_to_multiples),
        ON_EACH_KERNEL(divides_extreme_digits),      ON_EACH_KERNEL(reduces_modulo_127),
        ON_EACH_KERNEL(adds_the_last_keys),          ON_EACH_KERNEL(reduces_modulo_64),
        ON_EACH_KERNEL(steps_from_extreme_states),
    };
    pool = BN_CTX_new();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    BN_CTX_free(pool);
    return failures;
}
