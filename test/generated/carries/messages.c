/*
 * Whole messages through the public API, solved so that the accumulator takes an edge's value at
 * every place where one loop can hand over to another, whatever the sizes at which they do.
 */
#include "cipher/chacha20.h"
#include "driver/driver.h"
#include "generated/carries/field.h"
#include "support/backend.h"
#include "support/random.h"
#include "support/unit.h"
#include "util/bytes.h"

#include <stdio.h>
#include <string.h>

enum {
    BLOCKS = 511,
    LEVELS = 10,
    MAX_BLOCK_SIZE = 32,
    PLANS = 4
};

typedef struct message {
    const field *field;
    test_random random;
    mpz_t target, h; /* both reduced */
    mpz_t squares[LEVELS];
    uint8_t key[64];
    uint8_t tag[32];
    size_t size;
    uint8_t data[BLOCKS * MAX_BLOCK_SIZE];
} message;

static message m;

static void use_key(void)
{
    field_key(m.squares[0], m.field, m.key);
    for (size_t i = 1; i < LEVELS; i++) {
        mpz_set(m.squares[i], m.squares[i - 1]);
        field_multiply(m.squares[i], m.field, m.squares[i - 1]);
    }
}

static void begin(const field *f, size_t edge)
{
    m.field = f;
    field_edge(m.target, f, edge);
    field_reduce(m.target, f);
    test_random_fill(&m.random, m.key, sizeof m.key);
    test_random_fill(&m.random, m.data, sizeof m.data);
    use_key();
}

static void expect(void)
{
    field_tag(m.field, m.h, m.key + m.field->tag_size, m.tag);
}

static void assert_on_target(void)
{
    assert_int_equal(mpz_cmp(m.h, m.target), 0);
}

/* Writes the block that adds up with `sum` to `goal`, if a block can be that large. */
static bool complete(uint8_t *block, mpz_t sum, const mpz_t goal)
{
    mpz_sub(sum, goal, sum);
    field_reduce(sum, m.field);
    field_write(block, m.field->block_size, sum);
    return mpz_sizeinbase(sum, 256) <= m.field->block_size;
}

/* Two marked blocks that take h to the target. */
static void solve_pair(const mpz_t h, uint8_t *pair)
{
    const field *f = m.field;
    mpz_t goal, sum;
    mpz_inits(goal, sum, NULL);
    field_modulus(goal, f);
    assert_true(mpz_invert(goal, m.squares[0], goal));
    field_multiply(goal, f, m.target);
    mpz_ui_pow_ui(sum, 256, f->block_size);
    mpz_sub(goal, goal, sum);
    do {
        test_random_fill(&m.random, pair, f->block_size);
        mpz_set(sum, h);
        field_horner(sum, f, m.squares[0], pair, f->block_size);
    } while (!complete(pair + f->block_size, sum, goal));
    mpz_clears(goal, sum, NULL);
}

/* The target after every second block from `phase` on. */
static void solve_horner(size_t phase)
{
    const field *f = m.field;
    size_t pair = 2 * (size_t)f->block_size;
    uint8_t *first = m.data + phase * f->block_size;
    m.size = (BLOCKS - 1 + phase) * f->block_size;
    mpz_set_ui(m.h, 0);
    field_horner(m.h, f, m.squares[0], m.data, phase * f->block_size);
    solve_pair(m.h, first);
    solve_pair(m.target, first + pair);
    for (uint8_t *at = first + 2 * pair; at < m.data + m.size; at += pair) {
        memcpy(at, at - pair, pair);
    }
    mpz_set_ui(m.h, 0);
    field_horner(m.h, f, m.squares[0], m.data, m.size);
    assert_on_target();
}

