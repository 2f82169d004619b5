/*
 * Runs each job under Valgrind's Memcheck with the key, the message, the AAD and the tag to check
 * marked undefined. Memcheck then reports any branch or address that depends on them.
 *
 * A third argument, `branch` or `address`, plants that fault instead.
 */
#include "secrets/heap.h"
#include "secrets/job.h"
#include "support/require.h"

#include <string.h>
#include <valgrind/memcheck.h>

/* Under another tool, such as the one of reach.t, nothing is written, and the answer is yes. */
static bool is_secret(const uint8_t *byte)
{
    uint8_t undefined = 0xff;
    (void)VALGRIND_GET_VBITS(byte, &undefined, 1);
    return undefined != 0;
}

static void check(const job *task)
{
    unsigned errors = VALGRIND_COUNT_ERRORS;
    job_prepare(task, 0);
    VALGRIND_MAKE_MEM_UNDEFINED(job_data.secret.key, task->key_size);
    VALGRIND_MAKE_MEM_UNDEFINED(job_data.secret.expected, driver_tag_size(&task->through));
    VALGRIND_MAKE_MEM_UNDEFINED(job_data.secret.aad, task->aad_size);
    VALGRIND_MAKE_MEM_UNDEFINED(job_data.secret.message, task->size);
    VALGRIND_MAKE_MEM_DEFINED(job_data.tag, sizeof job_data.tag);
    job_run(task);
    heap_rewind();
    /* The marks went all the way through. */
    TEST_REQUIRE(task->ending != JOB_SIGN || is_secret(job_data.tag));
    if (VALGRIND_COUNT_ERRORS != errors) {
        job_describe(task);
    }
}

int main(int count, char **arguments)
{
    TEST_REQUIRE(RUNNING_ON_VALGRIND);
    job base = job_from_arguments(count, arguments);
    if (count == 3) {
        size_t jobs = job_for_each(&base, check);
        printf("%zu jobs, %u errors\n", jobs, VALGRIND_COUNT_ERRORS);
        return VALGRIND_COUNT_ERRORS != 0;
    }
    static volatile uint8_t table[256];
    check(&base);
    if (strcmp(arguments[3], "address") == 0) {
        table[0] = table[job_data.tag[0]];
    } else if (job_data.tag[0] == 0) {
        puts("the tag starts with 0");
    }
    return 0;
}
