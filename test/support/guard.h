/* Memory between two inaccessible pages. It catches stray accesses by assembly, which ASan cannot.
 */
#ifndef TEST_SUPPORT_GUARD_H
#define TEST_SUPPORT_GUARD_H

#include <stddef.h>
#include <stdint.h>

/* A buffer at `start` faults on an underrun, and one at `end - size` on an overrun. */
typedef struct test_guarded {
    uint8_t *start;
    uint8_t *end;
} test_guarded;

/* At least `capacity` zero bytes. Aborts on failure. */
test_guarded test_guarded_new(size_t capacity);
void test_guarded_free(test_guarded memory);

#endif
