/* The ciphers that the options ask for, as OpenSSL wants them listed. */
#ifndef PMP_CIPHER_TABLE_H
#define PMP_CIPHER_TABLE_H

#include "options.h"

enum {
    PMP_MAX_CIPHERS = 15
};

typedef struct pmp_cipher_table {
    OSSL_ALGORITHM ciphers[PMP_MAX_CIPHERS + 1];
    OSSL_ALGORITHM key_types[PMP_MAX_CIPHERS + 1];
} pmp_cipher_table;

void pmp_list_ciphers(pmp_cipher_table *table, const pmp_options *options);

#endif
