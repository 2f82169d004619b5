/*
 * Usage: test_life_cycle_library|test_life_cycle_evp [TEST_PATTERN]
 *
 * The rules of "A context's life" in docs/keying.md, with their errors, for every algorithm and
 * keying. Through EVP, POLY1305 has OpenSSL's rules instead, which calls/provider/drop_in.c checks.
 */
#include "answers/macs/subject.h"
#include "driver/chosen.h"

enum {
    SIZE = 53,
    LONG = 2500
};

static driver base;
static driver d; /* open, with only its keying set */
static uint8_t message[LONG];
static test_guarded fenced;

/* Through EVP, the error must also say why. */
static bool failed_with(int status, polymac_status expected)
{
    static const char *const words[][2] = {
        [POLYMAC_ERR_NULL] = {"null pointer", ""},
        [POLYMAC_ERR_IV_REFUSED] = {"takes no iv", ""},
        [POLYMAC_ERR_TAG_SIZE] = {"invalid tag length", ""},
        [POLYMAC_ERR_NO_KEY] = {"no key set", "hexkey"},
        [POLYMAC_ERR_NO_IV] = {"no iv set", "hexiv"},
        [POLYMAC_ERR_KEY_USED] = {"the one-time key is used up", ""},
        [POLYMAC_ERR_IV_USED] = {"the iv is used up", ""},
        [POLYMAC_ERR_IV_REPEATED] = {"the iv repeats", ""},
        [POLYMAC_ERR_TOO_LONG] = {"message too long", "at most 2^48 bytes"},
        [POLYMAC_ERR_BUFFER] = {"buffer too small", ""},
        [POLYMAC_ERR_MISMATCH] = {"tag mismatch", ""},
        [POLYMAC_ERR_TAG_LOST] = {"the tag to check was rejected", ""},
        [POLYMAC_ERR_ORDER] = {"call init to start the next", ""},
        [POLYMAC_ERR_NO_TAG] = {"set 'tag' for each message", ""}};
    bool holds = status == (int)expected;
    for (size_t i = 0; holds && d.front->is_evp && i < 2; i++) {
        holds = strstr(d.errors, words[expected][i]) != NULL;
    }
    if (!holds) {
        print_error("expected a failure %d, got %d %s\n", expected, status,
                    d.errors ? d.errors : "");
    }
    return holds;
}

#define assert_fails(call, status) assert_true(failed_with(call, status))

static int set_key(const subject *s)
{
    return d.front->init(&d, (test_bytes){s->key, s->key_size}, NO_BYTES);
}

static int set_iv(const subject *s)
{
    return d.front->init(&d, NO_BYTES, (test_bytes){s->iv, s->iv_size});
}

static int restart(void)
{
    return d.front->init(&d, NO_BYTES, NO_BYTES);
}

static int update(size_t size)
{
    return d.front->update(&d, message, size, NULL);
}

/* The key, the iv and the start of the message. */
static void begin(const subject *s, size_t size)
{
    driver_message m = subject_message(s, NULL, 0);
    assert_ok(driver_start(&d, &m));
    assert_true(size == 0 || update(size) == POLYMAC_OK);
}

/* It must write the whole tag and no more or, on failure, nothing. */
static int final_into(mac_tag *tag)
{
    uint8_t buffer[sizeof *tag + 16];
    int status = d.front->final(&d, driver_soil(buffer, sizeof buffer), sizeof buffer);
    size_t written = status == POLYMAC_OK ? driver_tag_size(&d) : 0;
    for (size_t i = written; i < sizeof buffer; i++) {
        assert_int_equal(buffer[i], 0xa5);
    }
    memcpy(tag->bytes, buffer, written);
    return status;
}

static int final(void)
{
    return final_into(&(mac_tag){{0}});
}

static mac_tag right_tag(subject *s, size_t size)
{
    return subject_tag(s, message, size);
}

