#include "machine/bochs/trial.h"

#include "support/random.h"

#include <string.h>

enum {
    MAX_PIECES = 64
};

static test_bytes bytes_of(const trial_bench *bench, trial_span span)
{
    return (test_bytes){bench->pool + span.offset, span.size};
}

/* The pieces are valid until the next call. */
static driver_input cut_up(const driver *d, const trial *test, test_random *cuts, test_bytes bytes)
{
    static driver_piece pieces[MAX_PIECES];
    size_t count = 0;
    for (size_t at = 0; test->max_piece != 0 && at < bytes.size && count < MAX_PIECES; count++) {
        pieces[count] = d->usual;
        pieces[count].size = 1 + test_random_below(cuts, test->max_piece);
        at += pieces[count].size;
    }
    return (driver_input){bytes, pieces, count};
}

/* As if the ivs counted, in any byte. */
static bool sign_earlier(driver *d, const trial *test, test_random *cuts, driver_message m)
{
    uint8_t iv[24];
    uint8_t tag[POLYMAC_MAX_TAG_SIZE];
    if (m.iv.data == NULL) {
        return false;
    }
    m.iv.data = memcpy(iv, m.iv.data, m.iv.size);
    iv[test->seed % m.iv.size] ^= 1;
    m.text = cut_up(d, test, cuts, m.aad.bytes);
    return driver_run(d, &m, NULL, tag) == POLYMAC_OK;
}

/* One call for a whole message has kernels of its own. It seals and opens in place, at an edge. */
static bool agrees_at_once(driver d, driver_message m, const uint8_t *sealed, const uint8_t *tag)
{
    const test_bytes text = m.text.bytes;
    uint8_t *place = d.usual.at_start ? d.in.start : d.in.end - text.size;
    uint8_t made[POLYMAC_AEAD_TAG_SIZE];
    m.text.bytes.data = memcpy(place, text.data, text.size);
    d.prepared = true;
    d.rooms[0] = d.out.start;
    bool seals = d.front->at_once(&d, &m, place, made) == POLYMAC_OK &&
                 memcmp(place, sealed, text.size) == 0 && memcmp(made, tag, sizeof made) == 0;
    d.checks = true;
    return seals && d.front->at_once(&d, &m, place, made) == POLYMAC_OK &&
           memcmp(place, text.data, text.size) == 0;
}

/* A cipher's text is kept mid-area, and opened in place with new cuts. */
bool trial_run(const trial_bench *bench, const trial *test, uint8_t tag[POLYMAC_MAX_TAG_SIZE])
{
    driver d = {&driver_library,
                bench->backend,
                .cipher = trial_cipher(test->algorithm),
                .keying = (polymac_keying)test->keying,
                .in = bench->in,
                .out = bench->out,
                .usual.at_start = test->at_start};
    d.algorithm = d.cipher == NULL ? polymac_algorithm_at(test->algorithm) : NULL;
    size_t state_size = d.cipher == NULL ? sizeof(polymac_mac) : sizeof(polymac_aead);
    d.rooms[0] = test->at_start ? bench->state.start : bench->state.end - state_size;
    test_random cuts = {test->seed};
    const test_bytes text = bytes_of(bench, test->message);
    driver_message m = {bytes_of(bench, test->key),
                        test->iv.size != 0 ? bytes_of(bench, test->iv) : NO_BYTES,
                        .aad.bytes = bytes_of(bench, test->before)};
    uint8_t *kept = bench->out.start + (bench->out.end - bench->out.start) / 3;
    memset(tag, 0, POLYMAC_MAX_TAG_SIZE);

    bool passed = d.front->open(&d) == POLYMAC_OK;
    if (d.cipher == NULL && test->before.size != 0) {
        passed = passed && sign_earlier(&d, test, &cuts, m);
        m.key = NO_BYTES;
    }
    m.text = cut_up(&d, test, &cuts, text);
    passed = passed && driver_run(&d, &m, kept, tag) == POLYMAC_OK;
    d.front->close(&d);
    if (d.cipher == NULL) {
        return passed;
    }
    passed = passed && agrees_at_once(d, m, kept, tag);

    /* Where the tag does not depend on the ciphertext, a checksum of that follows it. */
    uint64_t sum = 0;
    for (size_t at = 0; !driver_streams(&d) && at < text.size; at++) {
        sum = (sum + kept[at]) * UINT64_C(0x9e3779b97f4a7c15);
    }
    memcpy(tag + POLYMAC_AEAD_TAG_SIZE, &sum, sizeof sum);
    d.checks = d.usual.in_place = true;
    m.text = cut_up(&d, test, &cuts, (test_bytes){kept, text.size});
    return passed && driver_once(d, &m, kept, tag) == POLYMAC_OK &&
           memcmp(kept, text.data, text.size) == 0;
}
