#include "calls/provider/subject.h"

#include "driver/driver.h"
#include "support/backend.h"
#include "support/random.h"

OSSL_LIB_CTX *library;
uint8_t keys[2][KEY_ROOM];
uint8_t ivs[2][64];
uint8_t message[MESSAGE_SIZE];

static subject under_test;

subject subject_of(const polymac_algorithm *algorithm, polymac_keying keying)
{
    bool has_iv = keying != POLYMAC_KEYING_RAW && algorithm != polymac_algorithm_find("POLY1305");
    return (subject){.algorithm = algorithm,
                     .name = polymac_algorithm_name(algorithm),
                     .keying = keying,
                     .keying_name = polymac_keying_name(keying),
                     .key_size = polymac_algorithm_key_size(algorithm, keying),
                     .tag_size = polymac_algorithm_tag_size(algorithm),
                     .has_iv = has_iv,
                     .needs_new_iv = has_iv && keying != POLYMAC_KEYING_ENCRYPTED};
}

subject with_other_keying(const subject *s)
{
    subject other = *s;
    if (s->keying_name != NULL) {
        do {
            other = subject_of(s->algorithm,
                               (polymac_keying)(other.keying % POLYMAC_KEYING_ENCRYPTED + 1));
        } while (other.key_size == 0);
    }
    return other;
}

tag tag_of(const subject *s, int key, int iv, size_t size)
{
    tag result = {{0}};
    polymac_mac mac;
    driver d = {&driver_library, .algorithm = s->algorithm, .keying = s->keying, .rooms = {&mac}};
    driver_message m = {{keys[key], s->key_size},
                        {s->has_iv && iv >= 0 ? ivs[iv] : NULL, IV_SIZE},
                        .text.bytes = {message, size}};
    assert_ok(driver_once(d, &m, NULL, result.bytes));
    return result;
}

int set_key(const subject *s, EVP_MAC_CTX *context, int key)
{
    return SET(context, BYTES("key", keys[key], s->key_size));
}

int set_iv(EVP_MAC_CTX *context, int iv)
{
    return SET(context, BYTES("iv", ivs[iv], IV_SIZE));
}

int set_tag(const subject *s, EVP_MAC_CTX *context, tag expected)
{
    return SET(context, BYTES("tag", expected.bytes, s->tag_size));
}

void prepare(const subject *s, EVP_MAC_CTX *context, int key, int iv)
{
    assert_true(set_key(s, context, key));
    assert_true(!s->has_iv || set_iv(context, iv));
}

void feed(EVP_MAC_CTX *context, size_t size)
{
    assert_true(EVP_MAC_update(context, message, size));
}

EVP_MAC_CTX *context_for(const subject *s)
{
    EVP_MAC_CTX *context = test_mac_new(library, s->name, "polymac");
    assert_true(s->keying_name == NULL || SET(context, TEXT("keying", s->keying_name)));
    return context;
}

static void check_subject(const rule *the_rule, subject s)
{
    under_test = s;
    EVP_MAC_CTX *context = context_for(&s);
    the_rule->check(&s, context);
    EVP_MAC_CTX_free(context);
    assert_string_equal(test_take_errors(), "");
    under_test.name = NULL;
}

void check_rule(void **state)
{
    size_t checked = 0;
    const polymac_algorithm *algorithm = NULL;
    for (size_t i = 0; (algorithm = polymac_algorithm_at(i)) != NULL; i++) {
        bool has_choice = polymac_algorithm_key_size(algorithm, POLYMAC_KEYING_RAW) != 0;
        for (polymac_keying k = POLYMAC_KEYING_DEFAULT; k <= POLYMAC_KEYING_ENCRYPTED; k++) {
            subject s = subject_of(algorithm, k);
            if (k == POLYMAC_KEYING_DEFAULT ? !has_choice && s.has_iv : s.key_size != 0) {
                check_subject(*state, s);
                checked++;
            }
        }
    }
    assert_true(checked > 0);
}

int name_failed_subject(void **state)
{
    (void)state;
    if (under_test.name != NULL) {
        print_error("in %s, keying %s %s\n", under_test.name,
                    under_test.keying_name != NULL ? under_test.keying_name : "-",
                    test_take_errors());
    }
    return 0;
}

void subjects_fill(void)
{
    test_random random = {2};
    test_random_fill(&random, keys, sizeof keys);
    test_random_fill(&random, ivs, sizeof ivs);
    test_random_fill(&random, message, sizeof message);
    ivs[0][0] &= 0x7f; /* VMAC's longest iv is below 2^127 */
}

int subjects_set_up(void **state)
{
    (void)state;
    subjects_fill();
    library = test_module_load(test_backend());
    return 0;
}

int subjects_tear_down(void **state)
{
    (void)state;
    OSSL_LIB_CTX_free(library);
    return 0;
}
