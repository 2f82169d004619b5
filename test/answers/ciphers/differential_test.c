/*
 * Makes the same random calls on our cipher and on the default provider's, and compares every
 * result, length and buffer. The sequences keep to what OpenSSL's versions agree on; evp_test.c has
 * the cases where we had to choose.
 */
#include "answers/ciphers/backends.h"
#include "answers/ciphers/evp.h"
#include "support/random.h"

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <string.h>

enum {
    KEY = POLYMAC_AEAD_KEY_SIZE,
    IV = POLYMAC_AEAD_IV_SIZE,
    TAG = POLYMAC_AEAD_TAG_SIZE,
    LONGEST = 20000,
    SLACK = 2 * TAG, /* beyond the output, where a stray write would show */
    SESSIONS = 1000,
    ROUNDS = 8
};

static test_random dice;
static EVP_CIPHER_CTX *pair[2]; /* ours, theirs */
static EVP_CIPHER_CTX *peer;    /* the default provider's, to seal what the pair opens */
static uint8_t key[KEY], iv[IV];
static bool sealing;
static unsigned verdicts[2][2]; /* of openings: [is a record][was accepted] */

static size_t below(size_t bound)
{
    return test_random_below(&dice, bound);
}

static size_t some_size(void)
{
    static const size_t scales[] = {2, 20, 70, 70, 600, 600, 2500, LONGEST};
    return below(scales[below(COUNT_OF(scales))]);
}

/* ---- One call on both ---- */

static int agreed_at(int line, int ours, int theirs)
{
    if (ours != theirs) {
        fail_msg("the call at line %d gave %d, and on the default provider %d; errors: %s", line,
                 ours, theirs, test_take_errors());
    }
    ERR_clear_error();
    return ours;
}

#define agreed(ours, theirs) agreed_at(__LINE__, ours, theirs)
#define BOTH(function, ...) agreed(function(pair[0], __VA_ARGS__), function(pair[1], __VA_ARGS__))

static int control(int type, size_t size, void *data)
{
    return BOTH(EVP_CIPHER_CTX_ctrl, type, (int)size, data);
}

static void init(const uint8_t *new_key, const uint8_t *new_iv, int direction)
{
    assert_true(below(2) ? BOTH(EVP_CipherInit_ex, NULL, NULL, new_key, new_iv, direction)
                         : BOTH(EVP_CipherInit_ex2, NULL, new_key, new_iv, direction, NULL));
}

/* Returns whether the call succeeded. */
static bool update(const uint8_t *data, size_t size, bool is_aad)
{
    static uint8_t buffers[2][LONGEST + TAG + SLACK];
    bool in_place = below(2);
    bool by_step = below(4) == 0 && size != 0;
    int results[2];
    int lengths[2] = {0, 0};
    for (size_t side = 0; side < 2; side++) {
        memset(buffers[side], 0xa5, size + SLACK);
        const uint8_t *in = in_place ? memcpy(buffers[side], data, size) : data;
        uint8_t *out = is_aad ? NULL : buffers[side];
        results[side] = by_step ? EVP_Cipher(pair[side], out, in, (unsigned)size)
                                : EVP_CipherUpdate(pair[side], out, &lengths[side], in, (int)size);
    }
    assert_int_equal(lengths[0], lengths[1]);
    assert_same_bytes(buffers[0], buffers[1], size + SLACK);
    return agreed(results[0], results[1]) >= (by_step ? 0 : 1);
}

static bool final(void)
{
    uint8_t unused[TAG];
    int lengths[2] = {-1, -1};
    int result = agreed(EVP_CipherFinal_ex(pair[0], unused, &lengths[0]),
                        EVP_CipherFinal_ex(pair[1], unused, &lengths[1]));
    assert_int_equal(lengths[0], lengths[1]);
    return result != 0;
}

