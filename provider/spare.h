/*
 * One wiped MAC context for each thread, kept for that thread's next.
 *
 * A context is too large for malloc's own per-thread cache, and allocating one takes longer than a
 * short message. Thread-local storage would leak when a thread ends, so the provider has a table
 * instead. A thread claims an entry once, and no other writes it. A thread whose entry is taken
 * just uses the allocator.
 */
#ifndef PMP_SPARE_H
#define PMP_SPARE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    PMP_SPARE_BITS = 6,
    PMP_SPARE_COUNT = 1 << PMP_SPARE_BITS
};

typedef struct pmp_spares {
    _Alignas(64) _Atomic uintptr_t owners[PMP_SPARE_COUNT];
    struct {
        _Alignas(64) void *_Atomic memory;
    } entries[PMP_SPARE_COUNT];
} pmp_spares;

void pmp_spares_init(pmp_spares *spares);
/* This thread's spare, or null. */
void *pmp_spares_take(pmp_spares *spares);
/* Returns what the caller must still free: the memory itself if it was not kept, else null. */
void *pmp_spares_offer(pmp_spares *spares, void *memory);

#endif
