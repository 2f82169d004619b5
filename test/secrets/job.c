#define _POSIX_C_SOURCE 200809L /* setenv */

#include "secrets/job.h"

#include "secrets/heap.h"
#include "support/random.h"
#include "support/require.h"

#include <string.h>

#ifdef DRIVER_HAS_EVP
#include "support/module.h"
#endif

job_buffers job_data;

/* Between them they reach every instruction of the assembly, which reach.t checks. */
static const size_t plans[][JOB_MAX_UPDATES + 1] = {
    {0},
    {1},
    {16},
    {45},
    {64},
    {100},
    {128},
    {180},
    {250},
    {330},
    {460},
    {700},
    {1000},
    {1500},
    {2000},
    {2300},
    {4000},
    {4999},
    {70001},
    {3, 61, 7, 600, 1, 130},
    {256, 128, 16, 2048},
    {1100, 3000, 17, 5000, 260, 2111},
    {900, 200, 850, 200, 1850, 200},
};

/* Those on which every ending is tried. The others are only signed and rejected. */
static bool takes_every_ending(const job *task)
{
    static const char *const with_whole_kernels[] = {"POLY1305", "POLY1305-FAST", "4-HASH1271",
                                                     "CLHASH-128", "AES-GMAC"};
    for (size_t i = 0; i < COUNT_OF(with_whole_kernels) && task->size < 5000; i++) {
        if (task->through.algorithm == polymac_algorithm_find(with_whole_kernels[i])) {
            return true;
        }
    }
    return task->size == 45 || task->size == 4999 || task->updates[1] != 0;
}

#ifdef DRIVER_HAS_EVP
static void *resize(void *memory, size_t size, const char *file, int line)
{
    (void)file, (void)line;
    return heap_resize(memory, size);
}

static void *allocate(size_t size, const char *file, int line)
{
    return resize(NULL, size, file, line);
}

static void release(void *memory, const char *file, int line)
{
    (void)file, (void)line;
    heap_free(memory);
}

static job open_module(polymac_backend backend)
{
    TEST_REQUIRE(CRYPTO_set_mem_functions(allocate, resize, release));
    job task = job_open(&driver_evp, backend);
    task.through.library = test_module_load(backend);
    /* OpenSSL keeps what it has fetched, and that must not come from a job's part of the heap. */
    for (size_t i = 0; polymac_cipher_at(i) != NULL; i++) {
        EVP_CIPHER_CTX_free(test_cipher_new(
            task.through.library, polymac_cipher_name(polymac_cipher_at(i)), "polymac", true));
    }
    return task;
}
#endif

job job_open(const driver_front *front, polymac_backend backend)
{
    return (job){.through = {front, backend, .cipher = polymac_cipher_find("ChaCha20-Poly1305")},
                 .key_size = POLYMAC_AEAD_KEY_SIZE,
                 .iv_size = POLYMAC_AEAD_IV_SIZE,
                 .updates = plans[3],
                 .size = plans[3][0]};
}

job job_from_arguments(int count, char **arguments)
{
    polymac_backend backend = polymac_backend_find(count >= 3 ? arguments[2] : NULL);
    if (backend == POLYMAC_BACKEND_AUTO) {
        (void)fprintf(stderr, "usage: %s library|evp BACKEND\n", arguments[0]);
        exit(2);
    }
    /* The calls for a whole message take no backend. */
    TEST_REQUIRE(setenv("POLYMAC_BACKEND", arguments[2], 1) == 0);
    if (polymac_backend_select(POLYMAC_BACKEND_AUTO) != backend) {
        printf("skipped: %s cannot run here\n", arguments[2]);
        exit(TEST_SKIPPED);
    }
#ifdef DRIVER_HAS_EVP
    if (strcmp(arguments[1], driver_evp.name) == 0) {
        return open_module(backend);
    }
#endif
    TEST_REQUIRE(strcmp(arguments[1], driver_library.name) == 0);
    return job_open(&driver_library, backend);
}

