/*
 * libpolymac: universal-hash MACs, and the ciphers that use them.
 *
 * The library allocates nothing and does no I/O. The caller owns all state. Different states may
 * be used by different threads at once; one state may not. A data pointer may be null when its
 * size is 0. Pointers to states, algorithms and ciphers must be valid unless stated otherwise.
 *
 * SPDX-License-Identifier: Apache-2.0
 */
#ifndef POLYMAC_H
#define POLYMAC_H

#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define POLYMAC_MUST_CHECK __attribute__((warn_unused_result))
#else
#define POLYMAC_MUST_CHECK
#endif

#if defined(__GNUC__) && defined(POLYMAC_BUILDING_SHARED)
#define POLYMAC_API __attribute__((visibility("default")))
#else
#define POLYMAC_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Results ---- */

/* Success is 0. Later versions may add failures. */
typedef enum polymac_status {
    POLYMAC_OK = 0,
    POLYMAC_ERR_NULL = 1,          /* a null pointer where data is needed */
    POLYMAC_ERR_KEYING = 2,        /* the algorithm does not have this keying */
    POLYMAC_ERR_KEY_SIZE = 3,      /* the key has the wrong size */
    POLYMAC_ERR_IV_SIZE = 4,       /* the iv has the wrong size */
    POLYMAC_ERR_IV_RANGE = 5,      /* a VMAC iv is 2^127 or more */
    POLYMAC_ERR_IV_REFUSED = 6,    /* a one-time key takes no iv */
    POLYMAC_ERR_TAG_SIZE = 7,      /* the tag to check has the wrong size */
    POLYMAC_ERR_NO_KEY = 8,        /* no key was set */
    POLYMAC_ERR_NO_IV = 9,         /* no iv was set */
    POLYMAC_ERR_KEY_USED = 10,     /* the one-time key has had its message */
    POLYMAC_ERR_IV_USED = 11,      /* the iv has had its message */
    POLYMAC_ERR_IV_REPEATED = 12,  /* the last tag had the same key and iv */
    POLYMAC_ERR_TOO_LONG = 13,     /* the message is over the length limit */
    POLYMAC_ERR_BUFFER = 14,       /* the output buffer is too small */
    POLYMAC_ERR_MISMATCH = 15,     /* the tag is wrong: do not trust the message */
    POLYMAC_ERR_TAG_LOST = 16,     /* a check was asked for, but its tag was rejected */
    POLYMAC_ERR_ORDER = 17,        /* the call is not allowed at this point of the message */
    POLYMAC_ERR_NO_TAG = 18,       /* a check needs a tag, and none was set */
    POLYMAC_ERR_ONE_TIME_KEY = 19, /* a one-time key cannot be prepared for many messages */
    POLYMAC_ERR_TWO_PASSES = 20    /* the cipher needs all of the text at once */
} polymac_status;

/* A static English sentence for a status. */
POLYMAC_API const char *polymac_status_text(polymac_status status);

/*
 * Zeroes the scratch registers, which a later call could save on the stack. The library leaves
 * no secret there itself. This is for a program that has copied a key.
 */
POLYMAC_API void polymac_clear_registers(void);

/* ---- Backends ---- */

/*
 * A backend passed to the library is a ceiling: the best one that the CPU can run at or below it
 * is used. The environment variable POLYMAC_BACKEND, read once, replaces the ceiling. Results never
 * depend on the backend. x86-64 has portable, mulx, avx2 and avx512, in rising order, and AArch64
 * has portable and neon. A ceiling that names another architecture's backend is ignored.
 */
typedef enum polymac_backend {
    POLYMAC_BACKEND_AUTO = 0,
    POLYMAC_BACKEND_PORTABLE = 1,
    POLYMAC_BACKEND_MULX = 2,
    POLYMAC_BACKEND_AVX2 = 3,
    POLYMAC_BACKEND_AVX512 = 4,
    POLYMAC_BACKEND_NEON = 5
} polymac_backend;

/* The backend in use under a ceiling. It is never POLYMAC_BACKEND_AUTO. */
POLYMAC_API polymac_backend polymac_backend_select(polymac_backend ceiling);
/*
 * avx512 and neon must pass a self-test, which the first call that would use one runs, on about
 * 8 KB of stack. This is the backend that failed it under a ceiling, so that a lower one answers;
 * POLYMAC_BACKEND_AUTO if none did.
 */
