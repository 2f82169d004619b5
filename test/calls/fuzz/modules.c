#include "calls/fuzz/modules.h"

#include "calls/fuzz/input.h"

static OSSL_LIB_CTX *libraries[POLYMAC_BACKEND_AVX512];

/* A missing backend's place goes to the one below, so that an input means the same everywhere. */
void fuzz_load_modules(void)
{
    OSSL_LIB_CTX *best = NULL;
    for (polymac_backend b = POLYMAC_BACKEND_PORTABLE; b <= POLYMAC_BACKEND_AVX512; b++) {
        OSSL_LIB_CTX *library = test_module_load(b);
        best = library != NULL ? library : best;
        libraries[b - POLYMAC_BACKEND_PORTABLE] = best;
    }
}

OSSL_LIB_CTX *fuzz_library(void)
{
    return libraries[fuzz_below(POLYMAC_BACKEND_AVX512)];
}
