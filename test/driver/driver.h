/*
 * Runs a MAC or a cipher through a front: the library, or EVP and the module. Only the second needs
 * more of the C library than memcpy and memset, so the first also runs in the emulator.
 *
 * Every call returns a polymac_status, whatever the front, or DRIVER_FAULT.
 */
#ifndef TEST_DRIVER_DRIVER_H
#define TEST_DRIVER_DRIVER_H

#include "polymac.h"
#include "support/cases.h"
#include "support/guard.h"

enum {
    DRIVER_FAULT = -1 /* another backend answered, or a call failed and gave no reason of ours */
};

/* One update. */
typedef struct driver_piece {
    size_t size;   /* or what is left, if that is less */
    bool moves;    /* first, the context is replaced by a copy */
    bool at_start; /* its buffers touch the start of their areas, not the end */
    bool in_place; /* its output goes to the input's area */
} driver_piece;

/* What the pieces leave over is one more. With no pieces that is everything, even if empty. */
typedef struct driver_input {
    test_bytes bytes;
    const driver_piece *pieces;
    size_t count;
} driver_input;

/* A key or an iv whose pointer is null is not passed. */
typedef struct driver_message {
    test_bytes key;
    test_bytes iv;
    driver_input aad; /* ignored by a MAC */
    driver_input text;
} driver_message;

#define NO_BYTES ((test_bytes){NULL, 0})

typedef struct driver {
    const struct driver_front *front;
    polymac_backend backend;            /* must be the one that answers, unless it is automatic */
    const polymac_algorithm *algorithm; /* null for a cipher */
    const polymac_cipher *cipher;
    polymac_keying keying;
    bool checks; /* it verifies or opens, and so reads the tag */

    /* If these are set, each input is first copied to an edge of one, and output is made there. */
    test_guarded in, out;
    driver_piece usual; /* where that is for a key, an iv and what the pieces leave over */

    /* For the library. */
    void *rooms[2];  /* for the state or the prepared key, and for the state's next copy */
    size_t mac_size; /* if not 0, a new MAC state gets only so much of its room */
    bool prepared;   /* at_once takes a prepared key */

    /* For EVP. */
    struct ossl_lib_ctx_st *library;
    const char *key_file; /* if set, it is passed in place of a MAC's key */
    const char *errors;   /* the error queue after the last failure, as text */

    void *state;
} driver;

typedef struct driver_front {
    const char *name;
    bool is_evp;
    int (*open)(driver *d);
    /* With neither a key nor an iv, this restarts a MAC. */
    int (*init)(driver *d, test_bytes key, test_bytes iv);
    int (*add_aad)(driver *d, const uint8_t *aad, size_t size);
    int (*update)(driver *d, const uint8_t *in, size_t size, uint8_t *out);
    /* Signs or checks. A cipher that cannot stream gets all of its text here, and others none. */
    int (*end)(driver *d, const uint8_t *in, size_t size, uint8_t *out, uint8_t *tag);
    /* Returns the new state, which the library puts into `room`. */
    void *(*copy)(const driver *d, void *room);
    void (*close)(driver *d);
    /* By the calls for a whole message, with no open. Through EVP, it is a record of TLS 1.2. */
    int (*at_once)(driver *d, const driver_message *m, uint8_t *out, uint8_t *tag);

    /* For MACs alone. */
    int (*set_keying)(driver *d, polymac_keying keying);
    int (*expect)(driver *d, const uint8_t *tag, size_t size);
    int (*final)(driver *d, uint8_t *tag, size_t capacity);
} driver_front;

extern const driver_front driver_library;
extern const driver_front driver_evp;

static inline size_t driver_tag_size(const driver *d)
{
    return d->algorithm != NULL ? polymac_algorithm_tag_size(d->algorithm) : POLYMAC_AEAD_TAG_SIZE;
}

static inline bool driver_streams(const driver *d)
{
    return d->algorithm != NULL || polymac_cipher_can_stream(d->cipher);
}

/* Through EVP, POLY1305 has no parameter `tag`. */
static inline bool driver_can_check(const driver *d)
{
    return !d->front->is_evp || d->algorithm != polymac_algorithm_find("POLY1305");
}

/* Passes the key, the iv and the AAD to an open driver. */
int driver_start(driver *d, const driver_message *m);
/* Passes text, or with a null `out` a cipher's AAD. A MAC ignores `out`. */
int driver_feed(driver *d, const driver_input *input, uint8_t *out);
/* Passes the last of the text, and ends the message. */
int driver_finish(driver *d, const driver_input *text, uint8_t *out, uint8_t *tag);
/* Start and finish. */
int driver_run(driver *d, const driver_message *m, uint8_t *out, uint8_t *tag);
/* Open, run and close. */
int driver_once(driver d, const driver_message *m, uint8_t *out, uint8_t *tag);
/* Goes on with a copy of the context, and closes the original. */
void driver_move(driver *d);
/* Fills memory with rubbish, of which MSan reports any use, and returns it. */
void *driver_soil(void *memory, size_t size);

/*
 * For a front's calls that may meet a secret. Around each, secrets/wiping.c clears the registers
 * and then notes what the call has left in them. WATCHED passes on the call's result, as an int.
 */
extern void (*driver_before_call)(void);
extern int (*driver_after_call)(int result);
#define WATCHED(call) (driver_before_call(), driver_after_call((int)(call)))
#define WATCHED_VOID(call) (driver_before_call(), (call), (void)driver_after_call(0))

#endif
