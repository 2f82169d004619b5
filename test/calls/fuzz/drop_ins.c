/* The same calls on one of our standard algorithms and on the default provider's. */
#include "answers/ciphers/sequences.h"
#include "calls/fuzz/input.h"
#include "calls/fuzz/modules.h"
#include "calls/provider/calls.h"

#include <openssl/err.h>

enum {
    KEY = 32,
    IV = 12,
    TAG = 16
};

static void compare_ciphers(OSSL_LIB_CTX *library)
{
    const polymac_cipher *cipher = fuzz_cipher();
    if (!is_xchacha(cipher) && !is_siv(cipher)) {
        compare_with_default(library, cipher, (sequence_dice){fuzz_below, fuzz_fill});
    }
}

static int agreed(int ours, int theirs)
{
    assert_int_equal(ours, theirs);
    ERR_clear_error();
    return ours;
}

static EVP_MAC_CTX *macs[2]; /* ours, theirs */
#define BOTH_MACS(function, ...)                                                                   \
    agreed(function(macs[0], __VA_ARGS__), function(macs[1], __VA_ARGS__))

static size_t some_key_size(void)
{
    return fuzz_below(8) == 7 ? fuzz_below(2 * KEY) : KEY;
}

/* Returns whether both took a key. */
static bool key_macs(void)
{
    static const char *const other_names[] = {"iv", "size", "keying", "digest"};
    uint8_t bytes[2][2 * KEY];
    fuzz_fill(bytes[0], sizeof bytes[0]);
    fuzz_fill(bytes[1], sizeof bytes[1]);
    size_t size = some_key_size();
    OSSL_PARAM *params =
        PARAMS(BYTES(FUZZ_PICK(other_names), bytes[1], IV), BYTES("key", bytes[0], size));
    switch (fuzz_below(4)) {
    case 0:
        return BOTH_MACS(EVP_MAC_init, bytes[0], size, NULL);
    case 1:
        return BOTH_MACS(EVP_MAC_init, NULL, 0, params);
    case 2:
        return BOTH_MACS(EVP_MAC_init, bytes[1], KEY, params);
    default:
        return BOTH_MACS(EVP_MAC_CTX_set_params, params);
    }
}

/* Returns whether both gave a tag. */
static bool end_macs(void)
{
    tag tags[2] = {{{0}}, {{0}}};
    size_t sizes[2] = {0, 0};
    size_t room = fuzz_below(8) == 7 ? fuzz_below(TAG) : TAG;
    int ok = agreed(EVP_MAC_final(macs[0], tags[0].bytes, &sizes[0], room),
                    EVP_MAC_final(macs[1], tags[1].bytes, &sizes[1], room));
    assert_int_equal(sizes[0], sizes[1]);
    assert_memory_equal(&tags[0], &tags[1], sizeof(tag));
    return ok;
}

static void compare_macs(OSSL_LIB_CTX *library)
{
    static uint8_t data[FUZZ_LONGEST];
    macs[0] = test_mac_new(library, "POLY1305", "polymac");
    macs[1] = test_mac_new(library, "POLY1305", "default");
    bool keyed = false; /* without a key, the default provider's may crash */
    for (size_t calls = 0; calls < 32 && fuzz_has_more(); calls++) {
        size_t call = fuzz_below(8);
        if (call == 0) {
            BOTH_MACS(EVP_MAC_init, NULL, 0, NULL);
        } else if (call == 1) {
            for (size_t side = 0; side < 2; side++) {
                EVP_MAC_CTX *copy = EVP_MAC_CTX_dup(macs[side]);
                EVP_MAC_CTX_free(macs[side]);
                macs[side] = copy;
            }
        } else if (call == 2 || !keyed) {
            keyed |= key_macs();
        } else if (call == 3) {
            keyed = !end_macs();
        } else {
            size_t size = fuzz_size();
            fuzz_fill(data, size);
            assert_true(BOTH_MACS(EVP_MAC_update, data, size));
        }
    }
    if (keyed) {
        end_macs();
    }
    EVP_MAC_CTX_free(macs[0]);
    EVP_MAC_CTX_free(macs[1]);
}

void fuzz_set_up(void)
{
    fuzz_load_modules();
}

void fuzz_one(void)
{
    OSSL_LIB_CTX *library = fuzz_library();
    (fuzz_below(2) == 0 ? compare_macs : compare_ciphers)(library);
}
