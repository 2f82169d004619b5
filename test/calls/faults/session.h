/* A MAC context and a cipher context in mid-message, and what these suites do round them. */
#ifndef TEST_FAULTS_SESSION_H
#define TEST_FAULTS_SESSION_H

#include "calls/provider/subject.h"
#include "driver/driver.h"
#include "support/ledger.h"

typedef struct session {
    driver mac;
    driver cipher;
    size_t done;
} session;

/* These abort when a call fails or an answer is wrong, so any thread or process may use them. */

/* The number chooses the MAC, the cipher and where the message stops. */
session session_open(OSSL_LIB_CTX *from, size_t number);
/* Starts the message again. */
void session_rewind(session *it);
session session_copy(const session *it);
/* Ends both messages and checks the tags. */
void session_finish(session *it);
void session_free(session *it);
/* Finishes a copy, and frees it. */
void session_check_copy(const session *it);

/* Whether a forked child runs the function and then exits cleanly, with its exit handlers. */
bool child_survives(void (*function)(void *argument), void *argument);

/* Installs the ledger, fills the subjects' data, and selects the tests that an argument names. */
void suite_begin(int argc, char **argv);

#endif
