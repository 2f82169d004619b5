/*
 * Usage: test_kernels [TEST_PATTERN]
 *
 * Runs every backend that the CPU has, or the one that POLYMAC_TEST_BACKEND names. subject.h has
 * more switches.
 */
#define _POSIX_C_SOURCE 200809L /* unsetenv */

#include "answers/macs/kernels.h"
#include "answers/macs/subject.h"
#include "support/backend.h"

#include <stdlib.h>

static polymac_backend backend_under_test;

static int point_at_backend(void **state)
{
    *state = &backend_under_test;
    return 0;
}

static int run(polymac_backend backend)
{
    static const struct CMUnitTest tests[] = {
        subject_test(test_every_short_length),
        subject_test(test_long_lengths),
        subject_test(test_maximal_key_and_message),
        subject_test(test_extreme_keys_and_messages),
        subject_test(test_every_two_way_split),
        subject_test(test_random_cuts_and_duplicates),
        subject_test(test_even_updates),
        subject_test(test_reused_state),
        subject_test(test_counted_ivs),
        subject_test(test_alignments),
        subject_test(test_state_sizes),
        subject_test(test_guard_pages),
        subject_test(test_prepared_key),
    };
    const char *name = polymac_backend_name(backend);
    print_message("backend %s\n", name);
    backend_under_test = backend;
    int failures = cmocka_run_group_tests_name(name, tests, point_at_backend, NULL);
    return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    unsetenv("POLYMAC_BACKEND"); /* it would win over the backend that a test forces */
    if (argc > 1) {
        cmocka_set_test_filter(argv[1]);
    }
    if (getenv("POLYMAC_TEST_BACKEND") != NULL) {
        return run(test_backend());
    }
    int result = EXIT_SUCCESS;
    FOR_EACH_BACKEND(backend)
    {
        result = run(backend) == EXIT_SUCCESS ? result : EXIT_FAILURE;
    }
    return result;
}
