#define _DEFAULT_SOURCE

#include "file.h"

#include "report.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

/* Large enough that the system calls cost little, and small enough to stay in the L2 cache. */
static _Alignas(4096) uint8_t buffer[128 << 10];
static const char *input_use;

void file_require_input(const char *use)
{
    if (input_use != NULL) {
        complain(NULL, "the standard input holds %s, so it cannot hold %s too: name a file",
                 input_use, use);
        exit(EXIT_FAILURE);
    }
}

void file_take_input(const char *use)
{
    file_require_input(use);
    input_use = use;
}

bool file_is_open_as(const struct stat *status, int descriptor)
{
    struct stat other;
    return fstat(descriptor, &other) == 0 && status->st_dev == other.st_dev &&
           status->st_ino == other.st_ino;
}

bool file_is_system_name(const char *name)
{
    return fnmatch("/dev/*", name, FNM_PATHNAME) == 0 ||
           fnmatch("/dev/fd/*", name, FNM_PATHNAME) == 0 ||
           fnmatch("/proc/self/fd/*", name, FNM_PATHNAME) == 0;
}

bool file_is_dangling(int error)
{
    return error == ENOENT || error == ENOTDIR || error == ELOOP || error == ENAMETOOLONG;
}

const char *file_error_text(int error)
{
    switch (error) {
    case FILE_IS_LINK:
        return "it is now a link";
    case FILE_IS_NO_LINK:
        return "it is no longer a link";
    case FILE_IS_SPECIAL:
        return "it is now a pipe or a device, not a regular file";
    case FILE_HAS_CHANGED:
        return "it changed while it was read";
    case FILE_INPUT_IS_TAKEN:
        return "the standard input already holds the key, a list or the names";
    default:
        return strerror(error);
    }
}

static bool is_same_time(struct timespec a, struct timespec b)
{
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

/* The time of the last change of status catches a writer that puts the other time back. */
static int check_unchanged(int file, const struct stat *before)
{
    struct stat now;
    if (fstat(file, &now) != 0) {
        return errno;
    }
    return now.st_size == before->st_size && is_same_time(now.st_mtim, before->st_mtim) &&
                   is_same_time(now.st_ctim, before->st_ctim)
               ? 0
               : FILE_HAS_CHANGED;
}

static int absorb(polymac_mac *mac, int file, const struct stat *status)
{
    bool is_regular = S_ISREG(status->st_mode);
    uint64_t expected = is_regular ? (uint64_t)status->st_size : 0;
    must(polymac_mac_restart(mac));
    progress_next_file(expected);
    for (uint64_t total = 0;;) {
        ssize_t size = read(file, buffer, sizeof buffer);
        if (size < 0) {
            return errno;
        }
        total += (size_t)size;
        progress_add((size_t)size);
        if (polymac_mac_update(mac, buffer, (size_t)size) != POLYMAC_OK) {
            return EFBIG;
        }
        /* A short read that reaches the file's size is its end, which saves a system call. */
        if (size == 0 || (total == expected && (size_t)size < sizeof buffer)) {
            bool stayed_empty = total == 0 && expected == 0; /* so nothing can be torn */
            return is_regular && !stayed_empty ? check_unchanged(file, status) : 0;
        }
    }
}

static int absorb_if_allowed(polymac_mac *mac, int file, file_rule rule)
{
    struct stat status;
    if (fstat(file, &status) != 0) {
        return errno;
    }
    if (S_ISDIR(status.st_mode)) {
        return EISDIR;
    }
    if (!S_ISREG(status.st_mode) && !(S_ISBLK(status.st_mode) && rule >= FILE_FINITE)) {
        if (rule != FILE_ANY) {
            return FILE_IS_SPECIAL;
        }
        if (input_use != NULL && file_is_open_as(&status, STDIN_FILENO)) {
            return FILE_INPUT_IS_TAKEN;
        }
    }
    return absorb(mac, file, &status);
}

int file_absorb(polymac_mac *mac, const char *name, file_rule rule)
{
    if (strcmp(name, "-") == 0) {
        return input_use != NULL ? FILE_INPUT_IS_TAKEN
                                 : absorb_if_allowed(mac, STDIN_FILENO, FILE_ANY);
    }
    int flags = O_RDONLY | O_NOCTTY | (rule == FILE_REGULAR ? O_NOFOLLOW : 0);
    /* Else opening a pipe would wait for a writer. */
    int file = open(name, rule == FILE_ANY ? flags : flags | O_NONBLOCK);
    if (file < 0 && errno == EWOULDBLOCK) {
        file = open(name, flags); /* a file server holds a lease, and will give it up */
    }
    if (file < 0) {
        return errno == ELOOP && rule == FILE_REGULAR ? FILE_IS_LINK : errno;
    }
    int error = absorb_if_allowed(mac, file, rule);
    close(file);
    return error;
}

int file_absorb_link(polymac_mac *mac, const char *name)
{
    ssize_t size = readlink(name, (char *)buffer, sizeof buffer);
    if (size < 0) {
        return errno == EINVAL ? FILE_IS_NO_LINK : errno;
    }
    must(polymac_mac_restart(mac));
    must(polymac_mac_update(mac, buffer, (size_t)size));
    return 0;
}
