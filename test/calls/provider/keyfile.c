/* The parameter `keyfile`: what a file means, and what a bad one leaves. */
#define _POSIX_C_SOURCE 200809L /* mkstemp */

#include "calls/provider/subject.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

enum {
    LIMIT = 16384
};

static char path[] = "keyfile-XXXXXX";
static char text[LIMIT + 1];

static OSSL_PARAM file_with(const void *bytes, size_t size)
{
    int file = open(path, O_WRONLY | O_TRUNC);
    TEST_REQUIRE(file >= 0 && write(file, bytes, size) == (ssize_t)size && close(file) == 0);
    return TEXT("keyfile", path);
}

/* Fills `text` with blanks, after a prefix and key 1 in mixed case. Returns the size of those. */
static size_t spell_key(const subject *s, const char *prefix, const char *between)
{
    size_t size = (size_t)snprintf(text, sizeof text, "%s", prefix);
    for (size_t i = 0; i < s->key_size; i++) {
        size += (size_t)snprintf(text + size, sizeof text - size, i % 2 ? "%02x%s" : "%02X%s",
                                 keys[1][i], i < 20 ? between : "");
    }
    memset(text + size, ' ', sizeof text - size);
    return size;
}

static void assert_key(const subject *s, EVP_MAC_CTX *context, OSSL_PARAM file)
{
    prepare(s, context, 0, 0);
    assert_true(SET(context, file));
    assert_final(context, tag_of(s, 1, 0, 0));
}

static void file_is_hex_or_bytes(const subject *s, EVP_MAC_CTX *context)
{
    assert_key(s, context, file_with(keys[1], s->key_size));
    assert_key(s, context, file_with(text, spell_key(s, "", "")));
    assert_key(s, context, file_with(text, spell_key(s, "\xef\xbb\xbf\n", " \t\r\n\v\f")));
    assert_key(s, context, file_with(text, LIMIT));

    /* It is judged under the call's keying, and init's own key wins. */
    subject other = with_other_keying(s);
    assert_true(s->keying_name == NULL || SET(context, TEXT("keying", other.keying_name)));
    assert_true(
        EVP_MAC_init(context, keys[0], s->key_size,
                     PARAMS(TEXT("keyfile", path),
                            TEXT(s->keying_name != NULL ? "keying" : "unknown", s->keying_name))));
    assert_true(!s->has_iv || set_iv(context, 0));
    assert_final(context, tag_of(s, 0, 0, 0));
}

/* Of 32 bytes that are digits but for one, that one decides between hex and bytes. */
static void every_byte_is_classed_rightly(void **state)
{
    (void)state;
    EVP_MAC_CTX *context = test_mac_new(library, "CLHASH-128", "polymac");
    for (int byte = 0; byte < 256; byte++) {
        memset(text, '7', 32);
        text[byte % 32] = (char)byte;
        int ok = SET(context, file_with(text, 32));
        if (byte != 0 && strchr("0123456789abcdefABCDEF", byte) != NULL) {
            assert_refused(ok, "has 16 (as hex");
        } else if (byte != 0 && strchr(" \t\n\v\f\r", byte) != NULL) {
            assert_refused(ok, "odd number of hex digits");
        } else {
            assert_true(ok);
        }
    }
    EVP_MAC_CTX_free(context);
}

static void bad_file_changes_nothing(const subject *s, EVP_MAC_CTX *context)
{
    prepare(s, context, 0, 0);
    feed(context, 50);
    assert_refused(SET(context, TEXT("keyfile", "absent.key")), "'absent.key': No such file");
    assert_refused(SET(context, TEXT("keyfile", ".")), "'.': Is a directory");
    assert_refused(SET(context, TEXT("keyfile", "/dev/zero")), "more than 16 KiB");
    assert_refused(SET(context, TEXT("keyfile", "")), "a file's name");
    assert_refused(SET(context, BYTES("keyfile", path, sizeof path)), "must be a UTF-8");
    spell_key(s, "", "");
    assert_refused(SET(context, file_with(text, LIMIT + 1)), "more than 16 KiB");
    assert_refused(SET(context, OSSL_PARAM_construct_utf8_string("keyfile", text, sizeof text)),
                   "a file's name");
    assert_refused(SET(context, file_with(text, 0)), "has 0 (as hex");
    assert_refused(SET(context, file_with(keys[1], s->key_size + 1)), "as bytes");
    assert_refused(SET(context, file_with(keys[1], s->key_size - 1)), path);
    OSSL_PARAM good = file_with(keys[1], s->key_size);
    assert_refused(SET(context, good, BYTES("key", keys[1], s->key_size)), "not both");
    assert_refused(SET(context, good, BYTES("iv", ivs[0], 40)), "iv");
    assert_final(context, tag_of(s, 0, 0, 50));

    prepare(s, context, 0, 0);
    assert_refused(SET(context, BYTES("tag", message, s->tag_size), TEXT("keyfile", ".")), "'.'");
    assert_refused(final_and_discard(context), "the tag to check was rejected");
}

typedef struct errand {
    EVP_MAC_CTX *context;
    OSSL_PARAM param;
    int ok;
} errand;

static void *run_errand(void *argument)
{
    errand *task = argument;
    task->ok = SET(task->context, task->param);
    return NULL;
}

static int set_on_smallest_stack(EVP_MAC_CTX *context, OSSL_PARAM param)
{
    errand task = {context, param, 0};
    pthread_attr_t attributes;
    pthread_t thread;
    TEST_REQUIRE(pthread_attr_init(&attributes) == 0);
    TEST_REQUIRE(pthread_attr_setstacksize(&attributes, (size_t)sysconf(_SC_THREAD_STACK_MIN)) ==
                 0);
    TEST_REQUIRE(pthread_create(&thread, &attributes, run_errand, &task) == 0);
    TEST_REQUIRE(pthread_join(thread, NULL) == 0 && pthread_attr_destroy(&attributes) == 0);
    return task.ok;
}

/* That is 16 KiB on x86-64. */
static void works_on_smallest_stack(const subject *s, EVP_MAC_CTX *context)
{
    assert_true(set_on_smallest_stack(context, BYTES("key", keys[0], s->key_size)));
    assert_false(set_on_smallest_stack(context, TEXT("keyfile", "absent.key")));
    assert_false(set_on_smallest_stack(context, file_with(text, 0)));
    spell_key(s, "", "");
    assert_true(set_on_smallest_stack(context, file_with(text, LIMIT)));
    assert_true(!s->has_iv || set_iv(context, 0));
    assert_final(context, tag_of(s, 1, 0, 0));
}

int main(void)
{
    TEST_REQUIRE(close(mkstemp(path)) == 0);
    const struct CMUnitTest tests[] = {
        RULE(file_is_hex_or_bytes), cmocka_unit_test(every_byte_is_classed_rightly),
        RULE(bad_file_changes_nothing), RULE(works_on_smallest_stack)};
    int failures = cmocka_run_group_tests(tests, subjects_set_up, subjects_tear_down);
    return unlink(path) != 0 || failures != 0;
}