/* The sizes of the key, the iv and the AAD take turns. */
static void choose_sizes(job *task, size_t turn)
{
    static const size_t aad_sizes[] = {13, 0, 700};
    static const size_t iv_sizes[] = {24, 12, 0};
    if (task->through.algorithm == NULL) {
        task->key_size = polymac_cipher_key_size(task->through.cipher);
        task->iv_size = polymac_cipher_iv_size(task->through.cipher);
        if (turn % 4 == 1 && polymac_cipher_check_iv_size(task->through.cipher, 24) == POLYMAC_OK) {
            task->iv_size = 24; /* GCM hashes it, so that its counter is a secret */
        }
        task->aad_size = aad_sizes[turn % COUNT_OF(aad_sizes)];
        return;
    }
    size_t largest = polymac_algorithm_key_size(task->through.algorithm, task->through.keying);
    task->key_size = largest - 8 * (turn % 3);
    if (polymac_algorithm_check_key(task->through.algorithm, task->through.keying,
                                    job_data.secret.key, task->key_size) != POLYMAC_OK) {
        task->key_size = largest;
    }
    for (size_t i = turn % 2; i < COUNT_OF(iv_sizes); i++) {
        task->iv_size = iv_sizes[i];
        if (polymac_algorithm_check_iv(task->through.algorithm, task->through.keying, job_data.iv,
                                       task->iv_size) == POLYMAC_OK) {
            break;
        }
    }
}

static bool job_checks(const job *task)
{
    return task->ending == JOB_ACCEPT || task->ending == JOB_REJECT;
}

static bool can_run(const job *task, bool has_default_keying)
{
    const driver *d = &task->through;
    if (task->at_once) {
        bool fits_a_record =
            d->algorithm == NULL && driver_streams(d) && task->iv_size == POLYMAC_AEAD_IV_SIZE;
        return task->ending <= JOB_REJECT && task->updates[1] == 0 &&
               (has_default_keying || d->prepared) && (!d->front->is_evp || fits_a_record);
    }
    return !job_checks(task) || driver_can_check(d);
}

static size_t for_each_plan(job task, bool has_default_keying, void (*visit)(const job *task))
{
    size_t count = 0;
    for (size_t plan = 0; plan < COUNT_OF(plans); plan++) {
        task.updates = plans[plan];
        task.size = 0;
        for (const size_t *size = task.updates; *size != 0; size++) {
            task.size += *size;
        }
        choose_sizes(&task, plan);
        bool is_one_time = task.through.algorithm != NULL && task.iv_size == 0 &&
                           task.through.keying != POLYMAC_KEYING_ENCRYPTED;
        task.through.prepared = !is_one_time && (!has_default_keying || task.size / 10 % 2 == 0);
        for (unsigned way = 0; way < 2 * JOB_ENDINGS; way++) {
            task.ending = (job_ending)(way / 2);
            task.at_once = way % 2 != 0;
            bool is_basic = !task.at_once && (task.ending == JOB_SIGN ||
                                              (task.ending == JOB_REJECT && task.size < 5000));
            if ((is_basic || task.through.algorithm == NULL || takes_every_ending(&task)) &&
                can_run(&task, has_default_keying)) {
                visit(&task);
                count++;
            }
        }
    }
    return count;
}

size_t job_for_each(const job *base, void (*visit)(const job *task))
{
    job task = *base;
    size_t count = 0;
    for (size_t i = 0; (task.through.cipher = polymac_cipher_at(i)) != NULL; i++) {
        count += for_each_plan(task, true, visit);
    }
    for (size_t i = 0; (task.through.algorithm = polymac_algorithm_at(i)) != NULL; i++) {
        static polymac_mac mac;
        polymac_mac_init(&mac, task.through.algorithm, task.through.backend);
        polymac_keying usual = polymac_mac_keying(&mac);
        for (unsigned keying = usual != POLYMAC_KEYING_DEFAULT; keying <= POLYMAC_KEYING_ENCRYPTED;
             keying++) {
            task.through.keying = (polymac_keying)keying;
            if (polymac_algorithm_key_size(task.through.algorithm, task.through.keying) != 0) {
                count += for_each_plan(task, task.through.keying == usual, visit);
            }
        }
    }
    return count;
}

static void fill(uint8_t *bytes, size_t size, uint64_t seed, uint8_t variant)
{
    test_random random = {seed};
    test_random_fill(&random, bytes, size);
    for (size_t i = 0; i < size; i++) {
        bytes[i] ^= variant;
    }
}

/* In hex, if it is short. */
static void write_key_file(const job *task)
{
    FILE *file = fopen(task->through.key_file, "wb");
    TEST_REQUIRE(file != NULL);
    for (size_t i = 0; i < task->key_size; i++) {
        (void)fprintf(file, task->key_size <= 32 ? "%02x" : "%c", job_data.secret.key[i]);
    }
    TEST_REQUIRE(fclose(file) == 0);
}

