/* What only the library has: sizes, null pointers, wiping, verify and the one-call functions. */
#define _GNU_SOURCE /* memmem */

#include "answers/macs/subject.h"

static const uint8_t message[] = "A message of more than two blocks, with a ragged end";

static polymac_status update(polymac_mac *mac)
{
    return polymac_mac_update(mac, message, sizeof message);
}

static mac_tag right_tag(subject *s)
{
    return subject_tag(s, message, sizeof message);
}

static void start_message(const subject *s, polymac_mac *mac)
{
    subject_start(s, mac, s->backend);
    assert_ok(update(mac));
}

static bool is_vmac(const subject *s)
{
    return strncmp(polymac_algorithm_name(s->algorithm), "VMAC", 4) == 0;
}

static bool is_gmac(const subject *s)
{
    return s->algorithm == polymac_algorithm_find("AES-GMAC");
}

static polymac_status iv_verdict(const subject *s, size_t size)
{
    if (s->keying == POLYMAC_KEYING_RAW || subject_is_drop_in(s)) {
        return POLYMAC_ERR_IV_REFUSED;
    }
    bool allowed = is_vmac(s) ? size >= 1 && size <= 16 : size == 12 || (size == 24 && !is_gmac(s));
    if (s->keying == POLYMAC_KEYING_ENCRYPTED) {
        allowed = size <= 15;
    }
    return allowed ? POLYMAC_OK : POLYMAC_ERR_IV_SIZE;
}

static void check_sizes(subject *s)
{
    static const uint8_t zeros[SUBJECT_MAX_KEY_SIZE + 16];
    size_t largest = polymac_algorithm_key_size(s->algorithm, s->keying);
    polymac_mac mac;
    subject_driver(s, &mac, s->backend);
    for (size_t size = 0; size <= sizeof zeros; size++) {
        s->length = size;
        bool allowed =
            size == largest || ((is_vmac(s) || is_gmac(s)) && (size == 16 || size == 24));
        polymac_status status = allowed ? POLYMAC_OK : POLYMAC_ERR_KEY_SIZE;
        assert_int_equal(polymac_mac_set_key(&mac, zeros, size), status);
        assert_int_equal(polymac_algorithm_check_key(s->algorithm, s->keying, zeros, size), status);
        status = iv_verdict(s, size);
        assert_int_equal(polymac_mac_set_iv(&mac, zeros, size), status);
        assert_int_equal(polymac_algorithm_check_iv(s->algorithm, s->keying, zeros, size), status);
    }
}

/* Only VMAC limits an iv's value: it is a number below 2^127. */
static void check_iv_range(subject *s)
{
    uint8_t iv[SUBJECT_MAX_IV_SIZE];
    memset(iv, 0xff, sizeof iv);
    for (size_t size = 0; size <= sizeof iv; size++) {
        for (iv[0] = 0x7f; iv[0] <= 0x80; iv[0]++) {
            bool is_high = is_vmac(s) && size == 16 && iv[0] == 0x80;
            assert_int_equal(polymac_algorithm_check_iv(s->algorithm, s->keying, iv, size),
                             is_high ? POLYMAC_ERR_IV_RANGE : iv_verdict(s, size));
        }
    }
}

static void check_rejected_values(subject *s)
{
    static const uint8_t high_iv[16] = {0x80};
    const polymac_keying unknown = (polymac_keying)(POLYMAC_KEYING_ENCRYPTED + 1);
    polymac_mac mac;
    start_message(s, &mac);
    assert_int_equal(polymac_mac_set_keying(&mac, unknown), POLYMAC_ERR_KEYING);
    assert_int_equal(polymac_algorithm_check_key(s->algorithm, unknown, s->key, s->key_size),
                     POLYMAC_ERR_KEYING);
    assert_int_equal(polymac_algorithm_check_iv(s->algorithm, unknown, s->iv, s->iv_size),
                     POLYMAC_ERR_KEYING);
    assert_int_equal(polymac_mac_set_key(&mac, s->key, s->key_size - 1), POLYMAC_ERR_KEY_SIZE);
    assert_int_equal(polymac_mac_set_key(&mac, s->key, SIZE_MAX), POLYMAC_ERR_KEY_SIZE);
    assert_int_equal(polymac_mac_set_key(&mac, NULL, s->key_size), POLYMAC_ERR_NULL);
    assert_int_equal(polymac_mac_set_iv(&mac, high_iv, sizeof high_iv),
                     is_vmac(s) ? POLYMAC_ERR_IV_RANGE : iv_verdict(s, sizeof high_iv));
    assert_int_equal(polymac_mac_set_iv(&mac, NULL, 12),
                     s->iv_size != 0 ? POLYMAC_ERR_NULL : POLYMAC_ERR_IV_REFUSED);
    assert_int_equal(polymac_mac_final(&mac, NULL, s->tag_size), POLYMAC_ERR_NULL);

    if (s->keying == POLYMAC_KEYING_DEFAULT) {
        assert_int_equal(polymac_mac_set_keying(&mac, POLYMAC_KEYING_RAW), POLYMAC_ERR_KEYING);
    }
    assert_ok(polymac_mac_set_keying(&mac, s->keying)); /* which changes nothing either */
    assert_int_equal(polymac_mac_keying(&mac), s->keying);
    assert_finishes(s, &mac, right_tag(s));
}

