/*
 * Every backend, on a reused state with cuts and copies, against the portable code on a fresh state
 * in one piece. Each piece touches a guard page, since ASan does not see into assembly.
 */
#include "calls/fuzz/input.h"
#include "driver/driver.h"
#include "support/require.h"

#include <string.h>

enum {
    BACKENDS = POLYMAC_BACKEND_AVX512,
    MAX_PIECES = 8,
    MAX_MESSAGES = 3,
    MAX_MAC_IV = 24,
    TAG = POLYMAC_AEAD_TAG_SIZE
};

typedef struct message {
    uint8_t bytes[FUZZ_LONGEST];
    driver_piece pieces[MAX_PIECES];
} message;

static test_guarded input_pages, output_pages;
static message text, aad;
static uint8_t key[4256], iv[POLYMAC_AEAD_MAX_IV_SIZE];
static size_t key_size, iv_size;
static driver drivers[BACKENDS];
static size_t backend_count;

void fuzz_set_up(void)
{
    input_pages = test_guarded_new(FUZZ_LONGEST);
    output_pages = test_guarded_new(FUZZ_LONGEST);
    backend_count = polymac_backend_select(POLYMAC_BACKEND_AVX512);
}

static driver_input draw(message *m)
{
    size_t whole = fuzz_size();
    fuzz_fill(m->bytes, whole);
    size_t count = 1 + fuzz_below(MAX_PIECES);
    for (size_t i = 0, at = 0; i < count; i++) {
        size_t size = i + 1 < count ? fuzz_size() % (whole - at + 1) : whole - at;
        size_t flags = fuzz_below(8);
        m->pieces[i] = (driver_piece){size, (flags & 1) != 0, (flags & 2) != 0, (flags & 4) != 0};
        at += size;
    }
    return (driver_input){{m->bytes, whole}, m->pieces, count};
}

static void open_all(driver d)
{
    static polymac_mac rooms[BACKENDS][2];
    d.in = input_pages;
    d.out = output_pages;
    d.mac_size = d.algorithm != NULL ? polymac_mac_min_size(d.algorithm) : 0;
    for (size_t b = 0; b < backend_count; b++) {
        d.backend = (polymac_backend)(b + 1);
        d.rooms[0] = driver_soil(&rooms[b][0], sizeof(polymac_mac));
        d.rooms[1] = &rooms[b][1];
        drivers[b] = d;
        REQUIRE_OK(d.front->open(&drivers[b]));
    }
}

static void run_portably(driver d, driver_message m, uint8_t *out, uint8_t *tag)
{
    static polymac_mac fresh;
    d.backend = POLYMAC_BACKEND_PORTABLE;
    d.rooms[0] = driver_soil(&fresh, sizeof fresh);
    m.key = (test_bytes){key, key_size};
    m.aad.count = m.text.count = 0;
    REQUIRE_OK(driver_once(d, &m, out, tag));
}

/* Returns whether the key is new. */
static bool draw_mac_key_and_iv(const polymac_algorithm *algorithm, polymac_keying keying,
                                size_t number)
{
    fuzz_fill(iv, MAX_MAC_IV);
    iv[0] = (uint8_t)((iv[0] & 0x7c) | number); /* never the last one, and in VMAC's range */
    iv_size = 1 + fuzz_below(MAX_MAC_IV);
    iv[iv_size < 12 ? iv_size - 1 : 11] = iv[0];
    if (polymac_algorithm_check_iv(algorithm, keying, iv, iv_size) != POLYMAC_OK) {
        iv_size = polymac_algorithm_check_iv(algorithm, keying, iv, 12) == POLYMAC_OK ? 12 : 0;
    }
    if (number != 0 && iv_size != 0 && fuzz_below(2) == 0) {
        return false;
    }
    key_size = 16 + 8 * fuzz_below(3);
    if (polymac_algorithm_check_key(algorithm, keying, key, key_size) != POLYMAC_OK) {
        key_size = polymac_algorithm_key_size(algorithm, keying);
    }
    fuzz_fill(key, key_size);
    return true;
}

static void compare_macs(void)
{
    driver plain = {&driver_library, .algorithm = fuzz_algorithm()};
    plain.keying = fuzz_keying(plain.algorithm);
    open_all(plain);
    size_t number = 0;
    do {
        bool has_new_key = draw_mac_key_and_iv(plain.algorithm, plain.keying, number);
        driver_message m = {{has_new_key ? key : NULL, key_size},
                            {iv_size != 0 ? iv : NULL, iv_size},
                            .text = draw(&text)};
        uint8_t expected[POLYMAC_MAX_TAG_SIZE] = {0};
        run_portably(plain, m, NULL, expected);
        bool abandon = fuzz_below(8) == 7;
        for (driver *d = drivers; d < drivers + backend_count; d++) {
            uint8_t tag[POLYMAC_MAX_TAG_SIZE] = {0};
            REQUIRE_OK(driver_start(d, &m));
            REQUIRE_OK(driver_feed(d, &m.text, NULL));
            if (!abandon) {
                REQUIRE_OK(d->front->final(d, tag, sizeof tag));
                TEST_REQUIRE(memcmp(tag, expected, sizeof tag) == 0);
            }
        }
    } while (++number < MAX_MESSAGES && fuzz_has_more());
}

static void require_output(driver *d, const driver_message *m, const uint8_t *output, uint8_t *tag)
{
    static uint8_t out[FUZZ_LONGEST];
    uint8_t actual[TAG] = {0};
    REQUIRE_OK(driver_run(d, m, out, d->checks ? tag : actual));
    TEST_REQUIRE(memcmp(out, output, m->text.bytes.size) == 0);
    TEST_REQUIRE(d->checks || memcmp(actual, tag, TAG) == 0);
}

static void compare_ciphers(void)
{
    static uint8_t output[FUZZ_LONGEST];
    static uint8_t again[FUZZ_LONGEST];
    const driver plain = {&driver_library, .cipher = fuzz_cipher()};
    key_size = polymac_cipher_key_size(plain.cipher);
    fuzz_fill(key, key_size);
    open_all(plain);
    size_t number = 0;
    do {
        uint8_t tag[TAG];
        bool sealing = fuzz_below(2) == 0 || !driver_streams(&plain);
        iv_size = fuzz_iv_size(plain.cipher);
        fuzz_fill(iv, iv_size);
        driver_message m = {
            {number == 0 ? key : NULL, key_size}, {iv, iv_size}, .text = draw(&text)};
        m.aad = draw(&aad);
        driver_message reverse = m;
        reverse.text.bytes.data = output;
        run_portably(plain, m, output, tag);
        /* When opening, the input chooses the ciphertext, which is what the hash sees. */
        if (!sealing) {
            run_portably(plain, reverse, again, tag);
        }
        for (driver *d = drivers; d < drivers + backend_count; d++) {
            d->checks = !sealing;
            require_output(d, &m, output, tag);
            if (!driver_streams(d)) {
                d->checks = true;
                require_output(d, &reverse, text.bytes, tag);
            }
        }
    } while (++number < MAX_MESSAGES && fuzz_has_more());
}

void fuzz_one(void)
{
    (fuzz_below(8) == 0 ? compare_ciphers : compare_macs)();
}
