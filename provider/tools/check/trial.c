/* Tries an implementation's answers, and times it beside another. */
#define _POSIX_C_SOURCE 200809L /* clock_gettime */

#include "check.h"

#include <openssl/crypto.h>
#include <string.h>
#include <time.h>

enum {
    MIN_ROUNDS = 5,
    MAX_ROUNDS = 400,
    BYTES_PER_ROUND = 4 * TRIAL_MAX_SIZE,
    MAX_EXAMPLE_SIZE = 128
};

static const double patience = 0.03; /* seconds for one size */

/* In hex, but for `words`. A cipher's tag covers its ciphertext. */
typedef struct example {
    const char *key, *nonce, *aad, *text, *words, *tag;
} example;

#define GCM_EXAMPLE(tag_hex)                                                                       \
    {.key = "feffe9928665731c6d6a8f9467308308feffe9928665731c6d6a8f9467308308",                    \
     .nonce = "cafebabefacedbaddecaf888",                                                          \
     .aad = "feedfacedeadbeeffeedfacedeadbeefabaddad2",                                            \
     .text = "d9313225f88406e5a55909c5aff5269a86a7a9531534f7da2e4c303d8a318a72"                    \
             "1c3c0c95956809532fcf0e2449a6b525b16aedf5aa0de657ba637b39",                           \
     .tag = (tag_hex)}

/* RFC 8439, sections 2.5.2 and 2.8.2, and test cases 4, 10 and 16 of McGrew and Viega's GCM. */
static const example examples[SUBJECT_COUNT] = {
    {.key = "85d6be7857556d337f4452fe42d506a80103808afb0db2fd4abff6af4149f51b",
     .words = "Cryptographic Forum Research Group",
     .tag = "a8061dc1305136c6c22b8baf0c0127a9"},
    {.key = "808182838485868788898a8b8c8d8e8f909192939495969798999a9b9c9d9e9f",
     .nonce = "070000004041424344454647",
     .aad = "50515253c0c1c2c3c4c5c6c7",
     .words = "Ladies and Gentlemen of the class of '99: If I could offer you only one tip for "
              "the future, sunscreen would be it.",
     .tag = "1ae10b594f09e26a7e902ecbd0600691"},
    GCM_EXAMPLE("5bc94fbc3221a5db94fae95ae7121a47"),
    GCM_EXAMPLE("2519498e80f1478f37ba55bd6d27618c"),
    GCM_EXAMPLE("76fc6ece0f4e1768cddf8853bb2d551b")};

typedef struct bytes {
    unsigned char data[MAX_EXAMPLE_SIZE];
    size_t size;
} bytes;

static bytes from_hex(const char *hex)
{
    bytes value = {0};
    if (hex != NULL) {
        (void)OPENSSL_hexstr2buf_ex(value.data, sizeof value.data, &value.size, hex, '\0');
    }
    return value;
}

bool trial_known_answer(subject *self)
{
    const example *known = &examples[self->kind];
    bytes key = from_hex(known->key);
    bytes nonce = from_hex(known->nonce);
    bytes aad = from_hex(known->aad);
    bytes text = from_hex(known->text);
    bytes expected = from_hex(known->tag);
    message input = {key.data, nonce.data, aad.data, aad.size, text.data, text.size, false};
    if (known->words != NULL) {
        input.text = (const unsigned char *)known->words;
        input.size = strlen(known->words);
    }
    unsigned char ciphertext[MAX_EXAMPLE_SIZE];
    unsigned char tag[TAG_SIZE];
    return subject_seal(self, &input, ciphertext, tag) && memcmp(tag, expected.data, TAG_SIZE) == 0;
}

/* With as much associated data as a TLS 1.2 record. */
static message long_message(size_t size)
{
    static unsigned char data[KEY_SIZE + TRIAL_MAX_SIZE];
    for (size_t i = 0; i < KEY_SIZE + size; i++) {
        data[i] = (unsigned char)(i * i / 7 + size);
    }
    return (message){data, data + 1, data + 2, 13, data + KEY_SIZE, size, false};
}

/* `sealed` is the ciphertext and then the tag, which this spoils. */
static bool opens_only_the_genuine(subject *self, const message *plain, unsigned char *sealed)
{
    message input = *plain;
    input.text = sealed;
    unsigned char *tag = sealed + input.size;
    unsigned char opened[TRIAL_MAX_SIZE];
    if (!subject_unseal(self, &input, opened, tag) ||
        memcmp(opened, plain->text, input.size) != 0) {
        return false;
    }
    tag[input.size % TAG_SIZE] ^= 1;
    return !subject_unseal(self, &input, opened, tag);
}

bool trial_agreement(subject *self, subject *peer)
{
    for (size_t size = 0; size <= TRIAL_MAX_SIZE; size += 1 + size / 8) {
        message input = long_message(size);
        unsigned char ours[TRIAL_MAX_SIZE + TAG_SIZE] = {0};
        unsigned char theirs[sizeof ours] = {0};
        if (!subject_seal(self, &input, ours, ours + size) ||
            !subject_seal(peer, &input, theirs, theirs + size) ||
            memcmp(ours, theirs, sizeof ours) != 0 ||
            (self->cipher != NULL && !opens_only_the_genuine(self, &input, theirs))) {
            return false;
        }
    }
    return true;
}

static double now(void)
{
    struct timespec time = {0};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* Short rounds taken in turn, and the best of each, so that other work on the CPU cancels out. */
double trial_speed(subject *self, subject *peer, size_t size)
{
    message input = long_message(size);
    unsigned char nonce[NONCE_SIZE] = {0};
    input.nonce = nonce;
    subject *contenders[2] = {self, peer};
    double best[2] = {0};
    unsigned char output[TRIAL_MAX_SIZE + TAG_SIZE];
    double deadline = now() + patience;
    for (int round = 0; round < 2 * MAX_ROUNDS && (round < 2 * MIN_ROUNDS || now() < deadline);
         round++) {
        int who = round % 2;
        input.keeps_key = round >= 2;
        double start = now();
        for (size_t done = 0; done < BYTES_PER_ROUND; done += size) {
            nonce[0]++;
            if (!subject_seal(contenders[who], &input, output, output + size)) {
                return 0;
            }
        }
        double elapsed = now() - start;
        if (best[who] <= 0 || elapsed < best[who]) {
            best[who] = elapsed;
        }
    }
    return best[0] > 0 ? best[1] / best[0] : 0;
}
