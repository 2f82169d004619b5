/* What a polymac_aead holds. */
#ifndef PM_CIPHER_AEAD_H
#define PM_CIPHER_AEAD_H

#include "cipher/aead_message.h"

typedef enum pm_aead_phase {
    PM_AEAD_NO_IV,
    PM_AEAD_IV_USED,
    PM_AEAD_READY,
    /* From here on, a message is running. */
    PM_AEAD_AAD,
    PM_AEAD_ENCRYPTING,
    PM_AEAD_DECRYPTING,
    PM_AEAD_TOO_LONG
} pm_aead_phase;

typedef struct pm_aead {
    pm_aead_message message;
    pm_aead_phase phase;
    bool has_key;
} pm_aead;

_Static_assert(sizeof(pm_aead) <= sizeof(polymac_aead), "the public state is too small");

static inline pm_aead *pm_aead_inside(polymac_aead *aead)
{
    return (pm_aead *)(void *)aead;
}

#endif
