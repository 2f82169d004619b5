/*
 * An algorithm under test, with a backend, a keying, a key and an iv.
 *
 * POLYMAC_TEST_ALGORITHM=NAME restricts a run to one algorithm, with the same inputs as in a whole
 * run. POLYMAC_TEST_FULL=1 makes the sweeps take every length, which suits such a run.
 */
#ifndef TEST_KERNELS_SUBJECT_H
#define TEST_KERNELS_SUBJECT_H

#include "driver/driver.h"
#include "support/backend.h"
#include "support/random.h"
#include "support/unit.h"

enum {
    SUBJECT_MAX_KEY_SIZE = 4256,
    SUBJECT_MAX_IV_SIZE = 24
};

typedef struct subject {
    const polymac_algorithm *algorithm;
    size_t tag_size;
    polymac_backend backend;
    polymac_keying keying;
    uint8_t key[SUBJECT_MAX_KEY_SIZE];
    size_t key_size;
    uint8_t iv[SUBJECT_MAX_IV_SIZE];
    size_t iv_size;    /* 0 for a one-time key */
    size_t state_size; /* how much of a polymac_mac it may use */
    test_random random;

    /* For the message of a failure. */
    size_t length;
    const char *situation;
} subject;

typedef struct mac_tag {
    uint8_t bytes[POLYMAC_MAX_TAG_SIZE];
} mac_tag;

void assert_tag(const subject *s, const uint8_t *actual, const uint8_t *expected);

/* For a check that skips: no subject is then left unfinished. */
void subject_end(void);

static inline bool subject_is_drop_in(const subject *s)
{
    return s->algorithm == polymac_algorithm_find("POLY1305");
}

/* Under `encrypted` an iv is optional, and never used up. */
static inline bool subject_needs_new_iv(const subject *s)
{
    return s->iv_size != 0 && s->keying != POLYMAC_KEYING_ENCRYPTED;
}

typedef void subject_check(subject *s);
typedef struct subject_rule {
    subject_check *check;
    polymac_keying last_keying;
    void (*around)(subject_check *check, subject *s); /* if set, it calls the check */
} subject_rule;

/* A test and its teardown, which names the subject that a failure or a crash left unfinished. */
void subject_walk(void **rule);
int subject_report(void **rule);
#define SUBJECT_TEST(name, ...)                                                                    \
    {                                                                                              \
        name, subject_walk, NULL, subject_report, &(subject_rule)                                  \
        {                                                                                          \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }

/* A cmocka test that checks each selected algorithm, freshly keyed, on test_backend(). */
#define EACH_ALGORITHM(check) SUBJECT_TEST(#check, check, POLYMAC_KEYING_DEFAULT, NULL)
/* The same under each keying that the algorithm has. */
#define EACH_KEYING(check) SUBJECT_TEST(#check, check, POLYMAC_KEYING_ENCRYPTED, NULL)

/* Random bytes, of a random size among those that are allowed. */
void subject_draw_key(subject *s);
void subject_draw_iv(subject *s);
/* What the next message needs: an iv, or a one-time key. */
void subject_draw_nonce(subject *s);
/* Draws a key and an iv under this keying, or under the default if the algorithm lacks it. */
void subject_rekey(subject *s, polymac_keying keying);
/* Also draws the state's size. */
void subject_rekey_randomly(subject *s);
/* A number up to `limit`, with each order of magnitude about as likely. */
size_t subject_draw_size(subject *s, size_t limit);

/* With its key and its iv. */
driver_message subject_message(const subject *s, const uint8_t *bytes, size_t size);
/* For the library, and open on a state that held rubbish. */
driver subject_driver(const subject *s, polymac_mac *mac, polymac_backend backend);
/* Sets the iv, or the one-time key. */
void subject_set_nonce(const subject *s, polymac_mac *mac);
/* Makes a state that is ready for a message. */
void subject_start(const subject *s, polymac_mac *mac, polymac_backend backend);
mac_tag subject_finish(const subject *s, polymac_mac *mac);
void assert_finishes(const subject *s, polymac_mac *mac, mac_tag expected);
/* The tag from one update of a new state, on the portable backend. */
mac_tag subject_tag(subject *s, const uint8_t *message, size_t length);

#endif
