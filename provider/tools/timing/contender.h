/* One algorithm in one library, and the driver that calls it. */
#ifndef TIMING_CONTENDER_H
#define TIMING_CONTENDER_H

#include "polymac.h"

#include <stdbool.h>
#include <string.h>

enum {
    MAX_BATCH = 2048,
    MAX_KEY_SIZE = 4256,
    MAX_CONTENDERS = 512,
    AAD_SIZE = 13
};

/* What is timed, and for how long. */
typedef struct plan {
    size_t *sizes;
    size_t size_count;
    size_t largest_size;
    size_t offset; /* of messages from a page boundary */
    size_t threads;
    double seconds; /* 0 for the default */
    bool quiet;
} plan;

/* How a contender is called. */
typedef struct calling {
    size_t chunk; /* bytes in an update; 0 for one update */
    bool new_context;
    bool counts_ivs; /* else they are unpredictable */
} calling;

/* Messages that differ only in their nonce or one-time key. */
typedef struct batch {
    size_t count;
    const uint8_t *fresh; /* that of message i starts at i * stride */
    size_t stride;
    const uint8_t *message; /* a driver that opens it may put a tag after it */
    size_t size;
    /* For a cipher: */
    const uint8_t *aad;
    size_t aad_size;
    uint8_t *output;
    uint8_t (*tags)[POLYMAC_AEAD_TAG_SIZE]; /* one a message, written by sealing, read by opening */

    uint8_t tag[POLYMAC_MAX_TAG_SIZE]; /* of the last message */
} batch;

/* A known answer. Its key and tag also set the sizes that are timed. */
typedef struct answer {
    const char *name;
    const char *variant; /* the keying, or "-" */
    const char *key;
    size_t key_size;
    const char *iv;
    size_t iv_size;
    const char *message;
    size_t message_size;
    const char *tag;
    size_t tag_size;
} answer;

/* Written by embed_answers.pl. The last has a null name. */
extern const answer answers[];
/* Exits if there is none. */
const answer *answer_find(const char *name, const char *variant, size_t iv_size);

typedef struct contender {
    char label[64];
    const struct driver *driver;
    const answer *answer;
    struct ossl_lib_ctx_st *library;    /* where an EVP driver fetches; null for the default */
    const polymac_algorithm *algorithm; /* ours, if we have this MAC */
    const polymac_cipher *cipher;       /* ours, if this is a cipher */
    polymac_keying keying;
    polymac_backend backend; /* POLYMAC_BACKEND_AUTO for a peer */
    bool opening;
    size_t iv_size;
    bool has_one_time_key;
    calling calling;
    size_t baseline; /* an index into the same list */
} contender;

typedef struct roster {
    size_t count;
    contender entries[MAX_CONTENDERS];
} roster;

typedef struct driver {
    /*
     * One thread's state, which keeps both pointers, or null on failure. `key` serves where keys
     * are not one-time.
     */
    void *(*open)(const contender *who, const uint8_t *key);
    bool (*run)(void *state, batch *work);
    void (*close)(void *state);
    bool one_update_only;
    /* The library's version, or another fact for the report. May be null. */
    const char *(*version)(void);
} driver;

extern const driver driver_evp_mac;
extern const driver driver_evp_cipher;

/* The driver's state. Exits on failure. */
void *contender_open(const contender *who, const uint8_t *key);

static inline bool contender_is_siv(const contender *who)
{
    return strstr(who->answer->name, "GCM-SIV") != NULL;
}

static inline const uint8_t *batch_fresh(const batch *work, size_t index)
{
    return work->fresh + index * work->stride;
}

/* The size of the update that starts `at` this byte; 0 at the end. */
static inline size_t batch_update_size(const batch *work, const contender *who, size_t at)
{
    size_t left = work->size - at;
    return who->calling.chunk != 0 && who->calling.chunk < left ? who->calling.chunk : left;
}

#endif
