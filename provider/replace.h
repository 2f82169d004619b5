/* The option `replace`: which of the names that OpenSSL has too are registered. */
#ifndef PMP_REPLACE_H
#define PMP_REPLACE_H

#include "polymac.h"

#include <stdbool.h>

/* A set of standard names. */
typedef unsigned pmp_names;

enum {
    PMP_POLY1305 = 1 << 0,
    PMP_CHACHA20_POLY1305 = 1 << 1,
    PMP_AES_GCM = 7 << 2, /* its three key sizes */
    PMP_AES_GCM_SIV = 7 << 5,
    PMP_RFC8439 = PMP_POLY1305 | PMP_CHACHA20_POLY1305
};

/* All that `auto` goes by. */
typedef struct pmp_host {
    polymac_backend backend; /* in use */
    unsigned traits;         /* of polymac_cpu_traits() */
    const char *version;     /* OpenSSL's, such as "3.0.19"; may be null */
} pmp_host;

typedef struct pmp_replace {
    pmp_names names;
    char text[128]; /* for the build info */
} pmp_replace;

/*
 * Reads a value, which may be null, and leaves `replace` as it was if none of it is known. Returns
 * null, or the value from its first unknown word on.
 */
const char *pmp_replace_read(pmp_replace *replace, const char *value, const pmp_host *host);

/* Whether to register an algorithm, given as in OSSL_ALGORITHM. Our own names always are. */
bool pmp_replace_allows(const pmp_replace *replace, const char *names);

#endif
