/* What a polymac_cipher and a polymac_aead hold, and what the two life cycles share. */
#ifndef PM_CIPHER_AEAD_H
#define PM_CIPHER_AEAD_H

#include "cipher/aead_mode.h"
#include "util/secret.h"

struct polymac_cipher {
    const char *name;
    const pm_aead_mode *mode;
    size_t key_size;
    size_t iv_size; /* the usual one */
    size_t min_iv_size;
    size_t max_iv_size;
    uint64_t max_text_size;
    uint64_t max_aad_size;
};

static inline bool pm_cipher_takes_iv(const polymac_cipher *cipher, size_t size)
{
    return size >= cipher->min_iv_size && size <= cipher->max_iv_size;
}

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
    uint64_t aad_left;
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

/* ---- The calls that take all of a text, and its tag ---- */

/* All but the iv and the limits. */
static inline polymac_status pm_aead_check_whole(const pm_aead_message *message, const void *tag,
                                                 size_t tag_size)
{
    const pm_aead_text *text = &message->text;
    if (text->decrypt ? tag_size != POLYMAC_AEAD_TAG_SIZE : tag_size < POLYMAC_AEAD_TAG_SIZE) {
        return text->decrypt ? POLYMAC_ERR_TAG_SIZE : POLYMAC_ERR_BUFFER;
    }
    bool lacks_text = (text->in == NULL || text->out == NULL) && text->size != 0;
    return tag == NULL || lacks_text || (message->aad == NULL && message->aad_size != 0)
               ? POLYMAC_ERR_NULL
               : POLYMAC_OK;
}

/* Those two, for a message that starts with this call. */
static inline polymac_status pm_aead_check_start(const polymac_cipher *cipher,
                                                 const pm_aead_message *message)
{
    if (!pm_cipher_takes_iv(cipher, message->iv_size)) {
        return POLYMAC_ERR_IV_SIZE;
    }
    if (message->iv == NULL) {
        return POLYMAC_ERR_NULL;
    }
    return message->text.size > cipher->max_text_size || message->aad_size > cipher->max_aad_size
               ? POLYMAC_ERR_TOO_LONG
               : POLYMAC_OK;
}

/* Copies, since the caller's tag may overlap the text. */
typedef struct pm_aead_tags {
    uint8_t expected[POLYMAC_AEAD_TAG_SIZE];
    uint8_t computed[POLYMAC_AEAD_TAG_SIZE];
} pm_aead_tags;

static inline void pm_aead_take_tag(pm_aead_tags *tags, const pm_aead_text *text, const void *tag)
{
    if (text->decrypt) {
        memcpy(tags->expected, tag, sizeof tags->expected);
        memcpy(tags->computed, tag, sizeof tags->computed);
    }
}

/* Writes the tag of an encryption. Checks that of a decryption, and wipes forged plaintext. */
static inline polymac_status pm_aead_settle(pm_aead_tags *tags, const pm_aead_text *text, void *tag)
{
    bool is_forged =
        text->decrypt && !pm_equal(tags->computed, tags->expected, sizeof tags->expected);
    if (!text->decrypt) {
        memcpy(tag, tags->computed, sizeof tags->computed);
    }
    pm_wipe(tags, sizeof *tags);
    if (is_forged && text->size != 0) {
        pm_wipe(text->out, text->size);
    }
    return is_forged ? POLYMAC_ERR_MISMATCH : POLYMAC_OK;
}

#endif
