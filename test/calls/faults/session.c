#define _POSIX_C_SOURCE 200809L

#include "calls/faults/session.h"

#include "answers/ciphers/model.h"
#include "support/require.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CHILD_SECONDS = 120 /* turns a deadlock into a failure */
};

static size_t algorithm_count = 1;

/* Up to `size`. A cipher that cannot stream takes it as AAD, which may come in pieces. */
static driver_message message_for(const driver *d, size_t size)
{
    bool is_mac = d->algorithm != NULL;
    bool streams = driver_streams(d);
    return (driver_message){{keys[0], is_mac ? polymac_algorithm_key_size(d->algorithm, d->keying)
                                             : polymac_cipher_key_size(d->cipher)},
                            {d->algorithm != polymac_algorithm_find("POLY1305") ? ivs[0] : NULL,
                             is_mac ? IV_SIZE : polymac_cipher_iv_size(d->cipher)},
                            .aad.bytes = {message, streams ? 0 : size},
                            .text.bytes = {message, streams ? size : 0}};
}

session session_open(OSSL_LIB_CTX *from, size_t number)
{
    session it = {
        {&driver_evp, .algorithm = polymac_algorithm_at(number % algorithm_count), .library = from},
        {&driver_evp, .cipher = polymac_cipher_at(number % cipher_count()), .library = from},
        number * 397 % MESSAGE_SIZE};
    REQUIRE_OK(driver_evp.open(&it.mac));
    REQUIRE_OK(driver_evp.open(&it.cipher));
    session_rewind(&it);
    return it;
}

static void begin(driver *d, size_t done)
{
    uint8_t out[MESSAGE_SIZE];
    driver_message m = message_for(d, done);
    REQUIRE_OK(driver_start(d, &m));
    TEST_REQUIRE(!driver_streams(d) || driver_feed(d, &m.text, out) == POLYMAC_OK);
}

void session_rewind(session *it)
{
    begin(&it->mac, it->done);
    begin(&it->cipher, it->done);
}

session session_copy(const session *it)
{
    session copy = *it;
    copy.mac.state = driver_evp.copy(&it->mac, NULL);
    copy.cipher.state = driver_evp.copy(&it->cipher, NULL);
    return copy;
}

static void finish(driver *d, size_t done)
{
    uint8_t out[MESSAGE_SIZE];
    tag actual = {{0}};
    tag expected = {{0}};
    const driver_input rest = {.bytes = {message + done, MESSAGE_SIZE - done}};
    REQUIRE_OK(driver_feed(d, &rest, driver_streams(d) ? out : NULL));
    REQUIRE_OK(driver_evp.end(d, message, 0, out, actual.bytes));

    polymac_mac room;
    driver_message m = message_for(d, MESSAGE_SIZE);
    driver plain = {&driver_library, .algorithm = d->algorithm, .cipher = d->cipher,
                    .rooms = {&room}};
    REQUIRE_OK(driver_once(plain, &m, out, expected.bytes));
    TEST_REQUIRE(memcmp(&actual, &expected, sizeof actual) == 0);
}

void session_finish(session *it)
{
    finish(&it->mac, it->done);
    finish(&it->cipher, it->done);
}

void session_free(session *it)
{
    driver_evp.close(&it->mac);
    driver_evp.close(&it->cipher);
}

void session_check_copy(const session *it)
{
    session copy = session_copy(it);
    session_finish(&copy);
    session_free(&copy);
}

bool child_survives(void (*function)(void *argument), void *argument)
{
    TEST_REQUIRE(fflush(NULL) == 0);
    pid_t child = fork();
    TEST_REQUIRE(child >= 0);
    if (child == 0) {
        /* cmocka would catch the crash and go on to the next test. */
        signal(SIGSEGV, SIG_DFL);
        signal(SIGBUS, SIG_DFL);
        signal(SIGILL, SIG_DFL);
        alarm(CHILD_SECONDS);
        function(argument);
        exit(EXIT_SUCCESS);
    }
    int status = -1;
    return waitpid(child, &status, 0) == child && status == 0;
}

void suite_begin(int argc, char **argv)
{
    ledger_install();
    /* Some loads have no configuration. */
    TEST_REQUIRE(setenv("POLYMAC_REPLACE", "all", 1) == 0 &&
                 setenv("POLYMAC_XCHACHA", "yes", 1) == 0);
    if (argc > 1) {
        cmocka_set_test_filter(argv[1]);
    }
    while (polymac_algorithm_at(algorithm_count) != NULL) {
        algorithm_count++;
    }
    subjects_fill(); /* each test loads the module for itself */
}
