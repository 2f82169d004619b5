/*
 * Every backend, on a reused state with cuts and copies, against the portable code on a fresh state
 * in one piece. Each piece touches a guard page, since ASan does not see into assembly.
 */
#include "calls/fuzz/input.h"
#include "support/guard.h"
#include "support/require.h"

#include <string.h>

#ifdef MEMORY_SANITIZER
#include <sanitizer/msan_interface.h>
#endif

enum {
    BACKENDS = POLYMAC_BACKEND_AVX512,
    MAX_PIECES = 8,
    MAX_MESSAGES = 3,
    MAX_MAC_IV = 24,
    TAG = POLYMAC_AEAD_TAG_SIZE
};

typedef struct piece {
    size_t at;
    size_t size;
    bool copy_first;
    bool at_page_start;
    bool in_place;
} piece;

typedef struct message {
    uint8_t bytes[FUZZ_LONGEST];
    size_t size;
    piece pieces[MAX_PIECES];
    size_t count;
} message;

static test_guarded input_pages, output_pages;
static message text, aad;
static uint8_t key[4256], iv[POLYMAC_AEAD_MAX_IV_SIZE];
static size_t key_size, iv_size;
static size_t backend_count;

void fuzz_set_up(void)
{
    input_pages = test_guarded_new(FUZZ_LONGEST);
    output_pages = test_guarded_new(FUZZ_LONGEST);
    backend_count = polymac_backend_select(POLYMAC_BACKEND_AVX512);
}

/* A new state may hold anything, and MSan reports any use of what it held. */
static void *unset(void *state, size_t size)
{
    memset(state, 0xa5, size);
#ifdef MEMORY_SANITIZER
    __msan_allocated_memory(state, size);
#endif
    return state;
}

#define UNSET(state) unset(state, sizeof *(state))

static void draw(message *m)
{
    m->size = fuzz_size();
    fuzz_fill(m->bytes, m->size);
    m->count = 1 + fuzz_below(MAX_PIECES);
    for (size_t i = 0, at = 0; i < m->count; i++) {
        size_t size = i + 1 < m->count ? fuzz_size() % (m->size - at + 1) : m->size - at;
        size_t flags = fuzz_below(8);
        m->pieces[i] = (piece){at, size, (flags & 1) != 0, (flags & 2) != 0, (flags & 4) != 0};
        at += size;
    }
}

static uint8_t *place(test_guarded pages, const piece *p)
{
    return p->at_page_start ? pages.start : pages.end - p->size;
}

static uint8_t *lay_out(const message *m, const piece *p)
{
    return memcpy(place(input_pages, p), m->bytes + p->at, p->size);
}

/* ---- MACs ---- */

/* A state and the room for its next copy. */
typedef struct mac_pair {
    polymac_mac states[2];
    size_t live;
} mac_pair;

static void start_mac(polymac_mac *mac, bool with_key)
{
    if (with_key) {
        REQUIRE_OK(polymac_mac_set_key(mac, key, key_size));
    }
    if (iv_size != 0) {
        REQUIRE_OK(polymac_mac_set_iv(mac, iv, iv_size));
    }
}

static polymac_mac *feed_mac(mac_pair *pair)
{
    for (const piece *p = text.pieces; p < text.pieces + text.count; p++) {
        if (p->copy_first) {
            polymac_mac_copy(UNSET(&pair->states[!pair->live]), &pair->states[pair->live]);
            polymac_mac_wipe(&pair->states[pair->live]);
            pair->live = !pair->live;
        }
        REQUIRE_OK(polymac_mac_update(&pair->states[pair->live], lay_out(&text, p), p->size));
    }
    return &pair->states[pair->live];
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
    static mac_pair pairs[BACKENDS];
    static polymac_mac fresh;
    const polymac_algorithm *algorithm = fuzz_algorithm();
    polymac_keying keying = fuzz_keying(algorithm);
    for (size_t b = 0; b < backend_count; b++) {
        pairs[b].live = 0;
        TEST_REQUIRE(polymac_mac_init_in(UNSET(pairs[b].states), polymac_mac_min_size(algorithm),
                                         algorithm, (polymac_backend)(b + 1)) != NULL);
        TEST_REQUIRE(polymac_mac_backend(pairs[b].states) == b + 1);
        REQUIRE_OK(polymac_mac_set_keying(pairs[b].states, keying));
    }
    size_t number = 0;
    do {
        bool has_new_key = draw_mac_key_and_iv(algorithm, keying, number);
        draw(&text);
        uint8_t expected[POLYMAC_MAX_TAG_SIZE] = {0};
        polymac_mac_init(UNSET(&fresh), algorithm, POLYMAC_BACKEND_PORTABLE);
        REQUIRE_OK(polymac_mac_set_keying(&fresh, keying));
        start_mac(&fresh, true);
        REQUIRE_OK(polymac_mac_update(&fresh, text.bytes, text.size));
        REQUIRE_OK(polymac_mac_final(&fresh, expected, sizeof expected));
        bool abandon = fuzz_below(8) == 7;
        for (mac_pair *pair = pairs; pair < pairs + backend_count; pair++) {
            uint8_t tag[POLYMAC_MAX_TAG_SIZE] = {0};
            start_mac(&pair->states[pair->live], has_new_key);
            polymac_mac *mac = feed_mac(pair);
            if (!abandon) {
                REQUIRE_OK(polymac_mac_final(mac, tag, sizeof tag));
                TEST_REQUIRE(memcmp(tag, expected, sizeof tag) == 0);
            }
        }
    } while (++number < MAX_MESSAGES && fuzz_has_more());
}

