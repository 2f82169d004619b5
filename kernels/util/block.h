/*
 * Blocks of 16 bytes that C hands to a vector kernel. A load that spans two fresh stores waits
 * until all earlier work is done, so a block is put together in registers and stored whole.
 */
#ifndef PM_UTIL_BLOCK_H
#define PM_UTIL_BLOCK_H

#include "util/bytes.h"
#include "util/hints.h"
#include "util/unseen.h"
#include "util/wide.h"

static inline void pm_store_block(uint8_t *to, pm_wide block)
{
#if defined(__GNUC__) && defined(__x86_64__)
    /* Left to itself, gcc may join the words on the stack, where nothing would wipe them. */
    uint64_t whole __attribute__((vector_size(16)));
    uint64_t high __attribute__((vector_size(16)));
    __asm__("movq %2, %0; movq %3, %1; punpcklqdq %1, %0"
            : "=x"(whole), "=x"(high)
            : "r"(block.low), "r"(block.high));
    memcpy(to, &whole, sizeof whole);
#elif defined(__GNUC__) && PM_LITTLE_ENDIAN && defined(__aarch64__)
    uint64_t whole __attribute__((vector_size(16))) = {block.low, block.high};
    __asm__("" : "+w"(whole));
    memcpy(to, &whole, sizeof whole);
#else
    pm_store_le64(to, block.low);
    pm_store_le64(to + 8, block.high);
#endif
}

/* The barrier keeps a loop of these from becoming a call of memcpy, whose stores may overlap. */
static inline void pm_copy_block(uint8_t *to, const uint8_t *from)
{
    memcpy(to, from, 16);
#ifdef __GNUC__
    __asm__ volatile("" : : : "memory");
#endif
}

/* A tag or a pad. Most have 16 bytes, and those need no guard. */
static inline void pm_copy_tag(uint8_t *to, const uint8_t *from, size_t size)
{
    if (PM_LIKELY(size == 16)) {
        pm_copy_words_unseen(to, from, 16);
    } else {
        memcpy(to, from, size);
    }
}

/* Up to 16 bytes as a little-endian number. Two loads that overlap cover any size. */
static inline pm_wide pm_load_short(const uint8_t *from, size_t size)
{
    if (size > 8) {
        return (pm_wide){pm_load_le64(from), pm_load_le64(from + size - 8) >> 8 * (16 - size)};
    }
    if (size >= 4) {
        return (pm_wide){
            pm_load_le32(from) | (uint64_t)pm_load_le32(from + size - 4) << 8 * (size - 4), 0};
    }
    uint64_t word = 0;
    for (size_t i = 0; i < size; i++) {
        word |= (uint64_t)from[i] << 8 * i;
    }
    return (pm_wide){word, 0};
}

/* Up to 15 bytes, and then the byte 0x01. */
static inline pm_wide pm_load_marked(const uint8_t *from, size_t size)
{
    if (size >= 8) {
        uint64_t high = pm_load_le64(from + size - 8) >> 8 | UINT64_C(1) << 56;
        return (pm_wide){pm_load_le64(from), high >> 8 * (15 - size)};
    }
    return (pm_wide){pm_load_short(from, size).low | UINT64_C(1) << 8 * size, 0};
}

/* The low 1 to 16 bytes of a little-endian number. */
static inline void pm_store_short(uint8_t *to, pm_wide block, size_t size)
{
    if (size > 8) {
        size_t shift = 8 * (size - 8);
        pm_store_le64(to, block.low);
        pm_store_le64(to + size - 8, block.low >> 1 >> (shift - 1) | block.high << (64 - shift));
    } else if (size >= 4) {
        pm_store_le32(to, (uint32_t)block.low);
        pm_store_le32(to + size - 4, (uint32_t)(block.low >> 8 * (size - 4)));
    } else {
        for (size_t i = 0; i < size; i++) {
            to[i] = (uint8_t)(block.low >> 8 * i);
        }
    }
}

#endif
