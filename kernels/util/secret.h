/* Erasing and comparing secrets. */
#ifndef PM_UTIL_SECRET_H
#define PM_UTIL_SECRET_H

#include "util/hints.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Zeroes memory, even where the compiler can see that nothing reads it again. */
static inline void pm_wipe(void *memory, size_t size)
{
#if defined(__GNUC__)
    if (__builtin_constant_p(size) && size > 64) {
        __asm__("" : "+r"(size)); /* else gcc uses `rep stos`, which is slow to start */
    }
    memset(memory, 0, size);
    __asm__ volatile("" : : "r"(memory) : "memory");
#else
    volatile uint8_t *bytes = memory;
    for (size_t i = 0; i < size; i++) {
        bytes[i] = 0;
    }
#endif
}

/* The same with no call, for a few units of 32 bytes. The size is rounded up to those. */
static inline void pm_wipe_blocks(void *memory, size_t size)
{
#if defined(__GNUC__)
    for (size_t at = 0; at < size; at += 32) {
        memset((uint8_t *)memory + at, 0, 32);
        __asm__ volatile("" : : "r"(memory) : "memory");
    }
#else
    pm_wipe(memory, size);
#endif
}

/* The same for a few kilobytes. Above 2 KiB glibc uses `rep stosb`, which is slow to start. */
static inline void pm_wipe_table(uint8_t *table, size_t size)
{
    size_t first = size > 2048 ? size / 128 * 64 : 0;
    if (first != 0) {
        pm_wipe(table, first);
    }
    pm_wipe(table + first, size - first);
}

/*
 * Zeroes the stack just below the caller's frame. Call it after a PM_NOINLINE function in which
 * the compiler may have spilled secrets.
 */
void pm_wipe_stack(void);

/* The same after C with only a few words of secrets, which x86-64 and AArch64 do not spill. */
static inline void pm_wipe_spills(void)
{
#if SIZE_MAX <= UINT32_MAX || !(defined(__x86_64__) || defined(__aarch64__))
    pm_wipe_stack();
#endif
}

/* Compares in constant time. The answer is the one thing derived from secrets that is public. */
bool pm_equal(const uint8_t *a, const uint8_t *b, size_t size);

#endif
