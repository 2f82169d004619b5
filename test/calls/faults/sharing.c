/*
 * Two threads with their own contexts write no common cache line of ours, and so share no lock
 * there. The module's data and all its blocks are made read-only. Each store then faults, is noted,
 * and runs alone under the x86 trap flag. The threads take turns.
 */
#define _GNU_SOURCE /* REG_EFL, dl_iterate_phdr */

#include "calls/faults/session.h"
#include "support/guard.h"
#include "support/require.h"

#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>

enum {
    LINE = 64,
    PAGE = 4096,
    TRAP_FLAG = 0x100,
    ARENA_SIZE = 1 << 20,
    REGION_LINES = ARENA_SIZE / LINE
};

typedef struct region {
    uint8_t *start;
    size_t size;
    uint8_t writers[REGION_LINES]; /* a bit for each thread */
} region;

static region arena, data;
static size_t arena_used;
static volatile uint8_t writer;
static uint8_t *volatile opened[2]; /* a store may cross a page */
static volatile size_t opened_count;
static pthread_barrier_t turns;
static size_t algorithm_number;

/* As tightly as malloc may pack them. */
static void *allocate(size_t size)
{
    uint8_t *block = arena.start + arena_used;
    arena_used += (size + 15) / 16 * 16 + 16;
    TEST_REQUIRE(arena_used <= arena.size);
    return block;
}

static void release(void *memory)
{
    (void)memory;
}

/* Its writable segment, less the pages that relocation has made read-only. */
static int find_data(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    if (strstr(object->dlpi_name, "/polymac.so") == NULL) {
        return 0;
    }
    uintptr_t start = 0;
    uintptr_t end = 0;
    for (const ElfW(Phdr) *h = object->dlpi_phdr; h < object->dlpi_phdr + object->dlpi_phnum; h++) {
        uintptr_t limit = object->dlpi_addr + h->p_vaddr + h->p_memsz;
        start = h->p_type == PT_GNU_RELRO ? limit / PAGE * PAGE : start;
        end = h->p_type == PT_LOAD && (h->p_flags & PF_W) != 0 ? limit : end;
    }
    data.start = (uint8_t *)start;
    data.size = end - start;
    return start != 0 && data.size <= ARENA_SIZE;
}

static void protect(int access)
{
    TEST_REQUIRE(mprotect(arena.start, arena.size, access) == 0 &&
                 mprotect(data.start, data.size, access) == 0);
}

static void before_store(int signal, siginfo_t *fault, void *context)
{
    (void)signal;
    uintptr_t address = (uintptr_t)fault->si_addr;
    region *r = address - (uintptr_t)arena.start < arena.size ? &arena : &data;
    size_t offset = address - (uintptr_t)r->start;
    TEST_REQUIRE(offset < r->size && opened_count < COUNT_OF(opened));
    r->writers[offset / LINE] |= writer;
    opened[opened_count] = r->start + offset / PAGE * PAGE;
    TEST_REQUIRE(mprotect(opened[opened_count++], PAGE, PROT_READ | PROT_WRITE) == 0);
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] |= TRAP_FLAG;
}

static void after_store(int signal, siginfo_t *trap, void *context)
{
    (void)signal;
    (void)trap;
    while (opened_count != 0) {
        TEST_REQUIRE(mprotect(opened[--opened_count], PAGE, PROT_READ) == 0);
    }
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] &= ~(greg_t)TRAP_FLAG;
}

static void handle(int signal, void (*handler)(int, siginfo_t *, void *))
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO};
    TEST_REQUIRE(sigaction(signal, &action, NULL) == 0);
}

static void live_a_life(void)
{
    session it = session_open(library, algorithm_number);
    session copy = session_copy(&it);
    session_finish(&copy);
    session_free(&copy);
    session_free(&it);
}

/* A thread's first turn is not watched, since a process may write once on first use. */
static void *take_turns(void *bit)
{
    uint8_t self = *(const uint8_t *)bit;
    for (size_t turn = 0; turn < 4; turn++) {
        if (turn % 2 + 1 == self) {
            writer = self;
            protect(turn < 2 ? PROT_READ | PROT_WRITE : PROT_READ);
            live_a_life();
            protect(PROT_READ | PROT_WRITE);
        }
        pthread_barrier_wait(&turns);
    }
    return NULL;
}

static size_t lines_written_by(uint8_t writers)
{
    size_t count = 0;
    for (size_t i = 0; i < REGION_LINES; i++) {
        count += (size_t)(arena.writers[i] == writers) + (data.writers[i] == writers);
    }
    return count;
}

static void watch(const char *name)
{
    static uint8_t bits[] = {1, 2};
    for (algorithm_number = 0;
         polymac_algorithm_at(algorithm_number) != polymac_algorithm_find(name);) {
        algorithm_number++;
    }
    arena_used = 0;
    memset(arena.writers, 0, sizeof arena.writers);
    library = test_module_load(POLYMAC_BACKEND_AUTO);
    assert_true(dl_iterate_phdr(find_data, NULL));
    pthread_t other;
    assert_int_equal(pthread_create(&other, NULL, take_turns, &bits[1]), 0);
    take_turns(&bits[0]);
    assert_int_equal(pthread_join(other, NULL), 0);
    OSSL_LIB_CTX_free(library);

    print_message("%s: %zu and %zu lines written, %zu in common\n", name, lines_written_by(1),
                  lines_written_by(2), lines_written_by(1 | 2));
    assert_true(lines_written_by(1) > 0 && lines_written_by(2) > 0);
    assert_int_equal(lines_written_by(1 | 2), 0);
}

static void two_threads_write_no_common_line(void **state)
{
    static const char *const names[] = {"POLY1305", "4-HASH1271", "BRWHASH1305", "CLHASH",
                                        "VMAC-64"};
    (void)state;
    arena.start = test_guarded_new(ARENA_SIZE).start;
    arena.size = ARENA_SIZE;
    ledger_divert(allocate, release);
    handle(SIGSEGV, before_store);
    handle(SIGTRAP, after_store);
    assert_int_equal(pthread_barrier_init(&turns, NULL, 2), 0);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        watch(names[i]);
    }
}

int main(int argc, char **argv)
{
    suite_begin(argc, argv);
    const struct CMUnitTest tests[] = {cmocka_unit_test(two_threads_write_no_common_line)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
