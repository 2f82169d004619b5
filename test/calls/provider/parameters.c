/* Parameters of every algorithm and keying: their order, their values, and malformed ones. */
#include "calls/provider/subject.h"

static OSSL_PARAM keying_of(const subject *s)
{
    return s->keying_name != NULL ? TEXT("keying", s->keying_name) : TEXT("unknown", "ignored");
}

static OSSL_PARAM iv_of(const subject *s, int iv)
{
    return BYTES(s->has_iv ? "iv" : "unknown", ivs[iv], IV_SIZE);
}

static OSSL_PARAM typed(const char *name, unsigned type, void *data, size_t size)
{
    return (OSSL_PARAM){name, type, data, size, OSSL_PARAM_UNMODIFIED};
}

static void order_does_not_matter(const subject *s, EVP_MAC_CTX *context)
{
    static const int orders[][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2},
                                    {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    subject other = with_other_keying(s);
    OSSL_PARAM all[] = {keying_of(s), BYTES("key", keys[0], s->key_size), iv_of(s, 0)};
    for (size_t i = 0; i < 2 * COUNT_OF(orders); i++) {
        const int *order = orders[i / 2];
        OSSL_PARAM *params = PARAMS(all[order[0]], all[order[1]], all[order[2]]);
        assert_true(SET(context, keying_of(&other)));
        assert_true(i % 2 ? EVP_MAC_init(context, NULL, 0, params)
                          : EVP_MAC_CTX_set_params(context, params));
        assert_final(context, tag_of(s, 0, 0, 0));
    }
}

static void key_argument_wins(const subject *s, EVP_MAC_CTX *context)
{
    subject other = with_other_keying(s);
    assert_true(SET(context, keying_of(&other)));
    assert_true(
        EVP_MAC_init(context, keys[1], s->key_size,
                     PARAMS(BYTES("key", keys[0], s->key_size), iv_of(s, 0), keying_of(s))));
    assert_final(context, tag_of(s, 1, 0, 0));
}

static void only_a_change_of_keying_drops_key_and_iv(const subject *s, EVP_MAC_CTX *context)
{
    if (s->keying_name == NULL) {
        assert_refused(SET(context, TEXT("keying", "nonce")), "has no choice of keying");
        return;
    }
    prepare(s, context, 0, 0);
    feed(context, 50);
    assert_true(SET(context, keying_of(s)));
    assert_final(context, tag_of(s, 0, 0, 50));

    subject other = with_other_keying(s);
    prepare(s, context, 0, 1);
    assert_true(SET(context, keying_of(&other)) && SET(context, keying_of(s)));
    assert_refused(final_and_discard(context), "no key set");
    if (s->has_iv) {
        assert_true(set_key(s, context, 0));
        assert_true(!s->needs_new_iv || was_refused(final_and_discard(context), "no iv set"));
    }
}

static void keying_is_read_in_any_case_with_or_without_nul(const subject *s, EVP_MAC_CTX *context)
{
    if (s->keying == POLYMAC_KEYING_RAW) {
        char padded[8] = "RAW";
        char unended[] = {'r', 'a', 'w'};
        prepare(s, context, 0, 0);
        assert_true(SET(context, typed("keying", OSSL_PARAM_UTF8_STRING, padded, sizeof padded)));
        assert_true(SET(context, typed("keying", OSSL_PARAM_UTF8_STRING, unended, sizeof unended)));
        assert_final(context, tag_of(s, 0, 0, 0));
    }
}

/* Each is tried alone, and beside valid values that must then not be applied either. */
static void rejected_call_changes_nothing(const subject *s, EVP_MAC_CTX *context)
{
    size_t wrong_size = s->tag_size + 1;
    int32_t negative = -1;
    const struct {
        OSSL_PARAM param;
        const char *words;
    } cases[] = {
        {BYTES("key", keys[1], s->key_size - 1), "invalid key length"},
        {BYTES("key", keys[1], s->key_size + 8), "invalid key length"},
        {BYTES("key", keys[1], SIZE_MAX), "invalid key length"},
        {BYTES("key", NULL, 0), "invalid key length"},
        {BYTES("key", NULL, s->key_size), "null"},
        {typed("key", OSSL_PARAM_UTF8_STRING, keys[1], s->key_size), "must be an octet string"},
        {typed("key", OSSL_PARAM_OCTET_PTR, keys[1], s->key_size), "must be an octet string"},
        {BYTES("iv", ivs[1], 17), s->has_iv ? "invalid iv length" : "takes no iv"},
        {BYTES("iv", ivs[1], 25), s->has_iv ? "invalid iv length" : "takes no iv"},
        {BYTES("iv", ivs[1], SIZE_MAX), s->has_iv ? "invalid iv length" : "takes no iv"},
        {BYTES("iv", NULL, IV_SIZE), s->has_iv ? "null" : "iv"},
        {typed("iv", OSSL_PARAM_INTEGER, ivs[1], IV_SIZE), "must be an octet string"},
        {TEXT("keying", "ra"), "does not have this keying"},
        {TEXT("keying", "rawer"), "does not have this keying"},
        {TEXT("keying", NULL), "does not have this keying"},
        {typed("keying", OSSL_PARAM_UTF8_STRING, NULL, 3), "null"},
        {BYTES("keying", "raw", 3), "must be a UTF-8 string"},
        {OSSL_PARAM_construct_size_t("size", &wrong_size), "invalid tag length"},
        {OSSL_PARAM_construct_int32("size", &negative), "negative"},
        {OSSL_PARAM_construct_size_t("size", NULL), "must be an integer"},
        {typed("size", OSSL_PARAM_INTEGER, &negative, 3), "negative"},
        {TEXT("size", "16"), "must be an integer"},
    };
    prepare(s, context, 0, 0);
    feed(context, 50);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        OSSL_PARAM bad = cases[i].param;
        OSSL_PARAM good =
            strcmp(bad.key, "key") == 0 ? iv_of(s, 1) : BYTES("key", keys[1], s->key_size);
        assert_refused(SET(context, bad), cases[i].words);
        assert_refused(SET(context, good, bad), cases[i].words);
        assert_refused(EVP_MAC_init(context, NULL, 0, PARAMS(bad)), cases[i].words);
        assert_refused(EVP_MAC_init(context, keys[1], s->key_size, PARAMS(bad, good)),
                       cases[i].words);
    }
    subject other = with_other_keying(s);
    assert_refused(EVP_MAC_init(context, keys[1], 3, NULL), "invalid key length");
    assert_refused(EVP_MAC_init(context, keys[1], 3, PARAMS(keying_of(&other))), "not 3");
    OSSL_PARAM key = BYTES("key", keys[1], s->key_size);
    assert_refused(SET(context, key, key), "only once");
    assert_final(context, tag_of(s, 0, 0, 50));
}

