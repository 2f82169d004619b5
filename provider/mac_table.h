/* The library's algorithms, as OpenSSL wants them listed. */
#ifndef PMP_MAC_TABLE_H
#define PMP_MAC_TABLE_H

#include "core.h"

enum {
    PMP_MAC_SLOTS = 64,
    PMP_MAC_FUNCTIONS = 13 /* with the terminator */
};

typedef struct pmp_mac_table {
    OSSL_ALGORITHM algorithms[PMP_MAC_SLOTS + 1];
    OSSL_DISPATCH functions[PMP_MAC_SLOTS][PMP_MAC_FUNCTIONS];
} pmp_mac_table;

/* Without `replace`, POLY1305 is left to OpenSSL. Fails if the library has outgrown the slots. */
int pmp_list_macs(const pmp_core *core, pmp_mac_table *table, bool replace);

#endif
