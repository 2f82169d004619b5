/*
 * Usage: avx512_planner brief|quick|long FILE
 *
 * Chooses the guest's trials. `brief` is just enough to meet a planted fault.
 */
#include "answers/ciphers/model.h"
#include "answers/reference/vectors.h"
#include "gen/lengths.h"
#include "hash/clhash128.h"
#include "hash/gmac.h"
#include "hash/polyval.h"
#include "hash/prime.h"
#include "mac/algorithm.h"
#include "machine/bochs/layout.h"
#include "machine/bochs/trial.h"
#include "support/random.h"
#include "support/require.h"

#include <string.h>

enum {
    MAX_TRIALS = 800000,
    POOL_SIZE = 40 << 20,
    SOURCE_SIZE = 1 << 17,
    QUICK_ANSWER_SIZE = 20000,
    CHACHA_BATCH = 2048
};

typedef enum source {
    RANDOM,
    ONES,
    ZEROS,
    RUNS, /* of ones and of zeros */
    SOURCE_COUNT
} source;

/* An algorithm, and the lengths at which its avx512 kernels change course. */
typedef struct target {
    uint16_t algorithm;
    uint32_t block;
    uint32_t stride;
    uint32_t starts[2]; /* of each vector loop, under a new key */
} target;

/* ---- The plan ---- */

static trial trials[MAX_TRIALS];
static uint64_t trial_count;
static uint8_t pool[POOL_SIZE];
static size_t pool_size;

_Static_assert(sizeof trials + sizeof pool < FENCED_BASE - 4 * LARGE_PAGE, "the guest lacks room");

static trial_span plan_keep(const void *bytes, size_t size)
{
    TEST_REQUIRE(size <= sizeof pool - pool_size);
    trial_span span = {(uint32_t)pool_size, (uint32_t)size};
    if (size != 0) {
        memcpy(pool + pool_size, bytes, size);
    }
    pool_size += size;
    return span;
}

/*
 * Sets the tag to the portable backend's for the uncut message, and returns it. Describes the
 * trial in a line of standard output.
 */
static const uint8_t *plan_add(trial test, const char *origin)
{
    static _Alignas(64) uint8_t areas[3][LARGE_PAGE];
    static const trial_bench bench = {POLYMAC_BACKEND_PORTABLE,
                                      pool,
                                      {areas[0], areas[0] + LARGE_PAGE},
                                      {areas[1], areas[1] + LARGE_PAGE},
                                      {areas[2], areas[2] + LARGE_PAGE}};
    TEST_REQUIRE(trial_count < MAX_TRIALS && test.message.size < LARGE_PAGE / 3);
    trial uncut = test;
    uncut.max_piece = 0;
    TEST_REQUIRE(trial_run(&bench, &uncut, test.tag));
    printf("%s: %s, keying %u, %u bytes after %u, pieces to %u\n", origin,
           test.algorithm >= TRIAL_CIPHER
               ? polymac_cipher_name(trial_cipher(test.algorithm))
               : polymac_algorithm_name(polymac_algorithm_at(test.algorithm)),
           test.keying, test.message.size, test.before.size, test.max_piece);
    trials[trial_count] = test;
    return trials[trial_count++].tag;
}

static void plan_write(const char *path)
{
    FILE *file = fopen(path, "wb");
    TEST_REQUIRE(file != NULL);
    TEST_REQUIRE(fwrite(&trial_count, sizeof trial_count, 1, file) == 1);
    TEST_REQUIRE(fwrite(trials, sizeof(trial), trial_count, file) == trial_count);
    TEST_REQUIRE(fwrite(pool, 1, pool_size, file) == pool_size);
    TEST_REQUIRE(fclose(file) == 0);
}

/* ---- Its trials ---- */

static trial_span sources[SOURCE_COUNT];
static test_random choices = {512};
static bool is_long;

static uint32_t below(size_t bound)
{
    return (uint32_t)test_random_below(&choices, bound);
}

