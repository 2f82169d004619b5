/*
 * Runs the jobs of test/secrets on each backend, and counts the calls of each assembly routine. One
 * fails if the CPU could run it and no job did, or the self-test of its backend did not.
 */
#include "cpu/cpu.h"
#include "secrets/heap.h"
#include "secrets/job.h"
#include "select/select.h"
#include "support/backend.h"

#include <string.h>

typedef struct routine {
    const char *name;
    uint64_t calls;
} routine;

extern routine counted_routines[]; /* up to one with no name */

static void run(const job *task)
{
    job_prepare(task, 0);
    job_run(task);
    heap_rewind();
}

static bool can_run(const char *name, pm_features features)
{
    static const struct {
        const char *part, *width;
        pm_features needs;
    } kinds[] = {
        {"avx512", "", PM_AVX512},
        {"avx2", "", PM_AVX2},
        {"aes", "", PM_AESNI},
        {"gcm", "_256", PM_VAES},
        {"gcm", "", PM_AESNI | PM_CLMUL},
        {"siv", "_256", PM_VAES},
        {"siv", "", PM_AESNI},
        {"", "_256", PM_CLMUL256},
        {"ghash", "", PM_CLMUL},
        {"polyval", "", PM_CLMUL},
        {"clhash", "", PM_CLMUL},
    };
    for (size_t i = 0; i < sizeof kinds / sizeof kinds[0]; i++) {
        if (strstr(name, kinds[i].part) != NULL && strstr(name, kinds[i].width) != NULL) {
            return (features & kinds[i].needs) == kinds[i].needs;
        }
    }
    return true;
}

/* Straight after the first choice of features. It clears the counts for the jobs. */
static size_t count_missed_by_self_test(pm_features features)
{
    size_t missed = 0;
    for (routine *r = counted_routines; r->name != NULL; r++) {
        bool is_on_probation = (features & PM_NEON) != 0 || strstr(r->name, "avx512") != NULL;
        if (is_on_probation && r->calls == 0 && can_run(r->name, features)) {
            printf("%s: the self-test does not reach it\n", r->name);
            missed++;
        }
        r->calls = 0;
    }
    return missed;
}

int main(void)
{
    pm_features features = pm_features_select(POLYMAC_BACKEND_AUTO);
    TEST_REQUIRE(polymac_backend_failed(POLYMAC_BACKEND_AUTO) == POLYMAC_BACKEND_AUTO);
    if (pm_features_backend(features) == POLYMAC_BACKEND_PORTABLE) {
        puts("skipped: no assembly can run here");
        return TEST_SKIPPED;
    }
    size_t failed = count_missed_by_self_test(features);
    for (polymac_backend backend = test_next_backend(POLYMAC_BACKEND_PORTABLE);
         backend != POLYMAC_BACKEND_AUTO; backend = test_next_backend(backend)) {
        job base = job_open(&driver_library, backend);
        job_for_each(&base, run);
    }

    size_t passed = 0;
    size_t skipped = 0;
    for (const routine *r = counted_routines; r->name != NULL; r++) {
        if (r->calls != 0) {
            passed++;
        } else if (!can_run(r->name, features)) {
            skipped++;
        } else {
            printf("%s: no job reaches it\n", r->name);
            failed++;
        }
    }
    printf("%zu routines passed, %zu failed, %zu skipped for the CPU\n", passed, failed, skipped);
    return failed != 0 || passed == 0;
}
