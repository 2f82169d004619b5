/* The ChaCha20 of RFC 8439. */
#ifndef PM_CIPHER_CHACHA20_H
#define PM_CIPHER_CHACHA20_H

#include "cpu/cpu.h"

/* One block of keystream, with the lowest latency that the features allow. */
void pm_chacha20_block(pm_features features, uint8_t out[64], const uint8_t key[32],
                       uint32_t counter, const uint8_t nonce[12]);

#endif