POLYMAC_API polymac_backend polymac_backend_failed(polymac_backend ceiling);
/* "auto", "portable", "mulx", "avx2", "avx512" or "neon"; null for any other value. */
POLYMAC_API const char *polymac_backend_name(polymac_backend backend);
/* The inverse, ignoring case. A null or unknown name gives POLYMAC_BACKEND_AUTO. */
POLYMAC_API polymac_backend polymac_backend_find(const char *name);

/* What decides, besides the backend, whether another library's code is likely to be faster. */
#define POLYMAC_CPU_VAES 1U   /* under this ceiling, AES-GCM runs on VAES and VPCLMULQDQ */
#define POLYMAC_CPU_AVX512 2U /* programs can use AVX-512 F and VL, whatever the ceiling */
#define POLYMAC_CPU_AES 4U    /* under this ceiling, the CPU does AES and carry-less products */
/* Those that hold. Later versions may add more. It asks the CPU anew, so keep the answer. */
POLYMAC_API unsigned polymac_cpu_traits(polymac_backend ceiling);

/* ---- MAC algorithms ---- */

typedef struct polymac_algorithm polymac_algorithm;

/*
 * Where the hash key and the pad come from. POLY1305, AES-GMAC and VMAC have only their default.
 * Elsewhere that is ENCRYPTED for CLHASH-128, FIXED for CLHASH, and NONCE for the rest.
 */
typedef enum polymac_keying {
    POLYMAC_KEYING_DEFAULT = 0,
    POLYMAC_KEYING_NONCE = 1,    /* both from a 32-byte key and a 12- or 24-byte iv */
    POLYMAC_KEYING_FIXED = 2,    /* the hash key from the key alone: a repeated iv leaks it */
    POLYMAC_KEYING_RAW = 3,      /* the key is both, and serves one message; no iv */
    POLYMAC_KEYING_ENCRYPTED = 4 /* a 32-byte key; an optional iv of up to 15 bytes may repeat */
} polymac_keying;

/* "nonce", "fixed", "raw" or "encrypted"; null for any other value. */
POLYMAC_API const char *polymac_keying_name(polymac_keying keying);

#define POLYMAC_MAX_TAG_SIZE 32

/* Looks a name such as "4-HASH1271" up, ignoring case. Null if there is none. */
POLYMAC_API const polymac_algorithm *polymac_algorithm_find(const char *name);
/* Walks the algorithms. Null past the last. The order may change between versions. */
POLYMAC_API const polymac_algorithm *polymac_algorithm_at(size_t index);
POLYMAC_API const char *polymac_algorithm_name(const polymac_algorithm *algorithm);
POLYMAC_API const char *polymac_algorithm_description(const polymac_algorithm *algorithm);
POLYMAC_API size_t polymac_algorithm_tag_size(const polymac_algorithm *algorithm);
/* The key size under a keying (for AES the largest), or 0 if the algorithm lacks that keying. */
POLYMAC_API size_t polymac_algorithm_key_size(const polymac_algorithm *algorithm,
                                              polymac_keying keying);

/* What polymac_mac_set_key() and polymac_mac_set_iv() would answer under a keying. */
POLYMAC_API POLYMAC_MUST_CHECK polymac_status polymac_algorithm_check_key(
    const polymac_algorithm *algorithm, polymac_keying keying, const void *key, size_t key_size);
POLYMAC_API POLYMAC_MUST_CHECK polymac_status polymac_algorithm_check_iv(
    const polymac_algorithm *algorithm, polymac_keying keying, const void *iv, size_t iv_size);

/* ---- MACs under a prepared key ---- */

/*
 * A key with all that can be derived from it. Signing and verifying only read it, so many threads
 * may share one. It remembers no iv: under the keyings that need it, the caller must not repeat
 * one. A key aligned to 64 bytes is a little faster.
 */
typedef union polymac_key {
    unsigned char opaque[12288];
    uint64_t alignment;
    void *pointer_alignment;
} polymac_key;

/*
 * The object must be new or wiped. After a failure it holds no key, as after wipe. POLY1305 and
 * POLYMAC_KEYING_RAW have nothing to prepare, and get POLYMAC_ERR_ONE_TIME_KEY.
 */
