#include "answers/ciphers/answers.h"

#include "support/cases.h"
#include "support/hex.h"
#include "support/require.h"

#include <ctype.h>
#include <string.h>

enum {
    TAG = POLYMAC_AEAD_TAG_SIZE,
    MAX_TEXT = 70000,
    MAX_FIELD = 1024
};

bool is_gcm(const polymac_cipher *cipher)
{
    return strstr(polymac_cipher_name(cipher), "GCM") != NULL && !is_siv(cipher);
}

bool is_siv(const polymac_cipher *cipher)
{
    return strstr(polymac_cipher_name(cipher), "SIV") != NULL;
}

bool is_xchacha(const polymac_cipher *cipher)
{
    return cipher == polymac_cipher_find("XChaCha20-Poly1305");
}

size_t cipher_count(void)
{
    size_t count = 1;
    while (polymac_cipher_at(count) != NULL) {
        count++;
    }
    return count;
}

bool run_one_call(void *context, bool sealing, const aead_input *in, uint8_t *out, uint8_t *tag)
{
    size_t key_size = polymac_cipher_key_size(in->cipher);
    (void)context;
    return (sealing ? polymac_cipher_seal(in->cipher, in->key, key_size, in->iv, in->iv_size,
                                          in->aad, in->aad_size, in->text, in->size, out, tag, TAG)
                    : polymac_cipher_open(in->cipher, in->key, key_size, in->iv, in->iv_size,
                                          in->aad, in->aad_size, in->text, in->size, out, tag,
                                          TAG)) == POLYMAC_OK;
}

typedef struct checker {
    aead_function *run;
    void *context;
    size_t ciphers_seen; /* a file has each cipher's cases together */
    const polymac_cipher *last;
} checker;

/* The expected tag may be cut short. Or the end of the ciphertext may stand before it. */
static bool seals_and_opens(const checker *c, const aead_input *input, const uint8_t *ciphertext,
                            test_bytes expected)
{
    static uint8_t sealed[MAX_TEXT];
    static uint8_t opened[MAX_TEXT];
    uint8_t tag[TAG];
    aead_input reverse = *input;
    reverse.text = sealed;
    size_t end = expected.size > TAG ? expected.size - TAG : 0;
    if (input->size > MAX_TEXT || expected.size == 0 || end > input->size ||
        !c->run(c->context, true, input, sealed, tag) ||
        memcmp(sealed + input->size - end, expected.data, end) != 0 ||
        memcmp(tag, expected.data + end, expected.size - end) != 0 ||
        (ciphertext != NULL && memcmp(sealed, ciphertext, input->size) != 0) ||
        !c->run(c->context, false, &reverse, opened, tag) ||
        memcmp(opened, input->text, input->size) != 0) {
        return false;
    }
    tag[input->size % TAG] ^= (uint8_t)(1U << input->aad_size % 8);
    return !c->run(c->context, false, &reverse, opened, tag);
}

/* ---- Our files ---- */

/* Each starts `cipher key iv` and ends with the tag. The oldest frozen lines name no cipher. */
static void check_line(checker *c, test_case *test, test_bytes aad, test_bytes text)
{
    size_t last = test->count - 1;
    const polymac_cipher *cipher =
        polymac_cipher_find(last == 5 ? test_case_word(test, 0) : "ChaCha20-Poly1305");
    test_bytes key = test_case_bytes(test, last - 4);
    test_bytes iv = test_case_bytes(test, last - 3);
    if (cipher == NULL || key.size != polymac_cipher_key_size(cipher)) {
        test_case_fail(test, "no such cipher has this key");
    }
    c->ciphers_seen += cipher != c->last;
    c->last = cipher;
    aead_input input = {cipher,   key.data, iv.data,   iv.size,
                        aad.data, aad.size, text.data, text.size};
    if (!seals_and_opens(c, &input, NULL, test_case_bytes(test, last))) {
        test_case_fail(test, "wrong answer");
    }
}

static void check_published(test_case *test, void *c)
{
    check_line(c, test, test_case_bytes(test, 3), test_case_bytes(test, 4));
}

