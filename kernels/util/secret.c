#include "util/secret.h"

#ifdef PM_VALGRIND
#include <valgrind/memcheck.h>
#endif

/* More than any kernel's frame in an optimised build. */
enum {
    STACK_WIPE_SIZE = 2048
};

PM_NOINLINE void pm_wipe_stack(void)
{
    uint8_t stack[STACK_WIPE_SIZE];
    pm_wipe(stack, sizeof stack);
}

bool pm_equal(const uint8_t *a, const uint8_t *b, size_t size)
{
    uint32_t difference = 0;
    for (size_t i = 0; i < size; i++) {
        difference |= (uint32_t)(a[i] ^ b[i]);
    }
    /* Through a volatile, so that the compiler cannot learn that an early exit would do. */
    volatile uint32_t hidden = difference;
    uint32_t equal = (hidden - 1) >> 31;
    hidden = 0;
#ifdef PM_VALGRIND
    VALGRIND_MAKE_MEM_DEFINED(&equal, sizeof equal);
#endif
    return equal != 0;
}
