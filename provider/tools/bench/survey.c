#define _POSIX_C_SOURCE 200809L /* fork, strsignal */

#include "survey.h"

#include "crew.h"
#include "fatal.h"
#include "measure.h"
#include "report.h"
#include "roster.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_BACKENDS = 8,
    EXIT_ABSENT = 3
};

/* Contenders' names, as a command line would have them. */
typedef struct names {
    size_t count;
    char *list[MAX_CONTENDERS];
    char text[MAX_CONTENDERS][64];
} names;

static void add_name(names *all, const char *name, char mark, const char *choice)
{
    char *text = all->text[all->count];
    snprintf(text, sizeof all->text[0], "%s%c%s", name, mark, choice);
    all->list[all->count++] = text;
}

static roster *roster_of(names *all, options *asked)
{
    asked->names = all->list;
    asked->name_count = all->count;
    return roster_new(asked);
}

/* ---- Checking ---- */

static void check_everything(polymac_backend backend, const options *asked)
{
    static names all = {.count = 1, .list = {"all"}};
    for (size_t i = 0; polymac_cipher_at(i) != NULL; i++) {
        add_name(&all, polymac_cipher_name(polymac_cipher_at(i)), ':', "seal");
        add_name(&all, polymac_cipher_name(polymac_cipher_at(i)), ':', "open");
    }
    options wide = *asked;
    wide.backend = backend;
    options_set_sizes(&wide, "0-520:13,600-5000:275,9001,16K,40001");
    roster *list = roster_of(&all, &wide);
    /* Drop the baselines. */
    while (list->entries[list->count - 1].backend != backend) {
        list->count--;
    }
    wide.plan.quiet = true;
    roster_verify(list, &wide.plan);
    printf("passed: %zu contenders at %zu sizes", list->count, wide.plan.size_count);
}

static int check_backend(polymac_backend backend, const options *asked)
{
    /* The first call asks the CPU, which is no part of the self-test. */
    polymac_backend_select(POLYMAC_BACKEND_PORTABLE);
    double start = now_ns();
    bool is_chosen = polymac_backend_select(backend) == backend;
    double took = now_ns() - start;
    if (!is_chosen && polymac_backend_failed(backend) != backend) {
        return EXIT_ABSENT;
    }
    printf("%-9s ", polymac_backend_name(backend));
    if (!is_chosen) {
        puts("FAILED its self-test");
        return EXIT_FAILURE;
    }
    fflush(stdout);
    check_everything(backend, asked);
    if (backend == POLYMAC_BACKEND_AVX512 || backend == POLYMAC_BACKEND_NEON) {
        printf("; self-test in %.0f us", took / 1000);
    }
    putchar('\n');
    return EXIT_SUCCESS;
}

/* In a process of its own, so that neither a wrong answer nor a crash ends the page. */
static int check_apart(polymac_backend backend, const options *asked)
{
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        dup2(STDOUT_FILENO, STDERR_FILENO);
        int result = check_backend(backend, asked);
        fflush(stdout);
        _exit(result);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child) {
        fatal("cannot run the check of %s", polymac_backend_name(backend));
    }
    if (WIFSIGNALED(status)) {
        printf("CRASHED under the ceiling %s: %s\n", polymac_backend_name(backend),
               strsignal(WTERMSIG(status)));
        return EXIT_FAILURE;
    }
    return WEXITSTATUS(status);
}

/* ---- Timing ---- */

static void time_backends(const polymac_backend *backends, size_t count, const options *asked)
{
    static const char *const subjects[] = {"POLY1305", "4-HASH1271",        "CLHASH-128",
                                           "AES-GMAC", "ChaCha20-Poly1305", "AES-256-GCM"};
    static names all;
    for (size_t i = 0; i < count * (sizeof subjects / sizeof subjects[0]); i++) {
        add_name(&all, subjects[i / count], '@', polymac_backend_name(backends[i % count]));
    }
    options timed = *asked;
    roster *list = roster_of(&all, &timed);
    roster_verify(list, &timed.plan);
    timing *ns = measure(list, &timed.plan);

    printf("\nTimes as fast as OpenSSL, by the fastest batch (and by the median one). The first "
           "three\nare compared with its POLY1305.\n\n%-18s %7s %11s",
           "", "bytes", "OpenSSL, ns");
    for (size_t i = 0; i < count; i++) {
        printf(" %14s", polymac_backend_name(backends[i]));
    }
    for (size_t first = 0; first < all.count; first += count) {
        for (size_t at = 0; at < asked->plan.size_count; at++) {
            const timing *row = ns + at * list->count;
            const timing *theirs = &row[list->entries[first].baseline];
            printf("\n%-18s %7zu %11.0f", at == 0 ? subjects[first / count] : "",
                   asked->plan.sizes[at], theirs->fastest);
            for (size_t i = first; i < first + count; i++) {
                printf(" %6.2f (%5.2f)", theirs->fastest / row[i].fastest,
                       theirs->median / row[i].median);
            }
        }
    }
    putchar('\n');
    free(ns);
    free(list);
}

bool survey(const options *asked)
{
    struct utsname system = {0};
    uname(&system);
    printf("```\n# polymac " POLYMAC_BENCH_VERSION ", compiled by " POLYMAC_BENCH_COMPILER "\n");
    printf("# system: %s %s %s\n", system.sysname, system.release, system.machine);
    report_machine(true);
    putchar('\n');

    (void)signal(SIGCHLD, SIG_DFL); /* if it were ignored, waitpid() would get no status */
    polymac_backend sound[MAX_BACKENDS];
    size_t count = 0;
    bool passed = true;
    for (polymac_backend backend = POLYMAC_BACKEND_PORTABLE; polymac_backend_name(backend) != NULL;
         backend++) {
        int result = check_apart(backend, asked);
        if (result == EXIT_SUCCESS) {
            sound[count++] = backend;
        } else if (result != EXIT_ABSENT) {
            passed = false;
        }
    }
    fflush(stdout);
    if (count != 0) {
        time_backends(sound, count, asked);
    }
    printf("\n%s\n```\n", passed ? "Every backend passed." : "A backend FAILED.");
    return passed;
}
