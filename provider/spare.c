#include "spare.h"

#include <errno.h>
#include <stddef.h>

void pmp_spares_init(pmp_spares *spares)
{
    for (size_t i = 0; i < PMP_SPARE_COUNT; i++) {
        atomic_init(&spares->owners[i], 0);
        atomic_init(&spares->entries[i].memory, NULL);
    }
}

/* No two live threads have the same errno. A later thread with this one's inherits its entry. */
static void *_Atomic *own_entry(pmp_spares *spares)
{
    uintptr_t self = (uintptr_t)&errno;
    size_t i = (size_t)((uint64_t)self * UINT64_C(0x9e3779b97f4a7c15) >> (64 - PMP_SPARE_BITS));
    uintptr_t owner = atomic_load_explicit(&spares->owners[i], memory_order_relaxed);
    bool is_ours = owner == self ||
                   (owner == 0 && atomic_compare_exchange_strong(&spares->owners[i], &owner, self));
    return is_ours ? &spares->entries[i].memory : NULL;
}

void *pmp_spares_take(pmp_spares *spares)
{
    void *_Atomic *entry = own_entry(spares);
    if (entry == NULL) {
        return NULL;
    }
    void *memory = atomic_load_explicit(entry, memory_order_acquire);
    atomic_store_explicit(entry, NULL, memory_order_relaxed);
    return memory;
}

void *pmp_spares_offer(pmp_spares *spares, void *memory)
{
    void *_Atomic *entry = own_entry(spares);
    if (entry == NULL || atomic_load_explicit(entry, memory_order_relaxed) != NULL) {
        return memory;
    }
    atomic_store_explicit(entry, memory, memory_order_release);
    return NULL;
}
