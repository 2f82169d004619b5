/* The provider's cipher: known answers, and each rule that docs/cipher.md states. */
#include "answers/ciphers/backends.h"
#include "answers/ciphers/evp.h"
#include "support/guard.h"
#include "support/random.h"

#include <openssl/core_dispatch.h>
#include <openssl/core_names.h>
#include <openssl/provider.h>
#include <string.h>

enum {
    KEY = POLYMAC_AEAD_KEY_SIZE,
    IV = POLYMAC_AEAD_IV_SIZE,
    TAG = POLYMAC_AEAD_TAG_SIZE,
    AAD = 5,
    SIZE = 700
};

/* A genuine message, sealed by the default provider. */
static uint8_t key[KEY], iv[IV], aad[AAD], plaintext[SIZE], ciphertext[SIZE], tag[TAG];
static const uint8_t zeros[SIZE];
static uint8_t out[SIZE + TAG];
static int length;

static OSSL_LIB_CTX *library;
static EVP_CIPHER_CTX *context; /* ours, and new for each test */

static void seal_with_default(const aead_input *input, uint8_t *sealed, uint8_t *its_tag)
{
    EVP_CIPHER_CTX *theirs = evp_new(library, "default", true);
    assert_true(evp_run(theirs, true, input, sealed, its_tag));
    EVP_CIPHER_CTX_free(theirs);
}

static int set_up(void **state)
{
    (void)state;
    test_random random = {1};
    test_random_fill(&random, key, KEY);
    test_random_fill(&random, iv, IV);
    test_random_fill(&random, aad, AAD);
    test_random_fill(&random, plaintext, SIZE);
    library = test_module_load(POLYMAC_BACKEND_AUTO);
    context = evp_new(library, "polymac", true);
    seal_with_default(&(aead_input){key, iv, IV, aad, AAD, plaintext, SIZE}, ciphertext, tag);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    EVP_CIPHER_CTX_free(context);
    OSSL_LIB_CTX_free(library);
    test_take_errors();
    return 0;
}

static bool init(const uint8_t *new_key, const uint8_t *new_iv, bool sealing)
{
    return EVP_CipherInit_ex2(context, NULL, new_key, new_iv, sealing, NULL);
}

static bool update(uint8_t *to, const uint8_t *from, size_t size)
{
    return EVP_CipherUpdate(context, to, &length, from, (int)size);
}

static bool final(void)
{
    return EVP_CipherFinal_ex(context, out, &length);
}

static bool control(int type, size_t size, void *data)
{
    return EVP_CIPHER_CTX_ctrl(context, type, (int)size, data) > 0;
}

static void assert_refused(bool succeeded, const char *message)
{
    assert_false(succeeded);
    const char *errors = test_take_errors();
    if (strstr(errors, message) == NULL) {
        fail_msg("expected \"%s\" in \"%s\"", message, errors);
    }
}

static void assert_tag_is(const uint8_t *expected)
{
    uint8_t computed[TAG];
    assert_true(control(EVP_CTRL_AEAD_GET_TAG, TAG, computed));
    assert_memory_equal(computed, expected, TAG);
}

static void feed(const uint8_t *text)
{
    assert_true(update(NULL, aad, AAD) && update(out, text, SIZE));
}

static void check_backend(void **state, bool outside)
{
    polymac_backend backend = backend_or_skip(state);
    OSSL_LIB_CTX *forced = test_module_load(backend);
    EVP_CIPHER_CTX *ours = evp_new_on(forced, backend);
    bool ran = true;
    if (outside) {
        ran = check_wycheproof(evp_run, ours);
    } else {
        check_rfc8439(evp_run, ours);
        check_frozen_answers(evp_run, ours);
    }
    EVP_CIPHER_CTX_free(ours);
    OSSL_LIB_CTX_free(forced);
    test_take_errors();
    if (!ran) {
        skip();
    }
}

static void known_answers(void **state)
{
    check_backend(state, false);
}

