/* Big-endian loads and stores. */
#ifndef PM_UTIL_BIG_ENDIAN_H
#define PM_UTIL_BIG_ENDIAN_H

#include "util/bytes.h"

static inline uint64_t pm_reverse_bytes(uint64_t x)
{
    x = (x & UINT64_C(0x00ff00ff00ff00ff)) << 8 | (x >> 8 & UINT64_C(0x00ff00ff00ff00ff));
    x = (x & UINT64_C(0x0000ffff0000ffff)) << 16 | (x >> 16 & UINT64_C(0x0000ffff0000ffff));
    return x << 32 | x >> 32;
}

static inline uint64_t pm_load_be64(const uint8_t *p)
{
    return pm_reverse_bytes(pm_load_le64(p));
}

static inline void pm_store_be64(uint8_t *p, uint64_t value)
{
    pm_store_le64(p, pm_reverse_bytes(value));
}

#endif
