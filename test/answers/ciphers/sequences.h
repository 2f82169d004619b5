/*
 * Makes the same calls on our cipher and on the default provider's, and compares every result,
 * length and buffer. A difference aborts. The sequences keep to what OpenSSL's versions agree on;
 * evp_test.c has the cases where we had to choose.
 */
#ifndef TEST_CIPHER_SEQUENCES_H
#define TEST_CIPHER_SEQUENCES_H

#include "answers/ciphers/evp.h"

/* Where the choices come from: a seeded generator, or a fuzzer. */
typedef struct sequence_dice {
    size_t (*below)(size_t bound);
    void (*fill)(void *out, size_t size);
} sequence_dice;

/* How the openings ended, by [is a record][was accepted]. */
extern unsigned sequence_verdicts[2][2];

/* The lives of two new contexts, with several messages in each. */
void compare_with_default(OSSL_LIB_CTX *library, const polymac_cipher *subject,
                          sequence_dice source);

/*
 * misuse.c: calls in any order on one of our contexts. Unless an iv is passed to init, none may
 * repeat the last message's keystream, or let a final pass after forged text. Returns how many
 * decryptions passed, with no such text.
 */
unsigned misuse_cipher(OSSL_LIB_CTX *library, const polymac_cipher *subject, sequence_dice source);

#endif
