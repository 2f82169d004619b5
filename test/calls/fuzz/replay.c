/* Stands in for libFuzzer: runs a target on a file that has one input a line, in hexadecimal. */
#include "calls/fuzz/input.h"
#include "support/hex.h"
#include "support/require.h"

#include <string.h>

enum {
    MAX_INPUT = 4096
};

int main(int argc, char **argv)
{
    static char line[2 * MAX_INPUT + 2];
    static uint8_t input[MAX_INPUT];
    TEST_REQUIRE(argc == 2);
    FILE *file = fopen(argv[1], "r");
    TEST_REQUIRE(file != NULL);
    LLVMFuzzerInitialize(&argc, &argv);
    size_t count = 0;
    while (fgets(line, sizeof line, file) != NULL) {
        size_t size = strspn(line, "0123456789abcdef") / 2;
        TEST_REQUIRE(line[2 * size] == '\n' || line[0] == '#');
        line[2 * size] = '\0';
        LLVMFuzzerTestOneInput(input, test_from_hex(input, sizeof input, line));
        count += size != 0;
    }
    TEST_REQUIRE(fclose(file) == 0 && count != 0);
    printf("%zu inputs passed\n", count);
    return 0;
}
