/*
 * The frozen answers of the MACs and the ciphers, with no test framework, for other machines:
 *
 *     test_machine_answers BACKEND [FILE]
 *
 * The library must choose that backend by itself. The file replaces the MACs' answers.
 */
#include "answers/ciphers/answers.h"
#include "answers/reference/vectors.h"
#include "support/require.h"

#include <string.h>

static bool gives_tag(const vector *test, size_t piece)
{
    static polymac_mac mac;
    const polymac_algorithm *algorithm = polymac_algorithm_find(test->name);
    TEST_REQUIRE(algorithm != NULL);
    polymac_mac_init(&mac, algorithm, POLYMAC_BACKEND_AUTO);
    bool ok = polymac_mac_set_keying(&mac, test->keying) == POLYMAC_OK &&
              polymac_mac_set_key(&mac, test->key.data, test->key.size) == POLYMAC_OK &&
              (test->iv.size == 0 ||
               polymac_mac_set_iv(&mac, test->iv.data, test->iv.size) == POLYMAC_OK);
    for (size_t at = 0, size = 0; ok && at < test->message.size; at += size) {
        size = test->message.size - at < piece ? test->message.size - at : piece;
        ok = polymac_mac_update(&mac, test->message.data + at, size) == POLYMAC_OK;
    }
    uint8_t tag[POLYMAC_MAX_TAG_SIZE];
    ok = ok && polymac_mac_final(&mac, tag, sizeof tag) == POLYMAC_OK;
    polymac_mac_wipe(&mac);
    return ok && test->tag.size == polymac_algorithm_tag_size(algorithm) &&
           memcmp(tag, test->tag.data, test->tag.size) == 0;
}

static void check_mac(const vector *test, void *count)
{
    if (!gives_tag(test, SIZE_MAX) || !gives_tag(test, 333)) {
        (void)fprintf(stderr, "%s:%zu: wrong tag\n", test->path, test->line);
        exit(1);
    }
    ++*(size_t *)count;
}

static bool run_cipher(void *count, bool sealing, const aead_input *in, uint8_t *out, uint8_t *tag)
{
    *(size_t *)count += sealing;
    return run_one_call(NULL, sealing, in, out, tag);
}

int main(int count, char **arguments)
{
    if (count != 2 && count != 3) {
        (void)fprintf(stderr, "usage: test_machine_answers BACKEND [FILE]\n");
        return 2;
    }
    const char *chosen = polymac_backend_name(polymac_backend_select(POLYMAC_BACKEND_AUTO));
    if (strcmp(chosen, arguments[1]) != 0) {
        (void)fprintf(stderr, "wrong backend: %s, not %s\n", chosen, arguments[1]);
        return 1;
    }
    size_t macs = 0;
    size_t ciphers = 0;
    TEST_REQUIRE(vectors_for_each(count == 3 ? arguments[2] : VECTORS_FROZEN, check_mac, &macs));
    check_own_answers(run_cipher, &ciphers);
    printf("%s: %zu MAC and %zu cipher answers are right\n", chosen, macs, ciphers);
    return 0;
}