static int get_tag(size_t size)
{
    uint8_t tags[2][TAG + SLACK] = {{0}};
    int result = agreed(EVP_CIPHER_CTX_ctrl(pair[0], EVP_CTRL_AEAD_GET_TAG, (int)size, tags[0]),
                        EVP_CIPHER_CTX_ctrl(pair[1], EVP_CTRL_AEAD_GET_TAG, (int)size, tags[1]));
    assert_memory_equal(tags[0], tags[1], sizeof tags[0]);
    return result;
}

static void compare_sizes(void)
{
    static const char *const names[] = {"keylen", "ivlen", "taglen", "tlsaadpad", "unknown"};
    const char *name = names[below(COUNT_OF(names))];
    size_t width = below(2) ? sizeof(uint64_t) : sizeof(uint32_t);
    unsigned type = below(2) ? OSSL_PARAM_INTEGER : OSSL_PARAM_UNSIGNED_INTEGER;
    uint64_t values[2] = {UINT64_MAX, UINT64_MAX};
    for (size_t side = 0; side < 2; side++) {
        OSSL_PARAM params[] = {OSSL_PARAM_DEFN(name, type, &values[side], width), OSSL_PARAM_END};
        assert_true(EVP_CIPHER_CTX_get_params(pair[side], params));
    }
    assert_int_equal(values[0], values[1]);
}

/* Early releases of OpenSSL 3.0 cannot copy their own context. */
static void go_on_with_duplicates(void)
{
    for (size_t side = 0; side < 2; side++) {
        EVP_CIPHER_CTX *copy = EVP_CIPHER_CTX_new();
        bool copied = EVP_CIPHER_CTX_copy(copy, pair[side]);
        assert_true(copied || side == 1);
        EVP_CIPHER_CTX_free(copied ? pair[side] : copy);
        pair[side] = copied ? copy : pair[side];
    }
}

static void set_size(const char *name, size_t value)
{
    OSSL_PARAM params[] = {OSSL_PARAM_size_t(name, &value), OSSL_PARAM_END};
    BOTH(EVP_CIPHER_CTX_set_params, params);
}

static void set_wrong_type(void)
{
    static const char *const names[] = {"keylen", "ivlen", "tag", "tlsaad", "tlsivfixed"};
    char text[] = "thirteen byte";
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_string(names[below(COUNT_OF(names))], text, 13),
                           OSSL_PARAM_END};
    assert_false(BOTH(EVP_CIPHER_CTX_set_params, params));
}

/* Calls that are harmless or refused, and so may come anywhere. */
static void interrupt(void)
{
    uint8_t junk[2 * TAG] = {0};
    switch (below(40)) {
    case 0:
    case 1:
    case 2:
        go_on_with_duplicates();
        break;
    case 3:
        init(NULL, NULL, below(2) ? -1 : sealing);
        break;
    case 4:
        compare_sizes();
        break;
    case 5:
        control(EVP_CTRL_AEAD_SET_IVLEN, IV + below(2) * (1 + below(20)), NULL);
        break;
    case 6:
        set_size(OSSL_CIPHER_PARAM_KEYLEN, 16 * below(4));
        break;
    case 7:
        set_size(below(2) ? OSSL_CIPHER_PARAM_TLS_VERSION : OSSL_CIPHER_PARAM_TLS_MAC_SIZE, 0);
        break;
    case 8:
        BOTH(EVP_CIPHER_CTX_set_padding, 0);
        control(EVP_CTRL_AEAD_SET_MAC_KEY, TAG, junk);
        break;
    case 9:
        assert_false(control(EVP_CTRL_AEAD_SET_TAG, below(2) * (TAG + 1), junk) > 0);
        assert_false(get_tag(below(2) * (TAG + 1)) > 0);
        break;
    case 10:
        assert_false((sealing ? control(EVP_CTRL_AEAD_SET_TAG, TAG, junk) : get_tag(TAG)) > 0);
        break;
    case 11:
        assert_false(control(EVP_CTRL_AEAD_TLS1_AAD, 12 + 2 * below(2), junk) > 0);
        assert_false(control(EVP_CTRL_AEAD_SET_IV_FIXED, 4, junk) > 0);
        break;
    case 12:
        set_wrong_type();
        break;
    default:
        break;
    }
}

