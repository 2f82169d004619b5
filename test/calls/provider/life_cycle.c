/*
 * The rules of "A context's life" in docs/keying.md, with their errors, for every algorithm and
 * keying. sequences.c covers the rules of order that need no more than a yes or a no.
 */
#include "calls/provider/subject.h"

#include "support/guard.h"

#include <openssl/err.h>

static const char *used_up(const subject *s)
{
    if (s->keying == POLYMAC_KEYING_ENCRYPTED) {
        return "call init to start the next";
    }
    return s->has_iv ? "the iv is used up" : "the one-time key is used up";
}

static tag altered(tag value, size_t bit)
{
    value.bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
    return value;
}

/* ---- Messages ---- */

static void message_needs_a_key_and_an_iv(const subject *s, EVP_MAC_CTX *context)
{
    assert_true(EVP_MAC_init(context, NULL, 0, NULL));
    assert_refused(EVP_MAC_update(context, message, 1), "no key set");
    assert_refused(final_and_discard(context), "no key set");
    assert_true(EVP_MAC_init(context, keys[0], s->key_size, NULL));
    if (s->needs_new_iv) {
        assert_refused(EVP_MAC_update(context, message, 0), "no iv set");
        assert_refused(final_and_discard(context), "hexiv");
        assert_true(set_iv(context, 0));
    }
    assert_final(context, tag_of(s, 0, s->needs_new_iv ? 0 : -1, 0));
}

static void final_uses_up_the_nonce(const subject *s, EVP_MAC_CTX *context)
{
    prepare(s, context, 0, 0);
    assert_final(context, tag_of(s, 0, 0, 0));
    assert_refused(final_and_discard(context), used_up(s));
    assert_refused(EVP_MAC_update(context, message, 1), used_up(s));
}

static void empty_iv_is_no_iv(const subject *s, EVP_MAC_CTX *context)
{
    if (s->keying == POLYMAC_KEYING_ENCRYPTED) {
        prepare(s, context, 0, 0);
        assert_true(SET(context, BYTES("iv", NULL, 0)));
        assert_final(context, tag_of(s, 0, -1, 0));
    }
}

static void reused_context_equals_a_fresh_one(const subject *s, EVP_MAC_CTX *context)
{
    static const size_t sizes[] = {MESSAGE_SIZE, 1, 700, 0, 16, MESSAGE_SIZE};
    prepare(s, context, 0, 0);
    for (int i = 0; i < (int)COUNT_OF(sizes); i++) {
        feed(context, 1300); /* abandoned */
        int key = s->has_iv ? 0 : i % 2;
        assert_true(s->has_iv ? set_iv(context, i % 2) : set_key(s, context, key));
        feed(context, sizes[i]);
        assert_final(context, tag_of(s, key, i % 2, sizes[i]));
        assert_true(s->has_iv ? set_iv(context, 0) : set_key(s, context, 0));
    }
}

static void long_message_fails_to_its_end(const subject *s, EVP_MAC_CTX *context)
{
    if (SIZE_MAX <= UINT32_MAX) {
        skip();
    }
    const uint64_t limit = UINT64_C(1) << 48;
    const size_t sizes[] = {(size_t)limit - 9, SIZE_MAX - 9, SIZE_MAX};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        prepare(s, context, 0, 0);
        feed(context, 10);
        assert_refused(EVP_MAC_update(context, message, sizes[i]), "at most 2^48 bytes");
        assert_refused(EVP_MAC_update(context, message, 1), "message too long");
        assert_refused(final_and_discard(context), "message too long");
    }
    prepare(s, context, 0, 0);
    assert_final(context, tag_of(s, 0, 0, 0));
}

static void misused_buffers_leave_the_message(const subject *s, EVP_MAC_CTX *context)
{
    prepare(s, context, 0, 0);
    feed(context, 100);
    assert_refused(EVP_MAC_update(context, NULL, 1), "null pointer");
    tag out;
    size_t size = 0;
    assert_refused(EVP_MAC_final(context, out.bytes, &size, s->tag_size - 1), "buffer too small");
    assert_true(EVP_MAC_final(context, NULL, &size, 0));
    assert_int_equal(size, s->tag_size);
    assert_final(context, tag_of(s, 0, 0, 100));
}

static void *at_end(test_guarded memory, const void *bytes, size_t size)
{
    return memcpy(memory.end - size, bytes, size);
}

