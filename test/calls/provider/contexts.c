/* A context is as large as its algorithm needs, and takes room for a table only when that pays. */
#include "calls/provider/subject.h"
#include "support/ledger.h"

#include <openssl/err.h>

enum {
    GLIBC_FAST_SIZE = 1032 /* the largest block in malloc's per-thread cache */
};

static size_t last_size;

static void *allocate(size_t size)
{
    last_size = size;
    return malloc(size);
}

static void sizes_are_within_their_limits(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        size_t limit;
    } limits[] = {{"POLY1305", GLIBC_FAST_SIZE},
                  {"POLY1305-FAST", 1536},
                  {"AES-GMAC", 2048},
                  {"4-HASH1271", 5120},
                  {"CLHASH-128", 6100}};
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        size_t before = ledger_total();
        EVP_MAC_CTX_free(test_mac_new(library, limits[i].name, "polymac"));
        assert_int_equal(ledger_total() - before, 1);
        assert_in_range(last_size, 1, limits[i].limit);
    }
}

static void feed_from(EVP_MAC_CTX *context, size_t from, size_t to)
{
    assert_true(EVP_MAC_update(context, message + from, to - from));
}

/* If that allocation fails, nothing else does. */
static void second_long_update_makes_room_once(const subject *s, EVP_MAC_CTX *blank)
{
    size_t growths = polymac_mac_min_size(s->algorithm) < polymac_mac_size(s->algorithm);
    for (size_t fails = 0; fails <= growths; fails++) {
        EVP_MAC_CTX *context = EVP_MAC_CTX_dup(blank);
        size_t live = ledger_live();
        prepare(s, context, 0, 0);
        feed_from(context, 0, 601);
        feed_from(context, 601, 700);
        assert_int_equal(ledger_live(), live);
        ledger_fail_in_module(fails);
        feed_from(context, 700, 1500);
        ledger_fail(0);
        ERR_clear_error(); /* OpenSSL's allocator may report its own failure */
        EVP_MAC_CTX *copy = EVP_MAC_CTX_dup(context);
        feed_from(context, 1500, MESSAGE_SIZE);
        feed_from(copy, 1500, MESSAGE_SIZE);
        assert_int_equal(ledger_live(), live + 1 + growths - fails);
        assert_final(context, tag_of(s, 0, 0, MESSAGE_SIZE));
        assert_final(copy, tag_of(s, 0, 0, MESSAGE_SIZE));
        EVP_MAC_CTX_free(context);
        EVP_MAC_CTX_free(copy);
        assert_int_equal(ledger_live(), live - 1);
    }
}

int main(void)
{
    ledger_install();
    ledger_divert(allocate, free);
    const struct CMUnitTest tests[] = {cmocka_unit_test(sizes_are_within_their_limits),
                                       RULE(second_long_update_makes_room_once)};
    return cmocka_run_group_tests(tests, subjects_set_up, subjects_tear_down);
}