/* ---- Sequences ---- */

static void turn(void)
{
    sealing = below(2);
    init(NULL, NULL, sealing);
}

/* Passes the iv, and the key too if it is new, in each order that applications use. */
static void pass_key_and_iv(bool has_new_key)
{
    size_t order = has_new_key ? below(3) : 3;
    if (order == 0) {
        init(key, iv, sealing);
        return;
    }
    if (order == 1) {
        init(key, NULL, -1);
        interrupt();
    }
    init(NULL, iv, -1);
    if (order == 2) {
        interrupt();
        init(key, NULL, sealing);
    }
}

static bool draw_key_and_iv(bool is_first)
{
    bool has_new_key = is_first || below(3) == 0;
    if (has_new_key) {
        test_random_fill(&dice, key, KEY);
    }
    test_random_fill(&dice, iv, IV);
    return has_new_key;
}

static void feed(const uint8_t *data, size_t size, bool is_aad)
{
    for (size_t at = 0, cut = 0; at < size; at += cut) {
        cut = below(3) == 0 ? size : some_size();
        cut = cut < size - at ? cut : size - at;
        assert_true(update(data + at, cut, is_aad));
        if (below(20) == 0) {
            assert_true(update(data, 0, !is_aad));
        }
        interrupt();
    }
}

static void set_tag(uint8_t *tag, size_t size)
{
    OSSL_PARAM params[] = {OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, tag, size),
                           OSSL_PARAM_END};
    assert_true(below(2) ? control(EVP_CTRL_AEAD_SET_TAG, size, tag) > 0
                         : BOTH(EVP_CipherInit_ex2, NULL, NULL, NULL, -1, params));
}

static void maybe_flip_a_bit(uint8_t *bytes, size_t size)
{
    if (size != 0 && below(6) == 0) {
        bytes[below(size)] ^= (uint8_t)(1U << below(8));
    }
}

static void streamed_message(bool is_first)
{
    static uint8_t aad[LONGEST];
    static uint8_t text[LONGEST];
    uint8_t tag[TAG];
    turn();
    bool has_new_key = draw_key_and_iv(is_first);
    aead_input input = {key, iv, IV, aad, below(2) ? 13 : some_size(), text, some_size()};
    test_random_fill(&dice, aad, input.aad_size);
    test_random_fill(&dice, text, input.size);
    size_t tag_size = below(2) ? TAG : 1 + below(TAG);
    if (!sealing) {
        assert_true(evp_run(peer, true, &input, text, tag));
        maybe_flip_a_bit(aad, input.aad_size);
        maybe_flip_a_bit(text, input.size);
        maybe_flip_a_bit(tag, TAG);
    }

    /* When sealing, this only announces the size. */
    size_t moment = below(3);
    uint8_t *tag_to_set = sealing ? NULL : tag;
    if (moment == 0) {
        set_tag(tag_to_set, tag_size);
    }
    pass_key_and_iv(has_new_key);
    feed(aad, input.aad_size, true);
    if (moment == 1) {
        set_tag(tag_to_set, tag_size);
    }
    feed(text, input.size, false);
    if (below(8) == 0) {
        return; /* abandoned */
    }
    if (moment == 2 && !sealing) {
        set_tag(tag, tag_size);
    }
    bool accepted = final();
    interrupt();
    if (sealing) {
        assert_true(accepted && get_tag(tag_size) > 0);
    } else {
        verdicts[0][accepted]++;
    }
}

