/* Nothing that goes wrong here may reach the program: no error, signal, wait or changed errno. */
#define _GNU_SOURCE /* O_CLOEXEC, sigtimedwait */

#include "log.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/auxv.h>
#endif

enum {
    MAX_ALGORITHMS = 128,
    MAX_PROGRAM_SIZE = 64,
    OPEN_FLAGS = O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY | O_NONBLOCK
};

typedef struct pmp_log {
    struct {
        const char *_Atomic name;
        atomic_uint generation; /* of the process that last logged it */
    } seen[MAX_ALGORITHMS];
    const char *backend;
    /* Open since the load, for workers that have since lost the right or changed their root. */
    int held;
    struct stat identity;
    char program[4 * MAX_PROGRAM_SIZE + 1];
    char path[];
} pmp_log;

/* Grows in each child of fork(). Asking for the pid would cost every context a system call. */
static atomic_uint generation = 1;

static void count_fork(void)
{
    generation++;
}

static void watch_forks(void)
{
    static atomic_flag is_watching = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&is_watching)) {
        (void)pthread_atfork(NULL, NULL, count_fork);
    }
}

/* The name that the program was started by. Servers overwrite argv[0] with a title. */
static const char *program_name(void)
{
#ifdef __linux__
    const char *path = (const char *)getauxval(AT_EXECFN);
    if (path != NULL) {
        const char *slash = strrchr(path, '/');
        return slash != NULL ? slash + 1 : path;
    }
#endif
    return "unknown";
}

static bool is_privileged(void)
{
#ifdef __linux__
    return getauxval(AT_SECURE) != 0;
#else
    return true;
#endif
}

/* Whoever starts a program chooses its name, which must not end a field or a line. */
static void escape(char *out, const char *name)
{
    *out = '\0';
    for (size_t i = 0; i < MAX_PROGRAM_SIZE && name[i] != '\0'; i++) {
        unsigned char c = (unsigned char)name[i];
        bool is_plain = c > ' ' && c <= '~' && c != '=' && c != '\\';
        out += snprintf(out, sizeof "\\xff", is_plain ? "%c" : "\\x%02x", c);
    }
}

/* A program that starts with a standard stream closed must not find the log in its place. */
static int hold(const char *path, struct stat *identity)
{
    int opened = open(path, OPEN_FLAGS | O_CREAT, 0644);
    if (opened < 0) {
        return -1;
    }
    int held = fstat(opened, identity) == 0 ? fcntl(opened, F_DUPFD_CLOEXEC, 3) : -1;
    (void)close(opened);
    return held;
}

/* Daemons close every descriptor, and the number may then be that of a socket. */
static bool is_still_held(const pmp_log *log)
{
    struct stat now;
    return log->held >= 0 && fstat(log->held, &now) == 0 && now.st_dev == log->identity.st_dev &&
           now.st_ino == log->identity.st_ino && (fcntl(log->held, F_GETFL) & O_APPEND) != 0;
}

pmp_log *pmp_log_open(const pmp_core *core, const char *path)
{
    /* Whoever starts a privileged program also chooses its working directory. */
    if (path == NULL || path[0] == '\0' || (path[0] != '/' && is_privileged())) {
        return NULL;
    }
    size_t path_size = strlen(path) + 1;
    pmp_log *log = pmp_alloc(core, sizeof *log + path_size);
    if (log == NULL) {
        return NULL;
    }
    int saved_errno = errno;
    watch_forks();
    for (size_t i = 0; i < MAX_ALGORITHMS; i++) {
        atomic_init(&log->seen[i].name, NULL);
        atomic_init(&log->seen[i].generation, 0);
    }
    log->backend = polymac_backend_name(polymac_backend_select(core->ceiling));
    log->held = hold(path, &log->identity);
    escape(log->program, program_name());
    memcpy(log->path, path, path_size);
    errno = saved_errno;
    return log;
}

void pmp_log_close(const pmp_core *core, pmp_log *log)
{
    if (log != NULL && is_still_held(log)) {
        (void)close(log->held);
    }
    pmp_free(core, log);
}

/* A pipe without a reader and a limit on file sizes each raise a signal that ends the program. */
static void write_quietly(int file, const char *line, size_t size)
{
    sigset_t signals;
    sigset_t before;
    (void)sigemptyset(&signals);
    (void)sigaddset(&signals, SIGPIPE);
    (void)sigaddset(&signals, SIGXFSZ);
    if (sigprocmask(SIG_BLOCK, &signals, &before) != 0) {
        return;
    }
    if (write(file, line, size) < 0 && (errno == EPIPE || errno == EFBIG)) {
        (void)sigdelset(&signals, errno == EPIPE ? SIGXFSZ : SIGPIPE);
        (void)sigtimedwait(&signals, NULL, &(struct timespec){0});
    }
    (void)sigprocmask(SIG_SETMASK, &before, NULL);
}

/* By the path if possible, which follows a rotation. One write keeps processes' lines apart. */
static void append_line(const pmp_log *log, const char *name)
{
    char line[sizeof log->program + 128];
    int size = snprintf(line, sizeof line, "pid=%ld program=%s algorithm=%.48s backend=%s\n",
                        (long)getpid(), log->program, name, log->backend);
    int file = open(log->path, OPEN_FLAGS);
    if (file >= 0) {
        write_quietly(file, line, (size_t)size);
        (void)close(file);
    } else if (is_still_held(log)) {
        write_quietly(log->held, line, (size_t)size);
    }
}

/* Only a first use writes to memory that threads share. */
static bool is_first_use(pmp_log *log, const char *name)
{
    unsigned now = generation;
    for (size_t i = 0; i < MAX_ALGORITHMS; i++) {
        const char *found = log->seen[i].name;
        if ((found == NULL && atomic_compare_exchange_strong(&log->seen[i].name, &found, name)) ||
            found == name) {
            return log->seen[i].generation != now &&
                   atomic_exchange(&log->seen[i].generation, now) != now;
        }
    }
    return false;
}

void pmp_log_first_use(pmp_log *log, const char *name)
{
    if (is_first_use(log, name)) {
        int saved_errno = errno;
        append_line(log, name);
        errno = saved_errno;
    }
}
