/* polymac-check: is polymac in use under the OpenSSL configuration in force, and does it help? */
#ifndef POLYMAC_CHECK_H
#define POLYMAC_CHECK_H

#include <polymac.h>

#include <openssl/types.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* ---- subject.c: the two standard algorithms behind one interface ---- */

typedef enum subject_kind {
    SUBJECT_MAC,
    SUBJECT_CIPHER,
    SUBJECT_COUNT
} subject_kind;

enum {
    KEY_SIZE = 32,
    NONCE_SIZE = 12,
    AAD_SIZE = 12,
    TAG_SIZE = 16
};

/* One provider's implementation. Exactly one context is set while it is open. */
typedef struct subject {
    const char *provider;
    EVP_MAC_CTX *mac;
    EVP_CIPHER_CTX *cipher;
} subject;

/* The MAC ignores the nonce and the associated data. */
typedef struct message {
    const unsigned char *key;
    const unsigned char *nonce;
    const unsigned char *aad;
    const unsigned char *text;
    size_t size;
} message;

const char *subject_name(subject_kind kind);
/* Fetches as an application would. On failure the subject is left closed. */
bool subject_open(subject *self, subject_kind kind, OSSL_LIB_CTX *library, const char *query);
void subject_close(subject *self);
bool subject_is_polymac(const subject *self);
/* POLYMAC_BACKEND_AUTO if the implementation names none. */
polymac_backend subject_backend(const subject *self);
/* Writes the tag, and for the cipher input->size bytes of ciphertext. */
bool subject_seal(subject *self, const message *input, unsigned char *ciphertext,
                  unsigned char tag[TAG_SIZE]);

/* ---- trial.c: answers and speed ---- */

enum {
    TRIAL_MAX_SIZE = 16384
};

/* RFC 8439's example. */
bool trial_known_answer(subject *self);
/* Messages long enough for the vector loops. */
bool trial_agreement(subject *self, subject *peer);
/* How many times as fast as the peer; 0 if either fails. */
double trial_speed(subject *self, subject *peer, size_t size);

/* ---- cause.c: why not ---- */

/* Prints the likeliest reason why polymac does not answer, and the remedy. */
void explain_absence(FILE *out, const char *file);
/* Whether the file's default_properties name polymac. */
bool configuration_prefers_polymac(const char *file);

/* ---- advice.c: what an operator whose polymac works may still want to do ---- */

typedef struct findings {
    polymac_backend backend;      /* in use */
    polymac_backend best_backend; /* the highest that this CPU can run */
    bool backend_from_environment;
    bool preferred;              /* by a property query, and not just by the order of loading */
    double speed[SUBJECT_COUNT]; /* the lowest ratio to the default provider */
} findings;

void advise(FILE *out, const findings *found);

#endif
