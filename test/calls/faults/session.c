#define _POSIX_C_SOURCE 200809L

#include "calls/faults/session.h"

#include "answers/ciphers/answers.h"
#include "support/require.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TAG = POLYMAC_AEAD_TAG_SIZE,
    CHILD_SECONDS = 120 /* turns a deadlock into a failure */
};

static size_t algorithm_count = 1;

static const polymac_cipher *cipher_of(const session *it)
{
    return polymac_cipher_find(EVP_CIPHER_CTX_get0_name(it->cipher));
}

/* AES-GCM-SIV takes pieces only as AAD. */
static void add(session *it, size_t from, size_t to)
{
    uint8_t out[MESSAGE_SIZE];
    int size = 0;
    TEST_REQUIRE(EVP_MAC_update(it->mac, message + from, to - from));
    TEST_REQUIRE(EVP_EncryptUpdate(it->cipher, is_siv(cipher_of(it)) ? NULL : out, &size,
                                   message + from, (int)(to - from)));
}

session session_open(OSSL_LIB_CTX *from, size_t number)
{
    session it = {
        .s = subject_of(polymac_algorithm_at(number % algorithm_count), POLYMAC_KEYING_DEFAULT),
        .done = number * 397 % MESSAGE_SIZE,
        .cipher =
            test_cipher_new(from, polymac_cipher_name(polymac_cipher_at(number % cipher_count())),
                            "polymac", true)};
    it.mac = test_mac_new(from, it.s.name, "polymac");
    session_rewind(&it);
    return it;
}

void session_rewind(session *it)
{
    TEST_REQUIRE(set_key(&it->s, it->mac, 0) && set_iv(it->mac, 0));
    TEST_REQUIRE(EVP_EncryptInit_ex2(it->cipher, NULL, keys[0], ivs[0], NULL));
    add(it, 0, it->done);
}

session session_copy(const session *it)
{
    session copy = {it->s, it->done, EVP_MAC_CTX_dup(it->mac), EVP_CIPHER_CTX_new()};
    TEST_REQUIRE(copy.mac != NULL && EVP_CIPHER_CTX_copy(copy.cipher, it->cipher));
    return copy;
}

void session_finish(session *it)
{
    add(it, it->done, MESSAGE_SIZE);
    tag actual = {{0}};
    tag expected = tag_of(&it->s, 0, 0, MESSAGE_SIZE);
    TEST_REQUIRE(EVP_MAC_final(it->mac, actual.bytes, NULL, sizeof actual));
    TEST_REQUIRE(memcmp(&actual, &expected, sizeof actual) == 0);

    uint8_t out[MESSAGE_SIZE];
    int size = 0;
    TEST_REQUIRE(EVP_EncryptFinal_ex(it->cipher, out, &size));
    TEST_REQUIRE(EVP_CIPHER_CTX_ctrl(it->cipher, EVP_CTRL_AEAD_GET_TAG, TAG, actual.bytes) > 0);
    const polymac_cipher *cipher = cipher_of(it);
    size_t aad_size = is_siv(cipher) ? MESSAGE_SIZE : 0;
    aead_input input = {cipher,  keys[0],  ivs[0],  polymac_cipher_iv_size(cipher),
                        message, aad_size, message, MESSAGE_SIZE - aad_size};
    TEST_REQUIRE(run_one_call(NULL, true, &input, out, expected.bytes));
    TEST_REQUIRE(memcmp(&actual, &expected, TAG) == 0);
}

void session_free(session *it)
{
    EVP_MAC_CTX_free(it->mac);
    EVP_CIPHER_CTX_free(it->cipher);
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
    subjects_set_up(NULL);
    subjects_tear_down(NULL); /* each test loads the module for itself */
    library = NULL;
}
