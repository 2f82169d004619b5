#ifndef TIMING_FATAL_H
#define TIMING_FATAL_H

#include <stddef.h>

enum {
    EXIT_USAGE = 2
};

/* Each program defines it. */
extern const char tool_name[];

/* Print a line and exit: with 1 and OpenSSL's pending errors, or with 2 and a hint at --help. */
_Noreturn void fatal(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void fatal_usage(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Zeroed pages, which no other allocation shares. Release them with free(). */
void *allocate(size_t size);

#endif
