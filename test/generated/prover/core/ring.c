#include "ring.h"

#include "support/random.h"

static unsigned degree(const ring *in)
{
    return (unsigned)mpz_sizeinbase(in->modulus, 2) - 1;
}

/* At degree 128 the top bit of the modulus and that of the product both fall off. */
static uint128 times_x(uint128 element, uint128 modulus, unsigned top)
{
    return element << 1 ^ (element >> top & 1 ? modulus : 0);
}

/* `number` is any polynomial. */
static uint128 binary_product(const ring *in, uint128 element, const mpz_t number)
{
    const uint128 modulus = get_uint128(in->modulus);
    const unsigned top = degree(in) - 1;
    const mp_limb_t *limbs = mpz_limbs_read(number);
    uint128 product = 0;
    for (size_t i = mpz_sgn(number) != 0 ? mpz_sizeinbase(number, 2) : 0; i-- > 0;) {
        product = times_x(product, modulus, top) ^ (limbs[i / 64] >> i % 64 & 1 ? element : 0);
    }
    return product;
}

/* x^(2^degree - 2). */
static void binary_inverse(const ring *in, mpz_t out, const mpz_t x)
{
    uint128 inverse = 1;
    mpz_set(out, x);
    for (unsigned i = 1; i < degree(in); i++) {
        set_uint128(out, binary_product(in, get_uint128(out), out));
        inverse = binary_product(in, inverse, out);
    }
    set_uint128(out, inverse);
}

void ring_lift(const ring *in, mpz_t out, const mpz_t number)
{
    if (in->kind < BINARY) {
        mpz_mod(out, number, in->modulus);
    } else {
        set_uint128(out, in->kind == BINARY ? binary_product(in, 1, number)
                                            : (uint128)mpz_odd_p(number));
    }
}

void ring_random(const ring *in, mpz_t out)
{
    static test_random source;
    mpz_set_ui(out, 0);
    for (unsigned width = 0; width < degree(in) + 64; width += 64) {
        mpz_mul_2exp(out, out, 64);
        mpz_add_ui(out, out, test_random_next(&source));
    }
    if (in->kind < BINARY) {
        mpz_mod(out, out, in->modulus);
    } else {
        mpz_fdiv_r_2exp(out, out, degree(in));
    }
}

void ring_shift(const ring *in, mpz_t out, const mpz_t x, unsigned count)
{
    if (in->kind < BINARY) {
        mpz_mul_2exp(out, x, count);
        mpz_mod(out, out, in->modulus);
        return;
    }
    const uint128 modulus = get_uint128(in->modulus);
    const unsigned top = degree(in) - 1;
    uint128 element = in->kind == BINARY_AT_ZERO && count > 0 ? 0 : get_uint128(x);
    for (unsigned i = 0; i < count && element != 0; i++) {
        element = times_x(element, modulus, top);
    }
    set_uint128(out, element);
}

bool ring_operate(const ring *in, operation how, mpz_t out, const mpz_t x, const mpz_t y)
{
    if (in->kind < BINARY) {
        if (how == INVERT) {
            return mpz_invert(out, x, in->modulus) != 0;
        }
        (how == ADD ? mpz_add : how == SUBTRACT ? mpz_sub : mpz_mul)(out, x, y);
        mpz_mod(out, out, in->modulus);
    } else if (how == INVERT) {
        binary_inverse(in, out, x);
        return mpz_sgn(out) != 0;
    } else if (how == MULTIPLY) {
        set_uint128(out, binary_product(in, get_uint128(x), y));
    } else {
        mpz_xor(out, x, y);
    }
    return true;
}
