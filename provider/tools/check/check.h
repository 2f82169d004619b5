/* polymac-check: is polymac in use under the OpenSSL configuration in force, and does it help? */
#ifndef POLYMAC_CHECK_H
#define POLYMAC_CHECK_H

#include <polymac.h>

#include <openssl/conf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#define PREFERENCE "`?polymac.preferred=yes`"

/* ---- subject.c: the algorithms that OpenSSL has too, behind one interface ---- */

typedef enum subject_kind {
    SUBJECT_POLY1305,
    SUBJECT_CHACHA20_POLY1305,
    SUBJECT_AES_128_GCM,
    SUBJECT_AES_192_GCM,
    SUBJECT_AES_256_GCM,
    SUBJECT_COUNT
} subject_kind;

enum {
    KEY_SIZE = 32, /* shorter keys are its first bytes */
    NONCE_SIZE = 12,
    TAG_SIZE = 16
};

/* One provider's implementation. Exactly one context is set while it is open. */
typedef struct subject {
    subject_kind kind;
    const OSSL_PROVIDER *provider;
    EVP_MAC_CTX *mac;
    EVP_CIPHER_CTX *cipher;
} subject;

/* The MAC ignores the nonce and the associated data. */
typedef struct message {
    const unsigned char *key;
    const unsigned char *nonce;
    const unsigned char *aad;
    size_t aad_size;
    const unsigned char *text;
    size_t size;
    bool keeps_key; /* a cipher goes on with the key of its last message, as in TLS */
} message;

const char *subject_name(subject_kind kind);
/* Fetches as an application would. On failure the subject is left closed. */
bool subject_open(subject *self, subject_kind kind, OSSL_LIB_CTX *library, const char *query);
void subject_close(subject *self);
/* POLYMAC_BACKEND_AUTO if the implementation names none. */
polymac_backend subject_backend(const subject *self);
/* Writes the tag, and for a cipher input->size bytes of ciphertext. */
bool subject_seal(subject *self, const message *input, unsigned char *ciphertext,
                  unsigned char tag[TAG_SIZE]);
/* For a cipher: whether it takes this ciphertext and tag, whose plaintext it then has written. */
bool subject_unseal(subject *self, const message *input, unsigned char *plaintext,
                    unsigned char tag[TAG_SIZE]);

/* ---- module.c: polymac among the providers, under whatever name the site gives it ---- */

/* Null if the configuration has not loaded it. */
const OSSL_PROVIDER *module_find(void);
bool module_is_polymac(const OSSL_PROVIDER *provider);
/* A text parameter, or the empty string. */
const char *module_text(const OSSL_PROVIDER *provider, const char *name);
/* Those that it registers the name with. Null if it leaves the name to OpenSSL. */
const char *module_properties(const OSSL_PROVIDER *provider, subject_kind kind);
/* The same file and backend, alone and with `replace = all`. Null on failure. */
OSSL_LIB_CTX *module_load_all(const OSSL_PROVIDER *provider);

/* ---- trial.c: answers and speed ---- */

enum {
    TRIAL_MAX_SIZE = 16384
};

/* A published example. */
bool trial_known_answer(subject *self);
/* Messages long enough for the vector loops. A cipher also opens them, and refuses a wrong tag. */
bool trial_agreement(subject *self, subject *peer);
/* How many times as fast as the peer; 0 if either fails. */
double trial_speed(subject *self, subject *peer, size_t size);

/* ---- site.c: the configuration, as OpenSSL reads it for one kind of program ---- */

/* A name or value is null where the file has none. */
typedef struct site {
    const char *file;
    const char *entry; /* openssl_conf or nodejs_conf */
    CONF *conf;
    long bad_line;       /* where the syntax is wrong, if `conf` is null */
    const char *reason;  /* and how */
    char error[2048];    /* what OpenSSL stopped at, or the empty string */
    bool is_strict;      /* config_diagnostics makes that error fatal to programs */
    const char *init;    /* the section that the entry names */
    const char *query;   /* default_properties */
    const char *name;    /* of polymac, as a provider */
    const char *section; /* polymac's */
} site;

/* Also puts the configuration in force, which a process can do only once. */
void site_load(site *self, const char *file, const char *entry);
void site_close(site *self);
/* `activate`, `module` or another setting of polymac's section. */
const char *site_option(const site *self, const char *name);

/* ---- cause.c: why not ---- */

/* Prints the likeliest reason why polymac does not answer, and the remedy. */
void explain_absence(FILE *out, const site *self);

/* ---- advice.c: what an operator whose polymac works may still want to do ---- */

typedef struct findings {
    polymac_backend backend;      /* in use */
    polymac_backend best_backend; /* the highest that this CPU can run */
    bool failed_self_test;
    bool backend_from_environment;
    bool replace_from_environment;
    const char *query;    /* default_properties, or null */
    const char *activate; /* its value, or null */
    const char *bad_log;  /* the option `log`, if this user cannot write there */
    bool is_replaced[SUBJECT_COUNT];
    double speed[SUBJECT_COUNT]; /* the lowest ratio to the default provider; 0 if not timed */
} findings;

/* The `replace` line that the timings support. Nothing if there are none. */
void advise_replace(FILE *out, const findings *found);
void advise(FILE *out, const findings *found);

#endif
