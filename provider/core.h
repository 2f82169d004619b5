/* What every adapter gets from OpenSSL's core: memory, the error queue and the site's options. */
#ifndef PMP_CORE_H
#define PMP_CORE_H

#include "polymac.h"

#include <openssl/core_dispatch.h>
#include <stdbool.h>

#define PMP_COLD __attribute__((cold, noinline))
#define PMP_LIKELY(condition) __builtin_expect(condition, 1)
/* A program's own query on `provider` displaces the site's, but leaves one on the second alone. */
#define PMP_PROPERTIES "provider=polymac,polymac.preferred=yes"
/* clang-format off */
#define PMP_DISPATCH(id, function) {OSSL_FUNC_##id, (void (*)(void))(function)}
/* clang-format on */

/*
 * The `provctx` that OpenSSL passes to newctx points to one of these. It is read-only after the
 * load, and outlives every context, because a fetched algorithm holds on to its provider.
 */
typedef struct pmp_core {
    const OSSL_CORE_HANDLE *handle;
    OSSL_FUNC_core_get_params_fn *get_params;
    OSSL_FUNC_CRYPTO_malloc_fn *allocate;
    OSSL_FUNC_CRYPTO_free_fn *release;
    OSSL_FUNC_core_new_error_fn *new_error;
    OSSL_FUNC_core_set_error_debug_fn *set_error_debug;
    OSSL_FUNC_core_vset_error_fn *vset_error;
    polymac_backend ceiling; /* the option `backend` */
    struct pmp_log *log;     /* null without the option `log` */
} pmp_core;

/* False if the core lacks a function that we need. */
bool pmp_core_bind(pmp_core *core, const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *functions);

/*
 * Memory that is not zeroed, and that fills whole cache lines so that no two threads write to one.
 * A failure is put on the error queue.
 */
void *pmp_alloc(const pmp_core *core, size_t size);
/* The same for memory that the caller can do without: a failure is not reported. */
void *pmp_try_alloc(const pmp_core *core, size_t size);
/* Does not wipe. Takes null. */
void pmp_free(const pmp_core *core, void *memory);

#endif
