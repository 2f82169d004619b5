/* The command line. */
#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

#include "polymac.h"

#include <stdbool.h>

/* How every contender is called. */
typedef struct calling {
    size_t chunk; /* bytes in an update; 0 for one update */
    bool new_context;
} calling;

typedef struct options {
    char *const *names;
    size_t name_count;
    const char *baseline; /* null for the default provider's like algorithm */
    const char *module;   /* null to search */
    size_t *sizes;
    size_t size_count;
    size_t largest_size;
    polymac_keying keying;
    polymac_backend backend;
    size_t iv_size;
    size_t offset;
    calling calling;
    size_t threads;
    double seconds; /* 0 for the default */
    bool csv;
    bool quiet;
    bool list;
    bool report;
} options;

/* Exits on --help and on a mistake. The caller frees `sizes`. */
options options_parse(int argc, char **argv);

/* Gives `parsed` a new array, from a list as for --sizes. */
void options_set_sizes(options *parsed, const char *text);

/* Both exit on an unknown name. */
polymac_keying options_keying(const char *name);
polymac_backend options_backend(const char *name);
/* "-" for POLYMAC_KEYING_DEFAULT. */
const char *keying_name(polymac_keying keying);

#endif
