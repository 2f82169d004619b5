/*
 * Usage: judge LIBRARY [SEARCH] < MUTANTS
 *
 * Runs the directed inputs on each mutant in a library that mutate.pl built. A line of input is
 * "NUMBER FIELD BACKEND KERNEL". A line of output is the number and "survived", or "caught" and
 * the serial number of the input, or "found" if only a further input below SEARCH catches it.
 */
#include "arithmetic/carries/trial.h"
#include "arithmetic/carries/vmac.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *library;
/* Switches a mutant on, or off again. */
static void (*toggle)(long mutant);
static input in;

/* The mutants of one kernel that nothing has caught yet. */
static long alive[1 << 14];
static size_t alive_count;

static _Noreturn void stop(const char *problem, const char *name)
{
    (void)fprintf(stderr, "judge: %s: %s\n", problem, name);
    exit(EXIT_FAILURE);
}

/* The model is asked only where a mutant differs from the original, which must be right. */
static void try_input(const trial *t, uint64_t serial, const char *verdict)
{
    output original;
    output mutated;
    trial_draw(t, serial, &in);
    trial_run(t, &in, &original);
    for (size_t i = alive_count; i-- != 0;) {
        toggle(alive[i]);
        trial_run(t, &in, &mutated);
        toggle(alive[i]);
        if (memcmp(&original, &mutated, sizeof original) == 0 || trial_is_right(t, &in, &mutated)) {
            continue;
        }
        if (!trial_is_right(t, &in, &original)) {
            stop("the original is wrong", t->kernel->name);
        }
        printf("%ld %s %llu\n", alive[i], verdict, (unsigned long long)serial);
        alive[i] = alive[--alive_count];
    }
}

static void judge(const trial *t, uint64_t search)
{
    uint64_t serial;
    if (t->kernel == NULL) {
        return; /* before the first line */
    }
    for (size_t i = 0; alive_count != 0 && trial_serial(t, i, &serial); i++) {
        try_input(t, serial, "caught");
    }
    for (serial = TRIAL_COUNT; alive_count != 0 && serial < search; serial++) {
        try_input(t, serial, "found");
    }
    while (alive_count != 0) {
        printf("%ld survived\n", alive[--alive_count]);
    }
}

/* Sets a pointer to a symbol of the library, if it has one of that name and suffix. */
static void bind(void *pointer, const char *name, const char *suffix)
{
    char whole[64];
    (void)snprintf(whole, sizeof whole, "%s%s", name, suffix);
    void *symbol = dlsym(library, whole);
    if (symbol != NULL) {
        memcpy(pointer, (const void *)&symbol, sizeof symbol);
    }
}

static trial trial_named(const char *field_name, const char *backend, const char *kernel_name)
{
    const pm_prime *prime = NULL;
    bind((void *)&prime, "pm_prime", field_name);
    trial t = {field_named(field_name), kernel_named(kernel_name), NULL};
    if (t.field == NULL || t.kernel == NULL) {
        stop("no such field or kernel", kernel_name);
    }
    t.kernels = (prime != NULL ? prime : t.field->prime)->backends[polymac_backend_find(backend)];
    if (t.kernels == NULL || !trial_exists(&t)) {
        stop("the backend lacks the kernel", kernel_name);
    }
    return t;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        stop("usage", "judge LIBRARY [SEARCH] < MUTANTS");
    }
    library = dlopen(argv[1], RTLD_NOW);
    if (library == NULL) {
        stop("cannot load", dlerror());
    }
    bind((void *)&toggle, "mutant_toggle", "");
    bind((void *)&kernel_stitched, "pm_chacha20_avx2_stitched", "");
    for (size_t j = 0; j < PM_VMAC_MAX_LANES; j++) {
        const char *lanes = j == 0 ? "1" : "2";
        bind((void *)&vmac_replacements[j].absorb, "pm_vmac_absorb_mulx_", lanes);
        bind((void *)&vmac_replacements[j].absorb_short, "pm_vmac_absorb_short_mulx_", lanes);
        bind((void *)&vmac_replacements[j].finish, "pm_vmac_finish_mulx_", lanes);
    }
    if (toggle == NULL) {
        stop("not a library of mutants", argv[1]);
    }

    uint64_t search = argc > 2 ? strtoull(argv[2], NULL, 10) : 0;
    trial current = {NULL, NULL, NULL};
    char words[4][32];
    while (scanf("%31s %31s %31s %31s", words[0], words[1], words[2], words[3]) == 4) {
        trial next = trial_named(words[1], words[2], words[3]);
        if (next.kernel != current.kernel || next.kernels != current.kernels ||
            alive_count == sizeof alive / sizeof alive[0]) {
            judge(&current, search);
        }
        current = next;
        alive[alive_count++] = strtol(words[0], NULL, 10);
    }
    judge(&current, search);
    return EXIT_SUCCESS;
}
