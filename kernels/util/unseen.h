/*
 * Copies that leave nothing in a register, and so nothing for the guard to clear. Each piece goes
 * through one register in assembly, and the compiler sees only addresses.
 */
#ifndef PM_UTIL_UNSEEN_H
#define PM_UTIL_UNSEEN_H

#include "util/hints.h"
#include "util/registers.h"

#include <string.h>

enum {
    PM_UNSEEN_MEMCPY_FROM = 256 /* where memcpy and the guard together are faster */
};

#ifndef PM_COMPILER_CLEARS_REGISTERS

#ifdef __x86_64__
#define PM_THROUGH_1 "movzbl %2, %k1; movb %b1, %0; xorl %k1, %k1"
#define PM_THROUGH_4 "movl %2, %k1; movl %k1, %0; xorl %k1, %k1"
#define PM_THROUGH_8 "movq %2, %1; movq %1, %0; xorl %k1, %k1"
#define PM_THROUGH_16 "movups %2, %1; movups %1, %0; xorps %1, %1"
#define PM_VECTOR_REGISTER "=&x"
#else
#define PM_THROUGH_1 "ldrb %w1, %2; strb %w1, %0; mov %1, #0"
#define PM_THROUGH_4 "ldr %w1, %2; str %w1, %0; mov %1, #0"
#define PM_THROUGH_8 "ldr %1, %2; str %1, %0; mov %1, #0"
#define PM_THROUGH_16 "ldr %q1, %2; str %q1, %0; movi %1.2d, #0"
#define PM_VECTOR_REGISTER "=&w"
#endif

#define PM_DEFINE_MOVE(size, attribute, constraint)                                                \
    static inline void pm_move_##size(uint8_t *to, const uint8_t *from)                            \
    {                                                                                              \
        typedef struct PM_MAY_ALIAS {                                                              \
            uint8_t bytes[size];                                                                   \
        } piece;                                                                                   \
        uint64_t carrier attribute;                                                                \
        __asm__ volatile(PM_THROUGH_##size                                                         \
                         : "=m"(*(piece *)(void *)to), constraint(carrier)                         \
                         : "m"(*(const piece *)(const void *)from)                                 \
                         : "cc");                                                                  \
    }

PM_DEFINE_MOVE(1, , "=&r")
PM_DEFINE_MOVE(4, , "=&r")
PM_DEFINE_MOVE(8, , "=&r")
PM_DEFINE_MOVE(16, __attribute__((vector_size(16))), PM_VECTOR_REGISTER)

/* For a few whole words. A wider load would wait if they had just been stored one by one. */
static inline void pm_copy_words_unseen(uint8_t *to, const uint8_t *from, size_t size)
{
    for (size_t at = 0; at < size; at += 8) {
        pm_move_8(to + at, from + at);
    }
}

/* For any size but 0. Pieces overlap where it is ragged. */
static inline void pm_copy_unseen(uint8_t *to, const uint8_t *from, size_t size)
{
    if (size >= PM_UNSEEN_MEMCPY_FROM) {
        memcpy(to, from, size);
        pm_guard(POLYMAC_OK);
    } else if (size >= 16) {
        for (size_t at = 0; at < size - 16; at += 16) {
            pm_move_16(to + at, from + at);
        }
        pm_move_16(to + size - 16, from + size - 16);
    } else if (size >= 8) {
        pm_move_8(to, from);
        pm_move_8(to + size - 8, from + size - 8);
    } else if (size >= 4) {
        pm_move_4(to, from);
        pm_move_4(to + size - 4, from + size - 4);
    } else {
        pm_move_1(to, from);
        pm_move_1(to + size / 2, from + size / 2);
        pm_move_1(to + size - 1, from + size - 1);
    }
}

#else

/* Such an architecture has no kernels in assembly, so every call ends with the guard. */
#define pm_copy_words_unseen memcpy
#define pm_copy_unseen memcpy

#endif

#endif
