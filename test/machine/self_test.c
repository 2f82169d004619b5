/* The self-test's answers on one backend. */
#include "select/self_test.h"
#include "support/require.h"

#include <inttypes.h>

/* Not test_backend(), which would take a backend that fails for one that the CPU lacks. */
int main(void)
{
    polymac_backend wanted = polymac_backend_find(getenv("POLYMAC_TEST_BACKEND"));
    pm_features features = pm_features_detect(wanted);
    if (wanted != POLYMAC_BACKEND_AUTO && pm_features_backend(features) != wanted) {
        printf("skipped: this CPU or build has no %s backend\n", polymac_backend_name(wanted));
        return TEST_SKIPPED;
    }

    bool passed = true;
    const pm_trial *trial;
    for (size_t i = 0; (trial = pm_trial_at(i)) != NULL; i++) {
        uint64_t found = trial->run(trial->subject, features);
        if (found != trial->answer) {
            (void)fprintf(stderr, "row %zu, %s, gives 0x%016" PRIx64 "\n", i, trial->name, found);
            passed = false;
        }
    }
    TEST_REQUIRE(passed && pm_self_test(features));
    TEST_REQUIRE(polymac_backend_select(wanted) == pm_features_backend(features));
    TEST_REQUIRE(polymac_backend_failed(wanted) == POLYMAC_BACKEND_AUTO);
    return 0;
}
