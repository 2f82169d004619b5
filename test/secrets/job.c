#define _POSIX_C_SOURCE 200809L /* setenv */

#include "secrets/job.h"

#include "support/random.h"
#include "support/require.h"

#include <string.h>

job_buffers job_data;

static void do_nothing(void)
{
}

static int pass_on(int result)
{
    return result;
}

void (*job_before_call)(void) = do_nothing;
int (*job_after_call)(int result) = pass_on;

/* Between them they reach every instruction of the assembly, which reach.t checks. */
static const size_t plans[][JOB_MAX_UPDATES + 1] = {
    {0},
    {1},
    {16},
    {45},
    {64},
    {100},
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
    {1100, 3000, 17, 5000, 260, 2111},
    {900, 200, 850, 200, 1850, 200},
};

/* Those on which every ending is tried. The others are only signed and rejected. */
static bool takes_every_ending(const job *task)
{
    return task->size == 45 || task->size == 4999 || task->updates[1] != 0;
}

job job_open(const job_front *front, polymac_backend backend)
{
    front->open(backend);
    return (job){.front = front,
                 .backend = backend,
                 .cipher = polymac_cipher_find("ChaCha20-Poly1305"),
                 .key_size = POLYMAC_AEAD_KEY_SIZE,
                 .iv_size = POLYMAC_AEAD_IV_SIZE,
                 .tag_size = POLYMAC_AEAD_TAG_SIZE,
                 .updates = plans[3],
                 .size = plans[3][0]};
}

static const job_front *find_front(const char *name)
{
#ifdef JOB_HAS_EVP
    if (strcmp(name, job_evp.name) == 0) {
        return &job_evp;
    }
#endif
    return strcmp(name, job_library.name) == 0 ? &job_library : NULL;
}

job job_from_arguments(int count, char **arguments)
{
    const job_front *front = count >= 3 ? find_front(arguments[1]) : NULL;
    polymac_backend backend = polymac_backend_find(count >= 3 ? arguments[2] : NULL);
    if (front == NULL || backend == POLYMAC_BACKEND_AUTO) {
        (void)fprintf(stderr, "usage: %s library|evp BACKEND\n", arguments[0]);
        exit(2);
    }
    /* The calls for a whole message take no backend. */
    TEST_REQUIRE(setenv("POLYMAC_BACKEND", arguments[2], 1) == 0);
    if (polymac_backend_select(POLYMAC_BACKEND_AUTO) != backend) {
        printf("skipped: %s cannot run here\n", arguments[2]);
        exit(TEST_SKIPPED);
    }
    return job_open(front, backend);
}

/* The sizes of the key, the iv and the AAD take turns. */
static void choose_sizes(job *task, size_t turn)
{
    static const size_t aad_sizes[] = {13, 0, 700};
    static const size_t iv_sizes[] = {24, 12, 0};
    if (task->algorithm == NULL) {
        task->key_size = polymac_cipher_key_size(task->cipher);
        task->iv_size = polymac_cipher_iv_size(task->cipher);
        if (turn % 4 == 1 && polymac_cipher_check_iv_size(task->cipher, 24) == POLYMAC_OK) {
            task->iv_size = 24; /* GCM hashes it, so that its counter is a secret */
        }
        task->aad_size = aad_sizes[turn % COUNT_OF(aad_sizes)];
        return;
    }
    size_t largest = polymac_algorithm_key_size(task->algorithm, task->keying);
    task->key_size = largest - 8 * (turn % 3);
    if (polymac_algorithm_check_key(task->algorithm, task->keying, job_data.secret.key,
                                    task->key_size) != POLYMAC_OK) {
        task->key_size = largest;
    }
    for (size_t i = turn % 2; i < COUNT_OF(iv_sizes); i++) {
        task->iv_size = iv_sizes[i];
        if (polymac_algorithm_check_iv(task->algorithm, task->keying, job_data.iv, task->iv_size) ==
            POLYMAC_OK) {
            break;
        }
    }
}

