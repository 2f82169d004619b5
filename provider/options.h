/* The options in the provider's section of openssl.cnf. */
#ifndef PMP_OPTIONS_H
#define PMP_OPTIONS_H

#include "core.h"

typedef struct pmp_options {
    polymac_backend ceiling;
    bool replace; /* register the names that OpenSSL has too */
    /* What is in force and what was ignored. `openssl list` shows nothing else that we choose. */
    char build_info[256];
} pmp_options;

/* Cannot fail: OpenSSL would skip the provider without a word. */
void pmp_read_options(const pmp_core *core, pmp_options *options);

#endif
