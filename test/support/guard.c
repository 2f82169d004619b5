#define _DEFAULT_SOURCE /* MAP_ANONYMOUS */

#include "support/guard.h"

#include "support/require.h"

#include <sys/mman.h>
#include <unistd.h>

test_guarded test_guarded_new(size_t capacity)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t size = (capacity + page - 1) / page * page;
    uint8_t *mapping = mmap(NULL, size + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    TEST_REQUIRE(mapping != MAP_FAILED);
    TEST_REQUIRE(mprotect(mapping + page, size, PROT_READ | PROT_WRITE) == 0);
    return (test_guarded){mapping + page, mapping + page + size};
}

void test_guarded_free(test_guarded memory)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    TEST_REQUIRE(munmap(memory.start - page, (size_t)(memory.end - memory.start) + 2 * page) == 0);
}
