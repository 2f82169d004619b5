/* Jobs through OpenSSL and the built module, whose code is optimised apart from the library's. */
#include "secrets/heap.h"
#include "secrets/job.h"
#include "support/module.h"
#include "support/require.h"

#include <fcntl.h>
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_RECORD_SIZE = 16384
};

static job_buffers *const data = &job_data;
static OSSL_LIB_CTX *library;

static void *allocate(size_t size, const char *file, int line)
{
    (void)file;
    (void)line;
    return heap_allocate(size);
}

static void *resize(void *memory, size_t size, const char *file, int line)
{
    (void)file;
    (void)line;
    return heap_resize(memory, size);
}

static void release(void *memory, const char *file, int line)
{
    (void)file;
    (void)line;
    heap_free(memory);
}

static void open_module(polymac_backend backend)
{
    TEST_REQUIRE(CRYPTO_set_mem_functions(allocate, resize, release));
    library = test_module_load(backend);
    TEST_REQUIRE(library != NULL);
    /* OpenSSL keeps what it has fetched, and that must not come from a job's part of the heap. */
    for (size_t i = 0; polymac_cipher_at(i) != NULL; i++) {
        EVP_CIPHER_CTX_free(
            test_cipher_new(library, polymac_cipher_name(polymac_cipher_at(i)), "polymac", true));
    }
}

static void set_parameter(void *mac, OSSL_PARAM param)
{
    const OSSL_PARAM params[] = {param, OSSL_PARAM_END};
    TEST_REQUIRE(JOB_CALL(EVP_MAC_CTX_set_params(mac, params)));
}

static void *create(const job *task)
{
    if (task->algorithm == NULL) {
        EVP_CIPHER_CTX *context = test_cipher_new(library, polymac_cipher_name(task->cipher),
                                                  "polymac", !job_checks(task));
        TEST_REQUIRE(
            EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_IVLEN, (int)task->iv_size, NULL) > 0);
        return context;
    }
    EVP_MAC_CTX *mac = test_mac_new(library, polymac_algorithm_name(task->algorithm), "polymac");
    if (task->keying != POLYMAC_KEYING_DEFAULT) {
        set_parameter(mac, OSSL_PARAM_construct_utf8_string(
                               "keying", (char *)polymac_keying_name(task->keying), 0));
    }
    return mac;
}

/* In hex, if it is short. Only static memory holds it here. */
static void write_key_file(const job *task)
{
    static char hex[2 * JOB_MAX_KEY_SIZE];
    for (size_t i = 0; i < 2 * task->key_size; i++) {
        ((volatile char *)hex)[i] =
            "0123456789abcdef"[data->secret.key[i / 2] >> (i % 2 ? 0 : 4) & 15];
    }
    bool as_hex = task->key_size <= 32;
    size_t size = as_hex ? 2 * task->key_size : task->key_size;
    int file = open(task->key_file, O_WRONLY | O_TRUNC);
    TEST_REQUIRE(write(file, as_hex ? (void *)hex : data->secret.key, size) == (ssize_t)size);
    TEST_REQUIRE(close(file) == 0);
}

static void start(const job *task, void *context, bool keep_key)
{
    const uint8_t *key = keep_key ? NULL : data->secret.key;
    if (task->algorithm == NULL) {
        int size = 0;
        TEST_REQUIRE(JOB_CALL(EVP_CipherInit_ex2(context, NULL, key, data->iv, -1, NULL)));
        TEST_REQUIRE(JOB_CALL(
            EVP_CipherUpdate(context, NULL, &size, data->secret.aad, (int)task->aad_size)));
        return;
    }
    if (task->key_file != NULL) {
        write_key_file(task);
        set_parameter(context,
                      OSSL_PARAM_construct_utf8_string("keyfile", (char *)task->key_file, 0));
        key = NULL;
    }
    const OSSL_PARAM iv[] = {OSSL_PARAM_octet_string(OSSL_MAC_PARAM_IV, data->iv, task->iv_size),
                             OSSL_PARAM_END};
    TEST_REQUIRE(JOB_CALL(
        EVP_MAC_init(context, key, keep_key ? 0 : task->key_size, task->iv_size != 0 ? iv : NULL)));
}