/* Makes h plus the BRW at `data` the target. A BRW's last block is simply added. */
static void solve_brw(unsigned height, uint8_t *data, size_t spacing)
{
    const field *f = m.field;
    uint8_t *last = data + (((size_t)1 << height) - 2) * spacing;
    mpz_t sum;
    mpz_init(sum);
    do {
        test_random_fill(&m.random, last - spacing, f->block_size);
        memset(last, 0, f->block_size);
        mpz_set(sum, m.h);
        field_add_brw(sum, f, m.squares, height, data, spacing);
    } while (!complete(last, sum, m.target));
    mpz_clear(sum);
}

static void expect_with_length(void)
{
    field_multiply(m.h, m.field, m.squares[0]);
    mpz_add_ui(m.h, m.h, 8 * m.size);
    field_multiply(m.h, m.field, m.squares[0]);
    expect();
}

/* The target after every group. */
static void solve_groups(unsigned height)
{
    const field *f = m.field;
    size_t group = (((size_t)1 << height) - 1) * f->block_size;
    m.size = (size_t)BLOCKS * f->block_size / group * group;
    mpz_set_ui(m.h, 0);
    for (size_t at = 0; at < m.size; at += group) {
        field_multiply(m.h, f, m.squares[height]);
        if (at < 2 * group) {
            solve_brw(height, m.data + at, f->block_size);
        } else {
            memcpy(m.data + at, m.data + group, group);
        }
        field_add_brw(m.h, f, m.squares, height, m.data + at, f->block_size);
        assert_on_target();
    }
    expect_with_length();
}

/* The target as the value of every subtree of this height, in one tree or in four. */
static void solve_trees(size_t trees, unsigned height)
{
    const field *f = m.field;
    unsigned whole = trees == 1 ? 9 : 7;
    size_t spacing = trees * f->block_size;
    size_t subtree = spacing << height;
    m.size = (spacing << whole) - spacing;
    mpz_set_ui(m.h, 0);
    for (size_t tree = 0; tree < trees; tree++) {
        solve_brw(height, m.data + tree * f->block_size, spacing);
    }
    for (size_t at = subtree; at < m.size; at += subtree) {
        memcpy(m.data + at, m.data, subtree - spacing);
    }
    for (size_t tree = 0; tree < trees; tree++) {
        field_multiply(m.h, f, m.squares[whole]);
        field_add_brw(m.h, f, m.squares, whole, m.data + tree * f->block_size, spacing);
    }
    expect_with_length();
}

/*
 * Plan 0 is one update. Plan 1 has a short one, and then for each vector loop of Horner's rule one
 * that just repays it, so that the second loop takes over from the first. The others are random.
 */
static driver_input cut_up(polymac_backend backend, size_t plan, const uint8_t *bytes)
{
    static driver_piece pieces[256];
    const pm_kernels *kernels = m.field->prime->backends[backend];
    size_t count = 0;
    for (; plan == 1 && count < 3 && kernels != NULL; count++) {
        size_t wanted = count == 0 ? 0 : kernels->horner[count - 1].repaid_from;
        pieces[count].size = (pm_block_count(kernels, wanted) + 1) * kernels->block_size;
    }
    for (size_t at = 0; plan > 1 && at < m.size && count < COUNT_OF(pieces); count++) {
        at += pieces[count].size =
            test_random_below(&m.random, (size_t)32 << test_random_below(&m.random, 8));
    }
    return (driver_input){{bytes, m.size}, pieces, count};
}

static polymac_mac room;

static void check_mac(const char *name, polymac_backend backend, size_t plan)
{
    driver d = {&driver_library,
                backend,
                polymac_algorithm_find(name),
                .keying = m.field->is_clamped ? POLYMAC_KEYING_DEFAULT : POLYMAC_KEYING_RAW,
                .checks = true,
                .rooms = {&room}};
    driver_message whole = {{m.key, 2 * (size_t)m.field->tag_size},
                            .text = cut_up(backend, plan, m.data)};
    assert_non_null(d.algorithm);
    if (driver_once(d, &whole, NULL, m.tag) != POLYMAC_OK) {
        fail_msg("%s is wrong on %s under plan %zu", name, polymac_backend_name(backend), plan);
    }
}

