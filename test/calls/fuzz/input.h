/* Reads a fuzzer's input as a series of choices. Past its end, every choice is the first. */
#ifndef TEST_FUZZ_INPUT_H
#define TEST_FUZZ_INPUT_H

#include "polymac.h"

#include <stdbool.h>

/* Past the last change of loop in any algorithm. */
enum {
    FUZZ_LONGEST = 1 << 17
};

/* Each target defines these two. */
void fuzz_set_up(void);
void fuzz_one(void);

bool fuzz_has_more(void);
/* From 0 to bound - 1. */
size_t fuzz_below(size_t bound);
#define FUZZ_PICK(array) (array)[fuzz_below(sizeof(array) / sizeof((array)[0]))]
/* Below FUZZ_LONGEST. Most are short, and many are next to a power of two or a multiple of one. */
size_t fuzz_size(void);
/* A few bytes of input describe any number: noise, zeros, ones or a pattern, with some changed. */
void fuzz_fill(void *out, size_t size);
const polymac_algorithm *fuzz_algorithm(void);
const polymac_cipher *fuzz_cipher(void);
/* One that the cipher takes, and most often its usual one. */
size_t fuzz_iv_size(const polymac_cipher *cipher);
/* One that the algorithm has. */
polymac_keying fuzz_keying(const polymac_algorithm *algorithm);

/* libFuzzer's entry points. */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
