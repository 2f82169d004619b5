/* polymac-check: is polymac in use under the OpenSSL configuration in force, and does it help? */
#ifndef POLYMAC_CHECK_H
#define POLYMAC_CHECK_H

#include "contender.h"

#include <openssl/conf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#define PREFERENCE "`?polymac.preferred=yes`"

/* ---- trial.c: the algorithms that OpenSSL has too, their answers and their speed ---- */

typedef enum subject_kind {
    SUBJECT_POLY1305,
    SUBJECT_CHACHA20_POLY1305,
    SUBJECT_AES_128_GCM,
    SUBJECT_AES_192_GCM,
    SUBJECT_AES_256_GCM,
    SUBJECT_AES_128_GCM_SIV, /* OpenSSL has these three from 3.2 on */
    SUBJECT_AES_192_GCM_SIV,
    SUBJECT_AES_256_GCM_SIV,
    SUBJECT_COUNT
} subject_kind;

const char *subject_name(subject_kind kind);
/* Who answers when an application fetches it, or null. A null library is the default one. */
const OSSL_PROVIDER *subject_provider(subject_kind kind, OSSL_LIB_CTX *library);
contender subject_in(subject_kind kind, OSSL_LIB_CTX *library);

/*
 * Null, or the fault. The messages are long enough for the vector loops. A cipher also opens them,
 * and refuses a wrong tag.
 */
const char *trial_agreement(contender ours, contender peer);
/* How many times as fast as the peer, on 1500 bytes and on 16 KiB. */
void trial_speed(const contender *ours, const contender *peer, double ratios[2]);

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
/* For a polymac that is in use: whether TLS with default settings gains from that. */
void give_verdict(FILE *out, const findings *found);
void advise(FILE *out, const findings *found);

#endif