/* Under `encrypted`, nothing else forgets the iv. */
static void check_wipe(subject *s)
{
    polymac_mac mac;
    start_message(s, &mac);
    polymac_mac_wipe(&mac);
    assert_int_equal(update(&mac), POLYMAC_ERR_NO_KEY);
    if (s->keying == POLYMAC_KEYING_ENCRYPTED) {
        assert_ok(polymac_mac_set_keying(&mac, s->keying));
        assert_ok(polymac_mac_set_key(&mac, s->key, s->key_size));
        assert_ok(update(&mac));
        s->iv_size = 0;
        assert_finishes(s, &mac, right_tag(s));
    }
}

static bool holds(const polymac_mac *mac, const subject *s, const uint8_t *secret)
{
    return memmem(mac, s->state_size, secret, 8) != NULL;
}

/*
 * A first update may compute the tag at once. It must not outlive a message that goes on, is
 * abandoned or is rejected, and nor must a one-time key.
 */
static void check_remains(subject *s)
{
    const mac_tag tag = right_tag(s);
    const mac_tag wrong = {{0}};
    for (int ending = 0; ending < 3; ending++) {
        polymac_mac mac;
        start_message(s, &mac);
        if (ending == 0) {
            assert_ok(update(&mac));
            subject_finish(s, &mac);
        } else if (ending == 1 && s->iv_size != 0) {
            subject_set_nonce(s, &mac);
        } else {
            assert_int_equal(polymac_mac_verify(&mac, wrong.bytes, s->tag_size),
                             POLYMAC_ERR_MISMATCH);
        }
        assert_false(holds(&mac, s, tag.bytes));
        assert_false(s->iv_size == 0 &&
                     (holds(&mac, s, s->key) || holds(&mac, s, s->key + s->key_size - 8)));
    }
}

/* A tag that is rejected fails the next final. But a state that has verified may sign. */
static void check_verify(subject *s)
{
    mac_tag tag = right_tag(s);
    mac_tag room;
    polymac_mac mac;
    for (size_t is_null = 0; is_null < 2; is_null++) {
        start_message(s, &mac);
        assert_int_equal(is_null ? polymac_mac_expect(&mac, NULL, s->tag_size)
                                 : polymac_mac_verify(&mac, tag.bytes, s->tag_size - 1),
                         is_null ? POLYMAC_ERR_NULL : POLYMAC_ERR_TAG_SIZE);
        assert_int_equal(polymac_mac_final(&mac, room.bytes, sizeof room), POLYMAC_ERR_TAG_LOST);
    }
    subject_set_nonce(s, &mac);
    assert_ok(update(&mac));
    assert_ok(polymac_mac_verify(&mac, tag.bytes, s->tag_size));
    subject_set_nonce(s, &mac);
    assert_ok(update(&mac));
    assert_finishes(s, &mac, right_tag(s));
}

static void check_every_iv_bit(subject *s)
{
    for (size_t size = 1; size <= sizeof s->iv; size++) {
        s->iv_size = size;
        s->iv[0] &= 0x7f;
        if (iv_verdict(s, size) != POLYMAC_OK) {
            continue;
        }
        mac_tag first = right_tag(s);
        for (size_t bit = size == 16 ? 1 : 0; bit < 8 * size; bit++) {
            s->iv[bit / 8] ^= (uint8_t)(0x80 >> bit % 8);
            mac_tag second = right_tag(s);
            assert_true(memcmp(&first, &second, sizeof first) != 0);
            s->iv[bit / 8] ^= (uint8_t)(0x80 >> bit % 8);
        }
    }
}

/* ---- One call, under a prepared key or, if that is null, under the subject's ---- */

typedef struct call {
    size_t iv_size;
    const void *message;
    size_t size;
    size_t tag_size;
} call;

static polymac_status answer(const subject *s, const polymac_key *key, bool signs, call c,
                             mac_tag *tag)
{
#define REST c.iv_size != 0 ? s->iv : NULL, c.iv_size, c.message, c.size, tag->bytes, c.tag_size
    if (key != NULL) {
        return signs ? polymac_key_sign(key, REST) : polymac_key_verify(key, REST);
    }
    return signs ? polymac_sign(s->algorithm, s->key, s->key_size, REST)
                 : polymac_verify(s->algorithm, s->key, s->key_size, REST);
}

