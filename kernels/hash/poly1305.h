/* Poly1305 of a whole message, from its one-time key to its tag, with no context. */
#ifndef PM_HASH_POLY1305_H
#define PM_HASH_POLY1305_H

#include "gen/lengths.h"
#include "hash/prime.h"

void pm_poly1305(pm_features features, uint8_t tag[16], const uint8_t key[32], const uint8_t *data,
                 size_t size);
/* The same on scalar kernels alone, which are those of pm_poly1305_shape. */
void pm_poly1305_short(const pm_kernels *kernels, uint8_t tag[16], const uint8_t key[32],
                       const uint8_t *data, size_t size);

#endif
