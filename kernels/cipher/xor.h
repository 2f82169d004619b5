/* Combines data with keystream that is already in memory. */
#ifndef PM_CIPHER_XOR_H
#define PM_CIPHER_XOR_H

#include "util/registers.h"

#include <stdint.h>
#include <string.h>

/* `out` is `in` or does not overlap it. Compilers turn each pair of words into one vector. */
static inline void pm_xor(uint8_t *out, const uint8_t *in, const uint8_t *keystream, size_t size)
{
    size_t at = 0;
    for (; size - at >= 16; at += 16) {
        uint64_t data[2];
        uint64_t mask[2];
        memcpy(data, in + at, sizeof data);
        memcpy(mask, keystream + at, sizeof mask);
        data[0] ^= mask[0];
        data[1] ^= mask[1];
        memcpy(out + at, data, sizeof data);
    }
    for (; at < size; at++) {
        out[at] = in[at] ^ keystream[at];
    }
    pm_clear_dead_registers();
}

#endif
