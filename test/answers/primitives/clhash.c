/* What no known answer shows of CLHASH's kernels. */
#include "hash/clhash.h"

#include "answers/primitives/common.h"
#include "util/bytes.h"

static void the_mask_picks_the_kernel(void **state)
{
    (void)state;
    assert_string_equal(pm_clhash_select(0)->name, "portable");
    assert_string_equal(pm_clhash_select(PM_MULX | PM_AVX2)->name, "portable");
#ifdef PM_X86_64
    assert_string_equal(pm_clhash_select(PM_CLMUL)->name, "clmul128");
    assert_string_equal(pm_clhash_select(PM_CLMUL | PM_AVX2)->name, "clmul128");
    assert_string_equal(pm_clhash_select(PM_CLMUL | PM_CLMUL256)->name, "clmul256");
#endif
}

/* No test message reaches the length's upper half. The assembly is proved, but the C is not. */
static void multiplies_by_the_whole_length(void **state)
{
    (void)state;
    const uint8_t zeros[16] = {0};
    uint64_t expected = UINT64_C(0xfedcba9876543211);
    pm_clhash_key key = {0};
    pm_store_le64(key.length, expected);
    for (unsigned bit = 0; bit <= 48; bit++) {
        uint8_t tag[PM_CLHASH_TAG_SIZE];
        pm_clhash_select(0)->finish(&key, zeros, UINT64_C(1) << bit, zeros, tag);
        assert_int_equal(pm_load_le64(tag), expected);
        expected = expected << 1 ^ (expected >> 63) * 0x1b;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_mask_picks_the_kernel),
                                       cmocka_unit_test(multiplies_by_the_whole_length)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
