#define _POSIX_C_SOURCE 200809L

#include "file.h"

#include "key.h"
#include "report.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Large enough that the system calls cost little, and small enough to stay in the L2 cache. */
static _Alignas(4096) uint8_t buffer[128 << 10];

/* Asked only once a file has filled the buffer, so a small one costs four system calls. */
static uint64_t size_of_large(int file)
{
    struct stat status;
    return fstat(file, &status) == 0 && S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;
}

static int absorb(polymac_mac *mac, int file)
{
    must(polymac_mac_restart(mac));
    progress_next_file();
    for (bool is_first = true;; is_first = false) {
        ssize_t size = read(file, buffer, sizeof buffer);
        if (size < 0) {
            return errno;
        }
        if (is_first && (size_t)size == sizeof buffer) {
            progress_set_size(size_of_large(file));
        }
        progress_add((size_t)size);
        if (size == 0) {
            return 0;
        }
        if (polymac_mac_update(mac, buffer, (size_t)size) != POLYMAC_OK) {
            return EFBIG;
        }
    }
}

int file_absorb(polymac_mac *mac, const char *name)
{
    if (strcmp(name, "-") == 0) {
        return absorb(mac, STDIN_FILENO);
    }
    int file = open(name, O_RDONLY | O_NOCTTY);
    if (file < 0) {
        return errno;
    }
    int error = absorb(mac, file);
    close(file);
    return error;
}
