/* The memory of a cipher's context, and the errors that all its calls share. */
#include "cipher.h"

#include "error.h"
#include "log.h"

#include <inttypes.h>
#include <string.h>

/* The barriers keep gcc from `rep stos`, which is slow to start, and from dropping the stores. */
static void clear_settings(pmp_cipher_settings *settings)
{
    size_t size = sizeof *settings;
    __asm__("" : "+r"(size));
    memset(settings, 0, size);
    __asm__ volatile("" : : "r"(settings) : "memory");
}

static pmp_cipher *allocate(const pmp_core *core, const polymac_cipher *algorithm)
{
    pmp_cipher *cipher = pmp_alloc(core, sizeof *cipher + polymac_cipher_state_size(algorithm));
    if (cipher != NULL) {
        pmp_log_use(core, polymac_cipher_name(algorithm));
    }
    return cipher;
}

void *pmp_cipher_new(const pmp_core *core, const polymac_cipher *algorithm,
                     const pmp_cipher_rules *rules)
{
    pmp_cipher *cipher = allocate(core, algorithm);
    if (cipher != NULL) {
        cipher->core = core;
        cipher->algorithm = algorithm;
        cipher->rules = *rules;
        clear_settings(&cipher->settings);
        cipher->settings.has_iv = rules->keeps_iv || rules->has_one_text;
        cipher->settings.iv_size = polymac_cipher_iv_size(algorithm);
        cipher->settings.tag_size = rules->keeps_iv ? 0 : POLYMAC_AEAD_TAG_SIZE;
        polymac_aead_init_with(pmp_cipher_state(cipher), algorithm, core->ceiling);
    }
    return cipher;
}

void *pmp_cipher_dup(void *cctx)
{
    pmp_cipher *original = cctx;
    pmp_cipher *copy = allocate(original->core, original->algorithm);
    if (copy != NULL) {
        *copy = *original;
        polymac_aead_copy(pmp_cipher_state(copy), pmp_cipher_state(original));
    }
    return copy;
}

void pmp_cipher_free(void *cctx)
{
    pmp_cipher *cipher = cctx;
    if (cipher == NULL) {
        return;
    }
    polymac_aead_wipe(pmp_cipher_state(cipher));
    clear_settings(&cipher->settings);
    pmp_free(cipher->core, cipher);
}

int pmp_cipher_fail(const pmp_cipher *cipher, polymac_status status)
{
    const pmp_core *core = cipher->core;
    const char *name = polymac_cipher_name(cipher->algorithm);
    switch (status) {
    case POLYMAC_ERR_NO_KEY:
        return PMP_RAISE(core, status, "pass a key of %zu bytes to init",
                         polymac_cipher_key_size(cipher->algorithm));
    case POLYMAC_ERR_NO_IV:
        return PMP_RAISE(core, status, "pass an iv of %zu bytes to init", cipher->settings.iv_size);
    case POLYMAC_ERR_IV_USED:
        return PMP_RAISE(core, status, "pass a new iv to init before another message");
    case POLYMAC_ERR_ORDER:
        return PMP_RAISE(core, status,
                         "all AAD must come before the text, and a message has one direction");
    case POLYMAC_ERR_TOO_LONG:
        return PMP_RAISE(core, status, "a message of %s has at most %" PRIu64 " bytes", name,
                         polymac_cipher_max_text_size(cipher->algorithm));
    default:
        return PMP_RAISE(core, status, "in %s", name);
    }
}

int pmp_cipher_refuse_interrupted(const pmp_cipher *cipher)
{
    return PMP_RAISE(cipher->core, POLYMAC_ERR_ORDER,
                     "a message was abandoned before its final: pass an iv to init to start anew");
}

int pmp_cipher_odd_update(const pmp_cipher *cipher, const uint8_t *out, size_t *outl,
                          size_t outsize, const uint8_t *in, size_t inl)
{
    if (in != NULL) {
        return PMP_RAISE(cipher->core, POLYMAC_ERR_BUFFER, "the output needs %zu bytes, not %zu",
                         inl, outsize);
    }
    /* Code that also serves CCM announces the text's length with two null pointers. */
    *outl = out == NULL ? inl : 0;
    return out == NULL ||
           PMP_RAISE(cipher->core, POLYMAC_ERR_NULL, "the input of %zu bytes is null", inl);
}