static void unknown_names_are_ignored(const subject *s, EVP_MAC_CTX *context)
{
    prepare(s, context, 0, 0);
    feed(context, 50);
    assert_true(SET(context, BYTES("", NULL, 1), BYTES("i", NULL, 1), BYTES("ivs", NULL, 1),
                    BYTES("keyi", NULL, 1), TEXT("digest", "SHA256")));
    assert_true(EVP_MAC_CTX_set_params(context, NULL));
    assert_final(context, tag_of(s, 0, 0, 50));
}

static void iv_sizes_are_the_librarys(const subject *s, EVP_MAC_CTX *context)
{
    for (size_t size = 0; size <= sizeof ivs[0]; size++) {
        bool valid =
            polymac_algorithm_check_iv(s->algorithm, s->keying, ivs[0], size) == POLYMAC_OK;
        int result = SET(context, BYTES("iv", ivs[0], size));
        assert_true(valid ? result : was_refused(result, "iv"));
    }
}

static void size_is_the_tag_size(const subject *s, EVP_MAC_CTX *context)
{
    assert_int_equal(EVP_MAC_CTX_get_mac_size(context), s->tag_size);
    int32_t narrow = 0;
    uint64_t wide = 0;
    OSSL_PARAM *params = PARAMS(OSSL_PARAM_construct_int32("size", &narrow),
                                OSSL_PARAM_construct_uint64("size", NULL), TEXT("sizes", NULL));
    assert_true(EVP_MAC_CTX_get_params(context, params));
    assert_int_equal(narrow, s->tag_size);
    assert_int_equal(params[0].return_size, sizeof narrow);
    assert_int_equal(params[1].return_size, sizeof wide);
    assert_false(OSSL_PARAM_modified(&params[2]));
    assert_true(SET(context, params[0]));

    params = PARAMS(OSSL_PARAM_construct_uint64("size", &wide));
    assert_true(EVP_MAC_get_params(EVP_MAC_CTX_get0_mac(context), params));
    assert_int_equal(wide, s->tag_size);
    assert_true(SET(context, params[0]));

    params = PARAMS(BYTES("size", &wide, sizeof wide));
    assert_refused(EVP_MAC_CTX_get_params(context, params), "must be an integer");
    assert_false(EVP_MAC_get_params(EVP_MAC_CTX_get0_mac(context), params));
}

