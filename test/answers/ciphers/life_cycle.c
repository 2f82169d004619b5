/*
 * Usage: test_cipher_life_cycle_library|test_cipher_life_cycle_evp [TEST_PATTERN]
 *
 * The rules that the ciphers have through both fronts. Where EVP follows OpenSSL's instead,
 * aead_rules_test.c and evp_test.c have each front's own.
 */
#include "answers/ciphers/genuine.h"
#include "driver/chosen.h"

static driver_message m;
static driver d;

static int set_up(void **state)
{
    draw_genuine(state);
    m = (driver_message){
        {key, key_size}, {iv, iv_size}, .aad.bytes = {aad, AAD}, .text.bytes = {plaintext, SIZE}};
    d.cipher = cipher;
    d.checks = false;
    return d.front->open(&d);
}

static int tear_down(void **state)
{
    (void)state;
    d.front->close(&d);
    return 0;
}

static void assert_seals(test_bytes new_key, test_bytes new_iv)
{
    uint8_t computed[TAG];
    assert_ok(driver_run(&d, &(driver_message){new_key, new_iv, m.aad, m.text}, out, computed));
    assert_same_bytes(out, ciphertext, SIZE);
    assert_memory_equal(computed, tag, TAG);
}

static void assert_all_calls_answer(polymac_status status)
{
    assert_int_equal(d.front->add_aad(&d, aad, AAD), status);
    assert_int_equal(driver_finish(&d, &m.text, out, out), status);
    assert_int_equal(d.front->end(&d, plaintext, 0, out, out), status);
}

/* An unused iv survives a new key. */
static void nothing_runs_without_a_key(void **state)
{
    char words[64];
    (void)state;
    assert_ok(d.front->init(&d, NO_BYTES, m.iv));
    assert_all_calls_answer(POLYMAC_ERR_NO_KEY);
    (void)snprintf(words, sizeof words, "no key set: pass a key of %zu bytes", key_size);
    assert_true(!d.front->is_evp || strstr(d.errors, words) != NULL);
    assert_seals(m.key, NO_BYTES);
}

static void an_iv_abandons_the_message(void **state)
{
    (void)state;
    assert_ok(d.front->init(&d, m.key, (test_bytes){plaintext, iv_size}));
    assert_ok(d.front->add_aad(&d, aad, AAD));
    assert_true(!streams(cipher) || d.front->update(&d, plaintext, 7, out) == POLYMAC_OK);
    assert_seals(NO_BYTES, m.iv);
    assert_int_equal(d.front->add_aad(&d, aad, AAD), POLYMAC_ERR_IV_USED);
}

static void every_bit_of_an_iv_matters(void **state)
{
    static const size_t sizes[] = {1, 12, 13, 24, POLYMAC_AEAD_MAX_IV_SIZE};
    (void)state;
    m.text.bytes.size = TAG;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        m.iv.size = sizes[i];
        if (polymac_cipher_check_iv_size(cipher, m.iv.size) != POLYMAC_OK) {
            continue;
        }
        uint8_t original[2][TAG];
        assert_ok(driver_run(&d, &m, original[0], original[1]));
        for (size_t bit = 0; bit < 8 * m.iv.size; bit++) {
            iv[bit / 8] ^= (uint8_t)(1U << bit % 8);
            assert_ok(driver_run(&d, &m, out, out + TAG));
            iv[bit / 8] ^= (uint8_t)(1U << bit % 8);
            assert_memory_not_equal(out, original[0], TAG);
            assert_memory_not_equal(out + TAG, original[1], TAG);
        }
    }
}

/* Where the text is whole, none of a forgery is left. */
static void no_forgery_opens(void **state)
{
    const struct {
        uint8_t *bytes;
        size_t size;
    } inputs[] = {{key, key_size}, {iv, iv_size}, {aad, AAD}, {ciphertext, SIZE}, {tag, TAG}};
    (void)state;
    d.checks = true;
    m.text.bytes.data = ciphertext;
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        for (size_t bit = 0; bit < 8 * inputs[i].size; bit += inputs[i].size == SIZE ? 61 : 1) {
            memset(out, 1, SIZE);
            inputs[i].bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
            int status = (d.front->is_evp ? driver_run : d.front->at_once)(&d, &m, out, tag);
            inputs[i].bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
            assert_int_equal(status, POLYMAC_ERR_MISMATCH);
            assert_true((d.front->is_evp && streams(cipher)) || memcmp(out, zeros, SIZE) == 0);
        }
    }
    assert_ok(driver_run(&d, &m, out, tag));
}

#define RULE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(int argc, char **argv)
{
    d = driver_chosen(test_backend());
    cmocka_set_test_filter(argc > 1 ? argv[1] : "*");
    const struct CMUnitTest rules[] = {RULE(nothing_runs_without_a_key),
                                       RULE(an_iv_abandons_the_message),
                                       RULE(every_bit_of_an_iv_matters), RULE(no_forgery_opens)};
    return RUN_FOR_EACH(is_any, rules);
}