POLYMAC_API POLYMAC_MUST_CHECK polymac_status polymac_key_init(polymac_key *key,
                                                               const polymac_algorithm *algorithm,
                                                               polymac_keying keying,
                                                               const void *bytes, size_t size,
                                                               polymac_backend ceiling);
/* Erases every secret. Signing and verifying then answer POLYMAC_ERR_NO_KEY. */
POLYMAC_API void polymac_key_wipe(polymac_key *key);
/* Writes the algorithm's tag size in bytes; on failure, nothing. For no iv, iv_size is 0. */
POLYMAC_API POLYMAC_MUST_CHECK polymac_status polymac_key_sign(const polymac_key *key,
                                                               const void *iv, size_t iv_size,
                                                               const void *message,
                                                               size_t message_size, void *tag,
                                                               size_t tag_capacity);
/* Compares in constant time. Only POLYMAC_OK means that the message is genuine. */
POLYMAC_API POLYMAC_MUST_CHECK polymac_status polymac_key_verify(const polymac_key *key,
                                                                 const void *iv, size_t iv_size,
                                                                 const void *message,
                                                                 size_t message_size,
                                                                 const void *tag, size_t tag_size);

/* ---- MACs in one call, with the default keying ---- */

/* These derive what they need of the key at every call. A prepared key is faster. */

/* Writes the algorithm's tag size in bytes. For POLY1305, or no iv, iv_size is 0. */
POLYMAC_API POLYMAC_MUST_CHECK polymac_status polymac_sign(const polymac_algorithm *algorithm,
                                                           const void *key, size_t key_size,
                                                           const void *iv, size_t iv_size,
                                                           const void *message, size_t message_size,
                                                           void *tag, size_t tag_capacity);
/* Compares in constant time. Only POLYMAC_OK means that the message is genuine. */
POLYMAC_API POLYMAC_MUST_CHECK polymac_status polymac_verify(
    const polymac_algorithm *algorithm, const void *key, size_t key_size, const void *iv,
    size_t iv_size, const void *message, size_t message_size, const void *tag, size_t tag_size);

/* ---- Streaming MACs ---- */

/*
 * Call init, set_key, then for each message set_iv (with a one-time key, set_key), update any
 * number of times, and final or verify. End with wipe. A rejected value or a short output buffer
 * leaves the state as it was. A state aligned to 64 bytes is a little faster.
 *
 * Final refuses a different tag under the key and iv of the last one. For that, a key that has been
 * replaced stays in the state until the next tag, or the wipe.
 */
typedef union polymac_mac {
    unsigned char opaque[16384];
    uint64_t alignment;
    void *pointer_alignment;
} polymac_mac;

/* The state must be new or wiped: init does not erase what it held. */
POLYMAC_API void polymac_mac_init(polymac_mac *mac, const polymac_algorithm *algorithm,
                                  polymac_backend ceiling);
/* Erases every secret. The state is then as after init. */
POLYMAC_API void polymac_mac_wipe(polymac_mac *mac);
/* Copies into a new or wiped state. Both then have one nonce: publish a tag from only one. */
POLYMAC_API void polymac_mac_copy(polymac_mac *to, const polymac_mac *from);

/*
 * A state may also live in less memory than a polymac_mac, if that is aligned like one.
 * polymac_mac_size() bytes give full speed. Down to polymac_mac_min_size(), some algorithms
 * compute their tables anew in each long update. Both sizes may change between versions.
 */
POLYMAC_API size_t polymac_mac_size(const polymac_algorithm *algorithm);
POLYMAC_API size_t polymac_mac_min_size(const polymac_algorithm *algorithm);
/*
 * Init and copy for such memory. They return it as a state for the other functions, which must not
 * be assigned or be the target of polymac_mac_copy(). They return null if it is null or too small:
 * a copy needs polymac_mac_size() bytes if its original has them.
 */
POLYMAC_API POLYMAC_MUST_CHECK polymac_mac *polymac_mac_init_in(void *memory, size_t size,
                                                                const polymac_algorithm *algorithm,
                                                                polymac_backend ceiling);
POLYMAC_API POLYMAC_MUST_CHECK polymac_mac *polymac_mac_copy_in(void *memory, size_t size,
                                                                const polymac_mac *from);

