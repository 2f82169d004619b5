/* Random calls on each cipher, against the default provider's where it has one. */
#define _GNU_SOURCE /* strcasestr */

#include "answers/ciphers/each.h"
#include "answers/ciphers/sequences.h"
#include "support/random.h"

#include <openssl/core_names.h>

enum {
    TAG = POLYMAC_AEAD_TAG_SIZE,
    SWEEP = 1100,
    LONGEST = 40000,
    SESSIONS = 1000 /* for each family: the three sizes of AES share them */
};

static OSSL_LIB_CTX *library;
static test_random dice;

static size_t below(size_t bound)
{
    return test_random_below(&dice, bound);
}

static void fill(void *out, size_t size)
{
    test_random_fill(&dice, out, size);
}

static void call_sequences(void **state)
{
    (void)state;
    size_t sessions = is_gcm(cipher) ? SESSIONS / 3 : SESSIONS;
    memset(sequence_verdicts, 0, sizeof sequence_verdicts);
    for (size_t session = 0; session < sessions; session++) {
        compare_with_default(library, cipher, (sequence_dice){below, fill});
    }
    for (size_t kind = 0; kind < 2; kind++) {
        assert_true(sequence_verdicts[kind][false] > sessions / 4);
        assert_true(sequence_verdicts[kind][true] > sessions / 4);
    }
}

static void misuse_is_harmless(void **state)
{
    unsigned accepted = 0;
    (void)state;
    for (size_t session = 0; session < SESSIONS / 2; session++) {
        accepted += misuse_cipher(library, cipher, (sequence_dice){below, fill});
    }
    assert_true(accepted > SESSIONS / 10);
}

/* The default provider's GMAC fetches its cipher, here from one provider and then the other. */
static void gmac_runs_over_it(void **state)
{
    static char queries[2][20] = {"provider=polymac", "provider=default"};
    static uint8_t data[3000];
    (void)state;
    for (size_t round = 0; round < 100; round++) {
        uint8_t tags[2][TAG];
        size_t size = below(sizeof data);
        size_t nonce_size = round % 2 != 0 ? iv_size : 1 + below(POLYMAC_AEAD_MAX_IV_SIZE);
        fill(data, sizeof data);
        for (size_t side = 0; side < 2; side++) {
            OSSL_PARAM params[] = {
                OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_PROPERTIES, queries[side], 0),
                OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_CIPHER,
                                                 (char *)polymac_cipher_name(cipher), 0),
                OSSL_PARAM_construct_octet_string(OSSL_MAC_PARAM_IV, data + 1, nonce_size),
                OSSL_PARAM_END};
            EVP_MAC_CTX *mac = test_mac_new(library, "GMAC", "default");
            assert_true(EVP_MAC_init(mac, data + 2, key_size, params) &&
                        EVP_MAC_update(mac, data, size / 2));
            EVP_MAC_CTX *copy = EVP_MAC_CTX_dup(mac);
            assert_true(EVP_MAC_update(copy, data + size / 2, size - size / 2) &&
                        EVP_MAC_final(copy, tags[side], NULL, sizeof tags[side]));
            EVP_MAC_CTX_free(mac);
            EVP_MAC_CTX_free(copy);
        }
        assert_memory_equal(tags[0], tags[1], sizeof tags[0]);
    }
}

/* ---- AES-GCM-SIV, whose text is one update ---- */

static uint8_t key[POLYMAC_AEAD_MAX_KEY_SIZE], iv[POLYMAC_AEAD_IV_SIZE], aad[SWEEP];

/* What init gets, and how the rest is passed. */
typedef struct calls {
    const uint8_t *key;
    const uint8_t *iv;
    size_t aad_size;
    size_t aad_cut;
    bool by_step;
} calls;

static bool pass(EVP_CIPHER_CTX *context, const calls *how, uint8_t *out, const uint8_t *in,
                 size_t size)
{
    int written = 0;
    return how->by_step
               ? EVP_Cipher(context, out, in, (unsigned)size) == (int)size
               : EVP_CipherUpdate(context, out, &written, in, (int)size) && written == (int)size;
}

/* The tag follows the text. Returns whether the final passed. */
static bool run(EVP_CIPHER_CTX *context, bool is_ours, const calls *how, bool sealing,
                uint8_t *text, size_t size)
{
    int written = 0;
    assert_true(EVP_CipherInit_ex2(context, NULL, how->key, how->iv, sealing, NULL));
    /* OpenSSL's needs this to drop the last message's AAD. */
    assert_true(is_ours || EVP_CipherUpdate(context, NULL, &written, aad, 0));
    assert_true(sealing ||
                EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, TAG, text + size) > 0);
    for (size_t at = 0; at < how->aad_size; at += how->aad_cut) {
        size_t left = how->aad_size - at;
        assert_true(pass(context, how, NULL, aad + at, left < how->aad_cut ? left : how->aad_cut));
    }
    assert_true(pass(context, how, text, text, size));
    assert_true(!sealing ||
                EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, TAG, text + size) > 0);
    return EVP_CipherFinal_ex(context, text, &written);
}

static void compare(EVP_CIPHER_CTX *pair[2], const calls *how, size_t size)
{
    static uint8_t plaintext[LONGEST];
    static uint8_t texts[2][LONGEST + TAG];
    bool is_forged = below(4) == 0;
    size_t wrong = below(size + TAG);
    fill(aad, how->aad_size);
    fill(plaintext, size);
    for (size_t side = 0; side < 2; side++) {
        memcpy(texts[side], plaintext, size);
        assert_true(run(pair[side], side == 0, how, true, texts[side], size));
    }
    assert_same_bytes(texts[0], texts[1], size + TAG);
    for (size_t side = 0; side < 2; side++) {
        texts[side][wrong] ^= is_forged;
        assert_int_equal(run(pair[side], side == 0, how, false, texts[side], size), !is_forged);
        assert_true(is_forged || memcmp(texts[side], plaintext, size) == 0);
    }
}