static void assert_final(subject *s, size_t size)
{
    mac_tag actual = {{0}};
    assert_ok(final_into(&actual));
    mac_tag expected = right_tag(s, size);
    assert_tag(s, actual.bytes, expected.bytes);
}

static void expect(const subject *s, mac_tag tag)
{
    assert_ok(d.front->expect(&d, tag.bytes, s->tag_size));
}

static mac_tag altered(mac_tag tag, size_t bit)
{
    tag.bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
    return tag;
}

static void assert_used_up(const subject *s)
{
    polymac_status status = s->keying == POLYMAC_KEYING_ENCRYPTED ? POLYMAC_ERR_ORDER
                            : s->iv_size != 0                     ? POLYMAC_ERR_IV_USED
                                                                  : POLYMAC_ERR_KEY_USED;
    assert_fails(final(), status);
    assert_fails(update(1), status);
}

/* ---- Messages ---- */

static void message_needs_a_key_and_an_iv(subject *s)
{
    assert_ok(restart());
    assert_fails(update(1), POLYMAC_ERR_NO_KEY);
    assert_fails(final(), POLYMAC_ERR_NO_KEY);
    assert_ok(set_key(s));
    if (subject_needs_new_iv(s)) {
        assert_fails(update(0), POLYMAC_ERR_NO_IV);
        assert_fails(update(SIZE), POLYMAC_ERR_NO_IV);
        assert_fails(final(), POLYMAC_ERR_NO_IV);
    } else if (s->iv_size != 0) {
        subject plain = *s;
        plain.iv_size = 0;
        assert_final(&plain, 0);
    }
    if (s->iv_size != 0) {
        assert_ok(set_iv(s));
        subject_draw_key(s); /* the unused iv survives it */
        assert_ok(set_key(s));
    }
    assert_ok(restart());
    assert_ok(update(SIZE));
    assert_final(s, SIZE);
}

/* Under `encrypted`, as with HMAC, a restart is enough for the next message. */
static void a_message_uses_up_the_nonce(subject *s)
{
    for (size_t size = 0; size <= SIZE; size += SIZE) {
        subject_draw_nonce(s);
        begin(s, size);
        assert_final(s, size);
        assert_used_up(s);
    }
    begin(s, 0);
    assert_ok(update(0));
    if (subject_is_drop_in(s)) {
        assert_fails(restart(), POLYMAC_ERR_KEY_USED);
        assert_final(s, 0);
        return;
    }
    for (int round = 0; round < 2; round++) {
        assert_ok(restart());
        if (s->keying == POLYMAC_KEYING_ENCRYPTED) {
            assert_ok(update(SIZE));
            assert_final(s, SIZE);
        }
        assert_used_up(s);
    }
}

static void a_reused_context_equals_a_fresh_one(subject *s)
{
    static const size_t sizes[] = {LONG, 1, 700, 0, 16, LONG};
    begin(s, 0);
    for (size_t i = 0; i < 2 * COUNT_OF(sizes); i++) {
        subject_draw_nonce(s);
        assert_ok(s->iv_size != 0 ? set_iv(s) : set_key(s));
        assert_ok(update(i % 2 == 0 ? 1300 : sizes[i / 2])); /* every other one is abandoned */
        if (i % 2 != 0) {
            assert_final(s, sizes[i / 2]);
        }
    }
}

/* No byte is touched: the data is at an inaccessible page. */
static void a_long_message_is_refused_unread(subject *s)
{
    const uint64_t limit = UINT64_C(1) << 48;
    const uint64_t sizes[][2] = {
        {0, limit + 1}, {10, limit - 9}, {10, UINT64_MAX - 9}, {10, UINT64_MAX}};
    if (SIZE_MAX < limit) {
        subject_end();
        skip();
    }
    for (size_t i = 0; i < COUNT_OF(sizes) && !subject_is_drop_in(s); i++) {
        begin(s, (size_t)sizes[i][0]);
        assert_fails(d.front->update(&d, fenced.end, (size_t)sizes[i][1], NULL),
                     POLYMAC_ERR_TOO_LONG);
        assert_fails(update(1), POLYMAC_ERR_TOO_LONG);
        assert_fails(final(), POLYMAC_ERR_TOO_LONG);
    }
    assert_ok(s->iv_size != 0 ? set_iv(s) : set_key(s));
    assert_ok(update(SIZE));
    assert_final(s, SIZE);
}

