/* Our VMAC gives Crypto++'s tags, with each pairing of AES and hash kernels. */
#include "answers/primitives/common.h"
#include "answers/primitives/cryptopp_peer.h"
#include "mac/context.h"

enum {
    MESSAGES_PER_KEY = 5,
    SHORT_LENGTHS = 600,
    MAX_LENGTH = 20000
};

static void start(polymac_mac *mac, const polymac_algorithm *algorithm, pm_features features)
{
    polymac_mac_init(mac, algorithm, POLYMAC_BACKEND_AUTO);
    pm_mac *inside = pm_mac_inside(mac);
    inside->key.features = features;
    algorithm->hash->init(pm_key_hash(&inside->key), &algorithm->shape, features);
}

static void compare(const char *name, pm_features features)
{
    const polymac_algorithm *algorithm = polymac_algorithm_find(name);
    test_random random = {2007};
    static uint8_t message[MAX_LENGTH];
    test_random_fill(&random, message, sizeof message);
    polymac_mac mac;
    start(&mac, algorithm, features);

    uint8_t key[32];
    size_t key_size = 0;
    for (size_t trial = 0; trial < SHORT_LENGTHS + 100; trial++) {
        if (trial % MESSAGES_PER_KEY == 0) {
            key_size = 16 + 8 * (trial % 3);
            test_random_fill(&random, key, key_size);
            assert_int_equal(polymac_mac_set_key(&mac, key, key_size), POLYMAC_OK);
        }
        uint8_t iv[16];
        size_t iv_size = 1 + trial % 17 % sizeof iv;
        test_random_fill(&random, iv, iv_size);
        iv[0] &= iv_size == sizeof iv ? 0x7f : 0xff;
        size_t length = trial < SHORT_LENGTHS ? trial : test_random_below(&random, MAX_LENGTH);
        size_t cut = test_random_below(&random, length + 1);

        uint8_t tag[16];
        cryptopp_vmac(key, key_size, iv, iv_size, message, length, tag, algorithm->tag_size);
        assert_int_equal(polymac_mac_set_iv(&mac, iv, iv_size), POLYMAC_OK);
        assert_int_equal(polymac_mac_update(&mac, message, cut), POLYMAC_OK);
        assert_int_equal(polymac_mac_update(&mac, message + cut, length - cut), POLYMAC_OK);
        assert_int_equal(polymac_mac_verify(&mac, tag, algorithm->tag_size), POLYMAC_OK);
    }
    polymac_mac_wipe(&mac);
}

static void accepts_its_tags(void **state)
{
    compare("VMAC-64", forced_features(state));
    compare("VMAC-128", forced_features(state));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FEATURES(accepts_its_tags, 0),
        WITH_FEATURES(accepts_its_tags, PM_MULX),
        WITH_FEATURES(accepts_its_tags, PM_AESNI),
        WITH_FEATURES(accepts_its_tags, PM_MULX | PM_AESNI),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
