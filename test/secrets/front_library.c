/* Jobs through polymac.h. */
#include "secrets/heap.h"
#include "secrets/job.h"
#include "support/require.h"

static job_buffers *const data = &job_data;

static bool verdict(int status)
{
    TEST_REQUIRE(status == POLYMAC_OK || status == POLYMAC_ERR_MISMATCH);
    return status == POLYMAC_OK;
}

static void open_library(polymac_backend backend)
{
    TEST_REQUIRE(polymac_backend_select(backend) == backend);
}

static void *allocate(const job *task)
{
    return heap_allocate(task->algorithm != NULL ? sizeof(polymac_mac) : sizeof(polymac_aead));
}

static void *create(const job *task)
{
    void *state = allocate(task);
    if (task->algorithm == NULL) {
        polymac_aead_init_with(state, task->cipher, task->backend);
        TEST_REQUIRE(polymac_aead_backend(state) == task->backend);
    } else {
        polymac_mac_init(state, task->algorithm, task->backend);
        TEST_REQUIRE(polymac_mac_backend(state) == task->backend);
        REQUIRE_OK(polymac_mac_set_keying(state, task->keying));
    }
    return state;
}

static void start(const job *task, void *state, bool keep_key)
{
    bool is_mac = task->algorithm != NULL;
    if (!keep_key) {
        REQUIRE_OK(is_mac
                       ? JOB_CALL(polymac_mac_set_key(state, data->secret.key, task->key_size))
                       : JOB_CALL(polymac_aead_set_key(state, data->secret.key, task->key_size)));
    }
    if (!is_mac) {
        REQUIRE_OK(JOB_CALL(polymac_aead_set_iv(state, data->iv, task->iv_size)));
        size_t first = task->aad_size / 100;
        REQUIRE_OK(JOB_CALL(polymac_aead_add_aad(state, data->secret.aad, first)));
        REQUIRE_OK(JOB_CALL(
            polymac_aead_add_aad(state, data->secret.aad + first, task->aad_size - first)));
    } else if (task->iv_size != 0) {
        REQUIRE_OK(JOB_CALL(polymac_mac_set_iv(state, data->iv, task->iv_size)));
    }
}

static void update(const job *task, void *state, size_t offset, size_t size)
{
    const uint8_t *in = data->secret.message + offset;
    if (task->algorithm != NULL) {
        REQUIRE_OK(JOB_CALL(polymac_mac_update(state, in, size)));
    } else if (job_checks(task)) {
        REQUIRE_OK(JOB_CALL(polymac_aead_decrypt(state, in, size, data->text + offset)));
    } else {
        REQUIRE_OK(JOB_CALL(polymac_aead_encrypt(state, in, size, data->text + offset)));
    }
}

static bool finish(const job *task, void *state)
{
    bool is_mac = task->algorithm != NULL;
    if (!job_streams(task)) {
        const uint8_t *in = data->secret.message;
        return verdict(
            job_checks(task)
                ? JOB_CALL(polymac_aead_open(state, NULL, 0, NULL, 0, in, task->size, data->text,
                                             data->secret.expected, task->tag_size))
                : JOB_CALL(polymac_aead_seal(state, NULL, 0, NULL, 0, in, task->size, data->text,
                                             data->tag, task->tag_size)));
    }
    if (job_checks(task)) {
        return verdict(
            is_mac ? JOB_CALL(polymac_mac_verify(state, data->secret.expected, task->tag_size))
                   : JOB_CALL(polymac_aead_verify(state, data->secret.expected, task->tag_size)));
    }
    return verdict(is_mac ? JOB_CALL(polymac_mac_final(state, data->tag, task->tag_size))
                          : JOB_CALL(polymac_aead_final(state, data->tag, task->tag_size)));
}

static void *copy(const job *task, void *state)
{
    void *other = allocate(task);
    if (task->algorithm != NULL) {
        JOB_VOID_CALL(polymac_mac_copy(other, state));
    } else {
        JOB_VOID_CALL(polymac_aead_copy(other, state));
    }
    return other;
}

static void destroy(const job *task, void *state)
{
    if (task->algorithm != NULL) {
        JOB_VOID_CALL(polymac_mac_wipe(state));
    } else {
        JOB_VOID_CALL(polymac_aead_wipe(state));
    }
    heap_free(state);
}

static bool under_cipher_key(const job *task)
{
    polymac_cipher_key *key = heap_allocate(sizeof *key);
    const uint8_t *in = data->secret.message;
    REQUIRE_OK(JOB_CALL(polymac_cipher_key_init(key, task->cipher, data->secret.key, task->key_size,
                                                task->backend)));
    int status =
        job_checks(task)
            ? JOB_CALL(polymac_cipher_key_open(key, data->iv, task->iv_size, data->secret.aad,
                                               task->aad_size, in, task->size, data->text,
                                               data->secret.expected, task->tag_size))
            : JOB_CALL(polymac_cipher_key_seal(key, data->iv, task->iv_size, data->secret.aad,
                                               task->aad_size, in, task->size, data->text,
                                               data->tag, task->tag_size));
    JOB_VOID_CALL(polymac_cipher_key_wipe(key));
    heap_free(key);
    return verdict(status);
}

static bool under_mac_key(const job *task)
{
    polymac_key *key = heap_allocate(sizeof *key);
    const uint8_t *in = data->secret.message;
    REQUIRE_OK(JOB_CALL(polymac_key_init(key, task->algorithm, task->keying, data->secret.key,
                                         task->key_size, task->backend)));
    int status = job_checks(task)
                     ? JOB_CALL(polymac_key_verify(key, data->iv, task->iv_size, in, task->size,
                                                   data->secret.expected, task->tag_size))
                     : JOB_CALL(polymac_key_sign(key, data->iv, task->iv_size, in, task->size,
                                                 data->tag, task->tag_size));
    JOB_VOID_CALL(polymac_key_wipe(key));
    heap_free(key);
    return verdict(status);
}

static bool at_once(const job *task)
{
    if (task->prepared) {
        return task->algorithm != NULL ? under_mac_key(task) : under_cipher_key(task);
    }
    const uint8_t *key = data->secret.key;
    const uint8_t *in = data->secret.message;
    const uint8_t *expected = data->secret.expected;
    if (task->algorithm != NULL) {
        return verdict(
            job_checks(task)
                ? JOB_CALL(polymac_verify(task->algorithm, key, task->key_size, data->iv,
                                          task->iv_size, in, task->size, expected, task->tag_size))
                : JOB_CALL(polymac_sign(task->algorithm, key, task->key_size, data->iv,
                                        task->iv_size, in, task->size, data->tag, task->tag_size)));
    }
    return verdict(
        job_checks(task)
            ? JOB_CALL(polymac_cipher_open(task->cipher, key, task->key_size, data->iv,
                                           task->iv_size, data->secret.aad, task->aad_size, in,
                                           task->size, data->text, expected, task->tag_size))
            : JOB_CALL(polymac_cipher_seal(task->cipher, key, task->key_size, data->iv,
                                           task->iv_size, data->secret.aad, task->aad_size, in,
                                           task->size, data->text, data->tag, task->tag_size)));
}

const job_front job_library = {"library", open_library, create,  start,   update,
                               finish,    copy,         destroy, at_once, true};
