/* The front that calls OpenSSL and the built module, which is optimised apart from the library. */
#include "driver/driver.h"
#include "support/module.h"
#include "support/require.h"

#include <openssl/err.h>
#include <string.h>

enum {
    TAG = POLYMAC_AEAD_TAG_SIZE,
    MAX_RECORD_SIZE = 16384
};

/* The module's reasons are the library's statuses. A cipher gives none for a wrong tag. */
static int status_of(driver *d, int result)
{
    if (result > 0) {
        return POLYMAC_OK;
    }
    unsigned long code = ERR_peek_error();
    d->errors = test_take_errors();
    ERR_clear_error(); /* frees what the queue still holds */
    if (code == 0) {
        return d->algorithm == NULL ? POLYMAC_ERR_MISMATCH : DRIVER_FAULT;
    }
    if (ERR_GET_LIB(code) == ERR_LIB_EVP) {
        return ERR_GET_REASON(code) == EVP_R_BUFFER_TOO_SMALL ? POLYMAC_ERR_BUFFER : DRIVER_FAULT;
    }
    return ERR_GET_REASON(code);
}

#define STATUS(call) status_of(d, WATCHED(call))

static bool control(const driver *d, int type, size_t size, const void *data)
{
    return EVP_CIPHER_CTX_ctrl(d->state, type, (int)size, (void *)data) > 0;
}

static int set(driver *d, OSSL_PARAM param)
{
    const OSSL_PARAM params[] = {param, OSSL_PARAM_END};
    return STATUS(EVP_MAC_CTX_set_params(d->state, params));
}

static int set_keying(driver *d, polymac_keying keying)
{
    return set(d,
               OSSL_PARAM_construct_utf8_string("keying", (char *)polymac_keying_name(keying), 0));
}

static int open_context(driver *d)
{
    char used[16] = "";
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_string("backend", used, sizeof used), OSSL_PARAM_END};
    if (d->algorithm != NULL) {
        d->state = test_mac_new(d->library, polymac_algorithm_name(d->algorithm), "polymac");
        TEST_REQUIRE(EVP_MAC_CTX_get_params(d->state, params));
    } else {
        d->state =
            test_cipher_new(d->library, polymac_cipher_name(d->cipher), "polymac", !d->checks);
        TEST_REQUIRE(EVP_CIPHER_CTX_get_params(d->state, params));
    }
    if (d->backend != POLYMAC_BACKEND_AUTO && strcmp(used, polymac_backend_name(d->backend)) != 0) {
        return DRIVER_FAULT;
    }
    return d->keying != POLYMAC_KEYING_DEFAULT ? set_keying(d, d->keying) : POLYMAC_OK;
}

static int init(driver *d, test_bytes key, test_bytes iv)
{
    if (d->algorithm == NULL) {
        if (iv.data != NULL && !control(d, EVP_CTRL_AEAD_SET_IVLEN, iv.size, NULL)) {
            return status_of(d, 0);
        }
        return STATUS(EVP_CipherInit_ex2(d->state, NULL, key.data, iv.data, !d->checks, NULL));
    }
    if (d->key_file != NULL) {
        REQUIRE_OK(set(d, OSSL_PARAM_construct_utf8_string("keyfile", (char *)d->key_file, 0)));
        key = NO_BYTES;
    }
    const OSSL_PARAM params[] = {OSSL_PARAM_octet_string("iv", (void *)iv.data, iv.size),
                                 OSSL_PARAM_END};
    return STATUS(EVP_MAC_init(d->state, key.data, key.size, iv.data != NULL ? params : NULL));
}

static int update(driver *d, const uint8_t *in, size_t size, uint8_t *out)
{
    if (d->algorithm != NULL) {
        return STATUS(EVP_MAC_update(d->state, in, size));
    }
    int written = 0;
    int status = STATUS(EVP_CipherUpdate(d->state, out, &written, in, (int)size));
    TEST_REQUIRE(status != POLYMAC_OK || out == NULL || (size_t)written == size);
    return status;
}

static int add_aad(driver *d, const uint8_t *aad, size_t size)
{
    return update(d, aad, size, NULL);
}

