/*
 * Usage: test_answers_library|test_answers_evp [outside | FILE]
 *
 * Checks known answers: the frozen and the published ones, or those from outside, or a file's. The
 * backend is the one that POLYMAC_TEST_BACKEND names, or else the automatic one. This needs no test
 * framework, so that it also runs on other machines.
 */
#define _POSIX_C_SOURCE 200809L /* unsetenv */

#include "answers/reference/vectors.h"
#include "driver/chosen.h"
#include "support/backend.h"

#include <string.h>

enum {
    MAX_TEXT = 70000, /* of a cipher */
    MAX_PIECES = 400,
    PIECE = 333,
    MAX_NAMES = 64
};

static driver base;
static driver kept; /* one context serves all of a cipher's cases */
static size_t cases;
static const void *seen[MAX_NAMES]; /* algorithms and ciphers */

static void require(const vector *test, bool holds, const char *what)
{
    if (!holds) {
        test_case_fail(test->line, what);
    }
}

static driver_input in_pieces(test_bytes bytes)
{
    static driver_piece pieces[MAX_PIECES];
    size_t count = 0;
    for (; count < MAX_PIECES && count * PIECE < bytes.size; count++) {
        pieces[count].size = PIECE;
    }
    return (driver_input){bytes, pieces, count};
}

/* Signing leaves the default keying unnamed, and checking names it. */
static void check_mac(const vector *test, driver_message m)
{
    static polymac_mac blank;
    uint8_t tag[POLYMAC_MAX_TAG_SIZE];
    driver d = base;
    d.algorithm = test->algorithm;
    polymac_mac_init(&blank, d.algorithm, d.backend);
    d.keying = test->keying != polymac_mac_keying(&blank) ? test->keying : POLYMAC_KEYING_DEFAULT;
    for (int round = 0; round < 2; round++) {
        require(test,
                driver_once(d, &m, NULL, tag) == POLYMAC_OK &&
                    test->tag.size == driver_tag_size(&d) &&
                    memcmp(tag, test->tag.data, test->tag.size) == 0,
                "wrong tag");
        d.keying = test->keying;
        d.checks = driver_can_check(&d);
        m.text = in_pieces(test->message);
    }
}

typedef int runner(driver *d, const driver_message *m, uint8_t *out, uint8_t *tag);

static void check_cipher_by(runner *run, const vector *test, driver_message m)
{
    static uint8_t sealed[MAX_TEXT];
    static uint8_t opened[MAX_TEXT];
    uint8_t tag[POLYMAC_AEAD_TAG_SIZE];
    const size_t size = test->message.size;
    const test_bytes end = test->ciphertext;
    TEST_REQUIRE(size <= MAX_TEXT && end.size <= size && test->tag.size - 1 < sizeof tag);
    kept.checks = false;
    require(test,
            run(&kept, &m, sealed, tag) == POLYMAC_OK &&
                memcmp(tag, test->tag.data, test->tag.size) == 0,
            "wrong tag");
    require(test, end.size == 0 || memcmp(sealed + size - end.size, end.data, end.size) == 0,
            "wrong ciphertext");

    kept.checks = true;
    m.text = size % 2 != 0 ? in_pieces((test_bytes){sealed, size})
                           : (driver_input){.bytes = {sealed, size}};
    require(test,
            run(&kept, &m, opened, tag) == POLYMAC_OK &&
                memcmp(opened, test->message.data, size) == 0,
            "it does not open");
    tag[size % sizeof tag] ^= (uint8_t)(1U << test->aad.size % 8);
    require(test, run(&kept, &m, opened, tag) == POLYMAC_ERR_MISMATCH, "a forgery opens");
}

static void keep_context_for(const polymac_cipher *cipher)
{
    if (kept.cipher != NULL) {
        kept.front->close(&kept);
    }
    kept = base;
    kept.cipher = cipher;
    kept.rooms[0] = base.rooms[1];
    TEST_REQUIRE(cipher == NULL || kept.front->open(&kept) == POLYMAC_OK);
    kept.rooms[0] = base.rooms[0]; /* for a prepared key */
}

static void check_cipher(const vector *test, driver_message m)
{
    if (kept.cipher != test->cipher) {
        keep_context_for(test->cipher);
    }
    check_cipher_by(driver_run, test, m);
    for (int way = 0; way < 2 && !kept.front->is_evp; way++) {
        kept.prepared = way != 0;
        check_cipher_by(kept.front->at_once, test, m);
    }
}

static const void **place_of(const void *name)
{
    size_t i = 0;
    while (seen[i] != NULL && seen[i] != name) {
        TEST_REQUIRE(++i < MAX_NAMES);
    }
    return &seen[i];
}

static void check(const vector *test, void *unused)
{
    (void)unused;
    const void *name = test->algorithm != NULL ? (const void *)test->algorithm : test->cipher;
    driver_message m = {test->key, test->iv.size != 0 ? test->iv : NO_BYTES, .aad.bytes = test->aad,
                        .text.bytes = test->message};
    (test->algorithm != NULL ? check_mac : check_cipher)(test, m);
    *place_of(name) = name;
    cases++;
}

/* Everything has frozen answers, and each cipher that a standard has also has published ones. */
static void check_own(vector_set set)
{
    const polymac_cipher *unpublished = polymac_cipher_find("AES-192-GCM-SIV");
    memset((void *)seen, 0, sizeof seen);
    vectors_for_each(set, check, NULL);
    for (size_t i = 0; set == VECTORS_FROZEN && polymac_algorithm_at(i) != NULL; i++) {
        TEST_REQUIRE(*place_of(polymac_algorithm_at(i)) != NULL);
    }
    for (size_t i = 0; polymac_cipher_at(i) != NULL; i++) {
        TEST_REQUIRE(*place_of(polymac_cipher_at(i)) != NULL ||
                     (set == VECTORS_PUBLISHED && polymac_cipher_at(i) == unpublished));
    }
}

int main(int count, char **arguments)
{
    if (getenv("POLYMAC_TEST_BACKEND") != NULL) {
        unsetenv("POLYMAC_BACKEND"); /* it would win */
    }
    base = driver_chosen(test_backend());
    if (count == 1) {
        check_own(VECTORS_FROZEN);
        check_own(VECTORS_PUBLISHED);
    } else if (strcmp(arguments[1], "outside") == 0) {
        vectors_for_each(VECTORS_OUTSIDE, check, NULL);
    } else {
        vectors_in_file(arguments[1], check, NULL);
    }
    keep_context_for(NULL);
    printf("%s: %zu answers are right\n", polymac_backend_name(base.backend), cases);
    return 0;
}
