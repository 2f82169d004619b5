/* An algorithm under one keying, with data to feed it. Rules are checked on every such pair. */
#ifndef TEST_PROVIDER_SUBJECT_H
#define TEST_PROVIDER_SUBJECT_H

#include "calls/provider/calls.h"

enum {
    KEY_ROOM = 4352,
    IV_SIZE = 12,
    MESSAGE_SIZE = 2500
};

/* Filled by subjects_fill(). Two distinct keys and ivs, each longer than any algorithm needs. */
extern OSSL_LIB_CTX *library;
extern uint8_t keys[2][KEY_ROOM];
extern uint8_t ivs[2][64];
extern uint8_t message[MESSAGE_SIZE];

typedef struct subject {
    const polymac_algorithm *algorithm;
    const char *name;
    polymac_keying keying;
    const char *keying_name; /* null where there is no choice */
    size_t key_size;
    size_t tag_size;
    bool has_iv;
    bool needs_new_iv; /* for every message; not so under `encrypted` */
} subject;

subject subject_of(const polymac_algorithm *algorithm, polymac_keying keying);
/* The same algorithm under its next keying, if it has a choice. */
subject with_other_keying(const subject *s);
/* The tag of the start of `message`, from a fresh state of the library. A negative iv is none. */
tag tag_of(const subject *s, int key, int iv, size_t size);

int set_key(const subject *s, EVP_MAC_CTX *context, int key);
int set_iv(EVP_MAC_CTX *context, int iv);
int set_tag(const subject *s, EVP_MAC_CTX *context, tag expected);
/* Sets the key and, if the keying has one, the iv. Both must succeed. */
void prepare(const subject *s, EVP_MAC_CTX *context, int key, int iv);
/* An update with the start of `message`, which must succeed. */
void feed(EVP_MAC_CTX *context, size_t size);
/* A new context with only its keying set. */
EVP_MAC_CTX *context_for(const subject *s);

/* A cmocka test that gives a rule each subject but POLY1305, with a context from context_for(). */
typedef struct rule {
    void (*check)(const subject *s, EVP_MAC_CTX *context);
} rule;
#define RULE(check)                                                                                \
    {                                                                                              \
        #check, check_rule, NULL, name_failed_subject, &(rule)                                     \
        {                                                                                          \
            check                                                                                  \
        }                                                                                          \
    }
void check_rule(void **state);
int name_failed_subject(void **state);

void subjects_fill(void);
/* Also loads the module as `library`. */
int subjects_set_up(void **state);
int subjects_tear_down(void **state);

#endif
