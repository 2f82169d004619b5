#include "answers/ciphers/model.h"

#include "cipher/aes.h"
#include "cipher/chacha20.h"
#include "support/require.h"
#include "util/big_endian.h"

#include <string.h>

bool is_gcm(const polymac_cipher *cipher)
{
    return strstr(polymac_cipher_name(cipher), "GCM") != NULL && !is_siv(cipher);
}

bool is_siv(const polymac_cipher *cipher)
{
    return strstr(polymac_cipher_name(cipher), "SIV") != NULL;
}

bool is_xchacha(const polymac_cipher *cipher)
{
    return cipher == polymac_cipher_find("XChaCha20-Poly1305");
}

size_t cipher_count(void)
{
    size_t count = 1;
    while (polymac_cipher_at(count) != NULL) {
        count++;
    }
    return count;
}

/* ---- RFC 8439, and XChaCha20 ---- */

typedef struct chacha_input {
    uint8_t key[PM_CHACHA20_KEY_SIZE];
    uint8_t nonce[PM_CHACHA20_NONCE_SIZE];
} chacha_input;

static void hchacha20(uint8_t *out, const uint8_t *key, const uint8_t *iv)
{
    static const unsigned steps[4][4] = {{0, 1, 3, 16}, {2, 3, 1, 12}, {0, 1, 3, 8}, {2, 3, 1, 7}};
    uint8_t start[PM_CHACHA20_BLOCK_SIZE] = "expand 32-byte k";
    memcpy(start + 16, key, PM_CHACHA20_KEY_SIZE);
    memcpy(start + 48, iv, 16);
    uint32_t x[16];
    for (size_t i = 0; i < 16; i++) {
        x[i] = pm_load_le32(start + 4 * i);
    }
    for (unsigned quarter = 0; quarter < 80; quarter++) {
        uint32_t *at[4];
        for (unsigned row = 0; row < 4; row++) {
            at[row] = &x[4 * row + (quarter + quarter / 4 % 2 * row) % 4];
        }
        for (size_t i = 0; i < 4; i++) {
            const unsigned *step = steps[i];
            *at[step[0]] += *at[step[1]];
            uint32_t mixed = *at[step[2]] ^ *at[step[0]];
            *at[step[2]] = mixed << step[3] | mixed >> (32 - step[3]);
        }
    }
    for (size_t i = 0; i < 8; i++) {
        pm_store_le32(out + 4 * i, x[i < 4 ? i : i + 8]);
    }
}

static chacha_input chacha_input_of(const aead_input *in)
{
    chacha_input c = {{0}, {0}};
    if (is_xchacha(in->cipher)) {
        hchacha20(c.key, in->key, in->iv);
        memcpy(c.nonce + 4, in->iv + 16, 8);
    } else {
        memcpy(c.key, in->key, sizeof c.key);
        memcpy(c.nonce, in->iv, sizeof c.nonce);
    }
    return c;
}

static void poly1305_padded(polymac_mac *mac, const uint8_t *data, size_t size)
{
    static const uint8_t zeros[16];
    REQUIRE_OK(polymac_mac_update(mac, data, size));
    REQUIRE_OK(polymac_mac_update(mac, zeros, (16 - size % 16) % 16));
}

static void chacha_tag(const aead_input *in, const uint8_t *ciphertext, uint8_t *tag)
{
    static polymac_mac mac;
    chacha_input c = chacha_input_of(in);
    uint8_t block[PM_CHACHA20_BLOCK_SIZE];
    uint8_t lengths[16];
    pm_chacha20_block(0, block, c.key, 0, c.nonce);
    pm_store_le64(lengths, in->aad_size);
    pm_store_le64(lengths + 8, in->size);
    polymac_mac_init(&mac, polymac_algorithm_find("POLY1305"), POLYMAC_BACKEND_PORTABLE);
    REQUIRE_OK(polymac_mac_set_key(&mac, block, 32));
    poly1305_padded(&mac, in->aad, in->aad_size);
    poly1305_padded(&mac, ciphertext, in->size);
    poly1305_padded(&mac, lengths, sizeof lengths);
    REQUIRE_OK(polymac_mac_final(&mac, tag, POLYMAC_AEAD_TAG_SIZE));
}

/* ---- NIST SP 800-38D ---- */

/* A block as two big-endian words. Its first bit stands for x^0. */
typedef struct element {
    uint64_t first, second;
} element;

static element load(const uint8_t *bytes, size_t size)
{
    uint8_t block[16] = {0};
    memcpy(block, bytes, size < 16 ? size : 16);
    return (element){pm_load_be64(block), pm_load_be64(block + 8)};
}

static void store(uint8_t *bytes, element x)
{
    pm_store_be64(bytes, x.first);
    pm_store_be64(bytes + 8, x.second);
}

static element add(element x, element y)
{
    return (element){x.first ^ y.first, x.second ^ y.second};
}

static element multiply(element x, element v)
{
    element z = {0, 0};
    for (unsigned i = 0; i < 128; i++) {
        uint64_t bit = (i < 64 ? x.first : x.second) >> (63 - i % 64) & 1;
        z = add(z, (element){v.first * bit, v.second * bit});
        v = (element){v.first >> 1 ^ (v.second & 1) * (UINT64_C(0xe1) << 56),
                      v.first << 63 | v.second >> 1};
    }
    return z;
}

typedef struct gcm_key {
    pm_aes_key aes;
    element h;
} gcm_key;

static element encrypt(const gcm_key *key, element x)
{
    uint8_t block[16];
    store(block, x);
    pm_aes_encrypt(0, &key->aes, block, block, 1);
    return load(block, sizeof block);
}

