/* From the names on the command line to contenders. */
#ifndef BENCH_ROSTER_H
#define BENCH_ROSTER_H

#include "contender.h"

enum {
    MAX_CONTENDERS = 512
};

typedef struct roster {
    size_t count;
    contender entries[MAX_CONTENDERS];
} roster;

/* Those asked for and their baselines, each once. Exits on a mistake. The caller frees it. */
roster *roster_new(const options *asked);

/*
 * Whom a contender's results are compared with: the default provider for its ciphers and TLS, our
 * portable code for the rest of what we have, else itself. The judge takes one update on a reused
 * context.
 */
contender roster_judge(const contender *who);

/* The driver's state. Exits on failure. */
void *roster_open(const contender *who, const uint8_t *key);

void roster_print_names(void);

#endif
