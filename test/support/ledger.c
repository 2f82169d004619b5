#include "support/ledger.h"

#include "support/require.h"

#include <openssl/crypto.h>
#include <stdatomic.h>
#include <string.h>

/* Relaxed, so that counting orders no threads and hides no race from TSan. */
static _Atomic size_t allocated, freed;
static size_t countdown;
static bool spares_openssl;
static ledger_failure failure;
static void *(*module_allocate)(size_t) = malloc;
static void (*module_release)(void *) = free;

static bool is_module(const char *file)
{
    return file != NULL && strstr(file, "provider/core.c") != NULL;
}

static bool must_fail(const char *file)
{
    if (countdown == 0 || (spares_openssl && !is_module(file))) {
        return false;
    }
    if (--countdown != 0) {
        return false;
    }
    failure = is_module(file) ? LEDGER_IN_MODULE : LEDGER_IN_OPENSSL;
    return true;
}

static void *on_malloc(size_t size, const char *file, int line)
{
    (void)line;
    if (must_fail(file)) {
        return NULL;
    }
    if (!is_module(file)) {
        return malloc(size);
    }
    atomic_fetch_add_explicit(&allocated, 1, memory_order_relaxed);
    return module_allocate(size);
}

static void *on_realloc(void *memory, size_t size, const char *file, int line)
{
    (void)line;
    return must_fail(file) ? NULL : realloc(memory, size);
}

static void on_free(void *memory, const char *file, int line)
{
    (void)line;
    if (is_module(file)) {
        atomic_fetch_add_explicit(&freed, 1, memory_order_relaxed);
        module_release(memory);
    } else {
        free(memory);
    }
}

void ledger_install(void)
{
    TEST_REQUIRE(CRYPTO_set_mem_functions(on_malloc, on_realloc, on_free));
}

void ledger_divert(void *(*allocate)(size_t size), void (*release)(void *memory))
{
    module_allocate = allocate;
    module_release = release;
}

size_t ledger_live(void)
{
    return allocated - freed;
}

size_t ledger_total(void)
{
    return allocated;
}

void ledger_fail(size_t nth)
{
    countdown = nth;
    spares_openssl = false;
    failure = LEDGER_NONE;
}

void ledger_fail_in_module(size_t nth)
{
    ledger_fail(nth);
    spares_openssl = true;
}

ledger_failure ledger_failed(void)
{
    return failure;
}
