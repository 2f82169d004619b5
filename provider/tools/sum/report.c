#define _POSIX_C_SOURCE 200809L /* clock_gettime */

#include "report.h"

#include "name.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static struct {
    bool is_wanted;
    bool is_showing;
    bool shares_terminal; /* with the standard output */
    double due;
    uintmax_t files;
    uint64_t bytes;
    uint64_t file_bytes;
    uint64_t file_size;
} progress;

static int write_error; /* of a flush that came before a complaint */

static double seconds(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void progress_start(void)
{
    progress.is_wanted = isatty(STDERR_FILENO);
    progress.shares_terminal = isatty(STDOUT_FILENO);
    progress.due = seconds() + 0.5;
}

void progress_next_file(uint64_t size)
{
    progress.files++;
    progress.file_bytes = 0;
    progress.file_size = size;
}

void progress_add(size_t bytes)
{
    progress.bytes += bytes;
    progress.file_bytes += bytes;
    if (!progress.is_wanted || seconds() < progress.due) {
        return;
    }
    progress.due = seconds() + 0.2;
    progress.is_showing = true;
    fprintf(stderr, "\r%.0f MB read, file %ju", (double)progress.bytes / 1e6, progress.files);
    if (progress.file_bytes < progress.file_size) {
        fprintf(stderr, " at %.0f%%",
                100 * (double)progress.file_bytes / (double)progress.file_size);
    }
    fputs("\033[K", stderr);
    fflush(stderr);
}

static void erase_progress(void)
{
    if (progress.is_showing) {
        fputs("\r\033[K", stderr);
        fflush(stderr);
        progress.is_showing = false;
    }
}

void progress_hide(void)
{
    if (progress.shares_terminal) {
        erase_progress();
    }
}

void complain(const char *name, const char *format, ...)
{
    erase_progress();
    if (fflush(stdout) != 0) {
        write_error = errno;
    }
    fputs("polymac-sum: ", stderr);
    if (name != NULL) {
        name_print(stderr, name, NAME_SHOWN);
        fputs(": ", stderr);
    }
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
}

void *resize(void *memory, size_t count, size_t size)
{
    void *moved = count <= SIZE_MAX / size ? realloc(memory, count * size) : NULL;
    if (moved == NULL) {
        complain(NULL, "out of memory");
        exit(EXIT_FAILURE);
    }
    return moved;
}

void *reserve(void *memory, size_t *room, size_t count, size_t size)
{
    if (count <= *room) {
        return memory;
    }
    memory = resize(memory, count, 2 * size);
    *room = 2 * count;
    return memory;
}

void must(polymac_status status)
{
    if (status != POLYMAC_OK) {
        complain(NULL, "%s", polymac_status_text(status));
        exit(EXIT_FAILURE);
    }
}

static _Noreturn void fail_to_write(void)
{
    complain(NULL, "write error: %s", strerror(write_error != 0 ? write_error : errno));
    exit(EXIT_FAILURE);
}

void end_line(void)
{
    if (putchar('\n') == EOF || ferror(stdout)) {
        fail_to_write();
    }
}

void end_output(void)
{
    erase_progress();
    /* Some file systems report a full disk only at the close. */
    if (fflush(stdout) != 0 || ferror(stdout) || (close(STDOUT_FILENO) != 0 && errno != EBADF)) {
        fail_to_write();
    }
}
