/* OpenSSL's allocator, replaced by one that counts the module's blocks and can be made to fail. */
#ifndef TEST_SUPPORT_LEDGER_H
#define TEST_SUPPORT_LEDGER_H

#include <stdbool.h>
#include <stddef.h>

/* Before any other call to OpenSSL. */
void ledger_install(void);
/* Makes the module's own blocks come from these functions. */
void ledger_divert(void *(*allocate)(size_t size), void (*release)(void *memory));

/* The module's blocks: those not yet freed, and all so far. */
size_t ledger_live(void);
size_t ledger_total(void);

typedef enum ledger_failure {
    LEDGER_NONE,
    LEDGER_IN_OPENSSL,
    LEDGER_IN_MODULE
} ledger_failure;

/* Fails the nth allocation from now, whoever makes it, or none for 0. For one thread only. */
void ledger_fail(size_t nth);
/* The same, counting only the module's. */
void ledger_fail_in_module(size_t nth);
/* Whose allocation has failed since then. */
ledger_failure ledger_failed(void);

#endif
