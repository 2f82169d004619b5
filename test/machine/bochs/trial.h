/* One message with its expected tag. The host writes a plan of these, and the guest runs them. */
#ifndef TEST_AVX512_TRIAL_H
#define TEST_AVX512_TRIAL_H

#include "driver/driver.h"

enum {
    TRIAL_CIPHER = 0x8000 /* added to the index of a cipher, in place of that of a MAC */
};

/* Bytes of the plan's pool. */
typedef struct trial_span {
    uint32_t offset;
    uint32_t size;
} trial_span;

typedef struct trial {
    uint16_t algorithm;
    uint8_t keying;
    bool at_start;      /* buffers touch the start of their area, not its end */
    uint32_t seed;      /* of the cuts */
    uint32_t max_piece; /* 0 for one update */
    trial_span key;
    trial_span iv;
    trial_span before; /* the cipher's AAD, or a MAC's earlier message under the same key */
    trial_span message;
    uint8_t tag[POLYMAC_MAX_TAG_SIZE];
} trial;

/* The pool follows the trials. */
typedef struct trial_plan {
    uint64_t count;
    trial trials[];
} trial_plan;

typedef struct trial_bench {
    polymac_backend backend;
    const uint8_t *pool;
    test_guarded in;
    test_guarded out;
    test_guarded state;
} trial_bench;

/* Null for a MAC. */
static inline const polymac_cipher *trial_cipher(uint16_t algorithm)
{
    return algorithm >= TRIAL_CIPHER ? polymac_cipher_at((size_t)algorithm - TRIAL_CIPHER) : NULL;
}

/*
 * Writes the tag over zeros. False if a call fails, another backend answers, or a sealed text does
 * not open to what it was.
 */
POLYMAC_MUST_CHECK bool trial_run(const trial_bench *bench, const trial *test,
                                  uint8_t tag[POLYMAC_MAX_TAG_SIZE]);

#endif
