#include "machine/bochs/trial.h"

#include "support/random.h"

#include <string.h>

typedef struct run {
    const trial_bench *bench;
    const trial *test;
    test_random cuts;
    bool failed;
} run;

static void expect_ok(run *r, polymac_status status)
{
    r->failed |= status != POLYMAC_OK;
}

static const uint8_t *bytes_of(const run *r, trial_span span)
{
    return r->bench->pool + span.offset;
}

static void *at_edge(const run *r, trial_area area, size_t size)
{
    return r->test->at_start ? area.start : area.start + area.size - size;
}

static uint8_t *as_input(const run *r, trial_span span)
{
    return memcpy(at_edge(r, r->bench->in, span.size), bytes_of(r, span), span.size);
}

static trial_span next_piece(run *r, trial_span *rest)
{
    trial_span piece = *rest;
    if (r->test->max_piece != 0) {
        uint32_t size = 1 + (uint32_t)test_random_below(&r->cuts, r->test->max_piece);
        piece.size = size < rest->size ? size : rest->size;
    }
    rest->offset += piece.size;
    rest->size -= piece.size;
    return piece;
}

static void authenticate(run *r, polymac_mac *mac, const uint8_t *iv, trial_span rest, uint8_t *tag)
{
    if (r->test->iv.size != 0) {
        expect_ok(r, polymac_mac_set_iv(mac, iv, r->test->iv.size));
    }
    while (rest.size != 0) {
        trial_span piece = next_piece(r, &rest);
        expect_ok(r, polymac_mac_update(mac, as_input(r, piece), piece.size));
    }
    expect_ok(r, polymac_mac_final(mac, tag, POLYMAC_MAX_TAG_SIZE));
}

static void run_mac(run *r, uint8_t *tag)
{
    const trial *test = r->test;
    polymac_mac *mac = at_edge(r, r->bench->state, sizeof *mac);
    polymac_mac_init(mac, polymac_algorithm_at(test->algorithm), r->bench->backend);
    r->failed |= polymac_mac_backend(mac) != r->bench->backend;
    if (test->keying != POLYMAC_KEYING_DEFAULT) {
        expect_ok(r, polymac_mac_set_keying(mac, (polymac_keying)test->keying));
    }
    expect_ok(r, polymac_mac_set_key(mac, as_input(r, test->key), test->key.size));
    if (test->before.size != 0) {
        uint8_t earlier_iv[24]; /* as if the ivs counted, in any byte */
        memcpy(earlier_iv, bytes_of(r, test->iv), test->iv.size);
        earlier_iv[test->seed % test->iv.size] ^= 1;
        authenticate(r, mac, earlier_iv, test->before, tag);
    }
    authenticate(r, mac, bytes_of(r, test->iv), test->message, tag);
    polymac_mac_wipe(mac);
}

static polymac_aead *start_cipher(run *r)
{
    const trial *test = r->test;
    polymac_aead *aead = at_edge(r, r->bench->state, sizeof *aead);
    polymac_aead_init_with(aead, trial_cipher(test->algorithm), r->bench->backend);
    r->failed |= polymac_aead_backend(aead) != r->bench->backend;
    expect_ok(r, polymac_aead_set_key(aead, as_input(r, test->key), test->key.size));
    expect_ok(r, polymac_aead_set_iv(aead, as_input(r, test->iv), test->iv.size));
    expect_ok(r, polymac_aead_add_aad(aead, as_input(r, test->before), test->before.size));
    return aead;
}

/* The tag vouches for the ciphertext. That is kept mid-area, and opened in place with new cuts. */
static void run_cipher(run *r, uint8_t *tag)
{
    const trial_span text = r->test->message;
    uint8_t *sealed = r->bench->out.start + r->bench->out.size / 3;
    polymac_aead *aead = start_cipher(r);
    for (trial_span rest = text; rest.size != 0;) {
        trial_span piece = next_piece(r, &rest);
        uint8_t *out = at_edge(r, r->bench->out, piece.size);
        expect_ok(r, polymac_aead_encrypt(aead, as_input(r, piece), piece.size, out));
        memcpy(sealed + (piece.offset - text.offset), out, piece.size);
    }
    expect_ok(r, polymac_aead_final(aead, tag, POLYMAC_MAX_TAG_SIZE));
    polymac_aead_wipe(aead);

    aead = start_cipher(r);
    for (trial_span rest = text; rest.size != 0;) {
        trial_span piece = next_piece(r, &rest);
        uint8_t *place = at_edge(r, r->bench->in, piece.size);
        memcpy(place, sealed + (piece.offset - text.offset), piece.size);
        expect_ok(r, polymac_aead_decrypt(aead, place, piece.size, place));
        r->failed |= memcmp(place, bytes_of(r, piece), piece.size) != 0;
    }
    expect_ok(r, polymac_aead_verify(aead, tag, POLYMAC_AEAD_TAG_SIZE));
    polymac_aead_wipe(aead);
}

/* Here the tag does not depend on the ciphertext, so a checksum of that follows it. */
static void run_two_passes(run *r, uint8_t *tag)
{
    const trial_span text = r->test->message;
    uint8_t *out = at_edge(r, r->bench->out, text.size);
    polymac_aead *aead = start_cipher(r);
    expect_ok(r, polymac_aead_seal(aead, NULL, 0, NULL, 0, as_input(r, text), text.size, out, tag,
                                   POLYMAC_AEAD_TAG_SIZE));
    polymac_aead_wipe(aead);
    uint64_t sum = 0;
    for (size_t at = 0; at < text.size; at++) {
        sum = (sum + out[at]) * UINT64_C(0x9e3779b97f4a7c15);
    }
    memcpy(tag + POLYMAC_AEAD_TAG_SIZE, &sum, sizeof sum);

    aead = start_cipher(r);
    expect_ok(r, polymac_aead_open(aead, NULL, 0, NULL, 0, out, text.size, out, tag,
                                   POLYMAC_AEAD_TAG_SIZE));
    r->failed |= memcmp(out, bytes_of(r, text), text.size) != 0;
    polymac_aead_wipe(aead);
}

bool trial_run(const trial_bench *bench, const trial *test, uint8_t tag[POLYMAC_MAX_TAG_SIZE])
{
    run r = {.bench = bench, .test = test, .cuts = {test->seed}};
    memset(tag, 0, POLYMAC_MAX_TAG_SIZE);
    if (test->algorithm >= TRIAL_CIPHER) {
        (polymac_cipher_can_stream(trial_cipher(test->algorithm)) ? run_cipher
                                                                  : run_two_passes)(&r, tag);
    } else {
        run_mac(&r, tag);
    }
    return !r.failed;
}
