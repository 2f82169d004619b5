#include "answers/macs/subject.h"

static subject current;

void subject_end(void)
{
    current.algorithm = NULL;
}

int subject_report(void **rule)
{
    (void)rule;
    const char *keying = polymac_keying_name(current.keying);
    if (current.algorithm != NULL) {
        print_error("stopped at %s on %s, %s keying, length %zu, %s\n",
                    polymac_algorithm_name(current.algorithm),
                    polymac_backend_name(current.backend), keying != NULL ? keying : "default",
                    current.length, current.situation);
    }
    subject_end();
    return 0;
}

static void print_hex(const char *label, const uint8_t *bytes, size_t size)
{
    print_error("%-9s", label);
    for (size_t i = 0; i < size; i++) {
        print_error("%02x", bytes[i]);
    }
    print_error("\n");
}

void assert_tag(const subject *s, const uint8_t *actual, const uint8_t *expected)
{
    bool equal_tags = memcmp(actual, expected, s->tag_size) == 0;
    if (!equal_tags) {
        print_hex("key", s->key, s->key_size);
        print_hex("iv", s->iv, s->iv_size);
        print_hex("tag", actual, s->tag_size);
        print_hex("expected", expected, s->tag_size);
    }
    assert_true(equal_tags);
}

static subject *subject_begin(const polymac_algorithm *algorithm)
{
    uint64_t seed = 0;
    for (const char *c = polymac_algorithm_name(algorithm); *c != '\0'; c++) {
        seed = seed * 131 + (uint8_t)*c;
    }
    current = (subject){.algorithm = algorithm,
                        .tag_size = polymac_algorithm_tag_size(algorithm),
                        .backend = test_backend(),
                        .state_size = polymac_mac_size(algorithm),
                        .random = {seed},
                        .situation = "one update"};
    return &current;
}

static bool subject_is_selected(const polymac_algorithm *algorithm)
{
    const char *name = getenv("POLYMAC_TEST_ALGORITHM");
    if (name == NULL) {
        return true;
    }
    const polymac_algorithm *selected = polymac_algorithm_find(name);
    if (selected == NULL) {
        fail_msg("POLYMAC_TEST_ALGORITHM: no algorithm is named '%s'", name);
    }
    return algorithm == selected;
}

void subject_walk(void **rule)
{
    const subject_rule *what = *rule;
    const polymac_keying last = what->last_keying;
    assert_non_null(polymac_algorithm_at(0));
    for (size_t i = 0; polymac_algorithm_at(i) != NULL; i++) {
        const polymac_algorithm *algorithm = polymac_algorithm_at(i);
        bool has_choice = polymac_algorithm_key_size(algorithm, POLYMAC_KEYING_RAW) != 0;
        unsigned first = has_choice && last != POLYMAC_KEYING_DEFAULT ? POLYMAC_KEYING_NONCE : 0;
        for (unsigned keying = first; keying <= last && subject_is_selected(algorithm); keying++) {
            if (polymac_algorithm_key_size(algorithm, (polymac_keying)keying) != 0) {
                subject *s = subject_begin(algorithm);
                subject_rekey(s, (polymac_keying)keying);
                what->around != NULL ? what->around(what->check, s) : what->check(s);
                subject_end();
            }
        }
    }
}

void subject_draw_key(subject *s)
{
    size_t largest = polymac_algorithm_key_size(s->algorithm, s->keying);
    assert_true(largest >= 16 && largest <= sizeof s->key);
    test_random_fill(&s->random, s->key, largest);
    s->key_size = largest - 8 * test_random_below(&s->random, 3);
    if (polymac_algorithm_check_key(s->algorithm, s->keying, s->key, s->key_size) != POLYMAC_OK) {
        s->key_size = largest;
    }
}

void subject_draw_iv(subject *s)
{
    for (int attempt = 0; attempt < 1000; attempt++) {
        test_random_fill(&s->random, s->iv, sizeof s->iv);
        s->iv_size = 1 + test_random_below(&s->random, sizeof s->iv);
        polymac_status status =
            polymac_algorithm_check_iv(s->algorithm, s->keying, s->iv, s->iv_size);
        if (status == POLYMAC_ERR_IV_REFUSED) {
            s->iv_size = 0;
            return;
        }
        if (status == POLYMAC_OK) {
            return;
        }
    }
    fail_msg("no iv is accepted");
}

void subject_draw_nonce(subject *s)
{
    if (s->iv_size == 0) {
        subject_draw_key(s);
        return;
    }
    /* A short random iv could repeat the last one, which a state refuses. */
    do {
        subject_draw_iv(s);
    } while (s->iv_size < 8);
}

void subject_rekey(subject *s, polymac_keying keying)
{
    bool has_it = polymac_algorithm_key_size(s->algorithm, keying) != 0;
    s->keying = has_it ? keying : POLYMAC_KEYING_DEFAULT;
    subject_draw_key(s);
    subject_draw_iv(s);
}

void subject_rekey_randomly(subject *s)
{
    bool is_small = test_random_below(&s->random, 2) == 0;
    s->state_size = (is_small ? polymac_mac_min_size : polymac_mac_size)(s->algorithm);
    subject_rekey(s, (polymac_keying)(POLYMAC_KEYING_NONCE + test_random_below(&s->random, 4)));
}

size_t subject_draw_size(subject *s, size_t limit)
{
    size_t bits = 1;
    while (limit >> bits != 0) {
        bits++;
    }
    return test_random_below(&s->random, (limit >> test_random_below(&s->random, bits)) + 1);
}

driver_message subject_message(const subject *s, const uint8_t *bytes, size_t size)
{
    return (driver_message){{s->key, s->key_size},
                            {s->iv_size != 0 ? s->iv : NULL, s->iv_size},
                            .text.bytes = {bytes, size}};
}

driver subject_driver(const subject *s, polymac_mac *mac, polymac_backend backend)
{
    driver d = {&driver_library,
                backend,
                s->algorithm,
                .keying = s->keying,
                .rooms = {driver_soil(mac, s->state_size)},
                .mac_size = s->state_size};
    assert_ok(d.front->open(&d));
    return d;
}

void subject_set_nonce(const subject *s, polymac_mac *mac)
{
    if (s->iv_size != 0) {
        assert_ok(polymac_mac_set_iv(mac, s->iv, s->iv_size));
    } else {
        assert_ok(polymac_mac_set_key(mac, s->key, s->key_size));
    }
}

void subject_start(const subject *s, polymac_mac *mac, polymac_backend backend)
{
    driver d = subject_driver(s, mac, backend);
    driver_message m = subject_message(s, NULL, 0);
    assert_ok(driver_start(&d, &m));
}

mac_tag subject_finish(const subject *s, polymac_mac *mac)
{
    mac_tag tag = {{0}};
    assert_ok(polymac_mac_final(mac, tag.bytes, s->tag_size));
    return tag;
}

void assert_finishes(const subject *s, polymac_mac *mac, mac_tag expected)
{
    mac_tag actual = subject_finish(s, mac);
    assert_tag(s, actual.bytes, expected.bytes);
}

mac_tag subject_tag(subject *s, const uint8_t *message, size_t length)
{
    polymac_mac mac;
    s->length = length;
    subject_start(s, &mac, POLYMAC_BACKEND_PORTABLE);
    assert_ok(polymac_mac_update(&mac, message, length));
    return subject_finish(s, &mac);
}
