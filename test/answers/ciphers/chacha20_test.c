/* Each backend's ChaCha20 against RFC 8439 and against the portable block function. */
#include "cipher/chacha20.h"
#include "select/select.h"
#include "support/backend.h"
#include "support/guard.h"
#include "support/hex.h"
#include "support/random.h"
#include "support/unit.h"

enum {
    BLOCK = PM_CHACHA20_BLOCK_SIZE,
    SWEEP = 2200,
    LONGEST = 70000,
    MARGIN = 64,
    FILL = 0xa5
};

/* The key and the nonce end at inaccessible pages too. */
static test_guarded source, target, keys, nonces;
static uint8_t *key, *nonce;
static uint8_t keystream[LONGEST + BLOCK];
static uint8_t plaintext[LONGEST];
static uint8_t ciphertext[LONGEST];

static int set_up(void **state)
{
    (void)state;
    source = test_guarded_new(LONGEST + 2 * MARGIN);
    target = test_guarded_new(LONGEST + 2 * MARGIN);
    keys = test_guarded_new(PM_CHACHA20_KEY_SIZE);
    nonces = test_guarded_new(PM_CHACHA20_NONCE_SIZE);
    key = keys.end - PM_CHACHA20_KEY_SIZE;
    nonce = nonces.end - PM_CHACHA20_NONCE_SIZE;
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    test_guarded_free(source);
    test_guarded_free(target);
    test_guarded_free(keys);
    test_guarded_free(nonces);
    return 0;
}

static void draw_case(test_random *random, uint32_t counter, size_t size)
{
    test_random_fill(random, key, PM_CHACHA20_KEY_SIZE);
    test_random_fill(random, nonce, PM_CHACHA20_NONCE_SIZE);
    test_random_fill(random, plaintext, size);
    for (size_t at = 0; at < size; at += BLOCK) {
        pm_chacha20_block(0, keystream + at, key, counter++, nonce);
    }
    for (size_t i = 0; i < size; i++) {
        ciphertext[i] = plaintext[i] ^ keystream[i];
    }
}

/* The output's neighbours must not change either. */
static void check_at(pm_features features, uint8_t *out, uint8_t *in, uint32_t counter, size_t size)
{
    uint8_t filled[MARGIN];
    size_t before = out - target.start < MARGIN ? (size_t)(out - target.start) : MARGIN;
    size_t after = target.end - (out + size) < MARGIN ? (size_t)(target.end - out) - size : MARGIN;
    memset(filled, FILL, sizeof filled);
    memset(out - before, FILL, before + size + after);
    memcpy(in, plaintext, size);

    pm_chacha20_xor(features, out, in, size, key, counter, nonce);
    assert_same_bytes(out, ciphertext, size);
    assert_same_bytes(out - before, filled, before);
    assert_same_bytes(out + size, filled, after);
    if (in != out) {
        assert_same_bytes(in, plaintext, size);
    }
}

static void check_placements(pm_features features, test_random *random, uint32_t counter,
                             size_t size)
{
    uint8_t *odd = target.start + 1 + test_random_below(random, MARGIN - 1);
    draw_case(random, counter, size);
    check_at(features, target.end - size, source.end - size, counter, size);
    check_at(features, target.start, source.start, counter, size);
    check_at(features, odd, source.start + test_random_below(random, MARGIN), counter, size);
    check_at(features, odd, odd, counter, size);
}

/* Sections 2.3.2 and 2.4.2. */
static void rfc8439(void **state)
{
    (void)state;
    pm_features features = pm_features_select(test_backend());
    for (size_t i = 0; i < PM_CHACHA20_KEY_SIZE; i++) {
        key[i] = (uint8_t)i;
    }
    uint8_t expected[2 * BLOCK];
    uint8_t out[2 * BLOCK];
    test_from_hex(nonce, PM_CHACHA20_NONCE_SIZE, "000000090000004a00000000");
    test_from_hex(expected, sizeof expected,
                  "10f1e7e4d13b5915500fdd1fa32071c4c7d1f4c733c068030422aa9ac3d46c4e"
                  "d2826446079faa0914c2d705d98b02a2b5129cd1de164eb9cbd083e8a2503c4e");
    pm_chacha20_block(features, out, key, 1, nonce);
    assert_memory_equal(out, expected, BLOCK);

    static const uint8_t text[] = "Ladies and Gentlemen of the class of '99: If I could offer you "
                                  "only one tip for the future, sunscreen would be it.";
    test_from_hex(nonce, PM_CHACHA20_NONCE_SIZE, "000000000000004a00000000");
    size_t size = test_from_hex(expected, sizeof expected,
                                "6e2e359a2568f98041ba0728dd0d6981e97e7aec1d4360c20a27afccfd9fae0b"
                                "f91b65c5524733ab8f593dabcd62b3571639d624e65152ab8f530c359f0861d8"
                                "07ca0dbf500d6a6156a38e088a22b65e52bc514d16ccf806818ce91ab7793736"
                                "5af90bbf74a35be6b40b8eedf2785e42874d");
    assert_int_equal(size, sizeof text - 1);
    pm_chacha20_xor(features, out, text, size, key, 1, nonce);
    assert_memory_equal(out, expected, size);
}

static void every_length(void **state)
{
    (void)state;
    pm_features features = pm_features_select(test_backend());
    test_random random = {1};
    for (size_t size = 0; size <= SWEEP; size++) {
        check_placements(features, &random, (uint32_t)test_random_next(&random), size);
    }
}

static void long_inputs(void **state)
{
    static const size_t sizes[] = {4095, 4096, 4097, 16383, 16384, 16385, 65536, LONGEST};
    (void)state;
    pm_features features = pm_features_select(test_backend());
    test_random random = {2};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        check_placements(features, &random, 1, sizes[i]);
    }
}

/* The wrap falls in each lane of each kind of batch. So does the sign bit's change. */
static void counter_wraps_without_carry(void **state)
{
    (void)state;
    pm_features features = pm_features_select(test_backend());
    test_random random = {3};
    for (uint32_t blocks = 1; blocks <= 2 * PM_CHACHA20_MAX_BATCH + 2; blocks++) {
        for (uint32_t before = 1; before <= blocks; before++) {
            size_t size = (size_t)blocks * BLOCK - before % 2;
            check_placements(features, &random, 0 - before, size);
            check_placements(features, &random, UINT32_C(0x80000000) - before, size);
        }
    }
}

static void bare_keystream(void **state)
{
    static const uint32_t counters[] = {0, 1, 0xff000000, UINT32_MAX - 5, UINT32_MAX};
    (void)state;
    pm_features features = pm_features_select(test_backend());
    test_random random = {4};
    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        size_t batch = pm_chacha20_batch(features);
        for (size_t count = 1; count <= batch; count++) {
            draw_case(&random, counters[i], batch * BLOCK);
            size_t made =
                pm_chacha20_blocks(features, target.start + 1, count, key, counters[i], nonce);
            assert_in_range(made, count, batch);
            size_t size = made * BLOCK;
            assert_same_bytes(target.start + 1, keystream, size);
            pm_chacha20_blocks(features, target.end - size, count, key, counters[i], nonce);
            assert_same_bytes(target.end - size, keystream, size);
            pm_chacha20_block(features, source.end - BLOCK, key, counters[i], nonce);
            assert_same_bytes(source.end - BLOCK, keystream, BLOCK);
        }
    }
}

int main(void)
{
    test_backend();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rfc8439), cmocka_unit_test(every_length), cmocka_unit_test(long_inputs),
        cmocka_unit_test(counter_wraps_without_carry), cmocka_unit_test(bare_keystream)};
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
