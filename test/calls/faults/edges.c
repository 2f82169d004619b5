/* Lengths just over the limits, and ivs that differ by a bit. */
#include "answers/ciphers/evp.h"
#include "calls/faults/session.h"
#include "support/guard.h"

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

static void seal(EVP_CIPHER_CTX *context, const aead_input *input, tag *text_and_tag)
{
    assert_true(evp_run(context, true, input, text_and_tag->bytes, text_and_tag->bytes + TAG));
}

static void flip_each_bit(const polymac_cipher *cipher, size_t iv_size)
{
    uint8_t iv[POLYMAC_AEAD_MAX_IV_SIZE];
    const aead_input input = {cipher,  keys[0], memcpy(iv, message, iv_size), iv_size, message, 0,
                              message, TAG};
    EVP_CIPHER_CTX *context = evp_ours(library, cipher);
    tag original;
    seal(context, &input, &original);
    for (size_t bit = 0; bit < 8 * iv_size; bit++) {
        tag changed;
        iv[bit / 8] ^= (uint8_t)(1U << bit % 8);
        seal(context, &input, &changed);
        iv[bit / 8] ^= (uint8_t)(1U << bit % 8);
        assert_memory_not_equal(changed.bytes, original.bytes, TAG);
        assert_memory_not_equal(changed.bytes + TAG, original.bytes + TAG, TAG);
    }
    EVP_CIPHER_CTX_free(context);
}

static void every_bit_of_a_ciphers_iv_matters(void **state)
{
    static const size_t sizes[] = {1, 12, 13, 24, POLYMAC_AEAD_MAX_IV_SIZE};
    (void)state;
    for (size_t i = 0; i < cipher_count(); i++) {
        for (size_t j = 0; j < COUNT_OF(sizes); j++) {
            if (polymac_cipher_check_iv_size(polymac_cipher_at(i), sizes[j]) == POLYMAC_OK) {
                flip_each_bit(polymac_cipher_at(i), sizes[j]);
            }
        }
    }
}

int main(int argc, char **argv)
{
    suite_begin(argc, argv);
    untouchable = test_guarded_new(1).end;
    const struct CMUnitTest tests[] = {RULE(a_long_message_is_refused_unread),
                                       cmocka_unit_test(every_bit_of_a_ciphers_iv_matters)};
    return cmocka_run_group_tests(tests, subjects_set_up, subjects_tear_down);
}