static gcm_key gcm_key_of(const polymac_cipher *cipher, const uint8_t *bytes)
{
    gcm_key key;
    pm_aes_set_key(0, &key.aes, bytes, polymac_cipher_key_size(cipher));
    key.h = encrypt(&key, (element){0, 0});
    return key;
}

static element ghash(const gcm_key *key, const uint8_t *aad, size_t aad_size, const uint8_t *text,
                     size_t size)
{
    element y = {0, 0};
    for (size_t at = 0; at < aad_size; at += 16) {
        y = multiply(add(y, load(aad + at, aad_size - at)), key->h);
    }
    for (size_t at = 0; at < size; at += 16) {
        y = multiply(add(y, load(text + at, size - at)), key->h);
    }
    return multiply(add(y, (element){8 * (uint64_t)aad_size, 8 * (uint64_t)size}), key->h);
}

static element first_counter(const gcm_key *key, const aead_input *in)
{
    return in->iv_size == 12 ? add(load(in->iv, 12), (element){0, 1})
                             : ghash(key, NULL, 0, in->iv, in->iv_size);
}

static void gcm_crypt(const aead_input *in, uint64_t offset, uint8_t *out)
{
    const gcm_key key = gcm_key_of(in->cipher, in->key);
    const element first = first_counter(&key, in);
    for (size_t at = 0; at < in->size; at += 16) {
        uint32_t count = (uint32_t)(first.second + 1 + (offset + at) / 16);
        element keystream = encrypt(&key, (element){first.first, first.second >> 32 << 32 | count});
        uint8_t block[16];
        store(block, add(keystream, load(in->text + at, in->size - at)));
        memcpy(out + at, block, in->size - at < 16 ? in->size - at : 16);
    }
}

/* The first counter block is (iv * H + lengths) * H, and the inverse of H is H^(2^128 - 2). */
void model_iv_for_counter(const polymac_cipher *cipher, const uint8_t *key, uint32_t counter,
                          uint8_t iv[16])
{
    const gcm_key expanded = gcm_key_of(cipher, key);
    element square = multiply(expanded.h, expanded.h);
    element inverse = square;
    for (unsigned i = 2; i < 128; i++) {
        square = multiply(square, square);
        inverse = multiply(inverse, square);
    }
    /* All ones above the counter, where a carry out of it would show. */
    element wanted = {UINT64_MAX, UINT64_MAX << 32 | counter};
    store(iv, multiply(add(multiply(wanted, inverse), (element){0, 128}), inverse));
    TEST_REQUIRE(ghash(&expanded, NULL, 0, iv, 16).second == wanted.second);
}

/* ---- RFC 8452, with POLYVAL made from GHASH as in its appendix A ---- */

static element reversed(element x)
{
    return (element){pm_reverse_bytes(x.second), pm_reverse_bytes(x.first)};
}

static element polyval(const gcm_key *key, element y, const uint8_t *data, size_t size)
{
    for (size_t at = 0; at < size; at += 16) {
        y = multiply(add(y, reversed(load(data + at, size - at))), key->h);
    }
    return y;
}

static void siv_seal(const aead_input *in, uint8_t *out, uint8_t *tag)
{
    const gcm_key master = gcm_key_of(in->cipher, in->key);
    uint8_t block[16];
    uint8_t derived[48];
    memcpy(block + 4, in->iv, 12);
    for (size_t i = 0; i < 6; i++) {
        pm_store_le32(block, (uint32_t)i);
        pm_store_be64(derived + 8 * i, encrypt(&master, load(block, 16)).first);
    }
    gcm_key key = gcm_key_of(in->cipher, derived + 16);
    key.h = multiply(reversed(load(derived, 16)), (element){UINT64_C(1) << 62, 0});

    pm_store_le64(block, 8 * (uint64_t)in->aad_size);
    pm_store_le64(block + 8, 8 * (uint64_t)in->size);
    element y = polyval(&key, (element){0, 0}, in->aad, in->aad_size);
    y = polyval(&key, polyval(&key, y, in->text, in->size), block, 16);
    y = add(reversed(y), load(in->iv, 12));
    y.second &= ~UINT64_C(0x80);
    store(tag, encrypt(&key, y));

    for (size_t at = 0; at < in->size; at += 16) {
        memcpy(block, tag, 16);
        block[15] |= 0x80;
        pm_store_le32(block, (uint32_t)(pm_load_le32(block) + at / 16));
        store(block, add(encrypt(&key, load(block, 16)), load(in->text + at, in->size - at)));
        memcpy(out + at, block, in->size - at < 16 ? in->size - at : 16);
    }
}

/* ---- Any of them ---- */

void model_crypt(const aead_input *input, uint64_t offset, uint8_t *out)
{
    if (is_gcm(input->cipher)) {
        gcm_crypt(input, offset, out);
        return;
    }
    chacha_input c = chacha_input_of(input);
    uint8_t block[PM_CHACHA20_BLOCK_SIZE];
    for (size_t at = 0; at < input->size; at++) {
        if (at % sizeof block == 0) {
            pm_chacha20_block(0, block, c.key, (uint32_t)(1 + (offset + at) / sizeof block),
                              c.nonce);
        }
        out[at] = input->text[at] ^ block[at % sizeof block];
    }
}

void model_seal(const aead_input *input, uint8_t *out, uint8_t tag[POLYMAC_AEAD_TAG_SIZE])
{
    if (is_siv(input->cipher)) {
        siv_seal(input, out, tag);
        return;
    }
    model_crypt(input, 0, out);
    if (!is_gcm(input->cipher)) {
        chacha_tag(input, out, tag);
        return;
    }
    const gcm_key key = gcm_key_of(input->cipher, input->key);
    store(tag, add(ghash(&key, input->aad, input->aad_size, out, input->size),
                   encrypt(&key, first_counter(&key, input))));
}
