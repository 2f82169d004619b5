/* Runs a group of cmocka tests once for each cipher that it is about. */
#ifndef TEST_CIPHER_EACH_H
#define TEST_CIPHER_EACH_H

#include "answers/ciphers/model.h"
#include "support/backend.h"
#include "support/unit.h"

/* The one under test, with its key's size and its usual iv's. */
static const polymac_cipher *cipher;
static size_t key_size, iv_size;

static inline bool is_any(const polymac_cipher *candidate)
{
    return candidate != NULL;
}

static inline bool streams(const polymac_cipher *candidate)
{
    return !is_siv(candidate);
}

static inline int run_for_each(bool (*is_wanted)(const polymac_cipher *),
                               const struct CMUnitTest *tests, size_t count)
{
    int failed = 0;
    size_t groups = 0;
    for (size_t i = 0; (cipher = polymac_cipher_at(i)) != NULL; i++) {
        if (is_wanted(cipher)) {
            key_size = polymac_cipher_key_size(cipher);
            iv_size = polymac_cipher_iv_size(cipher);
            print_message("%s\n", polymac_cipher_name(cipher));
            failed +=
                _cmocka_run_group_tests(polymac_cipher_name(cipher), tests, count, NULL, NULL);
            groups++;
        }
    }
    return failed != 0 || groups == 0;
}

/* Is 0 if all pass. */
#define RUN_FOR_EACH(is_wanted, tests) run_for_each(is_wanted, tests, COUNT_OF(tests))

#endif