/* write_known_answers.pl describes the format. */
static void check_frozen(test_case *test, void *c)
{
    static uint8_t sequence[MAX_TEXT];
    size_t aad_size = strtoul(test_case_word(test, test->count - 3), NULL, 10);
    size_t size = strtoul(test_case_word(test, test->count - 2), NULL, 10);
    TEST_REQUIRE(aad_size < MAX_TEXT && size <= MAX_TEXT);
    for (size_t i = 0; i <= aad_size || i < size; i++) {
        sequence[i] = (uint8_t)(167 * i + 13 + i / 256);
    }
    check_line(c, test, (test_bytes){sequence + 1, aad_size}, (test_bytes){sequence, size});
}

void check_own_answers(aead_function *run, void *context)
{
    checker c = {.run = run, .context = context};
    TEST_REQUIRE(test_for_each_case(OWN_ANSWERS "/published.txt", check_published, &c));
    TEST_REQUIRE(test_for_each_case(OWN_ANSWERS "/known_answers.txt", check_frozen, &c));
    TEST_REQUIRE(c.ciphers_seen == 2 * cipher_count() - 1); /* no standard has AES-192-GCM-SIV */
}

/* ---- BoringSSL's files: lines of `NAME: hex` or `NAME: "text"`, in any order ---- */

enum {
    KEY,
    NONCE,
    IN,
    AD,
    CT,
    EXPECTED,
    FIELDS,
    ALL_FIELDS = (1 << FIELDS) - 1
};

typedef struct outside_case {
    uint8_t bytes[FIELDS][MAX_FIELD];
    size_t sizes[FIELDS];
} outside_case;

/* Returns which field the line has, or FIELDS for none. */
static size_t read_field(outside_case *test, char *line)
{
    static const char *const names[FIELDS] = {"KEY:", "NONCE:", "IN:", "AD:", "CT:", "TAG:"};
    size_t field = 0;
    while (field < FIELDS && strncmp(line, names[field], strlen(names[field])) != 0) {
        field++;
    }
    if (field == FIELDS) {
        TEST_REQUIRE(line[0] == '#' || line[0] == '\n');
        return field;
    }
    char *value = line + strlen(names[field]);
    value += strspn(value, " ");
    value[strcspn(value, "\n")] = '\0';
    if (value[0] == '"') {
        test->sizes[field] = strcspn(value + 1, "\"");
        memcpy(test->bytes[field], value + 1, test->sizes[field]);
    } else {
        test->sizes[field] = test_from_hex(test->bytes[field], MAX_FIELD, value);
    }
    return field;
}

static void check_outside_file(const checker *c, const polymac_cipher *cipher, const char *path)
{
    static outside_case test;
    FILE *file = fopen(path, "r");
    if (file == NULL) {
        (void)fprintf(stderr, "skipped: there is no %s\n", path);
        return;
    }
    unsigned seen = 0;
    size_t checked = 0;
    char line[MAX_FIELD];
    for (size_t number = 1; fgets(line, sizeof line, file) != NULL; number++) {
        unsigned field = (1U << read_field(&test, line)) & ALL_FIELDS;
        TEST_REQUIRE((seen & field) == 0);
        seen |= field;
        if (seen != ALL_FIELDS) {
            continue;
        }
        seen = 0;
        const size_t *sizes = test.sizes;
        aead_input input = {cipher,         test.bytes[KEY], test.bytes[NONCE], sizes[NONCE],
                            test.bytes[AD], sizes[AD],       test.bytes[IN],    sizes[IN]};
        if (sizes[KEY] != polymac_cipher_key_size(cipher) || sizes[CT] != sizes[IN] ||
            !seals_and_opens(c, &input, test.bytes[CT],
                             (test_bytes){test.bytes[EXPECTED], sizes[EXPECTED]})) {
            test_case_fail(&(test_case){.path = path, .line = number}, "wrong answer");
        }
        checked++;
    }
    TEST_REQUIRE(fclose(file) == 0 && checked != 0 && seen == 0);
}

void check_outside_answers(aead_function *run, void *context)
{
    const checker c = {.run = run, .context = context};
    for (size_t i = 0; i < cipher_count(); i++) {
        const char *name = polymac_cipher_name(polymac_cipher_at(i));
        char stem[32] = "";
        for (size_t at = 0; name[at] != '\0'; at++) {
            stem[at] = (char)(name[at] == '-' ? '_' : tolower(name[at]));
        }
        char path[sizeof OUTSIDE_ANSWERS + 64];
        (void)snprintf(path, sizeof path, "%s/%s_tests.txt", OUTSIDE_ANSWERS, stem);
        if (!is_siv(polymac_cipher_at(i))) {
            check_outside_file(&c, polymac_cipher_at(i), path);
        }
    }
}
