/* The same calls on one of our standard algorithms and on the default provider's. */
#include "answers/ciphers/sequences.h"
#include "calls/fuzz/input.h"
#include "calls/fuzz/modules.h"
#include "calls/provider/calls.h"

enum {
    KEY = 32,
    IV = 12,
    TAG = 16
};

static void compare_ciphers(OSSL_LIB_CTX *chosen)
{
    const polymac_cipher *cipher = fuzz_cipher();
    if (!is_xchacha(cipher) && !is_siv(cipher)) {
        compare_with_default(chosen, cipher, (sequence_dice){fuzz_below, fuzz_fill});
    }
}

static bool agree_on_a_key(twins *pair)
{
    static const char *const other_names[] = {"iv", "size", "keying", "digest"};
    uint8_t bytes[2][2 * KEY];
    fuzz_fill(bytes[0], sizeof bytes[0]);
    fuzz_fill(bytes[1], sizeof bytes[1]);
    size_t size = fuzz_below(8) == 7 ? fuzz_below(2 * KEY) : KEY;
    OSSL_PARAM *params =
        PARAMS(BYTES(FUZZ_PICK(other_names), bytes[1], IV), BYTES("key", bytes[0], size));
    const twin_call ways[] = {{TWIN_INIT, bytes[0], .size = size},
                              {TWIN_INIT, .params = params},
                              {TWIN_INIT, bytes[1], KEY, .params = params},
                              {TWIN_SET, .params = params}};
    return twins_agree(pair, FUZZ_PICK(ways));
}

static bool agree_on_a_tag(twins *pair)
{
    size_t room = fuzz_below(8) == 7 ? fuzz_below(TAG) : TAG;
    return twins_agree(pair, (twin_call){TWIN_FINAL, .size = room});
}

static void compare_macs(OSSL_LIB_CTX *chosen)
{
    static uint8_t data[FUZZ_LONGEST];
    twins pair = twins_new(chosen);
    for (size_t calls = 0; calls < 32 && fuzz_has_more(); calls++) {
        size_t call = fuzz_below(8);
        if (call < 2) {
            assert_true(twins_agree(&pair, (twin_call){.kind = call ? TWIN_DUPLICATE : TWIN_INIT}));
        } else if (call == 2 || !pair.keyed) {
            assert_true(agree_on_a_key(&pair));
        } else if (call == 3) {
            assert_true(agree_on_a_tag(&pair));
        } else {
            size_t size = fuzz_size();
            fuzz_fill(data, size);
            assert_true(twins_agree(&pair, (twin_call){TWIN_UPDATE, data, .size = size}));
        }
    }
    assert_true(!pair.keyed || agree_on_a_tag(&pair));
    twins_free(pair);
}

void fuzz_module(OSSL_LIB_CTX *chosen)
{
    (fuzz_below(2) == 0 ? compare_macs : compare_ciphers)(chosen);
}
