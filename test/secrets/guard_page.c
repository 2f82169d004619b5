/*
 * No frame steps over a guard page. Each job runs on a stack whose pages open one by one as they
 * are touched, so a fault further down than the next page is a write beyond the guard.
 */
#define _GNU_SOURCE /* makecontext */

#include "secrets/heap.h"
#include "secrets/job.h"
#include "support/guard.h"
#include "support/require.h"

#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    STACK_SIZE = 256 << 10,
    SHIFT = 1040 /* between the tops of two jobs' stacks, so that frames meet pages anywhere */
};

static test_guarded stack;
static size_t page;
static uint8_t *volatile lowest_open;
static volatile bool stepped_over;
static const job *current;
static size_t failures;

static void open_page(int number, siginfo_t *fault, void *context)
{
    (void)context;
    uint8_t *address = fault->si_addr;
    if (address < stack.start || address >= lowest_open) {
        (void)signal(number, SIG_DFL);
        return;
    }
    uint8_t *start = address - (uintptr_t)address % page;
    stepped_over = stepped_over || start != lowest_open - page;
    mprotect(start, (size_t)(lowest_open - start), PROT_READ | PROT_WRITE);
    lowest_open = start;
}

static bool stays_above_guard(void (*function)(void))
{
    static ucontext_t caller;
    static ucontext_t callee;
    static size_t shift;
    shift = (shift + SHIFT) % page;
    lowest_open = stack.end - page;
    stepped_over = false;
    TEST_REQUIRE(mprotect(stack.start, STACK_SIZE - page, PROT_NONE) == 0);
    TEST_REQUIRE(getcontext(&callee) == 0);
    callee.uc_stack = (stack_t){.ss_sp = stack.start, .ss_size = STACK_SIZE - shift};
    callee.uc_link = &caller;
    makecontext(&callee, function, 0);
    TEST_REQUIRE(swapcontext(&caller, &callee) == 0);
    return !stepped_over;
}

static void run_current(void)
{
    job_run(current);
}

static void check(const job *task)
{
    job_prepare(task, 0);
    current = task;
    if (!stays_above_guard(run_current) && ++failures <= 20) {
        job_describe(task);
    }
    heap_rewind();
}

/* What a frame of three pages does if it has no probes. */
static void planted(void)
{
    *(volatile uint8_t *)(lowest_open - 3 * page) = 0;
}

int main(int count, char **arguments)
{
    job base = job_from_arguments(count, arguments);
    page = (size_t)sysconf(_SC_PAGESIZE);
    stack = test_guarded_new(STACK_SIZE);
    stack_t spare = {.ss_sp = test_guarded_new(STACK_SIZE).start, .ss_size = STACK_SIZE};
    struct sigaction action = {.sa_sigaction = open_page, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    TEST_REQUIRE(sigaltstack(&spare, NULL) == 0 && sigaction(SIGSEGV, &action, NULL) == 0);

    TEST_REQUIRE(!stays_above_guard(planted));
    size_t jobs = job_for_each(&base, check);
    printf("%zu jobs, %zu of which stepped over a guard page\n", jobs, failures);
    return failures != 0;
}
