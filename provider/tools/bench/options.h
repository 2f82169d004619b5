/* The command line. */
#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

#include "contender.h"

typedef struct options {
    char *const *names;
    size_t name_count;
    const char *baseline; /* null for the default provider's like algorithm */
    const char *module;   /* null to search */
    polymac_keying keying;
    polymac_backend backend;
    size_t iv_size;
    calling calling;
    plan plan;
    bool csv;
    bool list;
    bool report;
} options;

/* Exits on --help and on a mistake. The caller frees `plan.sizes`. */
options options_parse(int argc, char **argv);

/* Gives `parsed` a new array, from a list as for --sizes. */
void options_set_sizes(options *parsed, const char *text);

/* Both exit on an unknown name. */
polymac_keying options_keying(const char *name);
polymac_backend options_backend(const char *name);
/* "-" for POLYMAC_KEYING_DEFAULT. */
const char *keying_name(polymac_keying keying);

#endif