static void record(void)
{
    static uint8_t text[LONGEST + TAG];
    uint8_t header[RECORD_HEADER_SIZE];
    size_t size = some_size();
    test_random_fill(&dice, header, sizeof header);
    test_random_fill(&dice, text, size + TAG);
    set_record_length(header, size);
    if (!sealing) {
        assert_true(EVP_EncryptInit_ex2(peer, NULL, key, iv, NULL));
        assert_int_equal(EVP_CIPHER_CTX_ctrl(peer, EVP_CTRL_AEAD_TLS1_AAD, sizeof header, header),
                         TAG);
        assert_int_equal(EVP_Cipher(peer, text, text, (unsigned)size + TAG), size + TAG);
        maybe_flip_a_bit(header, sizeof header);
        maybe_flip_a_bit(text, size + TAG);
        set_record_length(header, below(TAG));
        assert_false(control(EVP_CTRL_AEAD_TLS1_AAD, sizeof header, header) > 0);
        set_record_length(header, size + TAG);
    }
    assert_int_equal(control(EVP_CTRL_AEAD_TLS1_AAD, sizeof header, header), TAG);
    interrupt();
    if (below(8) == 0) {
        assert_false(update(text, size + TAG - 1, false));
    }
    bool accepted = update(text, size + TAG, false);
    interrupt();
    if (sealing) {
        assert_true(accepted && get_tag(TAG) > 0);
    } else {
        verdicts[1][accepted]++;
    }
}

static void records(bool is_first)
{
    turn();
    pass_key_and_iv(draw_key_and_iv(is_first));
    for (size_t count = 1 + below(4); count != 0; count--) {
        if (below(4) == 0) {
            test_random_fill(&dice, iv, IV);
            assert_true(control(EVP_CTRL_AEAD_SET_IV_FIXED, IV, iv) > 0);
        }
        record();
    }
}

static void call_sequences(void **state)
{
    polymac_backend backend = backend_or_skip(state);
    OSSL_LIB_CTX *library = test_module_load(backend);
    peer = evp_new(library, "default", true);
    memset(verdicts, 0, sizeof verdicts);
    dice = (test_random){backend};
    for (size_t session = 0; session < SESSIONS; session++) {
        pair[0] = evp_new_on(library, backend);
        pair[1] = evp_new(library, "default", true);
        for (size_t round = 0; round < ROUNDS; round++) {
            (below(3) == 0 ? records : streamed_message)(round == 0);
        }
        EVP_CIPHER_CTX_free(pair[0]);
        EVP_CIPHER_CTX_free(pair[1]);
    }
    for (size_t kind = 0; kind < 2; kind++) {
        assert_true(verdicts[kind][false] > SESSIONS / 4 && verdicts[kind][true] > SESSIONS / 4);
    }
    EVP_CIPHER_CTX_free(peer);
    OSSL_LIB_CTX_free(library);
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
    OSSL_LIB_CTX *library = test_module_load(POLYMAC_BACKEND_AUTO);
    pair[0] = evp_new(library, "polymac", true);
    pair[1] = evp_new(library, "default", true);
    const EVP_CIPHER *ours = EVP_CIPHER_CTX_get0_cipher(pair[0]);
    const EVP_CIPHER *theirs = EVP_CIPHER_CTX_get0_cipher(pair[1]);

    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        assert_int_equal(queries[i](ours), queries[i](theirs));
    }
    assert_int_equal(EVP_CIPHER_get_nid(ours), NID_chacha20_poly1305);
    assert_int_equal(EVP_CIPHER_get_flags(ours), EVP_CIPHER_get_flags(theirs));
    assert_string_equal(EVP_CIPHER_get0_name(ours), EVP_CIPHER_get0_name(theirs));
    assert_lists_all(EVP_CIPHER_gettable_params(ours), EVP_CIPHER_gettable_params(theirs));
    assert_lists_all(EVP_CIPHER_gettable_ctx_params(ours), EVP_CIPHER_gettable_ctx_params(theirs));
    assert_lists_all(EVP_CIPHER_settable_ctx_params(ours), EVP_CIPHER_settable_ctx_params(theirs));

    ASN1_TYPE *encoded = ASN1_TYPE_new();
    BOTH(EVP_CIPHER_param_to_asn1, encoded);
    ASN1_TYPE_free(encoded);
    EVP_CIPHER_CTX_free(pair[0]);
    EVP_CIPHER_CTX_free(pair[1]);
    OSSL_LIB_CTX_free(library);
}

int main(void)
{
    const struct CMUnitTest tests[] = {ON_EACH_BACKEND(call_sequences),
                                       cmocka_unit_test(description)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
