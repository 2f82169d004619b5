/* The module, loaded once on each backend that this machine runs. */
#ifndef TEST_FUZZ_MODULES_H
#define TEST_FUZZ_MODULES_H

#include "support/module.h"

void fuzz_load_modules(void);
/* The library context that the input chooses. */
OSSL_LIB_CTX *fuzz_library(void);

#endif
