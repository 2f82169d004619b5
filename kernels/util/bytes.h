/* Loads and stores that work at any alignment and in either byte order. */
#ifndef PM_UTIL_BYTES_H
#define PM_UTIL_BYTES_H

#include <stdint.h>
#include <string.h>

/* Compilers do not always merge accesses to bytes, so little-endian targets copy whole words. */
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define PM_LITTLE_ENDIAN 1
#else
#define PM_LITTLE_ENDIAN 0
#endif

static inline uint64_t pm_load_le(const uint8_t *p, unsigned size)
{
    uint64_t value = 0;
#if PM_LITTLE_ENDIAN
    memcpy(&value, p, size);
#else
    for (unsigned i = 0; i < size; i++) {
        value |= (uint64_t)p[i] << 8 * i;
    }
#endif
    return value;
}

static inline void pm_store_le(uint8_t *p, uint64_t value, unsigned size)
{
#if PM_LITTLE_ENDIAN
    memcpy(p, &value, size);
#else
    for (unsigned i = 0; i < size; i++) {
        p[i] = (uint8_t)(value >> 8 * i);
    }
#endif
}

static inline uint32_t pm_load_le32(const uint8_t *p)
{
    return (uint32_t)pm_load_le(p, 4);
}

static inline uint64_t pm_load_le64(const uint8_t *p)
{
    return pm_load_le(p, 8);
}

static inline void pm_store_le32(uint8_t *p, uint32_t value)
{
    pm_store_le(p, value, 4);
}

static inline void pm_store_le64(uint8_t *p, uint64_t value)
{
    pm_store_le(p, value, 8);
}

#endif
