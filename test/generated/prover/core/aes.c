#include "aes.h"

static uint32_t product(uint32_t x, uint32_t y)
{
    uint32_t sum = 0;
    for (; y != 0; y >>= 1, x = x << 1 ^ (x >> 7) * 0x11b) {
        sum ^= x * (y & 1);
    }
    return sum;
}

static uint32_t byte_of(uint32_t column, unsigned i)
{
    return column >> 8 * (i % 4) & 0xff;
}

uint32_t substitute_column(uint32_t column)
{
    uint32_t result = 0;
    for (unsigned i = 0; i < 4; i++) {
        uint32_t inverse = 1, square = byte_of(column, i);
        for (unsigned j = 1; j < 8; j++) {
            square = product(square, square);
            inverse = product(inverse, square);
        }
        const uint32_t spread = inverse ^ inverse << 1 ^ inverse << 2 ^ inverse << 3 ^ inverse << 4;
        result |= ((spread ^ spread >> 8 ^ 0x63) & 0xff) << 8 * i;
    }
    return result;
}

uint32_t mix_column(uint32_t column)
{
    uint32_t result = 0;
    for (unsigned i = 0; i < 4; i++) {
        result |= (product(byte_of(column, i), 2) ^ product(byte_of(column, i + 1), 3) ^
                   byte_of(column, i + 2) ^ byte_of(column, i + 3))
                  << 8 * i;
    }
    return result;
}