static bool can_run(const job *task, bool has_default_keying)
{
    bool is_mac = task->algorithm != NULL;
    if (task->at_once) {
        return task->ending <= JOB_REJECT && task->updates[1] == 0 &&
               (has_default_keying || task->prepared) &&
               (task->front->has_all_at_once ||
                (!is_mac && job_streams(task) && task->iv_size == POLYMAC_AEAD_IV_SIZE));
    }
    /* Through EVP, POLY1305 has no parameter `tag`. */
    return !(job_checks(task) && task->front != &job_library &&
             task->algorithm == polymac_algorithm_find("POLY1305"));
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
        bool is_one_time =
            task.algorithm != NULL && task.iv_size == 0 && task.keying != POLYMAC_KEYING_ENCRYPTED;
        task.prepared = !is_one_time && (!has_default_keying || task.size / 10 % 2 == 0);
        for (unsigned way = 0; way < 2 * JOB_ENDINGS; way++) {
            task.ending = (job_ending)(way / 2);
            task.at_once = way % 2 != 0;
            bool is_basic = !task.at_once && (task.ending == JOB_SIGN ||
                                              (task.ending == JOB_REJECT && task.size < 5000));
            if ((is_basic || task.algorithm == NULL || takes_every_ending(&task)) &&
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
    for (size_t i = 0; (task.cipher = polymac_cipher_at(i)) != NULL; i++) {
        count += for_each_plan(task, true, visit);
    }
    for (size_t i = 0; (task.algorithm = polymac_algorithm_at(i)) != NULL; i++) {
        static polymac_mac mac;
        polymac_mac_init(&mac, task.algorithm, task.backend);
        polymac_keying usual = polymac_mac_keying(&mac);
        task.tag_size = polymac_algorithm_tag_size(task.algorithm);
        for (unsigned keying = usual != POLYMAC_KEYING_DEFAULT; keying <= POLYMAC_KEYING_ENCRYPTED;
             keying++) {
            task.keying = (polymac_keying)keying;
            if (polymac_algorithm_key_size(task.algorithm, task.keying) != 0) {
                count += for_each_plan(task, task.keying == usual, visit);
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
    if (task->ending == JOB_ACCEPT) {
        job signer = *task;
        signer.ending = JOB_SIGN;
        job_run(&signer);
        memcpy(job_data.secret.expected, job_data.tag, task->tag_size);
        if (task->algorithm == NULL) {
            memcpy(job_data.secret.message, job_data.text, task->size);
        }
    }
}

void job_run(const job *task)
{
    const job_front *front = task->front;
    memset(job_data.iv, 0x11, sizeof job_data.iv);
    if (task->at_once) {
        TEST_REQUIRE(front->at_once(task) == (task->ending != JOB_REJECT));
        return;
    }
    void *context = front->create(task);
    front->start(task, context, false);
    size_t offset = 0;
    for (const size_t *size = task->updates; *size != 0 && job_streams(task); offset += *size++) {
        front->update(task, context, offset, *size);
    }
    if (task->ending == JOB_COPY) {
        void *copy = front->copy(task, context);
        front->destroy(task, context);
        context = copy;
    }
    if (task->ending != JOB_ABANDON) {
        TEST_REQUIRE(front->finish(task, context) == (task->ending != JOB_REJECT));
    }
    for (uint8_t count = 0; task->ending == JOB_REUSE && count < 3; count++) {
        memset(job_data.iv, 0x22, sizeof job_data.iv);
        job_data.iv[task->size == 45 ? 0 : task->iv_size / 2] = count;
        front->start(task, context, task->iv_size != 0);
        if (job_streams(task)) {
            front->update(task, context, 0, task->size < 20 ? task->size : 20);
        }
        TEST_REQUIRE(front->finish(task, context));
    }
    front->destroy(task, context);
}

void job_describe(const job *task)
{
    static const char *const keyings[] = {"default", "nonce", "fixed", "raw", "encrypted"};
    static const char *const endings[] = {"sign", "accept", "reject", "abandon", "copy", "reuse"};
    (void)fprintf(stderr, "%s on %s: %s, %s keying, %zu bytes, %s%s\n", task->front->name,
                  polymac_backend_name(task->backend),
                  task->algorithm != NULL ? polymac_algorithm_name(task->algorithm)
                                          : polymac_cipher_name(task->cipher),
                  keyings[task->keying], task->size, endings[task->ending],
                  task->at_once ? " at once" : "");
}
