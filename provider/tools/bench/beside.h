#ifndef BENCH_BESIDE_H
#define BENCH_BESIDE_H

#include <limits.h>
#include <stdbool.h>

/* Resolves a path from this program's folder. If no file is there, the result is empty. */
bool find_beside_program(char found[PATH_MAX], const char *path);

#endif