/* The keying in force. It is POLYMAC_KEYING_DEFAULT only where there is no choice. */
POLYMAC_API polymac_keying polymac_mac_keying(const polymac_mac *mac);
POLYMAC_API polymac_backend polymac_mac_backend(const polymac_mac *mac);

/* A change of keying drops the key and the iv. */
POLYMAC_API POLYMAC_MUST_CHECK polymac_status polymac_mac_set_keying(polymac_mac *mac,
                                                                     polymac_keying keying);
/* A key or an iv abandons a running message. An unused iv survives a new key. */
POLYMAC_API POLYMAC_MUST_CHECK polymac_status polymac_mac_set_key(polymac_mac *mac, const void *key,
                                                                  size_t key_size);
POLYMAC_API POLYMAC_MUST_CHECK polymac_status polymac_mac_set_iv(polymac_mac *mac, const void *iv,
                                                                 size_t iv_size);
/*
 * Abandons a running message, whose iv or one-time key stays used. Like OpenSSL's, POLY1305
 * instead answers POLYMAC_ERR_KEY_USED and changes nothing once its key has been used. Under
 * POLYMAC_KEYING_ENCRYPTED it readies the next message, with the same key and iv; a message after
 * final needs this, a key or an iv, and else gets POLYMAC_ERR_ORDER.
 */
POLYMAC_API POLYMAC_MUST_CHECK polymac_status polymac_mac_restart(polymac_mac *mac);

/* The first update, even an empty one, uses up the iv. A message has at most 2^48 bytes. */
POLYMAC_API POLYMAC_MUST_CHECK polymac_status polymac_mac_update(polymac_mac *mac, const void *data,
                                                                 size_t size);
/* Ends the message and writes the algorithm's tag size in bytes; on failure, nothing. */
POLYMAC_API POLYMAC_MUST_CHECK polymac_status polymac_mac_final(polymac_mac *mac, void *tag,
                                                                size_t tag_capacity);
/*
 * Makes the next final a constant-time check against this tag. If the tag is rejected, that final
 * fails, so that an ignored error cannot turn a verifier into a signer. For the same reason, later
 * finals answer POLYMAC_ERR_NO_TAG until there is a new tag to expect, or a key is set.
 */
POLYMAC_API POLYMAC_MUST_CHECK polymac_status polymac_mac_expect(polymac_mac *mac, const void *tag,
                                                                 size_t tag_size);
/* Ends the message and compares in constant time. The state may then go on to sign. */
POLYMAC_API POLYMAC_MUST_CHECK polymac_status polymac_mac_verify(polymac_mac *mac, const void *tag,
                                                                 size_t tag_size);

/* ---- Ciphers ---- */

/*
 *   ChaCha20-Poly1305                       key 32 bytes           iv 12
 *   XChaCha20-Poly1305                      key 32                 iv 24, which may be random
 *   AES-128-GCM, AES-192-GCM, AES-256-GCM   key 16, 24 or 32       iv 12, or any from 1 to 128
 *   AES-128-GCM-SIV, and the same sizes     key 16, 24 or 32       iv 12, which may be random
 *
 * Never seal two messages with one key and iv: that reveals their XOR and allows forgeries. The
 * library cannot notice. Under AES-GCM-SIV it reveals only whether the messages are equal. The
 * output has the size of the input, and may overlap it.
 */
typedef struct polymac_cipher polymac_cipher;

/* Of every cipher. */
#define POLYMAC_AEAD_TAG_SIZE 16
#define POLYMAC_AEAD_MAX_KEY_SIZE 32
#define POLYMAC_AEAD_MAX_IV_SIZE 128
/* Of ChaCha20-Poly1305. */
#define POLYMAC_AEAD_KEY_SIZE 32
#define POLYMAC_AEAD_IV_SIZE 12
#define POLYMAC_AEAD_MAX_TEXT_SIZE ((UINT64_C(1) << 38) - 64)