static void update(const job *task, void *context, size_t offset, size_t size)
{
    const uint8_t *in = data->secret.message + offset;
    int written = 0;
    TEST_REQUIRE(task->algorithm != NULL ? JOB_CALL(EVP_MAC_update(context, in, size))
                                         : JOB_CALL(EVP_CipherUpdate(context, data->text + offset,
                                                                     &written, in, (int)size)));
}

static bool finish_cipher(const job *task, EVP_CIPHER_CTX *context)
{
    int written = 0;
    int size = (int)task->tag_size;
    TEST_REQUIRE(!job_checks(task) || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, size,
                                                          data->secret.expected) > 0);
    if (!job_streams(task)) {
        update(task, context, 0, task->size);
    }
    return JOB_CALL(EVP_CipherFinal_ex(context, data->tag, &written)) > 0 &&
           (job_checks(task) ||
            EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, size, data->tag) > 0);
}

static bool finish(const job *task, void *context)
{
    if (task->algorithm == NULL) {
        return finish_cipher(task, context);
    }
    if (job_checks(task)) {
        set_parameter(context, OSSL_PARAM_construct_octet_string("tag", data->secret.expected,
                                                                 task->tag_size));
    }
    size_t written = 0;
    bool succeeded = JOB_CALL(EVP_MAC_final(context, data->tag, &written, task->tag_size)) > 0;
    ERR_clear_error();
    return succeeded;
}

static void *copy(const job *task, void *context)
{
    void *other = task->algorithm != NULL ? NULL : EVP_CIPHER_CTX_new();
    TEST_REQUIRE(task->algorithm != NULL ? JOB_CALL((other = EVP_MAC_CTX_dup(context)) != NULL)
                                         : JOB_CALL(EVP_CIPHER_CTX_copy(other, context)));
    return other;
}

static void destroy(const job *task, void *context)
{
    if (task->algorithm != NULL) {
        JOB_VOID_CALL(EVP_MAC_CTX_free(context));
    } else {
        JOB_VOID_CALL(EVP_CIPHER_CTX_free(context));
    }
}

/* A record of TLS 1.2, in place, as libssl does it. */
static bool process_record(const job *task)
{
    EVP_CIPHER_CTX *context = create(task);
    size_t at =
        EVP_CIPHER_CTX_get_mode(context) == EVP_CIPH_GCM_MODE ? EVP_GCM_TLS_EXPLICIT_IV_LEN : 0;
    size_t size = task->size < MAX_RECORD_SIZE ? task->size : MAX_RECORD_SIZE;
    size_t announced = at + size + (job_checks(task) ? task->tag_size : 0);
    uint8_t header[EVP_AEAD_TLS1_AAD_LEN] = {[11] = (uint8_t)(announced >> 8), (uint8_t)announced};
    memcpy(data->text, data->iv + task->iv_size - at, at);
    memcpy(data->text + at, data->secret.message, size);
    memcpy(data->text + at + size, data->secret.expected, task->tag_size);

    int written = 0;
    TEST_REQUIRE(JOB_CALL(EVP_CipherInit_ex2(context, NULL, data->secret.key, data->iv, -1, NULL)));
    TEST_REQUIRE(at == 0 ||
                 EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_IV_FIXED, -1, data->iv) > 0);
    TEST_REQUIRE(EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_TLS1_AAD, sizeof header, header) > 0);
    bool succeeded = EVP_CipherUpdate(context, data->text, &written, data->text,
                                      (int)(at + size + task->tag_size)) > 0;
    memcpy(data->tag, data->text + at + size, task->tag_size);
    memmove(data->text, data->text + at, size);
    destroy(task, context);
    return succeeded;
}

const job_front job_evp = {"evp",  open_module, create,  start,          update,
                           finish, copy,        destroy, process_record, false};