void job_prepare(const job *task, uint8_t variant)
{
    /* Copying is quicker than drawing. */
    static uint8_t messages[2][JOB_MAX_SIZE];
    static bool filled;
    if (!filled) {
        fill(messages[0], JOB_MAX_SIZE, 1, 0);
        fill(messages[1], JOB_MAX_SIZE, 1, 0xff);
        filled = true;
    }
    TEST_REQUIRE(variant < 2 && task->size <= JOB_MAX_SIZE);
    memcpy(job_data.secret.message, messages[variant], task->size);
    memcpy(job_data.secret.aad, messages[variant] + 1, task->aad_size);
    fill(job_data.secret.key, task->key_size, 2, variant != 0 ? 0xff : 0);
    memset(job_data.secret.expected, 0x3c, sizeof job_data.secret.expected);
    if (task->through.key_file != NULL) {
        write_key_file(task);
    }
    if (task->ending == JOB_ACCEPT) {
        job signer = *task;
        signer.ending = JOB_SIGN;
        job_run(&signer);
        memcpy(job_data.secret.expected, job_data.tag, sizeof job_data.tag);
        if (task->through.algorithm == NULL) {
            memcpy(job_data.secret.message, job_data.text, task->size);
        }
    }
}

/* Signs three short messages. The ivs count in their first byte, or in the middle. */
static void reuse(const job *task, driver *d, driver_message m)
{
    m.key = task->iv_size != 0 ? NO_BYTES : m.key;
    m.text.count = 0;
    m.text.bytes.size = task->size < 20 || !driver_streams(d) ? task->size : 20;
    for (uint8_t count = 0; count < 3; count++) {
        memset(job_data.iv, 0x22, sizeof job_data.iv);
        job_data.iv[task->size == 45 ? 0 : task->iv_size / 2] = count;
        REQUIRE_OK(driver_run(d, &m, job_data.text, job_data.tag));
    }
}

static void live(const job *task, driver *d, const driver_message *m, uint8_t *tag, int verdict)
{
    REQUIRE_OK(d->front->open(d));
    REQUIRE_OK(driver_start(d, m));
    if (task->size != 0 && driver_streams(d)) {
        REQUIRE_OK(driver_feed(d, &m->text, job_data.text));
    }
    if (task->ending == JOB_COPY) {
        driver_move(d);
    }
    TEST_REQUIRE(task->ending == JOB_ABANDON ||
                 d->front->end(d, m->text.bytes.data, task->size, job_data.text, tag) == verdict);
    if (task->ending == JOB_REUSE) {
        reuse(task, d, *m);
    }
    d->front->close(d);
}

void job_run(const job *task)
{
    driver d = task->through;
    d.checks = job_checks(task);
    for (size_t i = 0; !d.front->is_evp && i <= (task->ending == JOB_COPY); i++) {
        d.rooms[i] = heap_allocate(sizeof(polymac_mac));
    }
    const driver_piece first_aad = {.size = task->aad_size / 100};
    driver_piece pieces[JOB_MAX_UPDATES] = {{0}};
    driver_message m = {{job_data.secret.key, task->key_size},
                        {task->iv_size != 0 ? job_data.iv : NULL, task->iv_size},
                        {{job_data.secret.aad, task->aad_size}, &first_aad, 1},
                        {{job_data.secret.message, task->size}, pieces, 0}};
    for (; task->updates[m.text.count] != 0; m.text.count++) {
        pieces[m.text.count].size = task->updates[m.text.count];
    }
    memset(job_data.iv, 0x11, sizeof job_data.iv);
    uint8_t *tag = d.checks ? job_data.secret.expected : job_data.tag;
    int verdict = task->ending == JOB_REJECT ? POLYMAC_ERR_MISMATCH : POLYMAC_OK;
    if (task->at_once) {
        TEST_REQUIRE(d.front->at_once(&d, &m, job_data.text, tag) == verdict);
    } else {
        live(task, &d, &m, tag, verdict);
    }
    heap_free(d.rooms[0]);
    heap_free(d.rooms[1]);
}

void job_describe(const job *task)
{
    static const char *const keyings[] = {"default", "nonce", "fixed", "raw", "encrypted"};
    static const char *const endings[] = {"sign", "accept", "reject", "abandon", "copy", "reuse"};
    (void)fprintf(stderr, "%s on %s: %s, %s keying, %zu bytes, %s%s\n", task->through.front->name,
                  polymac_backend_name(task->through.backend),
                  task->through.algorithm != NULL ? polymac_algorithm_name(task->through.algorithm)
                                                  : polymac_cipher_name(task->through.cipher),
                  keyings[task->through.keying], task->size, endings[task->ending],
                  task->at_once ? " at once" : "");
}