static void whole_messages_of_every_length(void **state)
{
    EVP_CIPHER_CTX *pair[2] = {evp_ours(library, cipher), evp_theirs(library, cipher)};
    (void)state;
    for (size_t size = 0; size <= SWEEP + 10; size++) {
        fill(key, sizeof key);
        fill(iv, sizeof iv);
        calls how = {size == 0 || below(3) == 0 ? key : NULL, below(4) != 0 ? iv : NULL,
                     below(2) ? SWEEP - size % SWEEP : below(20), 1 + below(300), below(4) == 0};
        compare(pair, &how, size <= SWEEP ? size : below(LONGEST));
    }
    EVP_CIPHER_CTX_free(pair[0]);
    EVP_CIPHER_CTX_free(pair[1]);
}

/* ---- What is said of the algorithm ---- */

static void assert_lists_all(const OSSL_PARAM *ours, const OSSL_PARAM *theirs)
{
    for (; theirs != NULL && theirs->key != NULL; theirs++) {
        const OSSL_PARAM *found = OSSL_PARAM_locate_const(ours, theirs->key);
        assert_true(found != NULL && found->data_type == theirs->data_type);
    }
}

static void description(void **state)
{
    static int (*const queries[])(const EVP_CIPHER *) = {
        EVP_CIPHER_get_nid,        EVP_CIPHER_get_type,      EVP_CIPHER_get_mode,
        EVP_CIPHER_get_key_length, EVP_CIPHER_get_iv_length, EVP_CIPHER_get_block_size};
    (void)state;
    EVP_CIPHER_CTX *pair[2] = {evp_ours(library, cipher), evp_theirs(library, cipher)};
    const EVP_CIPHER *ours = EVP_CIPHER_CTX_get0_cipher(pair[0]);
    const EVP_CIPHER *theirs = EVP_CIPHER_CTX_get0_cipher(pair[1]);

    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        assert_int_equal(queries[i](ours), queries[i](theirs));
    }
    assert_int_equal(EVP_CIPHER_get_nid(ours) == NID_undef, is_siv(cipher));
    assert_int_equal(EVP_CIPHER_get_flags(ours), EVP_CIPHER_get_flags(theirs));
    assert_string_equal(EVP_CIPHER_get0_name(ours), EVP_CIPHER_get0_name(theirs));
    assert_lists_all(EVP_CIPHER_gettable_params(ours), EVP_CIPHER_gettable_params(theirs));
    assert_lists_all(EVP_CIPHER_gettable_ctx_params(ours), EVP_CIPHER_gettable_ctx_params(theirs));
    assert_lists_all(EVP_CIPHER_settable_ctx_params(ours), EVP_CIPHER_settable_ctx_params(theirs));

    ASN1_TYPE *encoded = ASN1_TYPE_new();
    assert_int_equal(EVP_CIPHER_param_to_asn1(pair[0], encoded),
                     EVP_CIPHER_param_to_asn1(pair[1], encoded));
    ASN1_TYPE_free(encoded);
    EVP_CIPHER_CTX_free(pair[0]);
    EVP_CIPHER_CTX_free(pair[1]);
}

/* Aliases are shared within a library context, so ours are read from the provider's own table. */
static void has_alias(const char *name, void *names)
{
    char wanted[64];
    (void)snprintf(wanted, sizeof wanted, ":%s:", name);
    assert_non_null(strcasestr(names, wanted));
}

static void names(void **state)
{
    (void)state;
    OSSL_LIB_CTX *stock = OSSL_LIB_CTX_new();
    EVP_CIPHER *theirs = EVP_CIPHER_fetch(stock, polymac_cipher_name(cipher), "provider=default");
    EVP_CIPHER_CTX *ours = evp_ours(library, cipher);
    char list[128];
    (void)snprintf(list, sizeof list, ":%s:", evp_row(ours)->algorithm_names);
    assert_true(EVP_CIPHER_names_do_all(theirs, has_alias, list));
    EVP_CIPHER_CTX_free(ours);
    EVP_CIPHER_free(theirs);
    OSSL_LIB_CTX_free(stock);
}

static bool is_standard(const polymac_cipher *candidate)
{
    return !is_xchacha(candidate) && (!is_siv(candidate) || OPENSSL_VERSION_PREREQ(3, 2));
}

static bool has_sequences(const polymac_cipher *candidate)
{
    return is_standard(candidate) && streams(candidate);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(description), cmocka_unit_test(names)};
    const struct CMUnitTest all[] = {cmocka_unit_test(misuse_is_harmless)};
    const struct CMUnitTest sequences[] = {cmocka_unit_test(call_sequences)};
    const struct CMUnitTest gcm[] = {cmocka_unit_test(gmac_runs_over_it)};
    const struct CMUnitTest siv[] = {cmocka_unit_test(whole_messages_of_every_length)};
    library = test_module_load(test_backend());
    dice = (test_random){test_backend()};
    int failed = RUN_FOR_EACH(is_any, all) || RUN_FOR_EACH(is_standard, tests) ||
                 RUN_FOR_EACH(has_sequences, sequences) || RUN_FOR_EACH(is_gcm, gcm) ||
                 (OPENSSL_VERSION_PREREQ(3, 2) && RUN_FOR_EACH(is_siv, siv));
    OSSL_LIB_CTX_free(library);
    return failed;
}