/* Looks a name up, ignoring case. Null if there is none. */
POLYMAC_API const polymac_cipher *polymac_cipher_find(const char *name);
/* Walks the ciphers. Null past the last. The order may change between versions. */
POLYMAC_API const polymac_cipher *polymac_cipher_at(size_t index);
POLYMAC_API const char *polymac_cipher_name(const polymac_cipher *cipher);
POLYMAC_API size_t polymac_cipher_key_size(const polymac_cipher *cipher);
/* The usual size. polymac_cipher_check_iv_size() tells which others are taken. */
POLYMAC_API size_t polymac_cipher_iv_size(const polymac_cipher *cipher);
POLYMAC_API POLYMAC_MUST_CHECK polymac_status
polymac_cipher_check_iv_size(const polymac_cipher *cipher, size_t iv_size);
POLYMAC_API uint64_t polymac_cipher_max_text_size(const polymac_cipher *cipher);
/* 1 if the text may come in pieces. It is 0 for AES-GCM-SIV, which makes two passes. */
POLYMAC_API int polymac_cipher_can_stream(const polymac_cipher *cipher);
/*
 * How many bytes of a polymac_aead the cipher uses. A caller that allocates states needs no more.
 * It may change between versions.
 */
POLYMAC_API size_t polymac_cipher_state_size(const polymac_cipher *cipher);

/* ---- Ciphers under a prepared key ---- */

/*
 * An expanded key. Sealing and opening only read it, so many threads may share one. It remembers no
 * iv. A key aligned to 64 bytes is a little faster.
 */
typedef union polymac_cipher_key {
    unsigned char opaque[4096];
    uint64_t alignment;
    void *pointer_alignment;
} polymac_cipher_key;

/* The object must be new or wiped. After a failure it holds no key, as after wipe. */
POLYMAC_API POLYMAC_MUST_CHECK polymac_status polymac_cipher_key_init(polymac_cipher_key *key,
                                                                      const polymac_cipher *cipher,
                                                                      const void *bytes,
                                                                      size_t size,
                                                                      polymac_backend ceiling);
/* Erases every secret. Sealing and opening then answer POLYMAC_ERR_NO_KEY. */
POLYMAC_API void polymac_cipher_key_wipe(polymac_cipher_key *key);
/* Writes POLYMAC_AEAD_TAG_SIZE bytes of tag. On failure, writes nothing. */
POLYMAC_API POLYMAC_MUST_CHECK polymac_status polymac_cipher_key_seal(
    const polymac_cipher_key *key, const void *iv, size_t iv_size, const void *aad, size_t aad_size,
    const void *plaintext, size_t size, void *ciphertext, void *tag, size_t tag_capacity);
/* POLYMAC_ERR_MISMATCH fills the plaintext with zeros. Any other failure writes nothing. */
POLYMAC_API POLYMAC_MUST_CHECK polymac_status polymac_cipher_key_open(
    const polymac_cipher_key *key, const void *iv, size_t iv_size, const void *aad, size_t aad_size,
    const void *ciphertext, size_t size, void *plaintext, const void *tag, size_t tag_size);

/* ---- Ciphers in one call ---- */

/* The same two, which expand the key at every call. */
POLYMAC_API POLYMAC_MUST_CHECK polymac_status
polymac_cipher_seal(const polymac_cipher *cipher, const void *key, size_t key_size, const void *iv,
                    size_t iv_size, const void *aad, size_t aad_size, const void *plaintext,
                    size_t size, void *ciphertext, void *tag, size_t tag_capacity);
POLYMAC_API POLYMAC_MUST_CHECK polymac_status
polymac_cipher_open(const polymac_cipher *cipher, const void *key, size_t key_size, const void *iv,
                    size_t iv_size, const void *aad, size_t aad_size, const void *ciphertext,
                    size_t size, void *plaintext, const void *tag, size_t tag_size);

/* The same two for ChaCha20-Poly1305. */
POLYMAC_API POLYMAC_MUST_CHECK polymac_status polymac_seal(const void *key, size_t key_size,
                                                           const void *iv, size_t iv_size,
                                                           const void *aad, size_t aad_size,
                                                           const void *plaintext, size_t size,
                                                           void *ciphertext, void *tag,
                                                           size_t tag_capacity);
POLYMAC_API POLYMAC_MUST_CHECK polymac_status polymac_open(const void *key, size_t key_size,
                                                           const void *iv, size_t iv_size,
                                                           const void *aad, size_t aad_size,
                                                           const void *ciphertext, size_t size,
                                                           void *plaintext, const void *tag,
                                                           size_t tag_size);

/* ---- Streaming ciphers ---- */