static void backend_is_readable(const subject *s, EVP_MAC_CTX *context)
{
    (void)s;
    const char *expected = polymac_backend_name(polymac_backend_select(POLYMAC_BACKEND_AUTO));
    char text[] = "???????????????";
    char *pointer = NULL;
    OSSL_PARAM *params = PARAMS(OSSL_PARAM_construct_utf8_string("backend", text, 3));
    assert_refused(EVP_MAC_CTX_get_params(context, params), "buffer too small");
    assert_int_equal(params[0].return_size, strlen(expected));
    assert_int_equal(text[0], '?');

    params = PARAMS(OSSL_PARAM_construct_utf8_string("backend", text, sizeof text),
                    OSSL_PARAM_construct_utf8_ptr("backend", &pointer, 0), TEXT("backend", NULL));
    assert_true(EVP_MAC_CTX_get_params(context, params));
    assert_string_equal(text, expected);
    assert_string_equal(pointer, expected);
    assert_int_equal(params[2].return_size, strlen(expected));
    assert_refused(EVP_MAC_CTX_get_params(context, PARAMS(BYTES("backend", text, sizeof text))),
                   "must be a UTF-8");
}

static void one_call_signs_and_verifies(const subject *s, EVP_MAC_CTX *context)
{
    (void)context;
    tag expected = tag_of(s, 0, 0, 300);
    for (size_t size = 300; size <= 301; size++) {
        tag out = {{0}};
        OSSL_PARAM *params =
            PARAMS(keying_of(s), iv_of(s, 0), BYTES("tag", expected.bytes, s->tag_size));
        int ok = EVP_Q_mac(library, s->name, NULL, NULL, params, keys[0], s->key_size, message,
                           size, out.bytes, sizeof out.bytes, NULL) != NULL;
        assert_true(size == 300 ? ok && memcmp(&out, &expected, sizeof out) == 0
                                : was_refused(ok, "tag mismatch"));
    }
}

static void empty_iv_is_no_iv(const subject *s, EVP_MAC_CTX *context)
{
    if (s->keying == POLYMAC_KEYING_ENCRYPTED) {
        prepare(s, context, 0, 0);
        assert_true(SET(context, BYTES("iv", NULL, 0)));
        assert_final(context, tag_of(s, 0, -1, 0));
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

static void final_without_a_buffer_gives_the_size(const subject *s, EVP_MAC_CTX *context)
{
    size_t size = 0;
    prepare(s, context, 0, 0);
    feed(context, 100);
    assert_true(set_tag(s, context, (tag){{1}}) && EVP_MAC_final(context, NULL, &size, 0));
    assert_int_equal(size, s->tag_size);
    EVP_MAC_CTX *copy = EVP_MAC_CTX_dup(context);
    assert_refused(final_and_discard(copy), "tag mismatch");
    EVP_MAC_CTX_free(copy);
    assert_true(set_tag(s, context, tag_of(s, 0, 0, 100)));
    assert_final(context, tag_of(s, 0, 0, 100));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RULE(order_does_not_matter),
        RULE(key_argument_wins),
        RULE(only_a_change_of_keying_drops_key_and_iv),
        RULE(keying_is_read_in_any_case_with_or_without_nul),
        RULE(rejected_call_changes_nothing),
        RULE(unknown_names_are_ignored),
        RULE(iv_sizes_are_the_librarys),
        RULE(size_is_the_tag_size),
        RULE(backend_is_readable),
        RULE(one_call_signs_and_verifies),
        RULE(empty_iv_is_no_iv),
        RULE(failed_call_with_a_tag_fails_final),
        RULE(final_without_a_buffer_gives_the_size),
    };
    return cmocka_run_group_tests(tests, subjects_set_up, subjects_tear_down);
}
