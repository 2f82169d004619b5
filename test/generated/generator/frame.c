/* Calls f on a stack of so many pages, which has a guard page and then other memory below it. */
#define _GNU_SOURCE

#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    PAGE = 4096,
    BELOW = 16 * PAGE,
    MAX_STACK = 16 * PAGE
};

void f(uint64_t *h);

static _Alignas(PAGE) uint8_t memory[BELOW + PAGE + MAX_STACK];

static void report(const char *outcome)
{
    for (size_t i = 0; i < BELOW; i++) {
        outcome = memory[i] == 0 ? outcome : "wrote below the guard\n";
    }
    _exit(write(STDOUT_FILENO, outcome, strlen(outcome)) < 0);
}

static void on_fault(int signal)
{
    (void)signal;
    report("stopped\n");
}

static void call(void)
{
    uint64_t h[4] = {1, 2, 3, 4};
    f(h);
}

int main(int argc, char **argv)
{
    static uint8_t signal_stack[16 * PAGE];
    const stack_t spare = {.ss_sp = signal_stack, .ss_size = sizeof signal_stack};
    const struct sigaction action = {.sa_handler = on_fault, .sa_flags = SA_ONSTACK};
    ucontext_t outer;
    ucontext_t inner;
    if (!__builtin_cpu_supports("avx2")) {
        report("no AVX2\n");
    }
    if (argc != 2 || mprotect(memory + BELOW, PAGE, PROT_NONE) != 0 ||
        sigaltstack(&spare, NULL) != 0 || sigaction(SIGSEGV, &action, NULL) != 0 ||
        getcontext(&inner) != 0) {
        return 1;
    }
    inner.uc_stack.ss_sp = memory + BELOW + PAGE;
    inner.uc_stack.ss_size = strtoul(argv[1], NULL, 10) * PAGE;
    inner.uc_link = &outer;
    makecontext(&inner, call, 0);
    swapcontext(&outer, &inner);
    report("returned\n");
}
