/* The parts of AES that need no table and no special instruction. Callers wipe the stack. */
#ifndef PM_CIPHER_AES_SLICED_H
#define PM_CIPHER_AES_SLICED_H

#include "cipher/aes.h"

/* The S-box on each byte of a word. */
void pm_aes_sliced_sub_word(uint32_t *word);

/* Turns the round keys from bytes into planes. */
void pm_aes_sliced_convert_key(pm_aes_key *key);

void pm_aes_sliced_encrypt(const pm_aes_key *key, uint8_t *out, const uint8_t *in, size_t count);

#endif
