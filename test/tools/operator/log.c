/* The option `log`: one line for each process and algorithm, and no harm when it cannot write. */
#define _GNU_SOURCE /* program_invocation_short_name */

#include "support/module.h"
#include "support/require.h"
#include "support/unit.h"

#include <errno.h>
#include <fcntl.h>
#include <openssl/err.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char folder[] = "/tmp/polymac-log-XXXXXX";
static char path[64];
static char other_path[64];
static OSSL_LIB_CTX *library;

static void load(const char *log)
{
    char options[128];
    (void)snprintf(options, sizeof options, "replace = all\nbackend = portable\nlog = %s", log);
    library = test_module_load_with(options);
}

static int clean_up(void **state)
{
    (void)state;
    OSSL_LIB_CTX_free(library);
    library = NULL;
    (void)unlink(path);
    (void)unlink(other_path);
    return 0;
}

static void *use_mac(void *name)
{
    EVP_MAC_CTX_free(test_mac_new(library, name, "polymac"));
    return NULL;
}

static const char *text_of(const char *file)
{
    static char text[1024];
    FILE *stream = fopen(file, "r");
    TEST_REQUIRE(stream != NULL);
    text[fread(text, 1, sizeof text - 1, stream)] = '\0';
    TEST_REQUIRE(fclose(stream) == 0);
    return text;
}

/* The file has just these lines. It is emptied for the next. */
static void assert_logged(const char *file, pid_t pid, const char *first, const char *second)
{
    char expected[512] = "";
    const char *names[] = {first, second};
    for (size_t i = 0; i < COUNT_OF(names) && names[i] != NULL; i++) {
        size_t used = strlen(expected);
        (void)snprintf(expected + used, sizeof expected - used,
                       "pid=%ld program=%s algorithm=%s backend=portable\n", (long)pid,
                       program_invocation_short_name, names[i]);
    }
    assert_string_equal(text_of(file), expected);
    assert_int_equal(truncate(file, 0), 0);
}

static void assert_exits_well(pid_t child)
{
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static void each_algorithm_gets_one_line(void **state)
{
    (void)state;
    load(path);
    EVP_CIPHER_free(EVP_CIPHER_fetch(library, "AES-128-GCM", "provider=polymac"));
    assert_logged(path, 0, NULL, NULL);
    for (int i = 0; i < 3; i++) {
        use_mac("poly1305");
        EVP_CIPHER_CTX_free(test_cipher_new(library, "id-aes256-GCM", "polymac", true));
    }
    assert_logged(path, getpid(), "POLY1305", "AES-256-GCM");

    pthread_t threads[8];
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, use_mac, "CLHASH"), 0);
    }
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        assert_int_equal(pthread_join(threads[i], NULL), 0);
    }
    assert_logged(path, getpid(), "CLHASH", NULL);
}

static void a_forked_child_gets_its_own(void **state)
{
    (void)state;
    load(path);
    EVP_MAC_CTX *mac = test_mac_new(library, "POLY1305", "polymac");
    EVP_CIPHER_CTX *cipher = test_cipher_new(library, "ChaCha20-Poly1305", "polymac", true);
    assert_logged(path, getpid(), "POLY1305", "ChaCha20-Poly1305");
    pid_t child = fork();
    if (child == 0) {
        _exit(EVP_MAC_CTX_dup(mac) == NULL || !EVP_CIPHER_CTX_copy(EVP_CIPHER_CTX_new(), cipher));
    }
    assert_exits_well(child);
    use_mac("POLY1305");
    assert_logged(path, child, "POLY1305", "ChaCha20-Poly1305");
    EVP_MAC_CTX_free(mac);
    EVP_CIPHER_CTX_free(cipher);
}

/* A worker that has dropped its rights or changed its root cannot reach the path either. */
static void it_follows_a_rotation_and_outlasts_the_path(void **state)
{
    (void)state;
    load(path);
    assert_int_equal(rename(path, other_path), 0);
    use_mac("POLY1305");
    assert_int_equal(close(creat(path, 0600)), 0);
    use_mac("CLHASH");
    assert_logged(other_path, getpid(), "POLY1305", NULL);
    assert_logged(path, getpid(), "CLHASH", NULL);
}