static void misused_buffers_leave_the_message(subject *s)
{
    mac_tag tag;
    begin(s, SIZE);
    assert_fails(d.front->update(&d, NULL, 1, NULL), POLYMAC_ERR_NULL);
    assert_fails(d.front->final(&d, tag.bytes, s->tag_size - 1), POLYMAC_ERR_BUFFER);
    assert_ok(d.front->update(&d, NULL, 0, NULL));
    assert_final(s, SIZE);
}

static void buffers_are_neither_overrun_nor_kept(subject *s)
{
    mac_tag expected = right_tag(s, LONG);
    uint8_t *last = fenced.end - s->tag_size;
    driver_message m = subject_message(s, message, LONG);
    d.in = fenced;
    assert_ok(driver_start(&d, &m));
    assert_ok(d.front->expect(&d, memcpy(last, expected.bytes, s->tag_size), s->tag_size));
    assert_ok(driver_feed(&d, &m.text, NULL));
    memset(fenced.start, 0, (size_t)(fenced.end - fenced.start));
    assert_ok(d.front->final(&d, last, s->tag_size));
    assert_tag(s, last, expected.bytes);
}

static void a_duplicate_is_independent(subject *s)
{
    static const size_t cuts[] = {0, 7, 1300};
    for (size_t i = 0; i < COUNT_OF(cuts); i++) {
        subject_draw_nonce(s);
        begin(s, cuts[i]);
        void *copy = d.front->copy(&d, d.rooms[d.state == d.rooms[0]]);
        assert_final(s, cuts[i]);
        subject other = *s;
        subject_rekey(&other, s->keying);
        begin(&other, 0);
        driver original = d;
        d.state = copy;
        assert_ok(d.front->update(&d, message + cuts[i], LONG - cuts[i], NULL));
        assert_final(s, LONG);
        d.front->close(&d);
        d = original;
        assert_final(&other, 0);
    }
}

/* By the iv alone, with the key passed again, and with another key in between. */
static void a_second_tag_under_an_iv_is_refused(subject *s)
{
    if (s->iv_size == 0) {
        assert_fails(d.front->init(&d, NO_BYTES, (test_bytes){s->iv, 12}), POLYMAC_ERR_IV_REFUSED);
        return;
    }
    subject other = *s;
    subject_draw_key(&other);
    begin(s, 0);
    assert_final(s, 0);
    for (int way = 0; way < 3; way++) {
        assert_true(way < 2 || set_key(&other) == POLYMAC_OK);
        assert_true(way < 1 || set_key(s) == POLYMAC_OK);
        assert_ok(set_iv(s));
        assert_ok(update(1));
        if (subject_needs_new_iv(s)) {
            assert_fails(final(), POLYMAC_ERR_IV_REPEATED);
        } else {
            assert_final(s, 1);
        }
    }

    /* The same message, a check, and another key may all have that iv. */
    assert_ok(set_iv(s));
    assert_final(s, 0);
    assert_ok(set_iv(s));
    expect(s, right_tag(s, 1));
    assert_ok(update(1));
    assert_final(s, 1);
    begin(&other, 0);
    assert_final(&other, 0);
}

/* ---- Verifying ---- */

static void every_bit_of_a_tag_is_checked(subject *s)
{
    mac_tag right = right_tag(s, SIZE);
    for (size_t bit = 0; bit < 8 * s->tag_size; bit++) {
        begin(s, SIZE);
        expect(s, altered(right, bit));
        assert_fails(final(), POLYMAC_ERR_MISMATCH);
        assert_used_up(s);
    }
    begin(s, SIZE);
    expect(s, right);
    assert_final(s, SIZE);
    assert_used_up(s);
}

