#include "calls/fuzz/modules.h"

#include "calls/fuzz/input.h"
#include "calls/provider/subject.h"

static OSSL_LIB_CTX *libraries[POLYMAC_BACKEND_AVX512];

/* A missing backend's place goes to the one below, so that an input means the same everywhere. */
void fuzz_set_up(void)
{
    subjects_fill();
    OSSL_LIB_CTX *best = NULL;
    for (polymac_backend b = POLYMAC_BACKEND_PORTABLE; b <= POLYMAC_BACKEND_AVX512; b++) {
        OSSL_LIB_CTX *loaded = test_module_load(b);
        best = loaded != NULL ? loaded : best;
        libraries[b - POLYMAC_BACKEND_PORTABLE] = best;
    }
}

void fuzz_one(void)
{
    fuzz_module(libraries[fuzz_below(POLYMAC_BACKEND_AVX512)]);
}
