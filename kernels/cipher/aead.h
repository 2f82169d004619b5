/* What a polymac_cipher and a polymac_aead hold. */
#ifndef PM_CIPHER_AEAD_H
#define PM_CIPHER_AEAD_H

#include "cipher/aead_mode.h"
#include "util/hints.h"

struct polymac_cipher {
    const char *name;
    const pm_aead_mode *mode;
    size_t key_size;
    size_t iv_size; /* the usual one */
    size_t min_iv_size;
    size_t max_iv_size;
    uint64_t max_text_size;
};

/* The cipher of the functions that name none. */
extern const polymac_cipher pm_chacha20_poly1305;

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

/* The mode's state follows at PM_AEAD_HEAD_SIZE, and after that the iv, which may await a key. */
typedef struct PM_MAY_ALIAS pm_aead {
    const polymac_cipher *cipher;
    const pm_aead_mode *mode;
    uint64_t text_left; /* what the running message may still take */
    size_t iv_size;
    pm_features features;
    pm_aead_phase phase;
    bool has_key;
} pm_aead;

enum {
    /* A cache line, so that a mode's tables are as well aligned as the caller's memory. */
    PM_AEAD_HEAD_SIZE = 64,
    /* No cipher uses more of a polymac_aead. */
    PM_AEAD_MAX_SIZE = 2048,
    /* What a mode may take for its state and its longest iv. */
    PM_AEAD_MODE_ROOM = PM_AEAD_MAX_SIZE - PM_AEAD_HEAD_SIZE
};

_Static_assert(sizeof(pm_aead) <= PM_AEAD_HEAD_SIZE, "the head is too large");
_Static_assert(PM_AEAD_MAX_SIZE <= sizeof(polymac_aead), "the public state is too small");

static inline pm_aead *pm_aead_inside(polymac_aead *aead)
{
    return (pm_aead *)(void *)aead;
}

static inline void *pm_aead_mode_state(pm_aead *aead)
{
    return (uint8_t *)aead + PM_AEAD_HEAD_SIZE;
}

#endif