static void wycheproof(void **state)
{
    check_backend(state, true);
}

static void nothing_runs_without_a_key(void **state)
{
    (void)state;
    assert_true(init(NULL, iv, true));
    assert_refused(update(NULL, aad, AAD), "no key set: pass a key of 32 bytes");
    assert_refused(update(out, plaintext, SIZE), "no key set");
    assert_refused(final(), "no key set");
    assert_true(init(key, NULL, true));
    feed(plaintext);
    assert_true(final());
    assert_tag_is(tag);
}

static void the_iv_starts_as_zeros(void **state)
{
    (void)state;
    seal_with_default(&(aead_input){key, zeros, IV, aad, AAD, plaintext, SIZE}, ciphertext, tag);
    assert_true(init(key, NULL, true));
    feed(plaintext);
    assert_true(final());
    assert_tag_is(tag);
}

static void wrong_sizes_are_named(void **state)
{
    (void)state;
    assert_refused(control(EVP_CTRL_AEAD_SET_IVLEN, 8, NULL), "an iv of 12 bytes, not 8");
    assert_refused(control(EVP_CTRL_AEAD_SET_IVLEN, 16, NULL), "an iv of 12 bytes, not 16");
    assert_refused(control(EVP_CTRL_AEAD_SET_IV_FIXED, 4, iv), "an iv of 12 bytes, not 4");
    assert_refused(EVP_CIPHER_CTX_set_key_length(context, 16) > 0, "a key of 32 bytes, not 16");
    assert_refused(control(EVP_CTRL_AEAD_SET_TAG, 17, NULL), "1 to 16 bytes, not 17");
    assert_refused(control(EVP_CTRL_AEAD_TLS1_AAD, 5, aad), "13 bytes, not 5");
    assert_refused(control(EVP_CTRL_AEAD_TLS1_AAD, 13, NULL), "must point to its 13 bytes");
    assert_refused(control(EVP_CTRL_AEAD_SET_IV_FIXED, IV, NULL), "must point to its 12 bytes");
    assert_refused(update(out, NULL, 1), "the input of 1 bytes is null");
}

static void a_nonce_seals_one_message(void **state)
{
    (void)state;
    assert_true(init(key, iv, true));
    feed(plaintext);
    assert_true(final());
    assert_refused(update(out, plaintext, SIZE), "the iv is used up: pass a new iv");
    assert_refused(final(), "the iv is used up");
    assert_true(init(NULL, NULL, true));
    assert_refused(final(), "the iv is used up");
    assert_tag_is(tag);

    /* It opens any number, and that does not renew it. */
    assert_true(init(NULL, NULL, false) && control(EVP_CTRL_AEAD_SET_TAG, TAG, tag));
    for (int i = 0; i < 2; i++) {
        feed(ciphertext);
        assert_true(final());
        assert_memory_equal(out, plaintext, SIZE);
    }
    assert_true(init(NULL, NULL, true));
    assert_refused(update(NULL, aad, AAD), "the iv is used up");

    assert_true(init(key, NULL, true));
    feed(plaintext);
    assert_true(final());
    assert_tag_is(tag);
}

static void a_change_of_direction_abandons_the_message(void **state)
{
    (void)state;
    assert_true(init(key, iv, false) && update(out, ciphertext, 9) && init(NULL, NULL, true));
    feed(plaintext);
    assert_true(final());
    assert_tag_is(tag);
}

static void a_tag_must_exist(void **state)
{
    (void)state;
    assert_true(init(key, iv, true));
    feed(plaintext);
    assert_refused(control(EVP_CTRL_AEAD_GET_TAG, TAG, out), "only after the final");

    assert_true(init(key, iv, false));
    feed(ciphertext);
    assert_refused(final(), "tag not set: set 'tag' before the final");
    assert_true(control(EVP_CTRL_AEAD_SET_TAG, TAG, NULL));
    assert_refused(final(), "tag not set");
    assert_true(control(EVP_CTRL_AEAD_SET_TAG, TAG, tag) && final());
}

