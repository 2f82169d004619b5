/* Parameter lists with wrong types, null data, wrong or huge sizes, and repeats. */
#ifndef TEST_FUZZ_MALFORMED_H
#define TEST_FUZZ_MALFORMED_H

#include <openssl/params.h>

enum {
    MAX_PARAMS = 5
};

/* Each value has a heap block of its own size, so that ASan sees any access beyond it. */
typedef struct param_list {
    OSSL_PARAM params[MAX_PARAMS + 1];
} param_list;

/* Spoils some of `count` well-formed parameters, and gives each a copy of its value. */
param_list malformed_list(const OSSL_PARAM *well_formed, size_t count);
void malformed_free(param_list *list);

/* A call must leave an error if and only if it failed. Empties the queue and returns `result`. */
int explained(int result);

#endif