static void buffers_are_neither_overrun_nor_kept(const subject *s, EVP_MAC_CTX *context)
{
    test_guarded memory = test_guarded_new(KEY_ROOM);
    tag expected = tag_of(s, 0, 0, MESSAGE_SIZE);
    assert_true(EVP_MAC_init(context, at_end(memory, keys[0], s->key_size), s->key_size, NULL));
    assert_true(!s->has_iv || SET(context, BYTES("iv", at_end(memory, ivs[0], IV_SIZE), IV_SIZE)));
    assert_true(SET(context, BYTES("tag", at_end(memory, &expected, s->tag_size), s->tag_size)));
    assert_true(EVP_MAC_update(context, at_end(memory, message, MESSAGE_SIZE), MESSAGE_SIZE));
    memset(memory.start, 0, (size_t)(memory.end - memory.start));
    assert_true(EVP_MAC_final(context, memory.end - s->tag_size, &(size_t){0}, s->tag_size));
    assert_memory_equal(memory.end - s->tag_size, expected.bytes, s->tag_size);
    test_guarded_free(memory);
}

/* ---- Repeated nonces ---- */

/* By the iv alone, with the key passed again, and with another key in between. */
static void second_tag_under_an_iv_is_refused(const subject *s, EVP_MAC_CTX *context)
{
    if (!s->has_iv) {
        assert_refused(set_iv(context, 0), "takes no iv");
        return;
    }
    const OSSL_PARAM *iv = PARAMS(BYTES("iv", ivs[0], IV_SIZE));
    prepare(s, context, 0, 0);
    assert_final(context, tag_of(s, 0, 0, 0));
    for (int way = 0; way < 3; way++) {
        assert_true(way < 2 || set_key(s, context, 1));
        assert_true(EVP_MAC_init(context, way == 0 ? NULL : keys[0], s->key_size, iv));
        feed(context, 1);
        if (s->needs_new_iv) {
            assert_refused(final_and_discard(context), "the iv repeats");
        } else {
            assert_final(context, tag_of(s, 0, 0, 1));
        }
    }

    /* The same message, a check, and another key may all have that iv. */
    assert_true(set_iv(context, 0));
    assert_final(context, tag_of(s, 0, 0, 0));
    assert_true(set_iv(context, 0) && set_tag(s, context, tag_of(s, 0, 0, 1)));
    feed(context, 1);
    assert_final(context, tag_of(s, 0, 0, 1));
    prepare(s, context, 1, 0);
    assert_final(context, tag_of(s, 1, 0, 0));
}

static void duplicate_is_independent(const subject *s, EVP_MAC_CTX *context)
{
    static const size_t cuts[] = {0, 7, 1300};
    for (size_t i = 0; i < COUNT_OF(cuts); i++) {
        prepare(s, context, 0, 0);
        feed(context, cuts[i]);
        EVP_MAC_CTX *copy = EVP_MAC_CTX_dup(context);
        assert_non_null(copy);
        assert_final(context, tag_of(s, 0, 0, cuts[i]));
        prepare(s, context, 1, 1);
        assert_true(EVP_MAC_update(copy, message + cuts[i], MESSAGE_SIZE - cuts[i]));
        assert_final(copy, tag_of(s, 0, 0, MESSAGE_SIZE));
        EVP_MAC_CTX_free(copy);
        assert_final(context, tag_of(s, 1, 1, 0));
    }
}

/* ---- Verifying ---- */

static void every_bit_of_a_tag_is_checked(const subject *s, EVP_MAC_CTX *context)
{
    tag right = tag_of(s, 0, 0, 40);
    for (size_t bit = 0; bit < 8 * s->tag_size; bit++) {
        prepare(s, context, 0, 0);
        feed(context, 40);
        assert_true(set_tag(s, context, altered(right, bit)));
        assert_refused(final_and_discard(context), "tag mismatch");
        assert_refused(final_and_discard(context), used_up(s));
    }
    prepare(s, context, 0, 0);
    feed(context, 40);
    assert_true(set_tag(s, context, right));
    assert_final(context, right);
    assert_refused(final_and_discard(context), used_up(s));
}

