/* Loads and stores that work at any alignment and in either byte order. */
#ifndef PM_UTIL_BYTES_H
#define PM_UTIL_BYTES_H

#include <stdint.h>
#include <string.h>

static inline uint32_t pm_load_le32(const uint8_t *p)
{
    return (uint32_t)p[0] | (uint32_t)p[1] << 8 | (uint32_t)p[2] << 16 | (uint32_t)p[3] << 24;
}

static inline uint64_t pm_load_le64(const uint8_t *p)
{
    return pm_load_le32(p) | (uint64_t)pm_load_le32(p + 4) << 32;
}

/* Compilers do not always merge byte stores, so little-endian targets copy the word. */
static inline void pm_store_le32(uint8_t *p, uint32_t value)
{
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    memcpy(p, &value, sizeof value);
#else
    for (unsigned i = 0; i < 4; i++) {
        p[i] = (uint8_t)(value >> 8 * i);
    }
#endif
}

static inline void pm_store_le64(uint8_t *p, uint64_t value)
{
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    memcpy(p, &value, sizeof value);
#else
    pm_store_le32(p, (uint32_t)value);
    pm_store_le32(p + 4, (uint32_t)(value >> 32));
#endif
}

#endif
