/* The one list of algorithms. Registration, the tests and the benchmark walk it. */
#include "hash/clhash.h"
#include "hash/clhash128.h"
#include "hash/gmac.h"
#include "hash/horner.h"
#include "hash/tree.h"
#include "hash/two_level.h"
#include "mac/keying.h"
#include "mac/keying_vmac.h"

/* By polymac_keying: the default, `nonce`, `fixed`, `raw` and `encrypted`. */
typedef const pm_keying *const keyings[PM_KEYING_COUNT];

static keyings all = {&pm_keying_nonce, &pm_keying_nonce, &pm_keying_fixed, &pm_keying_raw,
                      &pm_keying_encrypted};
static keyings odd_tag = {&pm_keying_nonce, &pm_keying_nonce, &pm_keying_fixed, &pm_keying_raw};
static keyings long_key = {&pm_keying_fixed, NULL, &pm_keying_fixed, &pm_keying_raw};
static keyings rfc8439 = {&pm_keying_rfc8439, &pm_keying_rfc8439, &pm_keying_fixed,
                          &pm_keying_raw_poly1305, &pm_keying_encrypted};
static keyings four_hash = {&pm_keying_nonce_4hash, &pm_keying_nonce_4hash, &pm_keying_fixed,
                            &pm_keying_raw_4hash, &pm_keying_encrypted};
static keyings clhash128 = {&pm_keying_encrypted_clhash128, NULL, &pm_keying_fixed, &pm_keying_raw,
                            &pm_keying_encrypted_clhash128};
static keyings drop_in = {&pm_keying_drop_in};
static keyings gmac = {&pm_keying_gmac};
static keyings vmac = {&pm_keying_vmac};

enum {
    ID_4HASH1271 = 0x1c
};

/* A hash over a prime, whose key and tag have `size` bytes. The rest is its pm_hash_shape. */
#define ROW(name_, description_, id_, size, keyings_, hash_, ...)                                  \
    {                                                                                              \
        .name = (name_), .description = (description_), .id = (id_), .hash_key_size = (size),      \
        .tag_size = (size), .keyings = (keyings_), .hash = &(hash_), .shape = {                    \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }

#define POLY(p, modulus, id, size)                                                                 \
    ROW("POLY" #p, "Polynomial hash modulo " modulus, id, size, odd_tag, pm_horner,                \
        .prime = &pm_prime##p)

#define MEMBER(p, modulus, name, description, id, hash, size, variant)                             \
    ROW("" name #p, "" description " modulo " modulus, id, 16,                                     \
        (id) == ID_4HASH1271 ? four_hash : all, hash, &pm_prime##p, size, variant)

#define SIZED_MEMBERS(p, modulus, id, n)                                                           \
    MEMBER(p, modulus, #n "-BRWHASH", "BRW hash of multiples of 2^" #n " blocks", (id) + (n),      \
           pm_tree, n, PM_TREE_SINGLE),                                                            \
        MEMBER(p, modulus, #n "-2LHASH", "Two-level hash, BRW in groups of 2^" #n "-1 blocks,",    \
               (id) + 4 + (n), pm_two_level, n, PM_TWO_LEVEL_ALWAYS),                              \
        MEMBER(p, modulus, #n "-HASH", "polyHash below 2^" #n " blocks, else " #n "-2LHash,",      \
               (id) + 8 + (n), pm_two_level, n, PM_TWO_LEVEL_WHEN_LONG)

/* The 15 hashes of Bhattacharyya, Nath and Sarkar over one prime. */
#define FAMILY(p, modulus, id)                                                                     \
    MEMBER(p, modulus, "POLYHASH", "Polynomial hash", id, pm_horner, 0, 0),                        \
        MEMBER(p, modulus, "BRWHASH", "BRW hash", (id) + 1, pm_tree, 0, PM_TREE_SINGLE),           \
        SIZED_MEMBERS(p, modulus, id, 2), SIZED_MEMBERS(p, modulus, id, 3),                        \
        SIZED_MEMBERS(p, modulus, id, 4), SIZED_MEMBERS(p, modulus, id, 5),                        \
        MEMBER(p, modulus, "4-DECBRWHASH", "Four decimated BRW hashes", (id) + 0xe, pm_tree, 0,    \
               PM_TREE_DECIMATED)

#define VMAC(bits)                                                                                 \
    {.name = "VMAC-" #bits,                                                                        \
     .description = "VMAC with AES and a " #bits "-bit tag (draft-krovetz-vmac-01)",               \
     .hash_key_size = sizeof(pm_vmac_key),                                                         \
     .tag_size = (bits) / 8,                                                                       \
     .keyings = vmac,                                                                              \
     .hash = &pm_hash_vmac,                                                                        \
     .shape = {.size = (bits) / 64}}

static const polymac_algorithm algorithms[] = {
    ROW("POLY1305", "Poly1305 with a one-time key (RFC 8439)", 0x00, 16, drop_in, pm_horner,
        .prime = &pm_prime1305_clamped),
    ROW("POLY1305-FAST", "Poly1305 with a one-time key from ChaCha20 and a nonce", 0x00, 16,
        rfc8439, pm_horner, .prime = &pm_prime1305_clamped),
    FAMILY(1271, "2^127-1", 0x10),
    FAMILY(1305, "2^130-5", 0x20),
    POLY(1163, "2^116-3", 0x30, 14),
    POLY(1223, "2^122-3", 0x31, 15),
    POLY(1503, "2^150-3", 0x32, 18),
    POLY(1743, "2^174-3", 0x33, 21),
    POLY(2663, "2^266-3", 0x34, 32),
    {.name = "CLHASH",
     .description = "Carry-less CLHASH (Lemire and Kaser) with a 64-bit tag",
     .id = 0x40,
     .hash_key_size = PM_CLHASH_KEY_SIZE,
     .tag_size = PM_CLHASH_TAG_SIZE,
     .keyings = long_key,
     .hash = &pm_hash_clhash},
    VMAC(64),
    VMAC(128),
    {.name = "CLHASH-128",
     .description = "Carry-less NH with a parity run, under POLYVAL, with a 128-bit tag",
     .id = 0x41,
     .hash_key_size = PM_CLHASH128_KEY_SIZE,
     .tag_size = 16,
     .keyings = clhash128,
     .hash = &pm_hash_clhash128},
    {.name = "AES-GMAC",
     .description = "GMAC with AES and a 12-byte iv (NIST SP 800-38D)",
     .hash_key_size = PM_GHASH_BLOCK,
     .tag_size = 16,
     .keyings = gmac,
     .hash = &pm_hash_gmac},
};

const polymac_algorithm *polymac_algorithm_at(size_t index)
{
    return index < sizeof algorithms / sizeof algorithms[0] ? &algorithms[index] : NULL;
}
