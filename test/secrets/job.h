/* Whole lives of a context, which the checks of secrets and of the assembly watch. */
#ifndef TEST_SECRETS_JOB_H
#define TEST_SECRETS_JOB_H

#include "polymac.h"

#include <stdbool.h>

enum {
    JOB_MAX_KEY_SIZE = 4256,
    JOB_MAX_UPDATES = 6,
    JOB_MAX_SIZE = 73728
};

typedef enum job_ending {
    JOB_SIGN,
    JOB_ACCEPT,  /* checks the right tag */
    JOB_REJECT,  /* checks a wrong one */
    JOB_ABANDON, /* frees the context in mid-message */
    JOB_COPY,    /* the same, and a copy finishes the message */
    JOB_REUSE,   /* signs, and then signs short messages under counted ivs */
    JOB_ENDINGS
} job_ending;

typedef struct job {
    const struct job_front *front;
    polymac_backend backend;
    const polymac_algorithm *algorithm; /* null for a cipher */
    const polymac_cipher *cipher;
    polymac_keying keying;
    size_t key_size;
    size_t iv_size;
    size_t tag_size;
    size_t aad_size;
    const size_t *updates; /* their sizes, up to the first 0 */
    size_t size;           /* their sum */
    job_ending ending;
    bool at_once;         /* by the front's `at_once` */
    bool prepared;        /* which then takes a prepared key, if it has any */
    const char *key_file; /* if set, a MAC's key reaches EVP through this file */
} job;

/* The caller's buffers. */
typedef struct job_buffers {
    struct {
        uint8_t key[JOB_MAX_KEY_SIZE];
        uint8_t expected[POLYMAC_MAX_TAG_SIZE];
        uint8_t aad[1024];
        uint8_t message[JOB_MAX_SIZE];
    } secret;
    uint8_t iv[24];
    uint8_t tag[POLYMAC_MAX_TAG_SIZE];
    uint8_t text[JOB_MAX_SIZE + POLYMAC_AEAD_TAG_SIZE];
} job_buffers;

extern job_buffers job_data;

/* A way into the product. Each call aborts on a failure other than a wrong tag. */
typedef struct job_front {
    const char *name;
    void (*open)(polymac_backend backend);
    void *(*create)(const job *task);
    /* Sets the key, unless it is to be kept, then the iv and the AAD. */
    void (*start)(const job *task, void *context, bool keep_key);
    void (*update)(const job *task, void *context, size_t offset, size_t size);
    /* Signs, or checks if job_checks(). Returns false for a wrong tag. */
    bool (*finish)(const job *task, void *context);
    void *(*copy)(const job *task, void *context);
    void (*destroy)(const job *task, void *context);
    /* All of it by the calls for a whole message, which MACs and long ivs may lack. */
    bool (*at_once)(const job *task);
    bool has_all_at_once;
} job_front;

extern const job_front job_library;
extern const job_front job_evp;

/*
 * For a front's calls that may meet a secret. Around each, wiping.c clears the registers and then
 * notes what the call has left in them. JOB_CALL passes on the call's result, as an int.
 */
extern void (*job_before_call)(void);
extern int (*job_after_call)(int result);
#define JOB_CALL(call) (job_before_call(), job_after_call((int)(call)))
#define JOB_VOID_CALL(call) (job_before_call(), (call), (void)job_after_call(0))

/* A cipher that cannot stream gets no updates. Its finish takes the text. */
static inline bool job_streams(const job *task)
{
    return task->algorithm != NULL || polymac_cipher_can_stream(task->cipher);
}

static inline bool job_checks(const job *task)
{
    return task->ending == JOB_ACCEPT || task->ending == JOB_REJECT;
}

/* Opens a front. The result is a job that seals a short message. */
job job_open(const job_front *front, polymac_backend backend);
/* The same from the arguments `library|evp BACKEND`. Exits if the CPU lacks that backend. */
job job_from_arguments(int count, char **arguments);
/* Visits every cipher, MAC, keying, list of updates and ending. Returns the count of jobs. */
size_t job_for_each(const job *base, void (*visit)(const job *task));
/* Fills the secret buffers. Variants 0 and 1 differ in every byte of the key and the message. */
void job_prepare(const job *task, uint8_t variant);
void job_run(const job *task);
/* One line on the standard error. */
void job_describe(const job *task);

#endif
