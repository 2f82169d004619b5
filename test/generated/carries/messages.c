/*
 * For messages.t. Checks the cases of a file on every backend, cut up in several ways:
 *
 *     name key message tag
 *
 * A cipher's message is its ciphertext, and its iv is the start of its key.
 */
#include "driver/driver.h"
#include "hash/prime.h"
#include "mac/algorithm.h"
#include "support/backend.h"
#include "support/random.h"
#include "support/require.h"

#include <string.h>

enum {
    PLANS = 4
};

/*
 * Plan 0 is one update. Plan 1 has a short one, and then for each vector loop of Horner's rule one
 * that just repays it, so that the second loop takes over from the first. The others are random.
 */
static driver_input cut_up(const driver *d, size_t plan, test_bytes bytes)
{
    static driver_piece pieces[256];
    static test_random sizes;
    const pm_prime *prime = d->cipher != NULL ? &pm_prime1305_clamped : d->algorithm->shape.prime;
    const pm_kernels *kernels = prime->backends[d->backend];
    size_t count = 0;
    for (; plan == 1 && count < 3 && kernels != NULL; count++) {
        size_t wanted = count == 0 ? 0 : kernels->horner[count - 1].repaid_from;
        pieces[count].size = (pm_block_count(kernels, wanted) + 1) * kernels->block_size;
    }
    for (size_t at = 0; plan > 1 && at < bytes.size && count < COUNT_OF(pieces); count++) {
        at += pieces[count].size =
            test_random_below(&sizes, (size_t)32 << test_random_below(&sizes, 8));
    }
    return (driver_input){bytes, pieces, count};
}

/* A cipher decrypts in place, and then makes the message again. */
static bool is_right(driver d, size_t plan, test_case *test)
{
    static uint8_t text[1 << 14];
    uint8_t tag[POLYMAC_MAX_TAG_SIZE];
    const test_bytes message = test_case_bytes(test, 2);
    const test_bytes wanted = test_case_bytes(test, 3);
    TEST_REQUIRE(message.size <= sizeof text && wanted.size == driver_tag_size(&d));
    const test_bytes copy = {memcpy(text, message.data, message.size), message.size};
    driver_message m = {test_case_bytes(test, 1), .aad.bytes = {text, 0},
                        .text = cut_up(&d, plan, copy)};
    m.iv = d.cipher != NULL ? (test_bytes){m.key.data, POLYMAC_AEAD_IV_SIZE} : NO_BYTES;
    d.checks = true;
    bool verifies = driver_once(d, &m, text, memcpy(tag, wanted.data, wanted.size)) == POLYMAC_OK;
    if (!verifies || d.cipher == NULL) {
        return verifies;
    }
    d.checks = false;
    m.text = cut_up(&d, plan, copy);
    return driver_once(d, &m, text, memset(tag, 0, sizeof tag)) == POLYMAC_OK &&
           memcmp(tag, wanted.data, wanted.size) == 0;
}

static void check(test_case *test, void *room)
{
    const char *name = test_case_word(test, 0);
    const bool is_raw = polymac_cipher_find(name) == NULL && strcmp(name, "POLY1305") != 0;
    FOR_EACH_BACKEND(backend)
    {
        const driver d = {&driver_library,
                          backend,
                          polymac_algorithm_find(name),
                          polymac_cipher_find(name),
                          is_raw ? POLYMAC_KEYING_RAW : POLYMAC_KEYING_DEFAULT,
                          .rooms = {room}};
        TEST_REQUIRE(d.algorithm != NULL || d.cipher != NULL);
        for (size_t plan = 0; plan < PLANS; plan++) {
            if (!is_right(d, plan, test)) {
                printf("line %zu is wrong on %s under plan %zu\n", test->line,
                       polymac_backend_name(backend), plan);
            }
        }
    }
}

int main(int argc, char **argv)
{
    static polymac_mac room;
    TEST_REQUIRE(argc == 2);
    test_for_each_case(argv[1], check, &room);
    puts("done");
    return 0;
}