/*
 * Call init, set_key, then for each message set_iv, add_aad any number of times, and either
 * encrypt any number of times and final, or decrypt any number of times and verify. End with wipe.
 * Any other order is POLYMAC_ERR_ORDER. A rejected call leaves the state as it was, except that a
 * message over the length limit can no longer be ended. Alignment to 64 bytes is a little faster.
 *
 * For a cipher that cannot stream, encrypt, decrypt, final and verify answer
 * POLYMAC_ERR_TWO_PASSES. Its AAD may come in pieces, and seal or open then takes the text.
 */
typedef union polymac_aead {
    unsigned char opaque[12288];
    uint64_t alignment;
    void *pointer_alignment;
} polymac_aead;

/* The state must be new or wiped: init does not erase what it held. */
POLYMAC_API void polymac_aead_init_with(polymac_aead *aead, const polymac_cipher *cipher,
                                        polymac_backend ceiling);
/* The same for ChaCha20-Poly1305. */
POLYMAC_API void polymac_aead_init(polymac_aead *aead, polymac_backend ceiling);
/* Erases every secret. The state is then as after init. */
POLYMAC_API void polymac_aead_wipe(polymac_aead *aead);
/* Copies into a new or wiped state. Both then have one nonce: publish output from only one. */
POLYMAC_API void polymac_aead_copy(polymac_aead *to, const polymac_aead *from);
POLYMAC_API polymac_backend polymac_aead_backend(const polymac_aead *aead);

/* A key or an iv abandons a running message. An unused iv survives a new key. */
POLYMAC_API POLYMAC_MUST_CHECK polymac_status polymac_aead_set_key(polymac_aead *aead,
                                                                   const void *key,
                                                                   size_t key_size);
POLYMAC_API POLYMAC_MUST_CHECK polymac_status polymac_aead_set_iv(polymac_aead *aead,
                                                                  const void *iv, size_t iv_size);

/* Adds data that is authenticated but not encrypted. A message's first call uses up the iv. */
POLYMAC_API POLYMAC_MUST_CHECK polymac_status polymac_aead_add_aad(polymac_aead *aead,
                                                                   const void *aad, size_t size);
POLYMAC_API POLYMAC_MUST_CHECK polymac_status polymac_aead_encrypt(polymac_aead *aead,
                                                                   const void *plaintext,
                                                                   size_t size, void *ciphertext);
/* The plaintext may be forged. Do not act on it until verify has answered POLYMAC_OK. */
POLYMAC_API POLYMAC_MUST_CHECK polymac_status polymac_aead_decrypt(polymac_aead *aead,
                                                                   const void *ciphertext,
                                                                   size_t size, void *plaintext);

/* Ends the message and writes POLYMAC_AEAD_TAG_SIZE bytes. */
POLYMAC_API POLYMAC_MUST_CHECK polymac_status polymac_aead_final(polymac_aead *aead, void *tag,
                                                                 size_t tag_capacity);
/* Ends the message and compares a whole tag in constant time. */
POLYMAC_API POLYMAC_MUST_CHECK polymac_status polymac_aead_verify(polymac_aead *aead,
                                                                  const void *tag, size_t tag_size);
/*
 * The same for the first 1 to 16 bytes of a tag. The protocol must fix the size: a forger who may
 * choose it succeeds once in 256 tries.
 */
POLYMAC_API POLYMAC_MUST_CHECK polymac_status polymac_aead_verify_truncated(polymac_aead *aead,
                                                                            const void *tag,
                                                                            size_t tag_size);

/*
 * A whole message in one call, as under a prepared key. With a null iv of size 0, they end the
 * message that set_iv has begun, which may have had AAD but no text.
 */
POLYMAC_API POLYMAC_MUST_CHECK polymac_status polymac_aead_seal(
    polymac_aead *aead, const void *iv, size_t iv_size, const void *aad, size_t aad_size,
    const void *plaintext, size_t size, void *ciphertext, void *tag, size_t tag_capacity);
POLYMAC_API POLYMAC_MUST_CHECK polymac_status polymac_aead_open(
    polymac_aead *aead, const void *iv, size_t iv_size, const void *aad, size_t aad_size,
    const void *ciphertext, size_t size, void *plaintext, const void *tag, size_t tag_size);

#ifdef __cplusplus
}
#endif

#endif
