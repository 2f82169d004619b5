/* Sealing and opening in one call, under a prepared key or under its bytes. */
#include "cipher/aead.h"

#include "select/select.h"
#include "util/registers.h"
#include "util/secret.h"

typedef struct PM_MAY_ALIAS prepared {
    union {
        const polymac_cipher *cipher; /* null without a key */
        uint8_t line[PM_AEAD_HEAD_SIZE];
    };
    uint8_t key[PM_AEAD_MODE_ROOM];
} prepared;

_Static_assert(sizeof(prepared) <= sizeof(polymac_cipher_key), "the public key is too small");

static polymac_status prepare(prepared *self, const polymac_cipher *cipher, const void *bytes,
                              size_t size, polymac_backend ceiling)
{
    self->cipher = NULL;
    if (size != cipher->key_size) {
        return POLYMAC_ERR_KEY_SIZE;
    }
    if (bytes == NULL) {
        return POLYMAC_ERR_NULL;
    }
    self->cipher = cipher;
    cipher->mode->prepare(self->key, pm_features_select(ceiling), bytes, size);
    pm_wipe_spills();
    return POLYMAC_OK;
}

static void wipe(prepared *self)
{
    if (self->cipher != NULL) {
        pm_wipe(self->key, self->cipher->mode->key_size);
        self->cipher = NULL;
    }
}

/* When sealing, the tag is written. */
static inline polymac_status run(const prepared *self, const pm_aead_message *message,
                                 const void *tag, size_t tag_size)
{
    const polymac_cipher *cipher = self->cipher;
    if (cipher == NULL) {
        return POLYMAC_ERR_NO_KEY;
    }
    polymac_status status = pm_aead_check_whole(message, tag, tag_size);
    if (status == POLYMAC_OK) {
        status = pm_aead_check_start(cipher, message);
    }
    if (status != POLYMAC_OK) {
        return status;
    }
    pm_aead_tags tags;
    pm_aead_take_tag(&tags, &message->text, tag);
    cipher->mode->whole(self->key, message, tags.computed);
    pm_wipe_spills();
    return pm_aead_settle(&tags, &message->text, (void *)tag);
}

static polymac_status run_once(const polymac_cipher *cipher, const void *key, size_t key_size,
                               const pm_aead_message *message, const void *tag, size_t tag_size)
{
    _Alignas(64) prepared self;
    polymac_status status = prepare(&self, cipher, key, key_size, POLYMAC_BACKEND_AUTO);
    if (status == POLYMAC_OK) {
        status = run(&self, message, tag, tag_size);
    }
    wipe(&self);
    return pm_guard(status);
}

polymac_status polymac_cipher_key_init(polymac_cipher_key *key, const polymac_cipher *cipher,
                                       const void *bytes, size_t size, polymac_backend ceiling)
{
    return pm_guard(prepare((prepared *)(void *)key, cipher, bytes, size, ceiling));
}

void polymac_cipher_key_wipe(polymac_cipher_key *key)
{
    wipe((prepared *)(void *)key);
}

polymac_status polymac_cipher_key_seal(const polymac_cipher_key *key, const void *iv,
                                       size_t iv_size, const void *aad, size_t aad_size,
                                       const void *plaintext, size_t size, void *ciphertext,
                                       void *tag, size_t tag_capacity)
{
    const pm_aead_message message = {
        iv, iv_size, aad, aad_size, {false, ciphertext, plaintext, size}};
    return pm_guard(run((const void *)key, &message, tag, tag_capacity));
}

polymac_status polymac_cipher_key_open(const polymac_cipher_key *key, const void *iv,
                                       size_t iv_size, const void *aad, size_t aad_size,
                                       const void *ciphertext, size_t size, void *plaintext,
                                       const void *tag, size_t tag_size)
{
    const pm_aead_message message = {
        iv, iv_size, aad, aad_size, {true, plaintext, ciphertext, size}};
    return pm_guard(run((const void *)key, &message, tag, tag_size));
}

polymac_status polymac_cipher_seal(const polymac_cipher *cipher, const void *key, size_t key_size,
                                   const void *iv, size_t iv_size, const void *aad, size_t aad_size,
                                   const void *plaintext, size_t size, void *ciphertext, void *tag,
                                   size_t tag_capacity)
{
    const pm_aead_message message = {
        iv, iv_size, aad, aad_size, {false, ciphertext, plaintext, size}};
    return run_once(cipher, key, key_size, &message, tag, tag_capacity);
}

polymac_status polymac_cipher_open(const polymac_cipher *cipher, const void *key, size_t key_size,
                                   const void *iv, size_t iv_size, const void *aad, size_t aad_size,
                                   const void *ciphertext, size_t size, void *plaintext,
                                   const void *tag, size_t tag_size)
{
    const pm_aead_message message = {
        iv, iv_size, aad, aad_size, {true, plaintext, ciphertext, size}};
    return run_once(cipher, key, key_size, &message, tag, tag_size);
}

polymac_status polymac_seal(const void *key, size_t key_size, const void *iv, size_t iv_size,
                            const void *aad, size_t aad_size, const void *plaintext, size_t size,
                            void *ciphertext, void *tag, size_t tag_capacity)
{
    return polymac_cipher_seal(&pm_chacha20_poly1305, key, key_size, iv, iv_size, aad, aad_size,
                               plaintext, size, ciphertext, tag, tag_capacity);
}

polymac_status polymac_open(const void *key, size_t key_size, const void *iv, size_t iv_size,
                            const void *aad, size_t aad_size, const void *ciphertext, size_t size,
                            void *plaintext, const void *tag, size_t tag_size)
{
    return polymac_cipher_open(&pm_chacha20_poly1305, key, key_size, iv, iv_size, aad, aad_size,
                               ciphertext, size, plaintext, tag, tag_size);
}
