/* The options in the provider's section of openssl.cnf. */
#ifndef PMP_OPTIONS_H
#define PMP_OPTIONS_H

#include "core.h"
#include "replace.h"

typedef struct pmp_options {
    polymac_backend ceiling;
    pmp_replace replace;
    bool xchacha;
    const char *log; /* a path or null, valid during the load */
    /* What is in force and what was ignored. `openssl list` shows nothing else that we choose. */
    char build_info[640];
} pmp_options;

/* Cannot fail: OpenSSL would skip the provider without a word. */
void pmp_read_options(const pmp_core *core, pmp_options *options);

#endif