static void verifier_never_signs(const subject *s, EVP_MAC_CTX *context)
{
    for (size_t wrong = 0; wrong < 2 && s->has_iv; wrong++) {
        tag right = tag_of(s, 0, 0, 0);
        prepare(s, context, 0, 0);
        assert_true(set_tag(s, context, wrong ? altered(right, 0) : right));
        assert_int_equal(final_and_discard(context), !wrong);
        ERR_clear_error();
        for (int retry = 0; retry < 3; retry++) {
            assert_true(set_iv(context, retry % 2) && EVP_MAC_init(context, NULL, 0, NULL));
            assert_refused(final_and_discard(context), "set 'tag' for each message");
        }
        assert_true(set_iv(context, 0) && set_tag(s, context, right));
        assert_final(context, right);
        prepare(s, context, 0, 1);
        assert_final(context, tag_of(s, 0, 1, 0));
    }
}

static void failed_call_with_a_tag_fails_final(const subject *s, EVP_MAC_CTX *context)
{
    tag right = tag_of(s, 0, 0, 0);
    OSSL_PARAM good = BYTES("tag", right.bytes, s->tag_size);
    OSSL_PARAM *calls[] = {PARAMS(BYTES("tag", right.bytes, s->tag_size - 1)),
                           PARAMS(BYTES("tag", message, s->tag_size + 1)),
                           PARAMS(BYTES("tag", NULL, 0)),
                           PARAMS(BYTES("tag", NULL, s->tag_size)),
                           PARAMS(TEXT("tag", "0123456789abcdef")),
                           PARAMS(good, good),
                           PARAMS(good, BYTES("key", keys[0], 3)),
                           PARAMS(BYTES("iv", ivs[0], 40), good),
                           PARAMS(TEXT("keying", "none"), good)};
    for (size_t i = 0; i <= COUNT_OF(calls); i++) {
        prepare(s, context, 0, 0);
        assert_true(SET(context, good));
        assert_refused(i < COUNT_OF(calls) ? EVP_MAC_CTX_set_params(context, calls[i])
                                           : EVP_MAC_init(context, keys[0], 3, PARAMS(good)),
                       ": ");
        assert_refused(final_and_discard(context), "the tag to check was rejected");
    }
    prepare(s, context, 0, 0);
    assert_final(context, right);
}

static void check_survives(const subject *s, EVP_MAC_CTX *context, const char *failure)
{
    subject other = with_other_keying(s);
    assert_refused(final_and_discard(context), "no key set");
    prepare(s, context, 0, 0);
    assert_true(EVP_MAC_init(context, NULL, 0, NULL));
    assert_true(other.keying_name == NULL || SET(context, TEXT("keying", other.keying_name)));
    prepare(&other, context, 1, 1);
    tag out;
    assert_refused(EVP_MAC_final(context, out.bytes, &(size_t){0}, 1), "buffer too small");
    assert_true(EVP_MAC_final(context, NULL, &(size_t){0}, 0));

    EVP_MAC_CTX *copy = EVP_MAC_CTX_dup(context);
    assert_refused(final_and_discard(copy), failure);
    EVP_MAC_CTX_free(copy);
    assert_true(set_tag(s, context, tag_of(&other, 1, 1, 0)));
    assert_final(context, tag_of(&other, 1, 1, 0));
}

static void tag_survives_until_a_final(const subject *s, EVP_MAC_CTX *context)
{
    assert_true(set_tag(s, context, (tag){{1}}));
    check_survives(s, context, "tag mismatch");
}

static void rejection_survives_until_a_final(const subject *s, EVP_MAC_CTX *context)
{
    assert_refused(SET(context, BYTES("tag", message, 3)), "invalid tag length");
    check_survives(s, context, "the tag to check was rejected");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RULE(message_needs_a_key_and_an_iv),
        RULE(final_uses_up_the_nonce),
        RULE(empty_iv_is_no_iv),
        RULE(reused_context_equals_a_fresh_one),
        RULE(long_message_fails_to_its_end),
        RULE(misused_buffers_leave_the_message),
        RULE(buffers_are_neither_overrun_nor_kept),
        RULE(second_tag_under_an_iv_is_refused),
        RULE(duplicate_is_independent),
        RULE(every_bit_of_a_tag_is_checked),
        RULE(verifier_never_signs),
        RULE(failed_call_with_a_tag_fails_final),
        RULE(tag_survives_until_a_final),
        RULE(rejection_survives_until_a_final),
    };
    return cmocka_run_group_tests(tests, subjects_set_up, subjects_tear_down);
}
