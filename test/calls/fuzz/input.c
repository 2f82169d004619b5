#define _POSIX_C_SOURCE 200809L

#include "calls/fuzz/input.h"

#include "support/random.h"
#include "support/require.h"

#include <string.h>

static const uint8_t *next;
static size_t left;

bool fuzz_has_more(void)
{
    return left != 0;
}

size_t fuzz_below(size_t bound)
{
    size_t value = 0;
    for (size_t range = bound - 1; range != 0 && left != 0; range >>= 8, left--) {
        value = value << 8 | *next++;
    }
    return value % bound;
}

size_t fuzz_size(void)
{
    static const size_t scales[] = {20,  70,   70,   300,  300,   1200,
                                    600, 2500, 2500, 9000, 36000, FUZZ_LONGEST};
    static const size_t units[] = {1, 1, 1, 1, 14, 15, 16, 18, 21, 64, 240, 256, 960, 1024};
    size_t size = fuzz_below(FUZZ_PICK(scales));
    size_t unit = FUZZ_PICK(units);
    size_t near = size / unit * unit + fuzz_below(3);
    return unit > 1 && near != 0 && near <= size + 1 ? near - 1 : size;
}

/* Makes the first `period` bytes repeat. */
static void repeat(uint8_t *bytes, size_t period, size_t size)
{
    for (size_t done = period; done < size; done *= 2) {
        memcpy(bytes + done, bytes, done < size - done ? done : size - done);
    }
}

void fuzz_fill(void *out, size_t size)
{
    enum {
        NOISE_PERIOD = 509 /* a prime, so that no two nearby blocks are equal */
    };
    uint8_t *bytes = out;
    if (size == 0) {
        return;
    }
    size_t kind = fuzz_below(4);
    if (kind == 0) {
        test_random_fill(&(test_random){fuzz_below(256)}, bytes,
                         size < NOISE_PERIOD ? size : NOISE_PERIOD);
        repeat(bytes, NOISE_PERIOD, size);
    } else if (kind == 1) {
        size_t period = 1 + fuzz_below(size < 16 ? size : 16);
        for (size_t i = 0; i < period; i++) {
            bytes[i] = (uint8_t)fuzz_below(256);
        }
        repeat(bytes, period, size);
    } else {
        memset(bytes, kind == 2 ? 0xff : 0, size);
    }
    for (size_t changes = fuzz_below(3); changes != 0; changes--) {
        size_t at = fuzz_below(size);
        bytes[at] = (uint8_t)fuzz_below(256);
    }
}

const polymac_algorithm *fuzz_algorithm(void)
{
    size_t count = 1;
    while (polymac_algorithm_at(count) != NULL) {
        count++;
    }
    return polymac_algorithm_at(fuzz_below(count));
}

const polymac_cipher *fuzz_cipher(void)
{
    size_t count = 1;
    while (polymac_cipher_at(count) != NULL) {
        count++;
    }
    return polymac_cipher_at(fuzz_below(count));
}

size_t fuzz_iv_size(const polymac_cipher *cipher)
{
    size_t size = fuzz_below(2 * (size_t)POLYMAC_AEAD_MAX_IV_SIZE);
    return polymac_cipher_check_iv_size(cipher, size) == POLYMAC_OK
               ? size
               : polymac_cipher_iv_size(cipher);
}

polymac_keying fuzz_keying(const polymac_algorithm *algorithm)
{
    polymac_keying keying = (polymac_keying)(POLYMAC_KEYING_NONCE + fuzz_below(4));
    if (polymac_algorithm_key_size(algorithm, POLYMAC_KEYING_RAW) == 0) {
        return POLYMAC_KEYING_DEFAULT;
    }
    return polymac_algorithm_key_size(algorithm, keying) != 0 ? keying : POLYMAC_KEYING_RAW;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer fixes the type. */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    /* The models assert with cmocka, and the variable would override each forced backend. */
    TEST_REQUIRE(setenv("CMOCKA_TEST_ABORT", "1", 1) == 0 && unsetenv("POLYMAC_BACKEND") == 0);
    fuzz_set_up();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    next = data;
    left = size;
    fuzz_one();
    return 0;
}
