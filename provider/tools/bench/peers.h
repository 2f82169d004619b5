/* The other implementations that can be timed: OpenSSL's, and those of modules in bench-peers/. */
#ifndef BENCH_PEERS_H
#define BENCH_PEERS_H

#include "../timing/contender.h"

#define TLS_NAME "TLS1.3"

typedef struct peer {
    const char *library;
    const char *name;
    const driver *driver;
    bool is_usual; /* among those that the name `peers` stands for */
} peer;

/* What a module exports. The last has a null library. */
extern __attribute__((visibility("default"))) const peer module_peers[];

/* Null past the last. Exits if a module does not load. */
const peer *peer_at(size_t index);

#endif