static void a_verifier_never_signs(subject *s)
{
    for (size_t wrong = 0; wrong < 2 && s->iv_size != 0; wrong++) {
        begin(s, 0);
        expect(s, wrong ? altered(right_tag(s, 0), 0) : right_tag(s, 0));
        assert_int_equal(final(), wrong ? POLYMAC_ERR_MISMATCH : POLYMAC_OK);
        for (int retry = 0; retry < 3; retry++) {
            assert_ok(set_iv(s));
            assert_ok(restart());
            assert_fails(final(), POLYMAC_ERR_NO_TAG);
            subject_draw_nonce(s);
        }
        assert_ok(set_iv(s));
        expect(s, right_tag(s, 0));
        assert_final(s, 0);
        subject_draw_nonce(s);
        begin(s, 0);
        assert_final(s, 0);
    }
}

/* So a verifier that ignores an error does not become a signer, whatever it does next. */
static void assert_check_survives(subject *s, polymac_status failure)
{
    mac_tag tag;
    assert_fails(final(), POLYMAC_ERR_NO_KEY);
    begin(s, 0);
    assert_ok(restart());
    if (s->keying != POLYMAC_KEYING_DEFAULT) {
        subject_rekey(s,
                      s->keying == POLYMAC_KEYING_RAW ? POLYMAC_KEYING_FIXED : POLYMAC_KEYING_RAW);
        assert_ok(d.front->set_keying(&d, s->keying));
        assert_fails(update(1), POLYMAC_ERR_NO_KEY);
    }
    begin(s, 0);
    assert_fails(d.front->final(&d, tag.bytes, 1), POLYMAC_ERR_BUFFER);

    void *original = d.state;
    d.state = d.front->copy(&d, d.rooms[1]);
    assert_fails(final(), failure);
    d.front->close(&d);
    d.state = original;
    assert_ok(update(SIZE));
    expect(s, right_tag(s, SIZE));
    assert_final(s, SIZE);
}

static void a_tag_survives_until_a_final(subject *s)
{
    expect(s, (mac_tag){{1}});
    assert_check_survives(s, POLYMAC_ERR_MISMATCH);
}

static void a_rejection_survives_until_a_final(subject *s)
{
    assert_fails(d.front->expect(&d, message, s->tag_size - 1), POLYMAC_ERR_TAG_SIZE);
    assert_check_survives(s, POLYMAC_ERR_TAG_LOST);
}

static void with_context(subject_check *rule, subject *s)
{
    d = base;
    d.algorithm = s->algorithm;
    d.keying = s->keying;
    if (driver_can_check(&d)) {
        assert_ok(d.front->open(&d));
        rule(s);
        d.front->close(&d);
    }
}

#define RULE(check) SUBJECT_TEST(#check, check, POLYMAC_KEYING_ENCRYPTED, with_context)

int main(int argc, char **argv)
{
    base = driver_chosen(test_backend());
    fenced = test_guarded_new(SUBJECT_MAX_KEY_SIZE);
    test_random_fill(&(test_random){2}, message, sizeof message);
    cmocka_set_test_filter(argc > 1 ? argv[1] : "*");
    const struct CMUnitTest tests[] = {
        RULE(message_needs_a_key_and_an_iv),       RULE(a_message_uses_up_the_nonce),
        RULE(a_reused_context_equals_a_fresh_one), RULE(a_long_message_is_refused_unread),
        RULE(misused_buffers_leave_the_message),   RULE(buffers_are_neither_overrun_nor_kept),
        RULE(a_duplicate_is_independent),          RULE(a_second_tag_under_an_iv_is_refused),
        RULE(every_bit_of_a_tag_is_checked),       RULE(a_verifier_never_signs),
        RULE(a_tag_survives_until_a_final),        RULE(a_rejection_survives_until_a_final),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
