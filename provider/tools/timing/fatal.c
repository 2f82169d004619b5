#include "fatal.h"

#include <openssl/err.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static __attribute__((format(printf, 1, 0))) void complain(const char *format, va_list arguments)
{
    fprintf(stderr, "%s: ", tool_name);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

/* Other threads may be running, so these skip the exit handlers. */
void fatal(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    ERR_print_errors_fp(stderr);
    _Exit(EXIT_FAILURE);
}

void fatal_usage(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    fprintf(stderr, "Try '%s --help'.\n", tool_name);
    _Exit(EXIT_USAGE);
}

void *allocate(size_t size)
{
    const size_t page = 4096;
    size_t rounded = (size / page + 1) * page;
    void *memory = aligned_alloc(page, rounded);
    if (memory == NULL) {
        fatal("cannot allocate %zu bytes", size);
    }
    return memset(memory, 0, rounded);
}
