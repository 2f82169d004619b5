/*
 * Runs each job with two keys and messages, on a stack and a heap of its own. What the two runs
 * leave there, and in the registers after each call, must be the same. So it holds no secret in any
 * form.
 */
#define _GNU_SOURCE /* makecontext */

#include "secrets/heap.h"
#include "secrets/job.h"
#include "secrets/registers.h"
#include "support/require.h"

#include <string.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    STACK_SIZE = 48 << 10,
    MAX_HEAP_SIZE = 1 << 20,
    TAG_PIECE = 4,
    MAX_REPORTS = 40
};

typedef struct remains {
    uint8_t offered[POLYMAC_MAX_TAG_SIZE];
    uint64_t registers;
    size_t size;
    uint8_t bytes[STACK_SIZE + MAX_HEAP_SIZE]; /* the stack, then the heap */
} remains;

static _Alignas(64) uint8_t stack[STACK_SIZE];
static ucontext_t blank;
static const job *current;
static size_t failures;

static void run_current(void)
{
    job_run(current);
}

static void collect(const job *task, uint8_t variant, remains *left)
{
    static ucontext_t caller;
    static ucontext_t callee;
    job_prepare(task, variant);
    registers_take_digest();
    heap_rewind();
    memset(stack, 0xa5, sizeof stack);
    current = task;
    callee = blank; /* so that each run has the same registers to save */
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    callee.uc_link = &caller;
    makecontext(&callee, run_current, 0);
    polymac_clear_registers(); /* of what job_prepare() has copied */
    TEST_REQUIRE(swapcontext(&caller, &callee) == 0);
    TEST_REQUIRE(memcmp(stack, stack + 1, 4096) == 0); /* it was deep enough */

    left->registers = registers_take_digest();
    memcpy(left->bytes, stack, sizeof stack);
    left->size = STACK_SIZE + heap_snapshot(left->bytes + STACK_SIZE, MAX_HEAP_SIZE);
    memcpy(left->offered, job_data.secret.expected, sizeof left->offered);
}

static remains runs[2];

static bool holds_offered_tag(size_t at, size_t part)
{
    return memcmp(runs[0].bytes + at, runs[0].offered + part, TAG_PIECE) == 0 &&
           memcmp(runs[1].bytes + at, runs[1].offered + part, TAG_PIECE) == 0;
}

/* The tag that a caller offers for checking is public, but depends on the key if it is right. */
static bool is_in_offered_tag(size_t at, size_t tag_size)
{
    for (size_t back = 0; back < TAG_PIECE && back <= at; back++) {
        for (size_t part = 0; part + TAG_PIECE <= tag_size; part++) {
            if (holds_offered_tag(at - back, part)) {
                return true;
            }
        }
    }
    return false;
}

static bool runs_agree(const job *task)
{
    collect(task, 0, &runs[0]);
    collect(task, 1, &runs[1]);
    if (runs[0].size != runs[1].size || runs[0].registers != runs[1].registers) {
        return false;
    }
    if (memcmp(runs[0].bytes, runs[1].bytes, runs[0].size) == 0) {
        return true;
    }
    for (size_t at = 0; at < runs[0].size; at++) {
        if (runs[0].bytes[at] != runs[1].bytes[at] &&
            !is_in_offered_tag(at, driver_tag_size(&task->through))) {
            return false;
        }
    }
    return true;
}

/* A first run may differ by binding a symbol or filling one of OpenSSL's caches. A leak recurs. */
static bool leaves_nothing(const job *task)
{
    bool agree = false;
    for (int attempt = 0; attempt < 3 && !agree; attempt++) {
        agree = runs_agree(task);
    }
    return agree;
}

static void check(const job *task)
{
    if (leaves_nothing(task) || ++failures > MAX_REPORTS) {
        return;
    }
    job_describe(task);
    if (runs[0].registers != runs[1].registers) {
        (void)fprintf(stderr, " a register");
    }
    size_t shown = 0;
    for (size_t at = 0; at < runs[0].size && shown < 8; at += 8) {
        if (memcmp(runs[0].bytes + at, runs[1].bytes + at, 8) != 0) {
            (void)fprintf(stderr, at < STACK_SIZE ? " stack-%zu" : " heap+%zu",
                          at < STACK_SIZE ? STACK_SIZE - at : at - STACK_SIZE);
            shown++;
        }
    }
    (void)fprintf(stderr, "\n");
}

static void check_key_files(const job *base)
{
    char path[] = "wiping-XXXXXX";
    TEST_REQUIRE(close(mkstemp(path)) == 0);
    job task = *base;
    task.through.algorithm = polymac_algorithm_find("CLHASH-128");
    task.iv_size = 0;
    task.through.key_file = path;
    for (task.through.keying = POLYMAC_KEYING_RAW; task.through.keying <= POLYMAC_KEYING_ENCRYPTED;
         task.through.keying++) {
        task.key_size = polymac_algorithm_key_size(task.through.algorithm, task.through.keying);
        check(&task);
    }
    TEST_REQUIRE(unlink(path) == 0);
}

/* ---- Planted faults ---- */

static const driver_front *sound;

static void close_and_spill(driver *d)
{
    sound->close(d);
    uint8_t frame[8192];
    frame[0] = (uint8_t)(job_data.secret.key[5] >> 2); /* as a limb would be */
    __asm__ volatile("" : : "r"(frame) : "memory");
}

/* Leaves a trace in a block that is freed, or in one that lives on. */
static uint8_t *spare;

static void close_and_litter(driver *d)
{
    sound->close(d);
    uint8_t *block = spare != NULL ? spare : heap_allocate(sizeof(polymac_mac));
    block[sizeof(polymac_mac) - 1] = job_data.secret.key[5];
    heap_free(spare != NULL ? NULL : block);
}

#ifdef REGISTERS_ARE_WATCHED
static void close_and_keep_in_register(driver *d)
{
    sound->close(d);
    WATCHED_VOID(registers_plant(job_data.secret.key));
}
#endif

static void require_planted_faults_are_caught(const job *base)
{
    driver_front faulty = *base->through.front;
    job task = *base;
    sound = base->through.front;
    task.through.front = &faulty;
    faulty.close = close_and_spill;
    TEST_REQUIRE(!leaves_nothing(&task));
#ifdef REGISTERS_ARE_WATCHED
    faulty.close = close_and_keep_in_register;
    TEST_REQUIRE(!leaves_nothing(&task));
#endif
    faulty.close = close_and_litter;
    TEST_REQUIRE(!leaves_nothing(&task));
    spare = heap_allocate(sizeof(polymac_mac));
    TEST_REQUIRE(!leaves_nothing(&task));
}

int main(int count, char **arguments)
{
    job base = job_from_arguments(count, arguments);
    TEST_REQUIRE(getcontext(&blank) == 0);
    driver_before_call = polymac_clear_registers;
#ifdef REGISTERS_ARE_WATCHED
    driver_after_call = registers_note;
#endif
    size_t jobs = job_for_each(&base, check);
    check_key_files(&base);
    require_planted_faults_are_caught(&base);
    printf("%zu jobs, %zu of which left a secret\n", jobs, failures);
    return failures != 0;
}
