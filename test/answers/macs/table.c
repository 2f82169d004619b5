/* The table of algorithms has exactly the documented names and sizes. */
#include "polymac.h"
#include "support/unit.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum {
    ALGORITHM_COUNT = 42
};

typedef struct row {
    const char *name;
    size_t tag_size;
    size_t key_sizes[POLYMAC_KEYING_ENCRYPTED + 1]; /* by keying; 0 where the algorithm lacks it */
    polymac_keying default_keying;
} row;

static row ordinary_row(const char *name, size_t size)
{
    return (row){name, size, {32, 32, 32, 2 * size, size == 16 ? 32 : 0}, POLYMAC_KEYING_NONCE};
}

static void check_row(row expected)
{
    const polymac_algorithm *algorithm = polymac_algorithm_find(expected.name);
    if (algorithm == NULL) {
        fail_msg("%s is missing", expected.name);
    }
    assert_string_equal(polymac_algorithm_name(algorithm), expected.name);
    assert_true(strlen(polymac_algorithm_description(algorithm)) > 0);

    polymac_mac mac;
    polymac_mac_init(&mac, algorithm, POLYMAC_BACKEND_AUTO);
    bool same = polymac_algorithm_tag_size(algorithm) == expected.tag_size &&
                polymac_mac_keying(&mac) == expected.default_keying;
    for (unsigned keying = 0; keying <= POLYMAC_KEYING_ENCRYPTED; keying++) {
        size_t key_size = polymac_algorithm_key_size(algorithm, (polymac_keying)keying);
        same = same && key_size == expected.key_sizes[keying];
    }
    if (!same) {
        fail_msg("%s has a wrong tag size, key size or keying", expected.name);
    }
}

static void test_names_and_sizes(void **state)
{
    (void)state;
    static const char *const stems[] = {"POLYHASH",  "BRWHASH",   "2-BRWHASH",   "3-BRWHASH",
                                        "4-BRWHASH", "5-BRWHASH", "2-2LHASH",    "3-2LHASH",
                                        "4-2LHASH",  "5-2LHASH",  "2-HASH",      "3-HASH",
                                        "4-HASH",    "5-HASH",    "4-DECBRWHASH"};
    const row others[] = {
        {"POLY1305", 16, {32}, POLYMAC_KEYING_DEFAULT},
        ordinary_row("POLY1305-FAST", 16),
        ordinary_row("POLY1163", 14),
        ordinary_row("POLY1223", 15),
        ordinary_row("POLY1503", 18),
        ordinary_row("POLY1743", 21),
        ordinary_row("POLY2663", 32),
        {"CLHASH", 8, {32, 0, 32, 1072}, POLYMAC_KEYING_FIXED},
        {"CLHASH-128", 16, {32, 0, 32, 4256, 32}, POLYMAC_KEYING_ENCRYPTED},
        {"AES-GMAC", 16, {32}, POLYMAC_KEYING_DEFAULT},
        {"VMAC-64", 8, {32}, POLYMAC_KEYING_DEFAULT},
        {"VMAC-128", 16, {32}, POLYMAC_KEYING_DEFAULT},
    };
    size_t count = 0;
    for (; count < 2 * COUNT_OF(stems); count++) {
        char name[32];
        (void)snprintf(name, sizeof name, "%s%s", stems[count / 2], count % 2 ? "1305" : "1271");
        check_row(ordinary_row(name, 16));
    }
    for (size_t i = 0; i < COUNT_OF(others); i++, count++) {
        check_row(others[i]);
    }
    assert_int_equal(count, ALGORITHM_COUNT);
    assert_null(polymac_algorithm_at(ALGORITHM_COUNT));
    assert_null(polymac_algorithm_at(SIZE_MAX));
}

static void test_lookup(void **state)
{
    (void)state;
    for (size_t i = 0; i < ALGORITHM_COUNT; i++) {
        const polymac_algorithm *algorithm = polymac_algorithm_at(i);
        assert_non_null(algorithm);
        char name[32] = {0};
        for (size_t at = 0; polymac_algorithm_name(algorithm)[at] != '\0'; at++) {
            name[at] = (char)tolower((unsigned char)polymac_algorithm_name(algorithm)[at]);
        }
        assert_ptr_equal(polymac_algorithm_find(name), algorithm);
    }
    static const char *const unknown[] = {NULL, "", "POLY", "POLY13055", "POLY1305 ", "6-HASH1271"};
    for (size_t i = 0; i < COUNT_OF(unknown); i++) {
        assert_null(polymac_algorithm_find(unknown[i]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_names_and_sizes),
        cmocka_unit_test(test_lookup),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
