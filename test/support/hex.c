#include "support/hex.h"

#include "support/require.h"

#include <ctype.h>
#include <string.h>

static int digit_value(char digit)
{
    TEST_REQUIRE(isxdigit((unsigned char)digit));
    return digit <= '9' ? digit - '0' : tolower((unsigned char)digit) - 'a' + 10;
}

size_t test_from_hex(uint8_t *out, size_t capacity, const char *hex)
{
    size_t digits = strlen(hex);
    TEST_REQUIRE(digits % 2 == 0 && digits / 2 <= capacity);
    for (size_t i = 0; i < digits / 2; i++) {
        out[i] = (uint8_t)(digit_value(hex[2 * i]) << 4 | digit_value(hex[2 * i + 1]));
    }
    return digits / 2;
}