static int expect(driver *d, const uint8_t *tag, size_t size)
{
    return set(d, OSSL_PARAM_construct_octet_string("tag", (void *)tag, size));
}

static int final(driver *d, uint8_t *tag, size_t capacity)
{
    size_t written = 0;
    int status = STATUS(EVP_MAC_final(d->state, tag, &written, capacity));
    TEST_REQUIRE(written == (status == POLYMAC_OK ? driver_tag_size(d) : 0));
    return status;
}

static int end(driver *d, const uint8_t *in, size_t size, uint8_t *out, uint8_t *tag)
{
    if (d->algorithm != NULL) { /* a final that checks writes the same tag again */
        int status = d->checks ? expect(d, tag, driver_tag_size(d)) : POLYMAC_OK;
        return status != POLYMAC_OK ? status : final(d, tag, driver_tag_size(d));
    }
    TEST_REQUIRE(!d->checks || control(d, EVP_CTRL_AEAD_SET_TAG, TAG, tag));
    int written = 0;
    int status = driver_streams(d) ? POLYMAC_OK : update(d, in, size, out);
    if (status == POLYMAC_OK) {
        status = STATUS(EVP_CipherFinal_ex(d->state, tag, &written));
    }
    TEST_REQUIRE(status != POLYMAC_OK ||
                 (written == 0 && (d->checks || control(d, EVP_CTRL_AEAD_GET_TAG, TAG, tag))));
    return status;
}

static void *copy(const driver *d, void *room)
{
    (void)room;
    void *other = d->algorithm != NULL ? NULL : EVP_CIPHER_CTX_new();
    int copied = d->algorithm != NULL ? WATCHED((other = EVP_MAC_CTX_dup(d->state)) != NULL)
                                      : WATCHED(EVP_CIPHER_CTX_copy(other, d->state));
    TEST_REQUIRE(copied);
    return other;
}

static void close_context(driver *d)
{
    if (d->algorithm != NULL) {
        WATCHED_VOID(EVP_MAC_CTX_free(d->state));
    } else {
        WATCHED_VOID(EVP_CIPHER_CTX_free(d->state));
    }
}

/* In place, as libssl does it, so `out` needs room for the record. A longer text is cut short. */
static int process_record(driver *d, const driver_message *m, uint8_t *out, uint8_t *tag)
{
    const volatile size_t tag_size = TAG; /* a copy of known size may go through the stack */
    REQUIRE_OK(open_context(d));
    size_t at =
        EVP_CIPHER_CTX_get_mode(d->state) == EVP_CIPH_GCM_MODE ? EVP_GCM_TLS_EXPLICIT_IV_LEN : 0;
    size_t size = m->text.bytes.size < MAX_RECORD_SIZE ? m->text.bytes.size : MAX_RECORD_SIZE;
    size_t announced = at + size + (d->checks ? TAG : 0);
    uint8_t header[EVP_AEAD_TLS1_AAD_LEN] = {[11] = (uint8_t)(announced >> 8), (uint8_t)announced};
    memcpy(out, m->iv.data + m->iv.size - at, at);
    memcpy(out + at, m->text.bytes.data, size);
    memcpy(out + at + size, tag, tag_size);

    int written = 0;
    REQUIRE_OK(init(d, m->key, m->iv));
    TEST_REQUIRE(at == 0 || control(d, EVP_CTRL_AEAD_SET_IV_FIXED, SIZE_MAX, m->iv.data));
    TEST_REQUIRE(control(d, EVP_CTRL_AEAD_TLS1_AAD, sizeof header, header));
    /* Not watched, since it may leave the tag, which is public, in a register. */
    int status =
        status_of(d, EVP_CipherUpdate(d->state, out, &written, out, (int)(at + size + TAG)));
    memcpy(tag, out + at + size, tag_size);
    memmove(out, out + at, size);
    close_context(d);
    return status;
}

const driver_front driver_evp = {"evp",      true,   open_context, init,          add_aad,
                                 update,     end,    copy,         close_context, process_record,
                                 set_keying, expect, final};