static void a_reused_descriptor_is_left_alone(void **state)
{
    (void)state;
    load(path);
    struct stat log;
    struct stat file;
    assert_int_equal(stat(path, &log), 0);
    int held = 3;
    while (held < 1024 && (fstat(held, &file) != 0 || file.st_ino != log.st_ino)) {
        held++;
    }
    int other = open(other_path, O_WRONLY | O_APPEND | O_CREAT, 0600);
    TEST_REQUIRE(other >= 0);
    assert_int_equal(dup2(other, held), held);
    assert_int_equal(unlink(path), 0);
    use_mac("POLY1305");
    assert_logged(other_path, 0, NULL, NULL);
    clean_up(NULL);
    assert_int_equal(close(held), 0);
    assert_int_equal(close(other), 0);
}

static void assert_use_is_unharmed(void)
{
    EVP_MAC *mac = EVP_MAC_fetch(library, "POLY1305", "provider=polymac");
    errno = EDOM;
    EVP_MAC_CTX *context = EVP_MAC_CTX_new(mac);
    assert_int_equal(errno, EDOM);
    assert_non_null(context);
    assert_int_equal(ERR_peek_error(), 0);
    sigset_t blocked;
    assert_int_equal(pthread_sigmask(SIG_BLOCK, NULL, &blocked), 0);
    assert_false(sigismember(&blocked, SIGXFSZ));
    EVP_MAC_CTX_free(context);
    EVP_MAC_free(mac);
    clean_up(NULL);
}

static void a_failure_to_write_harms_nothing(void **state)
{
    (void)state;
    const char *const hopeless[] = {folder, "/dev/full", "/dev/null/log"};
    for (size_t i = 0; i < COUNT_OF(hopeless); i++) {
        load(hopeless[i]);
        assert_use_is_unharmed();
    }

    /* A pipe that never had a reader, and one that has lost it. */
    TEST_REQUIRE(signal(SIGPIPE, SIG_DFL) != SIG_ERR && signal(SIGXFSZ, SIG_DFL) != SIG_ERR);
    for (int had_reader = 0; had_reader <= 1; had_reader++) {
        assert_int_equal(mkfifo(path, 0600), 0);
        int reader = had_reader ? open(path, O_RDONLY | O_NONBLOCK) : -1;
        load(path);
        assert_true(!had_reader || close(reader) == 0);
        assert_use_is_unharmed();
    }

    load(path);
    pid_t child = fork();
    if (child == 0) {
        TEST_REQUIRE(setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, 0}) == 0);
        use_mac("POLY1305");
        _exit(0);
    }
    assert_exits_well(child);
    assert_logged(path, 0, NULL, NULL);
}

static void a_name_cannot_forge_a_line(void **state)
{
    (void)state;
    assert_int_equal(symlink("/proc/self/exe", other_path), 0);
    pid_t child = fork();
    if (child == 0) {
        execl(other_path, other_path, path, (char *)NULL);
        _exit(1);
    }
    assert_exits_well(child);
    assert_string_equal(strchr(text_of(path), ' '),
                        " program=a\\x0apid\\x3d1\\x20%s\\x5c\\x1b\\xff algorithm=POLY1305 "
                        "backend=portable\n");
}

int main(int argc, char **argv)
{
    TEST_REQUIRE(unsetenv("POLYMAC_BACKEND") == 0 && unsetenv("POLYMAC_REPLACE") == 0);
    if (argc == 2) {
        load(argv[1]);
        use_mac("POLY1305");
        OSSL_LIB_CTX_free(library);
        return 0;
    }
    TEST_REQUIRE(mkdtemp(folder) != NULL);
    (void)snprintf(path, sizeof path, "%s/log", folder);
    (void)snprintf(other_path, sizeof other_path, "%s/a\npid=1 %%s\\\033\377", folder);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(each_algorithm_gets_one_line, clean_up),
        cmocka_unit_test_teardown(a_forked_child_gets_its_own, clean_up),
        cmocka_unit_test_teardown(it_follows_a_rotation_and_outlasts_the_path, clean_up),
        cmocka_unit_test_teardown(a_reused_descriptor_is_left_alone, clean_up),
        cmocka_unit_test_teardown(a_failure_to_write_harms_nothing, clean_up),
        cmocka_unit_test_teardown(a_name_cannot_forge_a_line, clean_up),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return rmdir(folder) != 0 || failures != 0;
}
