/* Admits a backend that has never met real hardware only after its self-test. */
#include "select/select.h"

#include "select/self_test.h"
#include "util/hints.h"

#include <stdatomic.h>

enum {
    ON_PROBATION = PM_AVX512 | PM_NEON,
    UNTESTED = 0,
    PASSED,
    FAILED
};

/*
 * One word serves, as a CPU has one such backend, with the same features under every ceiling that
 * allows it. Threads that race here each run the test. A lock could be left held by a fork.
 */
static _Atomic int verdict;

static PM_NOINLINE pm_features admit(pm_features features)
{
    int known = atomic_load_explicit(&verdict, memory_order_relaxed);
    if (known == UNTESTED) {
        int found = pm_self_test(features) ? PASSED : FAILED;
        known = atomic_compare_exchange_strong(&verdict, &known, found) ? found : known;
    }
    return known == PASSED
               ? features
               : pm_features_limit(features, pm_backend_below(pm_features_backend(features)));
}

pm_features pm_features_select(polymac_backend ceiling)
{
    pm_features features = pm_features_detect(ceiling);
    return (features & ON_PROBATION) == 0 ? features : admit(features);
}

polymac_backend polymac_backend_select(polymac_backend ceiling)
{
    return pm_features_backend(pm_features_select(ceiling));
}

polymac_backend polymac_backend_failed(polymac_backend ceiling)
{
    polymac_backend offered = pm_features_backend(pm_features_detect(ceiling));
    return polymac_backend_select(ceiling) != offered ? offered : POLYMAC_BACKEND_AUTO;
}

unsigned polymac_cpu_traits(polymac_backend ceiling)
{
    pm_cpuid cpuid = pm_cpuid_ask();
    pm_features features = pm_features_select(ceiling);
    bool has_aes = (features & PM_AESNI) != 0 && (features & PM_CLMUL) != 0;
    return pm_cpu_traits(&cpuid, features) | (has_aes ? POLYMAC_CPU_AES : 0);
}
