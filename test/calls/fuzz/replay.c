/* Stands in for libFuzzer: runs a target on a file that has one input a line, in hexadecimal. */
#include "calls/fuzz/input.h"
#include "support/cases.h"
#include "support/require.h"

static void replay(test_case *test, void *count)
{
    test_bytes input = test_case_bytes(test, 0);
    LLVMFuzzerTestOneInput(input.data, input.size);
    ++*(size_t *)count;
}

int main(int argc, char **argv)
{
    TEST_REQUIRE(argc == 2);
    LLVMFuzzerInitialize(&argc, &argv);
    size_t count = 0;
    LLVMFuzzerTestOneInput(NULL, 0);
    test_for_each_case(argv[1], replay, &count);
    printf("%zu inputs passed\n", count);
    return 0;
}
