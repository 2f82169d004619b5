#include "core.h"

#include "error.h"

enum {
    CACHE_LINE = 64
};

bool pmp_core_bind(pmp_core *core, const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *functions)
{
    *core = (pmp_core){.handle = handle};
    for (const OSSL_DISPATCH *f = functions; f->function_id != 0; f++) {
        switch (f->function_id) {
        case OSSL_FUNC_CORE_GET_PARAMS:
            core->get_params = OSSL_FUNC_core_get_params(f);
            break;
        case OSSL_FUNC_CRYPTO_MALLOC:
            core->allocate = OSSL_FUNC_CRYPTO_malloc(f);
            break;
        case OSSL_FUNC_CRYPTO_FREE:
            core->release = OSSL_FUNC_CRYPTO_free(f);
            break;
        case OSSL_FUNC_CORE_NEW_ERROR:
            core->new_error = OSSL_FUNC_core_new_error(f);
            break;
        case OSSL_FUNC_CORE_SET_ERROR_DEBUG:
            core->set_error_debug = OSSL_FUNC_core_set_error_debug(f);
            break;
        case OSSL_FUNC_CORE_VSET_ERROR:
            core->vset_error = OSSL_FUNC_core_vset_error(f);
            break;
        default:
            break;
        }
    }
    return core->get_params != NULL && core->allocate != NULL && core->release != NULL &&
           core->new_error != NULL && core->set_error_debug != NULL && core->vset_error != NULL;
}

/* The core aligns to 16 bytes only. The byte before our block says how far it was moved up. */
void *pmp_try_alloc(const pmp_core *core, size_t size)
{
    size_t padded = (size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    unsigned char *block = core->allocate(padded + CACHE_LINE, __FILE__, __LINE__);
    if (block == NULL) {
        return NULL;
    }
    size_t shift = CACHE_LINE - (uintptr_t)block % CACHE_LINE;
    block[shift - 1] = (unsigned char)shift;
    return block + shift;
}

void *pmp_alloc(const pmp_core *core, size_t size)
{
    void *memory = pmp_try_alloc(core, size);
    if (memory == NULL) {
        PMP_RAISE(core, PMP_R_NO_MEMORY, "could not allocate %zu bytes", size);
    }
    return memory;
}

void pmp_free(const pmp_core *core, void *memory)
{
    if (memory != NULL) {
        unsigned char *bytes = memory;
        core->release(bytes - bytes[-1], __FILE__, __LINE__);
    }
}