static void late_aad_is_refused(void **state)
{
    (void)state;
    assert_true(init(key, iv, true));
    feed(plaintext);
    assert_refused(update(NULL, aad, 1), "all AAD must come before the text");
    assert_true(final());
    assert_tag_is(tag);
}

static void a_second_final_changes_nothing(void **state)
{
    (void)state;
    assert_true(init(key, iv, true));
    assert_true(update(NULL, NULL, SIZE));
    feed(plaintext);
    assert_int_equal(EVP_Cipher(context, NULL, NULL, 0), 0);
    assert_tag_is(tag);
    assert_true(final());
    assert_tag_is(tag);

    for (int genuine = 0; genuine <= 1; genuine++) {
        assert_true(init(key, iv, false) && control(EVP_CTRL_AEAD_SET_TAG, TAG, tag));
        feed(genuine ? ciphertext : plaintext);
        assert_int_equal(EVP_Cipher(context, NULL, NULL, 0), genuine ? 0 : -1);
        assert_int_equal(final(), genuine);
        assert_string_equal(test_take_errors(), "");
    }
    /* The verdict does not carry over to another tag. */
    assert_true(control(EVP_CTRL_AEAD_SET_TAG, TAG, plaintext));
    assert_false(final());
}

static void announce_record(uint8_t sequence, size_t size)
{
    uint8_t header[RECORD_HEADER_SIZE] = {0, 0, 0, 0, 0, 0, 0, sequence, 23, 3, 3};
    set_record_length(header, size);
    assert_true(control(EVP_CTRL_AEAD_TLS1_AAD, sizeof header, header));
}

/* RFC 7905, with the record's end at an inaccessible page. */
static void a_forged_record_is_wiped(void **state)
{
    (void)state;
    uint8_t header[RECORD_HEADER_SIZE] = {0, 0, 0, 0, 0, 0, 0, 7, 23, 3, 3};
    uint8_t nonce[IV];
    uint8_t genuine[SIZE + TAG];
    set_record_length(header, SIZE);
    memcpy(nonce, iv, IV);
    nonce[IV - 1] ^= 7;
    seal_with_default(&(aead_input){key, nonce, IV, header, sizeof header, plaintext, SIZE},
                      genuine, genuine + SIZE);
    test_guarded memory = test_guarded_new(sizeof genuine);
    uint8_t *record = memory.end - sizeof genuine;

    /* The sequence number counts even if the iv is set after it. */
    assert_true(init(key, NULL, true));
    announce_record(7, SIZE);
    assert_true(control(EVP_CTRL_AEAD_SET_IV_FIXED, IV, iv));
    memcpy(record, plaintext, SIZE);
    assert_refused(update(record, record, SIZE), "a record of 716 bytes with its tag, but it has");
    assert_true(update(record, record, sizeof genuine));
    assert_memory_equal(record, genuine, sizeof genuine);
    assert_refused(update(record, record, sizeof genuine), "the iv is used up");

    assert_true(init(NULL, NULL, false));
    for (size_t wrong = 0; wrong < sizeof genuine; wrong++) {
        uint8_t *to = wrong % 2 != 0 ? record : out;
        memcpy(record, genuine, sizeof genuine);
        record[wrong] ^= 1;
        announce_record(7, sizeof genuine);
        assert_false(update(to, record, sizeof genuine));
        assert_same_bytes(to, zeros, SIZE);
        assert_string_equal(test_take_errors(), "");
    }
    assert_refused(final(), "tag not set");

    memcpy(record, genuine, sizeof genuine);
    announce_record(7, sizeof genuine);
    assert_true(update(record, record, sizeof genuine));
    assert_int_equal(length, SIZE);
    assert_memory_equal(record, plaintext, SIZE);
    assert_true(final());
    test_guarded_free(memory);
}

