#include "core.h"
#include "params.h"
#include "planted.h"

WRAPS(pmp_alloc);
WRAPS(pmp_free);
WRAPS(pmp_param_check_string);

static _Atomic size_t live_blocks;

void *__wrap_pmp_alloc(const pmp_core *core, size_t size)
{
    void *memory = __real_pmp_alloc(core, size);
    if (is_planted("unchecked_allocation")) {
        *(volatile char *)memory = 0;
    }
    if (is_planted("crash_at_exit")) {
        live_blocks++;
    }
    return memory;
}

void __wrap_pmp_free(const pmp_core *core, void *memory)
{
    if (is_planted("crash_at_exit") && memory != NULL) {
        live_blocks--;
    }
    if (!is_planted("leak")) {
        __real_pmp_free(core, memory);
    }
}

int __wrap_pmp_param_check_string(const pmp_core *core, const OSSL_PARAM *param, unsigned type)
{
    return __real_pmp_param_check_string(core, param,
                                         is_planted("unchecked_type") ? param->data_type : type);
}

static __attribute__((destructor)) void at_exit(void)
{
    if (live_blocks != 0) {
        abort();
    }
}
