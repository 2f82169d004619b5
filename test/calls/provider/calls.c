#include "calls/provider/calls.h"

enum {
    UNTOUCHED = 0xa5
};

int final_into(EVP_MAC_CTX *context, tag *out)
{
    uint8_t buffer[sizeof *out + 16];
    memset(buffer, UNTOUCHED, sizeof buffer);
    size_t size = 0;
    int ok = EVP_MAC_final(context, buffer, &size, sizeof buffer);
    size_t written = ok ? EVP_MAC_CTX_get_mac_size(context) : 0;
    assert_int_equal(size, written);
    for (size_t i = written; i < sizeof buffer; i++) {
        assert_int_equal(buffer[i], UNTOUCHED);
    }
    *out = (tag){{0}};
    memcpy(out->bytes, buffer, written);
    return ok;
}

int final_and_discard(EVP_MAC_CTX *context)
{
    tag discarded;
    return final_into(context, &discarded);
}

void assert_final(EVP_MAC_CTX *context, tag expected)
{
    tag actual;
    if (!final_into(context, &actual)) {
        fail_msg("final failed: %s", test_take_errors());
    }
    assert_memory_equal(actual.bytes, expected.bytes, sizeof expected.bytes);
}

bool was_refused(int result, const char *words)
{
    const char *errors = test_take_errors();
    if (result == 0 && strstr(errors, words) != NULL) {
        return true;
    }
    print_error("expected a failure with \"%s\", got %d and: %s\n", words, result, errors);
    return false;
}
