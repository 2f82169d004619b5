/* VMAC's keying: candidate keys and nonces. */
#include "answers/primitives/common.h"
#include "mac/keying_vmac.h"
#include "util/big_endian.h"

#define LAST_PRIME (0 - UINT64_C(257))

static const char *const names[] = {"VMAC-64", "VMAC-128"};
static const uint8_t key[] = "abcdefghijklmnop";

/* No AES key is known to have a rejected candidate, so every pattern of them is made up here. */
static void takes_the_first_acceptable_candidates(void **state)
{
    (void)state;
    static const uint64_t bad[][2] = {{LAST_PRIME, 0},          {0, LAST_PRIME},
                                      {UINT64_MAX, 1},          {1, UINT64_MAX},
                                      {LAST_PRIME, LAST_PRIME}, {LAST_PRIME + 1, LAST_PRIME - 1}};
    for (size_t trial = 0; trial < COUNT_OF(bad) << PM_VMAC_CANDIDATES; trial++) {
        uint8_t candidates[PM_VMAC_CANDIDATES * PM_VMAC_UNIT];
        uint8_t accepted[PM_VMAC_CANDIDATES][PM_VMAC_UNIT];
        size_t count = 0;
        for (size_t i = 0; i < PM_VMAC_CANDIDATES; i++) {
            uint8_t *pair = candidates + i * PM_VMAC_UNIT;
            if ((trial >> i & 1) != 0) {
                pm_store_be64(pair, bad[trial >> PM_VMAC_CANDIDATES][0]);
                pm_store_be64(pair + 8, bad[trial >> PM_VMAC_CANDIDATES][1]);
            } else {
                /* One word is the largest acceptable, and the other tells the pairs apart. */
                pm_store_be64(pair + 8 * (i % 2), LAST_PRIME - 1);
                pm_store_be64(pair + 8 * (1 - i % 2), i);
                memcpy(accepted[count++], pair, PM_VMAC_UNIT);
            }
        }
        pm_vmac_key chosen;
        pm_vmac_choose_last_keys(&chosen, candidates);
        for (size_t j = 0; j < PM_VMAC_MAX_LANES && j < count; j++) {
            assert_memory_equal(chosen.last[j], accepted[j], PM_VMAC_UNIT);
        }
    }
}

static polymac_status sign(polymac_mac *mac, const char *iv, size_t iv_size)
{
    uint8_t tag[16];
    assert_int_equal(polymac_mac_set_iv(mac, iv, iv_size), POLYMAC_OK);
    assert_int_equal(polymac_mac_update(mac, iv, iv_size), POLYMAC_OK); /* so that they differ */
    return polymac_mac_final(mac, tag, sizeof tag);
}

static void leading_zeros_do_not_make_a_new_nonce(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        polymac_mac mac;
        polymac_mac_init(&mac, polymac_algorithm_find(names[i]), POLYMAC_BACKEND_AUTO);
        assert_int_equal(polymac_mac_set_key(&mac, key, 16), POLYMAC_OK);
        assert_int_equal(sign(&mac, "\1", 1), POLYMAC_OK);
        assert_int_equal(sign(&mac, "\0\1", 2), POLYMAC_ERR_IV_REPEATED);
        /* VMAC-64 takes this pad from the same block, but the nonce is another. */
        assert_int_equal(sign(&mac, "\0", 1), POLYMAC_OK);
        assert_int_equal(sign(&mac, "\0\0\0", 3), POLYMAC_ERR_IV_REPEATED);
        assert_int_equal(sign(&mac, "\1\0", 2), POLYMAC_OK);
        polymac_mac_wipe(&mac);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_the_first_acceptable_candidates),
        cmocka_unit_test(leading_zeros_do_not_make_a_new_nonce),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