/* The message is the ciphertext. It is decrypted, and then made again. */
static void check_cipher(const char *key, polymac_backend backend, size_t plan)
{
    static uint8_t text[sizeof m.data];
    uint8_t tag[POLYMAC_AEAD_TAG_SIZE];
    driver d = {&driver_library, backend, .cipher = polymac_cipher_find("ChaCha20-Poly1305"),
                .rooms = {&room}};
    driver_message whole = {{(const uint8_t *)key, POLYMAC_AEAD_KEY_SIZE},
                            {(const uint8_t *)key, POLYMAC_AEAD_IV_SIZE},
                            .aad.bytes = {text, 0}};
    memcpy(text, m.data, m.size);
    for (int round = 0; round < 2; round++) {
        d.checks = round == 0;
        whole.text = cut_up(backend, plan, text);
        assert_ok(driver_once(d, &whole, text, d.checks ? m.tag : tag));
    }
    assert_memory_equal(tag, m.tag, sizeof tag);
}

static void on_every_backend(void (*check)(const char *, polymac_backend, size_t), const char *text)
{
    FOR_EACH_BACKEND(backend)
    {
        for (size_t plan = 0; plan < PLANS; plan++) {
            check(text, backend, plan);
        }
    }
}

static void check_named(unsigned size, const char *family)
{
    char name[32];
    int length = size == 0 ? 0 : snprintf(name, sizeof name, "%u-", size);
    (void)snprintf(name + length, sizeof name - (size_t)length, "%s%.4s", family, m.field->name);
    on_every_backend(check_mac, name);
}

static bool has_brw(const field *f)
{
    return !f->is_clamped && f->prime->backends[POLYMAC_BACKEND_PORTABLE]->multiply != NULL;
}

static void test_horner(void **state)
{
    (void)state;
    for (size_t i = 0; field_at(i) != NULL; i++) {
        for (size_t round = 0; round < 2 * (size_t)FIELD_EDGES; round++) {
            begin(field_at(i), round / 2);
            solve_horner(round % 2);
            expect();
            check_named(0, has_brw(m.field) ? "POLYHASH" : "POLY");
        }
    }
}

static void test_brw(void **state)
{
    (void)state;
    for (size_t i = 0; field_at(i) != NULL; i++) {
        for (size_t round = 0; has_brw(field_at(i)) && round < 4 * (size_t)FIELD_EDGES; round++) {
            unsigned height = 2 + round % 4;
            begin(field_at(i), round / 4);
            solve_groups(height);
            check_named(height, "2LHASH");
            check_named(height, "HASH");
            solve_trees(1, height + 1);
            check_named(0, "BRWHASH");
            solve_trees(4, height + 1);
            check_named(4, "DECBRWHASH");
        }
    }
}

static void test_cipher(void **state)
{
    (void)state;
    for (size_t round = 0; round < 2 * (size_t)FIELD_EDGES; round++) {
        uint8_t key[POLYMAC_AEAD_KEY_SIZE];
        uint8_t lengths[16] = {0};
        test_random_fill(&m.random, key, sizeof key);
        begin(field_named("1305_clamped"), round / 2);
        pm_chacha20_block(0, m.key, key, 0, key);
        use_key();
        solve_horner(round % 2);
        pm_store_le64(lengths + 8, m.size);
        field_horner(m.h, m.field, m.squares[0], lengths, sizeof lengths);
        expect();
        on_every_backend(check_cipher, (const char *)key);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_horner),
        cmocka_unit_test(test_brw),
        cmocka_unit_test(test_cipher),
    };
    mpz_inits(m.target, m.h, NULL);
    for (size_t i = 0; i < LEVELS; i++) {
        mpz_init(m.squares[i]);
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
