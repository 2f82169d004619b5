/* For fallback.t: hides the bits in HIDDEN_HWCAP from the library. */
#include <stdlib.h>
#include <sys/auxv.h>

unsigned long __real_getauxval(unsigned long type);

// NOLINTNEXTLINE(misc-use-internal-linkage): the linker calls for it
unsigned long __wrap_getauxval(unsigned long type)
{
    const char *hidden = getenv("HIDDEN_HWCAP");
    unsigned long mask = type == AT_HWCAP && hidden != NULL ? strtoul(hidden, NULL, 0) : 0;
    return __real_getauxval(type) & ~mask;
}
