#include "calls/fuzz/malformed.h"

#include "calls/fuzz/input.h"
#include "support/require.h"

#include <limits.h>
#include <openssl/err.h>
#include <string.h>

enum {
    LARGEST_HONEST_SIZE = 8192, /* above the longest raw key */
    ROOM_BEHIND_A_LIE = 16
};

static OSSL_PARAM spoil(OSSL_PARAM param)
{
    static const size_t huge[] = {INT_MAX,      (size_t)INT_MAX + 1, UINT32_MAX,
                                  SIZE_MAX / 2, SIZE_MAX - 15,       SIZE_MAX};
    for (size_t faults = fuzz_below(3); faults != 0; faults--) {
        switch (fuzz_below(6)) {
        case 0:
            param.data_type = (unsigned)fuzz_below(OSSL_PARAM_OCTET_PTR + 2);
            break;
        case 1:
            param.data = NULL;
            break;
        case 2:
            param.data_size = fuzz_below(40);
            break;
        case 3:
            param.data_size = FUZZ_PICK(huge);
            break;
        case 4:
            param.data_size += SIZE_MAX - UINT32_MAX == 0 ? 1 : (size_t)UINT32_MAX + 1;
            break;
        default:
            param.data_size += fuzz_below(2) == 0 ? 1 : SIZE_MAX;
            break;
        }
    }
    return param;
}

static void *copy_value(const OSSL_PARAM *param, size_t original_size)
{
    size_t room = param->data_size <= LARGEST_HONEST_SIZE ? param->data_size : ROOM_BEHIND_A_LIE;
    if (param->data_type == OSSL_PARAM_UTF8_PTR || param->data_type == OSSL_PARAM_OCTET_PTR) {
        room = sizeof(void *);
    }
    void *copy = calloc(room, 1); /* NOLINT(clang-analyzer-optin.portability.UnixAPI) */
    TEST_REQUIRE(copy != NULL);
    return memcpy(copy, param->data, room < original_size ? room : original_size);
}

param_list malformed_list(const OSSL_PARAM *well_formed, size_t count)
{
    param_list list = {0};
    for (size_t i = 0, used = fuzz_below(MAX_PARAMS + 1); i < used; i++) {
        const OSSL_PARAM *original = &well_formed[fuzz_below(count)];
        OSSL_PARAM *param = &list.params[i];
        *param = spoil(*original);
        if (param->data != NULL) {
            param->data = copy_value(param, original->data_size);
        }
    }
    return list;
}

void malformed_free(param_list *list)
{
    for (size_t i = 0; i < MAX_PARAMS; i++) {
        free(list->params[i].data);
    }
}

int explained(int result)
{
    TEST_REQUIRE((result <= 0) == (ERR_peek_error() != 0));
    ERR_clear_error();
    return result;
}
