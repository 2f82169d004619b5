/* Lengths just over the limits, and ivs that differ by a bit or have a byte too many. */
#include "answers/ciphers/evp.h"
#include "calls/faults/session.h"
#include "support/guard.h"

#include <openssl/err.h>

enum {
    TAG = POLYMAC_AEAD_TAG_SIZE
};

/* "At once" means that no byte is touched: these point at an inaccessible page. */
static uint8_t *untouchable;

static void a_long_message_is_refused_unread(const subject *s, EVP_MAC_CTX *context)
{
    const uint64_t size = (UINT64_C(1) << 48) + 1;
    if (size > SIZE_MAX) {
        skip();
    }
    prepare(s, context, 0, 0);
    assert_refused(EVP_MAC_update(context, untouchable, (size_t)size), "message too long");
    assert_refused(final_and_discard(context), "message too long");
}

static void a_long_text_is_refused_unread(void **state)
{
    (void)state;
    const uint64_t size = POLYMAC_AEAD_MAX_TEXT_SIZE + 1;
    if (size > SIZE_MAX) {
        skip();
    }
    assert_int_equal(polymac_seal(keys[0], POLYMAC_AEAD_KEY_SIZE, ivs[0], IV_SIZE, NULL, 0,
                                  untouchable, (size_t)size, untouchable, untouchable, TAG),
                     POLYMAC_ERR_TOO_LONG);
    assert_int_equal(polymac_open(keys[0], POLYMAC_AEAD_KEY_SIZE, ivs[0], IV_SIZE, NULL, 0,
                                  untouchable, (size_t)size, untouchable, message, TAG),
                     POLYMAC_ERR_TOO_LONG);
}

static bool seal(const uint8_t *iv, size_t iv_size, tag *text_and_tag)
{
    EVP_CIPHER_CTX *context = evp_new(library, "polymac", true);
    aead_input input = {keys[0], iv, iv_size, message, 0, message, TAG};
    bool ok = evp_run(context, true, &input, text_and_tag->bytes, text_and_tag->bytes + TAG);
    EVP_CIPHER_CTX_free(context);
    return ok;
}

static void the_cipher_takes_one_iv_size(void **state)
{
    (void)state;
    for (size_t size = 0; size <= sizeof ivs[0]; size++) {
        tag out;
        assert_int_equal(seal(ivs[0], size, &out), size == IV_SIZE);
        ERR_clear_error();
    }
}

static void every_bit_of_the_ciphers_iv_matters(void **state)
{
    (void)state;
    tag original;
    assert_true(seal(ivs[0], IV_SIZE, &original));
    for (size_t bit = 0; bit < 8 * IV_SIZE; bit++) {
        uint8_t iv[IV_SIZE];
        tag changed;
        memcpy(iv, ivs[0], IV_SIZE);
        iv[bit / 8] ^= (uint8_t)(1U << bit % 8);
        assert_true(seal(iv, IV_SIZE, &changed));
        assert_memory_not_equal(changed.bytes, original.bytes, TAG);
        assert_memory_not_equal(changed.bytes + TAG, original.bytes + TAG, TAG);
    }
}

int main(int argc, char **argv)
{
    suite_begin(argc, argv);
    untouchable = test_guarded_new(1).end;
    const struct CMUnitTest tests[] = {RULE(a_long_message_is_refused_unread),
                                       cmocka_unit_test(a_long_text_is_refused_unread),
                                       cmocka_unit_test(the_cipher_takes_one_iv_size),
                                       cmocka_unit_test(every_bit_of_the_ciphers_iv_matters)};
    return cmocka_run_group_tests(tests, subjects_set_up, subjects_tear_down);
}
