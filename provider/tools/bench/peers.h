/* The other libraries that can be timed. */
#ifndef BENCH_PEERS_H
#define BENCH_PEERS_H

#include "contender.h"

#define TLS_NAME "TLS1.3"

typedef struct peer {
    const char *library;
    const char *name;
    const driver *built_in; /* null for one that has a module in peers/ */
    bool is_usual;          /* among those that the name `peers` stands for */
} peer;

/* The last has a null library. */
extern const peer peers[];

/* Null if its module was not built. Exits if that does not load. */
const driver *peer_load(const peer *other);

#endif