static const OSSL_DISPATCH *find_function(const OSSL_DISPATCH *functions, int id)
{
    while (functions->function_id != id) {
        assert_int_not_equal(functions->function_id, 0);
        functions++;
    }
    return functions;
}

/* EVP's lengths are ints, and it picks the sizes itself, so these go to the provider's table. */
static void sizes_that_evp_cannot_pass(void **state)
{
    (void)state;
    const OSSL_PROVIDER *provider = EVP_CIPHER_get0_provider(EVP_CIPHER_CTX_get0_cipher(context));
    int no_cache = 0;
    const OSSL_DISPATCH *table =
        OSSL_PROVIDER_query_operation(provider, OSSL_OP_CIPHER, &no_cache)->implementation;
    OSSL_FUNC_cipher_encrypt_init_fn *raw_init =
        OSSL_FUNC_cipher_encrypt_init(find_function(table, OSSL_FUNC_CIPHER_ENCRYPT_INIT));
    OSSL_FUNC_cipher_update_fn *raw_update =
        OSSL_FUNC_cipher_update(find_function(table, OSSL_FUNC_CIPHER_UPDATE));
    void *raw = OSSL_FUNC_cipher_newctx(find_function(table, OSSL_FUNC_CIPHER_NEWCTX))(
        OSSL_PROVIDER_get0_provider_ctx(provider));

    size_t written = 0;
    assert_refused(raw_init(raw, key, KEY - 1, iv, IV, NULL), "a key of 32 bytes, not 31");
    assert_refused(raw_init(raw, key, KEY, zeros, 16, NULL), "an iv of 12 bytes, not 16");
    assert_true(raw_init(raw, key, KEY, iv, IV, NULL));
    assert_refused(raw_update(raw, out, &written, 9, plaintext, 10), "needs 10 bytes, not 9");
    assert_true(raw_update(raw, out, &written, 10, plaintext, 10));
    assert_memory_equal(out, ciphertext, 10);
    if (SIZE_MAX > POLYMAC_AEAD_MAX_TEXT_SIZE) {
        size_t size = (size_t)(POLYMAC_AEAD_MAX_TEXT_SIZE - 9);
        assert_refused(raw_update(raw, out, &written, size, out, size),
                       "at most 274877906880 bytes");
        assert_refused(OSSL_FUNC_cipher_final(find_function(table, OSSL_FUNC_CIPHER_FINAL))(
                           raw, out, &written, 0),
                       "message too long");
    }
    OSSL_FUNC_cipher_freectx(find_function(table, OSSL_FUNC_CIPHER_FREECTX))(raw);
}

static void the_option_replace_decides_who_answers(void **state)
{
    (void)state;
    for (int replace = 0; replace <= 1; replace++) {
        OSSL_LIB_CTX *site = test_module_load_with(replace ? "replace = yes" : "replace = no");
        EVP_CIPHER *cipher = EVP_CIPHER_fetch(site, SN_chacha20_poly1305, "?provider=polymac");
        assert_string_equal(OSSL_PROVIDER_get0_name(EVP_CIPHER_get0_provider(cipher)),
                            replace ? "polymac" : "default");
        EVP_CIPHER_free(cipher);
        OSSL_LIB_CTX_free(site);
    }
}

#define RULE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {ON_EACH_BACKEND(known_answers),
                                       ON_EACH_BACKEND(wycheproof),
                                       RULE(nothing_runs_without_a_key),
                                       RULE(the_iv_starts_as_zeros),
                                       RULE(wrong_sizes_are_named),
                                       RULE(a_nonce_seals_one_message),
                                       RULE(a_change_of_direction_abandons_the_message),
                                       RULE(a_tag_must_exist),
                                       RULE(late_aad_is_refused),
                                       RULE(a_second_final_changes_nothing),
                                       RULE(a_forged_record_is_wiped),
                                       RULE(sizes_that_evp_cannot_pass),
                                       cmocka_unit_test(the_option_replace_decides_who_answers)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
