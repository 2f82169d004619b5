/*
 * The C that joins the kernels, built with its assertions. A planted kernel leaves its result just
 * above the bound, and that must stop the program.
 */
#define _POSIX_C_SOURCE 200809L /* fork, waitpid */

#include "cipher/aead_chacha.h"
#include "hash/horner.h"
#include "hash/tree.h"
#include "hash/two_level.h"
#include "select/select.h"
#include "support/unit.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SIZE = 4096,
    ABORTED = 42
};

static pm_kernels planted;
static uint64_t excess;
static uint8_t zeros[SIZE];

static void spoil(pm_element *x)
{
    *x = planted.element_max;
    x->words[0] += excess;
}

static size_t spoilt_loop(pm_element *h, const pm_element *powers, const uint8_t *data, size_t size)
{
    (void)powers;
    (void)data;
    (void)size;
    spoil(h);
    return 0;
}

static void spoilt_powers(pm_element *powers)
{
    for (size_t i = 1; i < PM_WIDE_POWERS; i++) {
        spoil(&powers[i]);
    }
}

static void hash_zeros(const pm_hash *hash)
{
    static union {
        pm_hash_key key;
        pm_hash_state state;
        pm_stream stream;
        uint64_t words[PM_MAX_HASH_STATE / 8];
    } keyed, message, tail;
    const pm_prime prime = {{NULL, &planted}};
    const pm_hash_shape shape = {.prime = &prime, .size = 2};
    uint8_t tag[16];
    hash->init(&keyed.key, &shape, 0);
    hash->set_key(&keyed.key, zeros);
    hash->start(&keyed.key, &message.state);
    hash->absorb(&keyed.key, &message.state, zeros, SIZE);
    tail.stream.length = SIZE;
    hash->finish(&keyed.key, &message.state, &tail.stream, zeros, tag);
}

static void in_horner(void)
{
    planted.wide_marked = spoilt_loop;
    hash_zeros(&pm_horner);
}

static void in_powers(void)
{
    planted.first_powers = spoilt_powers;
    hash_zeros(&pm_horner);
}

static void in_two_level(void)
{
    planted.groups[2] = spoilt_loop;
    hash_zeros(&pm_two_level);
}

static void in_tree(void)
{
    planted.groups[4] = spoilt_loop;
    hash_zeros(&pm_tree);
}

static void in_cipher(void)
{
    static pm_chacha_state message;
    pm_chacha_init(&message, pm_features_select(POLYMAC_BACKEND_AVX2));
    pm_chacha_text(&message, true, zeros, zeros, SIZE / 2 - 64);
    spoil(&message.hash.h);
    pm_chacha_text(&message, true, zeros, zeros, SIZE);
}

static void exit_aborted(int signal_number)
{
    (void)signal_number;
    _exit(ABORTED);
}

static int status_of(void (*scenario)(void))
{
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        (void)signal(SIGABRT, exit_aborted);
        scenario();
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

static void test_bound_passes_and_one_more_stops(void **state)
{
    (void)state;
    void (*const scenarios[])(void) = {in_horner, in_powers, in_two_level, in_tree, in_cipher};
    planted = *pm_prime1305.backends[POLYMAC_BACKEND_PORTABLE];
    for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
        for (excess = 0; excess < 2; excess++) {
            assert_int_equal(status_of(scenarios[i]), excess == 0 ? 0 : ABORTED);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_bound_passes_and_one_more_stops)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
