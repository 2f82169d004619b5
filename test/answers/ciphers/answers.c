#include "answers/ciphers/answers.h"

#include "support/hex.h"
#include "support/require.h"

#include <string.h>

enum {
    KEY = POLYMAC_AEAD_KEY_SIZE,
    TAG = POLYMAC_AEAD_TAG_SIZE,
    MAX_TEXT = 70000,
    MAX_FIELD = 2048
};

bool run_one_call(void *context, bool sealing, const aead_input *input, uint8_t *out, uint8_t *tag)
{
    (void)context;
    if (sealing) {
        return polymac_seal(input->key, KEY, input->iv, input->iv_size, input->aad, input->aad_size,
                            input->text, input->size, out, tag, TAG) == POLYMAC_OK;
    }
    return polymac_open(input->key, KEY, input->iv, input->iv_size, input->aad, input->aad_size,
                        input->text, input->size, out, tag, TAG) == POLYMAC_OK;
}

/* Where the source gives no ciphertext, the tag vouches for it. */
static bool seals_and_opens(aead_function *run, void *context, const aead_input *input,
                            const uint8_t *ciphertext, const uint8_t *expected)
{
    static uint8_t sealed[MAX_TEXT];
    static uint8_t opened[MAX_TEXT];
    uint8_t tag[TAG];
    aead_input reverse = *input;
    reverse.text = sealed;
    return run(context, true, input, sealed, tag) && memcmp(tag, expected, TAG) == 0 &&
           (ciphertext == NULL || memcmp(sealed, ciphertext, input->size) == 0) &&
           run(context, false, &reverse, opened, tag) &&
           memcmp(opened, input->text, input->size) == 0;
}

typedef struct field {
    uint8_t bytes[MAX_FIELD];
    size_t size;
} field;

typedef struct hex_case {
    field key, iv, aad, msg, ct, tag;
} hex_case;

static void read_field(field *to, const char *hex)
{
    to->size = test_from_hex(to->bytes, sizeof to->bytes, hex);
}

static aead_input input_of(const hex_case *test, const uint8_t *text, size_t size)
{
    TEST_REQUIRE(test->key.size == POLYMAC_AEAD_KEY_SIZE);
    return (aead_input){test->key.bytes, test->iv.bytes, test->iv.size, test->aad.bytes,
                        test->aad.size,  text,           size};
}

/* Sections 2.8.2 and A.5. */
void check_rfc8439(aead_function *run, void *context)
{
    static const struct {
        const char *key, *iv, *aad, *text, *tag;
    } cases[] = {
        {"808182838485868788898a8b8c8d8e8f909192939495969798999a9b9c9d9e9f",
         "070000004041424344454647", "50515253c0c1c2c3c4c5c6c7",
         "Ladies and Gentlemen of the class of '99: If I could offer you only one tip for the "
         "future, sunscreen would be it.",
         "1ae10b594f09e26a7e902ecbd0600691"},
        {"1c9240a5eb55d38af333888604f6b5f0473917c1402b80099dca5cbc207075c0",
         "000000000102030405060708", "f33388860000000000004e91",
         "Internet-Drafts are draft documents valid for a maximum of six months and may be "
         "updated, replaced, or obsoleted by other documents at any time. It is inappropriate to "
         "use Internet-Drafts as reference material or to cite them other than as "
         "/\xe2\x80\x9cwork in progress./\xe2\x80\x9d",
         "eead9d67890cbb22392336fea1851f38"}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        hex_case test;
        read_field(&test.key, cases[i].key);
        read_field(&test.iv, cases[i].iv);
        read_field(&test.aad, cases[i].aad);
        read_field(&test.tag, cases[i].tag);
        aead_input input = input_of(&test, (const uint8_t *)cases[i].text, strlen(cases[i].text));
        TEST_REQUIRE(seals_and_opens(run, context, &input, NULL, test.tag.bytes));
    }
}

static void report(bool passed, const char *path, size_t number)
{
    if (!passed) {
        (void)fprintf(stderr, "%s: case %zu failed\n", path, number);
        abort();
    }
}

/* write_known_answers.pl describes the format. */
void check_frozen_answers(aead_function *run, void *context)
{
    static uint8_t sequence[MAX_TEXT];
    for (size_t i = 0; i < sizeof sequence; i++) {
        sequence[i] = (uint8_t)(167 * i + 13 + i / 256);
    }
    FILE *file = fopen(FROZEN_ANSWERS, "r");
    TEST_REQUIRE(file != NULL);
    size_t count = 0;
    char line[256];
    while (fgets(line, sizeof line, file) != NULL) {
        if (line[0] == '#') {
            continue;
        }
        char words[5][65];
        TEST_REQUIRE(sscanf(line, "%64s %64s %64s %64s %64s", words[0], words[1], words[2],
                            words[3], words[4]) == 5);
        hex_case test;
        test.aad.size = strtoul(words[2], NULL, 10);
        read_field(&test.key, words[0]);
        read_field(&test.iv, words[1]);
        read_field(&test.tag, words[4]);
        aead_input input = input_of(&test, sequence, strtoul(words[3], NULL, 10));
        input.aad = sequence + 1;
        TEST_REQUIRE(input.size <= MAX_TEXT && input.aad_size < MAX_TEXT);
        count++;
        report(seals_and_opens(run, context, &input, NULL, test.tag.bytes), FROZEN_ANSWERS, count);
    }
    TEST_REQUIRE(fclose(file) == 0 && count != 0);
}

static bool passes(aead_function *run, void *context, hex_case *test, bool valid)
{
    aead_input input = input_of(test, test->msg.bytes, test->msg.size);
    if (valid) {
        return test->tag.size == TAG && test->ct.size == test->msg.size &&
               seals_and_opens(run, context, &input, test->ct.bytes, test->tag.bytes);
    }
    uint8_t out[MAX_FIELD];
    uint8_t tag[TAG];
    if (test->iv.size != POLYMAC_AEAD_IV_SIZE && run(context, true, &input, out, tag)) {
        return false;
    }
    input = input_of(test, test->ct.bytes, test->ct.size);
    return !run(context, false, &input, out, test->tag.bytes);
}

/* The JSON has a member a line, and `result` ends each case. The count shows that none is lost. */
bool check_wycheproof(aead_function *run, void *context)
{
    FILE *file = fopen(WYCHEPROOF, "r");
    if (file == NULL) {
        return false;
    }
    static hex_case test;
    const struct {
        const char *name;
        field *value;
    } fields[] = {{"key", &test.key}, {"iv", &test.iv}, {"aad", &test.aad},
                  {"msg", &test.msg}, {"ct", &test.ct}, {"tag", &test.tag}};
    size_t announced = 0;
    size_t count = 0;
    char line[2 * MAX_FIELD];
    while (fgets(line, sizeof line, file) != NULL) {
        char name[32] = "";
        char value[sizeof line] = "";
        (void)sscanf(line, " \"%31[^\"]\": \"%4095[^\"]", name, value);
        for (size_t i = 0; i < sizeof fields / sizeof fields[0]; i++) {
            if (strcmp(name, fields[i].name) == 0) {
                read_field(fields[i].value, value);
            }
        }
        if (strcmp(name, "numberOfTests") == 0) {
            announced = strtoul(line + strcspn(line, "0123456789"), NULL, 10);
        } else if (strcmp(name, "result") == 0) {
            count++;
            report(passes(run, context, &test, strcmp(value, "valid") == 0), WYCHEPROOF, count);
        }
    }
    TEST_REQUIRE(fclose(file) == 0 && count != 0 && count == announced);
    return true;
}