static void make_sources(void)
{
    static uint8_t bytes[SOURCE_SIZE];
    test_random_fill(&choices, bytes, sizeof bytes);
    sources[RANDOM] = plan_keep(bytes, sizeof bytes);
    sources[ONES] = plan_keep(memset(bytes, 0xff, sizeof bytes), sizeof bytes);
    sources[ZEROS] = plan_keep(memset(bytes, 0, sizeof bytes), sizeof bytes);
    for (size_t bit = 0, value = 0; bit < 8 * sizeof bytes; bit++) {
        value ^= below(48) == 0;
        bytes[bit / 8] |= (uint8_t)(value << bit % 8);
    }
    sources[RUNS] = plan_keep(bytes, sizeof bytes);
}

static trial_span draw(source from, size_t size)
{
    TEST_REQUIRE(size < SOURCE_SIZE);
    return (trial_span){sources[from].offset + below(SOURCE_SIZE - size), (uint32_t)size};
}

/* False if the MAC has no kernel of its own under avx512. */
static bool find_target(uint16_t index, target *found)
{
    extern const pm_hash pm_tree, pm_two_level;
    const polymac_algorithm *algorithm = polymac_algorithm_at(index);
    const pm_prime *prime = algorithm->shape.prime;
    const pm_kernels *own = prime != NULL ? prime->backends[POLYMAC_BACKEND_AVX512] : NULL;
    if (algorithm->hash == &pm_hash_clhash128) {
        *found = (target){index, PM_CLHASH128_RUN, PM_CLHASH128_CHUNK, {0, PM_CLHASH128_CHUNK}};
        return true;
    }
    if (algorithm->hash == &pm_hash_gmac) {
        const uint32_t batch = PM_GHASH_POWERS * PM_GHASH_BLOCK;
        *found = (target){index, PM_GHASH_BLOCK, batch, {0, batch}};
        return true;
    }
    if (own == NULL || !own->horner[0].table_is_optional) {
        return false;
    }
    *found = (target){.algorithm = index, .block = (uint32_t)own->block_size};
    if (algorithm->hash == &pm_two_level) {
        const pm_two_level_kernels *vector = &own->two_level[algorithm->shape.size];
        found->stride = (uint32_t)vector->stride;
        found->starts[0] = (uint32_t)vector->narrower_from;
        found->starts[1] =
            (uint32_t)vector->repaid_from / found->stride * found->stride + found->stride;
        return true;
    }
    if (algorithm->hash == &pm_tree) {
        found->stride = 64 * found->block;
        found->starts[0] = found->stride;
        found->starts[1] = 2 * found->stride;
        return true;
    }
    found->stride = 4 * (uint32_t)own->horner[0].group_span;
    found->starts[0] = (uint32_t)own->horner[0].repaid_from;
    found->starts[1] = PM_HORNER_FOUR_STEPS;
    return true;
}

static bool has_keying(const target *t, polymac_keying keying)
{
    return t->algorithm < TRIAL_CIPHER &&
           polymac_algorithm_key_size(polymac_algorithm_at(t->algorithm), keying) != 0;
}

/* With the keying that is wanted, if the algorithm has it. */
static trial draft(const target *t, polymac_keying keying, source key, source message, size_t size)
{
    trial test = {.algorithm = t->algorithm, .seed = below(UINT32_MAX), .at_start = below(4) == 0};
    const polymac_cipher *cipher = trial_cipher(t->algorithm);
    size_t key_size = 0;
    test.iv = draw(RANDOM, POLYMAC_AEAD_IV_SIZE);
    if (cipher != NULL) {
        key_size = polymac_cipher_key_size(cipher);
        test.iv = draw(RANDOM, polymac_cipher_iv_size(cipher));
        test.before = draw(message, below(below(8) == 0 ? 1500 : 40));
    } else {
        const polymac_algorithm *algorithm = polymac_algorithm_at(t->algorithm);
        keying = has_keying(t, keying) ? keying : POLYMAC_KEYING_DEFAULT;
        test.keying = (uint8_t)keying;
        key_size = polymac_algorithm_key_size(algorithm, keying);
        if (polymac_algorithm_check_iv(algorithm, keying, "twelve bytes", test.iv.size) != 0) {
            test.iv.size = 0;
        }
    }
    test.key = draw(key, key_size);
    test.message = draw(message, size);
    return test;
}