static void assert_answers(const subject *s, const polymac_key *key, call c, polymac_status status)
{
    mac_tag tag = {{0}};
    assert_int_equal(answer(s, key, true, c, &tag), status);
    assert_int_equal(answer(s, key, false, c, &tag), status);
}

static void check_calls(subject *s, const polymac_key *key)
{
    static uint8_t data[2200];
    const size_t iv_size = s->iv_size;
    const size_t tag_size = s->tag_size;
    mac_tag tag;
    test_random_fill(&s->random, data, sizeof data);
    for (size_t size = 0; size < sizeof data; size += subject_is_drop_in(s) ? 1 : 53 + 2 * size) {
        const call right = {iv_size, size != 0 ? data : NULL, size, tag_size};
        mac_tag expected = subject_tag(s, data, size);
        assert_ok(answer(s, key, true, right, &tag));
        assert_tag(s, tag.bytes, expected.bytes);
        assert_ok(answer(s, key, false, right, &tag));
        assert_int_equal(answer(s, key, false, (call){iv_size, data, size + 1, tag_size}, &tag),
                         POLYMAC_ERR_MISMATCH);
    }

    const call short_tag = {iv_size, data, 1, tag_size - 1};
    assert_int_equal(answer(s, key, true, short_tag, &tag), POLYMAC_ERR_BUFFER);
    assert_int_equal(answer(s, key, false, short_tag, &tag), POLYMAC_ERR_TAG_SIZE);
    assert_answers(s, key, (call){iv_size, NULL, 1, tag_size}, POLYMAC_ERR_NULL);
    assert_answers(s, key, (call){17, data, 1, tag_size}, iv_verdict(s, 17));
    const call no_iv = {0, data, s->length, tag_size};
    if (subject_needs_new_iv(s)) {
        assert_answers(s, key, no_iv, POLYMAC_ERR_NO_IV);
    } else if (iv_size != 0) {
        assert_int_equal(answer(s, key, false, no_iv, &tag), POLYMAC_ERR_MISMATCH);
    }
    const uint64_t too_long = (UINT64_C(1) << 48) + 1;
    if (too_long <= SIZE_MAX && !subject_is_drop_in(s)) {
        assert_answers(s, key, (call){iv_size, data, (size_t)too_long, tag_size},
                       POLYMAC_ERR_TOO_LONG);
    }
}

static void check_plain_key(subject *s)
{
    polymac_mac mac;
    polymac_mac_init(&mac, s->algorithm, s->backend);
    s->keying = polymac_mac_keying(&mac);
    check_calls(s, NULL);

    subject altered = *s;
    altered.key_size--;
    assert_answers(&altered, NULL, (call){0, message, 1, s->tag_size}, POLYMAC_ERR_KEY_SIZE);
    altered.algorithm = NULL;
    assert_answers(&altered, NULL, (call){0, message, 1, s->tag_size}, POLYMAC_ERR_NULL);
}

static void check_prepared_key(subject *s)
{
    polymac_key key;
    assert_int_equal(polymac_key_init(&key, NULL, s->keying, s->key, s->key_size, s->backend),
                     POLYMAC_ERR_NULL);
    assert_int_equal(polymac_key_init(&key, s->algorithm, s->keying, s->key, 3, s->backend),
                     POLYMAC_ERR_KEY_SIZE);
    assert_int_equal(
        polymac_key_init(&key, s->algorithm, s->keying, s->key, s->key_size, s->backend),
        s->iv_size != 0 ? POLYMAC_OK : POLYMAC_ERR_ONE_TIME_KEY);
    if (s->iv_size != 0) {
        check_calls(s, &key);
    }
    polymac_key_wipe(&key);
    assert_answers(s, &key, (call){s->iv_size, NULL, 0, s->tag_size}, POLYMAC_ERR_NO_KEY);
}

static void test_status_texts(void **state)
{
    (void)state;
    const unsigned unknown = 1000;
    for (unsigned i = POLYMAC_OK; i <= POLYMAC_ERR_ONE_TIME_KEY; i++) {
        const char *text = polymac_status_text((polymac_status)i);
        assert_string_not_equal(text, polymac_status_text((polymac_status)unknown));
        for (unsigned j = 0; j < i; j++) {
            assert_string_not_equal(text, polymac_status_text((polymac_status)j));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        EACH_KEYING(check_sizes),           EACH_KEYING(check_iv_range),
        EACH_KEYING(check_rejected_values), EACH_KEYING(check_wipe),
        EACH_KEYING(check_remains),         EACH_KEYING(check_verify),
        EACH_KEYING(check_every_iv_bit),    EACH_ALGORITHM(check_plain_key),
        EACH_KEYING(check_prepared_key),    cmocka_unit_test(test_status_texts)};
    unsetenv("POLYMAC_BACKEND");
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
