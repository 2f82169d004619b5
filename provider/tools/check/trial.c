/* Tries an implementation's answers, and times it beside another. */
#define _POSIX_C_SOURCE 200809L /* clock_gettime */

#include "check.h"

#include <string.h>
#include <time.h>

enum {
    ROUNDS = 400,
    BYTES_PER_ROUND = 4 * TRIAL_MAX_SIZE
};

/* RFC 8439, sections 2.5.2 and 2.8.2. The cipher's tag covers its ciphertext. */
static const char mac_text[] = "Cryptographic Forum Research Group";
static const unsigned char mac_key[KEY_SIZE] = {
    0x85, 0xd6, 0xbe, 0x78, 0x57, 0x55, 0x6d, 0x33, 0x7f, 0x44, 0x52, 0xfe, 0x42, 0xd5, 0x06, 0xa8,
    0x01, 0x03, 0x80, 0x8a, 0xfb, 0x0d, 0xb2, 0xfd, 0x4a, 0xbf, 0xf6, 0xaf, 0x41, 0x49, 0xf5, 0x1b};
static const unsigned char mac_tag[TAG_SIZE] = {0xa8, 0x06, 0x1d, 0xc1, 0x30, 0x51, 0x36, 0xc6,
                                                0xc2, 0x2b, 0x8b, 0xaf, 0x0c, 0x01, 0x27, 0xa9};
static const char cipher_text[] = "Ladies and Gentlemen of the class of '99: If I could offer you "
                                  "only one tip for the future, sunscreen would be it.";
static const unsigned char cipher_key[KEY_SIZE] = {
    0x80, 0x81, 0x82, 0x83, 0x84, 0x85, 0x86, 0x87, 0x88, 0x89, 0x8a, 0x8b, 0x8c, 0x8d, 0x8e, 0x8f,
    0x90, 0x91, 0x92, 0x93, 0x94, 0x95, 0x96, 0x97, 0x98, 0x99, 0x9a, 0x9b, 0x9c, 0x9d, 0x9e, 0x9f};
static const unsigned char nonce[NONCE_SIZE] = {0x07, 0x00, 0x00, 0x00, 0x40, 0x41,
                                                0x42, 0x43, 0x44, 0x45, 0x46, 0x47};
static const unsigned char aad[AAD_SIZE] = {0x50, 0x51, 0x52, 0x53, 0xc0, 0xc1,
                                            0xc2, 0xc3, 0xc4, 0xc5, 0xc6, 0xc7};
static const unsigned char cipher_tag[TAG_SIZE] = {0x1a, 0xe1, 0x0b, 0x59, 0x4f, 0x09, 0xe2, 0x6a,
                                                   0x7e, 0x90, 0x2e, 0xcb, 0xd0, 0x60, 0x06, 0x91};

bool trial_known_answer(subject *self)
{
    bool is_mac = self->mac != NULL;
    const char *text = is_mac ? mac_text : cipher_text;
    message input = {is_mac ? mac_key : cipher_key, nonce, aad, (const unsigned char *)text,
                     strlen(text)};
    unsigned char ciphertext[sizeof cipher_text];
    unsigned char tag[TAG_SIZE];
    return subject_seal(self, &input, ciphertext, tag) &&
           memcmp(tag, is_mac ? mac_tag : cipher_tag, TAG_SIZE) == 0;
}

static message long_message(size_t size)
{
    static unsigned char text[TRIAL_MAX_SIZE];
    for (size_t i = 0; i < size; i++) {
        text[i] = (unsigned char)(i * i / 7 + size);
    }
    return (message){mac_key, nonce, aad, text, size};
}

bool trial_agreement(subject *self, subject *peer)
{
    for (size_t size = 0; size <= TRIAL_MAX_SIZE; size += 1 + size / 8) {
        message input = long_message(size);
        unsigned char ours[TRIAL_MAX_SIZE + TAG_SIZE] = {0};
        unsigned char theirs[sizeof ours] = {0};
        if (!subject_seal(self, &input, ours, ours + size) ||
            !subject_seal(peer, &input, theirs, theirs + size) ||
            memcmp(ours, theirs, sizeof ours) != 0) {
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
    subject *contenders[2] = {self, peer};
    double best[2] = {0};
    unsigned char output[TRIAL_MAX_SIZE + TAG_SIZE];
    for (int round = 0; round < 2 * ROUNDS; round++) {
        int who = round % 2;
        double start = now();
        for (size_t done = 0; done < BYTES_PER_ROUND; done += size) {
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
