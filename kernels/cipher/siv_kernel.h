/* AES-GCM-SIV's counter mode. */
#ifndef PM_CIPHER_SIV_KERNEL_H
#define PM_CIPHER_SIV_KERNEL_H

#include "cipher/aes.h"

enum {
    PM_SIV_MAX_VECTOR = 64
};

typedef struct PM_MAY_ALIAS pm_siv_core {
    /* Block i of the keystream is AES of this, with i added to its first 32 bits, little-endian. */
    uint8_t counter[PM_AES_BLOCK_SIZE];
    uint8_t keystream[PM_SIV_MAX_VECTOR];
} pm_siv_core;

typedef struct pm_siv_kernel {
    size_t vector; /* a power of two */
    /*
     * XORs the whole vectors in `size` bytes, which is not 0, with keystream under a pm_aes_key. If
     * bytes are left, the core's `keystream` gets the next vector of it. The counter stays.
     */
    void (*crypt)(pm_siv_core *core, uint8_t *out, const uint8_t *in, size_t size, const void *key,
                  size_t rounds);
} pm_siv_kernel;

const pm_siv_kernel *pm_siv_select(pm_features features);

#endif
