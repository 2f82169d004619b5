/* What only the library has: sizes, null pointers, wiping, verify and the one-call functions. */
#define _POSIX_C_SOURCE 200809L /* unsetenv */

#include "answers/macs/subject.h"

#include <stdlib.h>
#include <string.h>

static const uint8_t message[] = "A message of more than two blocks, with a ragged end";

static polymac_status update(polymac_mac *mac)
{
    return polymac_mac_update(mac, message, sizeof message);
}

static mac_tag right_tag(subject *s)
{
    return subject_tag(s, POLYMAC_BACKEND_PORTABLE, message, sizeof message);
}

static void assert_right_tag(subject *s, polymac_mac *mac)
{
    mac_tag actual = subject_finish(s, mac);
    mac_tag expected = right_tag(s);
    assert_tag(s, actual.bytes, expected.bytes);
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
    assert_right_tag(s, &mac);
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
        assert_right_tag(s, &mac);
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
    assert_right_tag(s, &mac);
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

static polymac_status sign(const subject *s, const void *data, size_t size, mac_tag *tag)
{
    return polymac_sign(s->algorithm, s->key, s->key_size, s->iv_size != 0 ? s->iv : NULL,
                        s->iv_size, data, size, tag->bytes, s->tag_size);
}

static polymac_status verify(const subject *s, const void *data, size_t size, const mac_tag *tag)
{
    return polymac_verify(s->algorithm, s->key, s->key_size, s->iv_size != 0 ? s->iv : NULL,
                          s->iv_size, data, size, tag->bytes, s->tag_size);
}

static void assert_both(const subject *altered, polymac_status status)
{
    mac_tag tag = {{0}};
    assert_int_equal(sign(altered, message, sizeof message, &tag), status);
    assert_int_equal(verify(altered, message, sizeof message, &tag), status);
}

static void check_one_call(subject *s)
{
    mac_tag tag;
    polymac_mac mac;
    polymac_mac_init(&mac, s->algorithm, s->backend);
    s->keying = polymac_mac_keying(&mac);
    mac_tag expected = subject_tag(s, POLYMAC_BACKEND_PORTABLE, message, 0);
    assert_ok(sign(s, NULL, 0, &tag));
    assert_tag(s, tag.bytes, expected.bytes);
    assert_ok(verify(s, NULL, 0, &tag));

    static uint8_t longer[2200];
    test_random_fill(&s->random, longer, sizeof longer);
    for (size_t size = 0; size < sizeof longer; size += subject_is_drop_in(s) ? 1 : 701) {
        expected = subject_tag(s, POLYMAC_BACKEND_PORTABLE, longer, size);
        assert_ok(sign(s, longer, size, &tag));
        assert_ok(verify(s, longer, size, &expected));
        assert_tag(s, tag.bytes, expected.bytes);
    }

    expected = right_tag(s);
    assert_ok(sign(s, message, sizeof message, &tag));
    assert_tag(s, tag.bytes, expected.bytes);
    assert_ok(verify(s, message, sizeof message, &tag));
    assert_int_equal(verify(s, message, sizeof message - 1, &tag), POLYMAC_ERR_MISMATCH);
    assert_int_equal(sign(s, NULL, 1, &tag), POLYMAC_ERR_NULL);

    subject altered = *s;
    altered.tag_size--;
    assert_int_equal(sign(&altered, message, sizeof message, &tag), POLYMAC_ERR_BUFFER);
    assert_int_equal(verify(&altered, message, sizeof message, &tag), POLYMAC_ERR_TAG_SIZE);
    altered = *s;
    altered.iv_size = 17;
    assert_both(&altered, iv_verdict(s, 17));
    altered.iv_size = 0;
    if (subject_needs_new_iv(s)) {
        assert_both(&altered, POLYMAC_ERR_NO_IV);
    }
    altered.key_size--;
    assert_both(&altered, POLYMAC_ERR_KEY_SIZE);
    altered.algorithm = NULL;
    assert_both(&altered, POLYMAC_ERR_NULL);
}

static void check_prepared_key_errors(subject *s)
{
    polymac_key key;
    mac_tag tag = right_tag(s);
    const size_t size = sizeof message;
    assert_int_equal(polymac_key_init(&key, NULL, s->keying, s->key, s->key_size, s->backend),
                     POLYMAC_ERR_NULL);
    assert_int_equal(polymac_key_init(&key, s->algorithm, s->keying, s->key, 3, s->backend),
                     POLYMAC_ERR_KEY_SIZE);
    assert_int_equal(
        polymac_key_init(&key, s->algorithm, s->keying, s->key, s->key_size, s->backend),
        s->iv_size != 0 ? POLYMAC_OK : POLYMAC_ERR_ONE_TIME_KEY);
    if (s->iv_size != 0) {
        const struct {
            size_t iv_size;
            const void *message;
            uint64_t size;
            size_t tag_size;
            polymac_status status;
        } cases[] = {{17, message, size, s->tag_size, POLYMAC_ERR_IV_SIZE},
                     {0, message, size, s->tag_size,
                      subject_needs_new_iv(s) ? POLYMAC_ERR_NO_IV : POLYMAC_ERR_MISMATCH},
                     {s->iv_size, NULL, size, s->tag_size, POLYMAC_ERR_NULL},
                     {s->iv_size, message, size, s->tag_size - 1, POLYMAC_ERR_TAG_SIZE},
                     {s->iv_size, message, size - 1, s->tag_size, POLYMAC_ERR_MISMATCH},
                     {s->iv_size, message, (UINT64_C(1) << 48) + 1, s->tag_size,
                      SIZE_MAX > UINT32_MAX ? POLYMAC_ERR_TOO_LONG : POLYMAC_ERR_MISMATCH},
                     {s->iv_size, message, size, s->tag_size, POLYMAC_OK}};
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            assert_int_equal(polymac_key_verify(&key, s->iv, cases[i].iv_size, cases[i].message,
                                                (size_t)cases[i].size, tag.bytes,
                                                cases[i].tag_size),
                             cases[i].status);
        }
        assert_int_equal(
            polymac_key_sign(&key, s->iv, s->iv_size, NULL, 0, tag.bytes, s->tag_size - 1),
            POLYMAC_ERR_BUFFER);
    }
    polymac_key_wipe(&key);
    assert_int_equal(polymac_key_sign(&key, s->iv, s->iv_size, NULL, 0, tag.bytes, s->tag_size),
                     POLYMAC_ERR_NO_KEY);
}

#define FOR_EACH_KEYING(name)                                                                      \
    static void test_##name(void **state)                                                          \
    {                                                                                              \
        for_each_keying(state, check_##name);                                                      \
    }

FOR_EACH_KEYING(sizes)
FOR_EACH_KEYING(rejected_values)
FOR_EACH_KEYING(wipe)
FOR_EACH_KEYING(verify)
FOR_EACH_KEYING(every_iv_bit)
FOR_EACH_KEYING(prepared_key_errors)

static void test_one_call(void **state)
{
    for_each_algorithm(state, check_one_call);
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

static int point_at_best_backend(void **state)
{
    static polymac_backend best;
    best = polymac_backend_select(POLYMAC_BACKEND_AUTO);
    *state = &best;
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        subject_test(test_sizes),        subject_test(test_rejected_values),
        subject_test(test_wipe),         subject_test(test_verify),
        subject_test(test_every_iv_bit), subject_test(test_prepared_key_errors),
        subject_test(test_one_call),     subject_test(test_status_texts),
    };
    unsetenv("POLYMAC_BACKEND");
    return cmocka_run_group_tests(tests, point_at_best_backend, NULL) != 0;
}