static void add_at_both_edges(const target *t, size_t size, const char *origin)
{
    for (int at_start = 0; at_start < 2; at_start++) {
        trial test = draft(t, POLYMAC_KEYING_RAW, RANDOM, RANDOM, size);
        test.at_start = at_start;
        plan_add(test, origin);
    }
}

static void add_switch_overs(const target *t)
{
    const uint32_t sizes[] = {t->starts[0], t->starts[1], t->starts[1] + t->stride,
                              t->starts[1] + 2 * t->stride};
    for (size_t i = 0; i < sizeof sizes / sizeof sizes[0]; i++) {
        for (uint32_t size = sizes[i] != 0 ? sizes[i] - 1 : 0; size <= sizes[i] + 1; size++) {
            add_at_both_edges(t, size, "switch-over");
        }
    }
}

/* The quick form has every count of whole blocks in a stride, each with some odd bytes or none. */
static void add_tails(const target *t)
{
    if (is_long) {
        for (uint32_t size = 0; size <= t->starts[1] + 2 * t->stride; size++) {
            add_at_both_edges(t, size, "length");
        }
        return;
    }
    bool has_two_loops = t->starts[1] == PM_HORNER_FOUR_STEPS || t->starts[0] == 0;
    for (size_t loop = has_two_loops ? 0 : 1; loop < 2; loop++) {
        for (uint32_t tail = 0; tail < t->stride; tail += t->block) {
            size_t size = t->starts[loop] + tail + (below(2) == 0 ? 0 : below(t->block));
            trial test = draft(t, POLYMAC_KEYING_RAW, RANDOM, RANDOM, size);
            test.at_start = false;
            plan_add(test, "tail");
        }
    }
}

static void add_extremes(const target *t)
{
    for (unsigned round = 0; round < (is_long ? 40U : 1U); round++) {
        for (unsigned pair = 0; pair < SOURCE_COUNT * SOURCE_COUNT; pair++) {
            size_t size = t->starts[round == 0 ? 1 : round % 2] + t->stride + below(t->stride);
            plan_add(draft(t, POLYMAC_KEYING_RAW, (source)(pair / SOURCE_COUNT),
                           (source)(pair % SOURCE_COUNT), size),
                     "extreme");
        }
    }
}

/* Under a fixed key, an earlier message leaves the tables ready for a short one. */
static void add_cuts_and_reuse(const target *t)
{
    const uint32_t span = t->starts[1] + 3 * t->stride;
    for (unsigned round = 0; round < (is_long ? 600U : 12U); round++) {
        trial test = draft(t, POLYMAC_KEYING_NONCE, RANDOM, RANDOM, span / 2 + below(span));
        test.max_piece = (span >> round % 4) + 1;
        plan_add(test, "cuts");
        if (has_keying(t, POLYMAC_KEYING_FIXED)) {
            test = draft(t, POLYMAC_KEYING_FIXED, RANDOM, RANDOM, below(2 * (size_t)t->stride));
            test.before = draw(RANDOM, t->starts[round % 2] + 1);
            test.max_piece = round % 3 == 0 ? t->stride : 0;
            plan_add(test, "fixed key");
        }
    }
}

static void add_sweeps(const target *t)
{
    add_switch_overs(t);
    add_tails(t);
    add_extremes(t);
    add_cuts_and_reuse(t);
}