/* ---- Ciphers ---- */

typedef struct aead_pair {
    polymac_aead states[2];
    size_t live;
} aead_pair;

static polymac_aead *aead_for(aead_pair *pair, const piece *p)
{
    if (p->copy_first) {
        polymac_aead_copy(UNSET(&pair->states[!pair->live]), &pair->states[pair->live]);
        polymac_aead_wipe(&pair->states[pair->live]);
        pair->live = !pair->live;
    }
    return &pair->states[pair->live];
}

static void add_aad(aead_pair *pair)
{
    REQUIRE_OK(polymac_aead_set_iv(&pair->states[pair->live], iv, iv_size));
    for (const piece *p = aad.pieces; p < aad.pieces + aad.count; p++) {
        REQUIRE_OK(polymac_aead_add_aad(aead_for(pair, p), lay_out(&aad, p), p->size));
    }
}

static void run_two_passes(aead_pair *pair, const uint8_t *output, const uint8_t *tag)
{
    static uint8_t out[FUZZ_LONGEST];
    uint8_t actual[TAG];
    add_aad(pair);
    REQUIRE_OK(polymac_aead_seal(&pair->states[pair->live], NULL, 0, NULL, 0, text.bytes, text.size,
                                 out, actual, TAG));
    TEST_REQUIRE(memcmp(out, output, text.size) == 0 && memcmp(actual, tag, TAG) == 0);
    add_aad(pair);
    REQUIRE_OK(polymac_aead_open(&pair->states[pair->live], NULL, 0, NULL, 0, out, text.size, out,
                                 tag, TAG));
}

static void run_aead(aead_pair *pair, bool sealing, const uint8_t *output, const uint8_t *tag)
{
    add_aad(pair);
    for (const piece *p = text.pieces; p < text.pieces + text.count; p++) {
        uint8_t *in = lay_out(&text, p);
        uint8_t *out = p->in_place ? in : place(output_pages, p);
        REQUIRE_OK((sealing ? polymac_aead_encrypt : polymac_aead_decrypt)(aead_for(pair, p), in,
                                                                           p->size, out));
        TEST_REQUIRE(memcmp(out, output + p->at, p->size) == 0);
    }
    if (sealing) {
        uint8_t actual[TAG];
        REQUIRE_OK(polymac_aead_final(&pair->states[pair->live], actual, TAG));
        TEST_REQUIRE(memcmp(actual, tag, TAG) == 0);
    } else {
        REQUIRE_OK(polymac_aead_verify(&pair->states[pair->live], tag, TAG));
    }
}

static void seal_portably(const polymac_cipher *cipher, const uint8_t *in, uint8_t *out,
                          uint8_t *tag)
{
    static polymac_aead fresh;
    polymac_aead_init_with(UNSET(&fresh), cipher, POLYMAC_BACKEND_PORTABLE);
    REQUIRE_OK(polymac_aead_set_key(&fresh, key, key_size));
    REQUIRE_OK(polymac_aead_set_iv(&fresh, iv, iv_size));
    REQUIRE_OK(polymac_aead_add_aad(&fresh, aad.bytes, aad.size));
    REQUIRE_OK(polymac_aead_seal(&fresh, NULL, 0, NULL, 0, in, text.size, out, tag, TAG));
}

static void compare_ciphers(void)
{
    static aead_pair pairs[BACKENDS];
    static uint8_t output[FUZZ_LONGEST];
    static uint8_t again[FUZZ_LONGEST];
    const polymac_cipher *cipher = fuzz_cipher();
    key_size = polymac_cipher_key_size(cipher);
    fuzz_fill(key, key_size);
    for (size_t b = 0; b < backend_count; b++) {
        pairs[b].live = 0;
        polymac_aead_init_with(UNSET(pairs[b].states), cipher, (polymac_backend)(b + 1));
        TEST_REQUIRE(polymac_aead_backend(pairs[b].states) == b + 1);
        REQUIRE_OK(polymac_aead_set_key(pairs[b].states, key, key_size));
    }
    size_t number = 0;
    do {
        uint8_t tag[TAG];
        bool streams = polymac_cipher_can_stream(cipher);
        bool sealing = fuzz_below(2) == 0 || !streams;
        iv_size = fuzz_iv_size(cipher);
        fuzz_fill(iv, iv_size);
        draw(&text);
        draw(&aad);
        seal_portably(cipher, text.bytes, output, tag);
        /* When opening, the input chooses the ciphertext, which is what the hash sees. */
        if (!sealing) {
            seal_portably(cipher, output, again, tag);
        }
        for (size_t b = 0; b < backend_count; b++) {
            if (streams) {
                run_aead(&pairs[b], sealing, output, tag);
            } else {
                run_two_passes(&pairs[b], output, tag);
            }
        }
    } while (++number < MAX_MESSAGES && fuzz_has_more());
}

void fuzz_one(void)
{
    (fuzz_below(8) == 0 ? compare_ciphers : compare_macs)();
}
