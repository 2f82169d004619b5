#include "util/secret.h"

#include "util/bytes.h"
#include "util/registers.h"

#ifdef PM_VALGRIND
#include <valgrind/memcheck.h>
#endif

/* More than any kernel's frame, which test/secrets/frames.t checks. */
enum {
#if defined(__x86_64__) || defined(__aarch64__)
    STACK_WIPE_SIZE = 2048
#else
    STACK_WIPE_SIZE = 4096
#endif
};

static PM_NOINLINE void wipe_own_frame(void)
{
    uint8_t stack[STACK_WIPE_SIZE];
    pm_wipe(stack, sizeof stack);
    pm_clear_dead_registers();
}

void pm_wipe_stack(void)
{
#if defined(__arm__) && defined(__GNUC__)
    /* gcc probes a large frame by storing r0 just below it, where nothing would wipe it. */
    __asm__ volatile("movs r0, #0" : : : "r0", "cc");
#endif
    wipe_own_frame();
}

bool pm_equal(const uint8_t *a, const uint8_t *b, size_t size)
{
    uint64_t difference = 0;
    size_t at = 0;
    for (; size - at >= 8; at += 8) {
        difference |= pm_load_le64(a + at) ^ pm_load_le64(b + at);
#ifdef __GNUC__
        __asm__("" : "+r"(difference)); /* else a vector load may wait for two fresh stores */
#endif
    }
    for (; at < size; at++) {
        difference |= (uint64_t)(a[at] ^ b[at]);
    }
    /* Through a volatile, so that the compiler cannot learn that an early exit would do. */
    volatile uint32_t hidden = (uint32_t)(difference | difference >> 32);
    uint32_t equal = (uint32_t)(((uint64_t)hidden - 1) >> 63);
    hidden = 0;
#ifdef PM_VALGRIND
    VALGRIND_MAKE_MEM_DEFINED(&equal, sizeof equal);
#endif
    return equal != 0;
}
