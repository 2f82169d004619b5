#include "machine/bochs/plan.h"

#include "machine/bochs/layout.h"
#include "support/require.h"

#include <string.h>

enum {
    MAX_TRIALS = 800000,
    POOL_SIZE = 40 << 20
};

static trial trials[MAX_TRIALS];
static uint64_t trial_count;
static uint8_t pool[POOL_SIZE];
static size_t pool_size;

_Static_assert(sizeof trials + sizeof pool < FENCED_BASE - 4 * LARGE_PAGE, "the guest lacks room");

trial_span plan_keep(const void *bytes, size_t size)
{
    TEST_REQUIRE(size <= sizeof pool - pool_size);
    trial_span span = {(uint32_t)pool_size, (uint32_t)size};
    if (size != 0) {
        memcpy(pool + pool_size, bytes, size);
    }
    pool_size += size;
    return span;
}

const uint8_t *plan_add(trial test, const char *origin)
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

void plan_write(const char *path)
{
    FILE *file = fopen(path, "wb");
    TEST_REQUIRE(file != NULL);
    TEST_REQUIRE(fwrite(&trial_count, sizeof trial_count, 1, file) == 1);
    TEST_REQUIRE(fwrite(trials, sizeof(trial), trial_count, file) == trial_count);
    TEST_REQUIRE(fwrite(pool, 1, pool_size, file) == pool_size);
    TEST_REQUIRE(fclose(file) == 0);
}
