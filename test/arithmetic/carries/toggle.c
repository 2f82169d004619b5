/* Part of each library of mutants. lib/Mutants/Library.pm writes the rest. */
#define _POSIX_C_SOURCE 200809L /* mprotect, sysconf */

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct patch {
    uint8_t *code; /* null for a mutant in C */
    uint8_t other[5];
    bool is_writable;
} patch;

/* By the mutant's number. */
extern patch mutant_patches[];
long mutant_active;

void mutant_toggle(long mutant)
{
    patch *p = &mutant_patches[mutant];
    mutant_active ^= mutant;
    if (p->code == NULL) {
        return;
    }
    if (!p->is_writable) {
        size_t offset = (uintptr_t)p->code % (size_t)sysconf(_SC_PAGESIZE);
        if (mprotect(p->code - offset, offset + sizeof p->other,
                     PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
            abort();
        }
        p->is_writable = true;
    }
    for (size_t i = 0; i < sizeof p->other; i++) {
        uint8_t byte = p->code[i];
        p->code[i] = p->other[i];
        p->other[i] = byte;
    }
}
