#ifndef PM_CIPHER_CHACHA20_PORTABLE_H
#define PM_CIPHER_CHACHA20_PORTABLE_H

#include <stddef.h>
#include <stdint.h>

/* pm_chacha20_xor() for any CPU. A null `in` stands for zeros. */
void pm_chacha20_portable(uint8_t *out, const uint8_t *in, size_t size, const uint8_t *key,
                          uint32_t counter, const uint8_t *nonce);

#endif