static uint16_t index_of(const char *name)
{
    const polymac_algorithm *algorithm = polymac_algorithm_find(name);
    TEST_REQUIRE(algorithm != NULL);
    uint16_t index = 0;
    while (polymac_algorithm_at(index) != algorithm) {
        index++;
    }
    return index;
}

/* The quick form leaves out the longest messages, sooner for MACs that keep their AVX2 code. */
static void add_answer(const vector *known, void *origin)
{
    trial test = {.algorithm = TRIAL_CIPHER, .keying = (uint8_t)known->keying};
    if (known->algorithm != NULL) {
        target t;
        test.algorithm = index_of(polymac_algorithm_name(known->algorithm));
        size_t limit = is_long                           ? (size_t)4 * SOURCE_SIZE
                       : find_target(test.algorithm, &t) ? QUICK_ANSWER_SIZE
                                                         : QUICK_ANSWER_SIZE / 4;
        if (known->message.size > limit) {
            return;
        }
    }
    while (trial_cipher(test.algorithm) != known->cipher) {
        test.algorithm++;
    }
    test.key = plan_keep(known->key.data, known->key.size);
    test.iv = plan_keep(known->iv.data, known->iv.size);
    test.before = plan_keep(known->aad.data, known->aad.size);
    test.message = plan_keep(known->message.data, known->message.size);
    TEST_REQUIRE(memcmp(plan_add(test, origin), known->tag.data, known->tag.size) == 0);
}

static void add_answers(void)
{
    vectors_for_each(VECTORS_FROZEN, add_answer, "frozen");
    vectors_for_each(VECTORS_PUBLISHED, add_answer, "published");
    if (is_long) {
        vectors_for_each(VECTORS_OUTSIDE, add_answer, "outside");
    }
}

/* GCM's counter carries out of 32 bits in each lane of its first two batches, and in a tail. */
static void add_counter_wraps(const target *t)
{
    for (uint32_t before = 1; before <= 40; before++) {
        uint8_t key[POLYMAC_AEAD_MAX_KEY_SIZE];
        uint8_t iv[16];
        test_random_fill(&choices, key, sizeof key);
        model_iv_for_counter(trial_cipher(t->algorithm), key, 0 - before, iv);
        trial test = draft(t, POLYMAC_KEYING_RAW, RANDOM, RANDOM, 16 * before + below(600));
        test.key = plan_keep(key, test.key.size);
        test.iv = plan_keep(iv, sizeof iv);
        plan_add(test, "counter's wrap");
    }
}

static void add_ciphers(void)
{
    for (uint16_t i = TRIAL_CIPHER; trial_cipher(i) != NULL; i++) {
        const uint32_t stride = is_siv(trial_cipher(i))   ? PM_POLYVAL_POWERS * PM_POLYVAL_BLOCK
                                : is_gcm(trial_cipher(i)) ? PM_GHASH_POWERS * PM_GHASH_BLOCK
                                                          : CHACHA_BATCH;
        const target t = {i, 16, stride, {0, stride}};
        add_sweeps(&t);
        if (is_gcm(trial_cipher(i))) {
            add_counter_wraps(&t);
        }
    }
}

int main(int argc, char **argv)
{
    TEST_REQUIRE(argc == 3);
    is_long = strcmp(argv[1], "long") == 0;
    make_sources();
    target t;
    if (strcmp(argv[1], "brief") == 0) {
        TEST_REQUIRE(find_target(index_of("4-HASH1271"), &t));
        add_at_both_edges(&t, t.starts[1], "whole strides");
        TEST_REQUIRE(find_target(index_of("POLY1305"), &t));
        add_switch_overs(&t);
    } else {
        add_answers();
        add_ciphers();
        for (uint16_t i = 0; polymac_algorithm_at(i) != NULL; i++) {
            if (find_target(i, &t)) {
                add_sweeps(&t);
            }
        }
    }
    plan_write(argv[2]);
    return EXIT_SUCCESS;
}
