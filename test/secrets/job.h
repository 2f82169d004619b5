/* Whole lives of a context, which the checks of secrets and of the assembly watch. */
#ifndef TEST_SECRETS_JOB_H
#define TEST_SECRETS_JOB_H

#include "driver/driver.h"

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
    driver through; /* not yet open */
    size_t key_size;
    size_t iv_size;
    size_t aad_size;
    const size_t *updates; /* their sizes, up to the first 0 */
    size_t size;           /* their sum */
    job_ending ending;
    bool at_once; /* by the front's `at_once` */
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
    uint8_t text[JOB_MAX_SIZE];
} job_buffers;

extern job_buffers job_data;

/* Opens a front. The result is a job that seals a short message. */
job job_open(const driver_front *front, polymac_backend backend);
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
