/* CLHASH-128: carry-less NH on runs, with one parity run for each chunk, under POLYVAL. */
#ifndef PM_HASH_CLHASH128_H
#define PM_HASH_CLHASH128_H

#include "cipher/aes.h"
#include "hash/hash.h"

enum {
    PM_CLHASH128_RUN = 128,
    PM_CLHASH128_CHUNK = 32 * PM_CLHASH128_RUN,
    PM_CLHASH128_KEY_SIZE = PM_CLHASH128_CHUNK + PM_CLHASH128_RUN + 16,
    PM_CLHASH128_POWERS = 4
};

extern const pm_hash pm_hash_clhash128;

typedef struct PM_MAY_ALIAS pm_clhash128_key {
    uint8_t run_keys[PM_CLHASH128_CHUNK];
    uint8_t parity_key[PM_CLHASH128_RUN];
    uint8_t powers[PM_CLHASH128_POWERS][16]; /* of POLYVAL's key, which is the last */
    uint8_t halves[PM_CLHASH128_POWERS][16]; /* the XOR of each power's two halves */
} pm_clhash128_key;

/*
 * All that follows NH is linear, so a vector kernel keeps a, b and the sum as up to four blocks
 * whose XOR is the value. It reads a, b and the parity only within a chunk.
 */
typedef struct PM_MAY_ALIAS pm_clhash128_sums {
    uint8_t parity[PM_CLHASH128_RUN];
    uint8_t a[64];
    uint8_t b[64];
    uint8_t sum[64]; /* POLYVAL of the whole chunks */
} pm_clhash128_sums;

/* The end of its state, and the stream that follows in a MAC. */
typedef struct PM_MAY_ALIAS pm_clhash128_message {
    pm_clhash128_sums sums;
    pm_stream stream;
    uint8_t tail[PM_CLHASH128_RUN];
    uint8_t block[PM_AES_BLOCK_SIZE]; /* the iv's, and then the tag */
} pm_clhash128_message;

typedef struct pm_clhash128_kernel {
    const char *name;
    /* Fills `powers` and `halves` from the key. Null if the kernel reads only the key. */
    void (*powers)(pm_clhash128_key *key);
    /* `size` is a multiple of the run, and not 0. The chunk has `used` bytes, and is not full. */
    void (*absorb)(const pm_clhash128_key *key, pm_clhash128_sums *sums, const uint8_t *data,
                   size_t size, size_t used);
    /*
     * Writes the digest of `length` bytes, XOR the pad. All their whole runs have been absorbed. If
     * there is a short one, it is at `tail` with its zeros.
     */
    void (*finish)(const pm_clhash128_key *key, const pm_clhash128_sums *sums, const uint8_t *tail,
                   uint64_t length, const uint8_t *pad, uint8_t *tag);
    /*
     * A whole message of the stream's length: block = AES(aes[1], the digest XOR AES(aes[0],
     * block)). It leaves the sums as absorb would. If it masks, it copies a short run to the tail,
     * with zeros; else it finds the run there. Null without assembly.
     */
    void (*whole)(const pm_clhash128_key *key, const pm_aes_key *aes, pm_clhash128_message *message,
                  const uint8_t *data, size_t size);
    bool masks;
} pm_clhash128_kernel;

extern const pm_clhash128_kernel pm_clhash128_portable;

const pm_clhash128_kernel *pm_clhash128_select(pm_features features);

/*
 * A whole message with both AES-256 blocks of `encrypted` keying, where pm_features_mix_aes()
 * allows. They are a pm_whole's sign, finish and resume (mac/key.h).
 */
void pm_clhash128_sign(const pm_hash_key *key, pm_hash_state *state, const uint8_t *data,
                       size_t size, const pm_aes_key aes[2], const uint8_t iv[16]);
void pm_clhash128_take_tag(pm_hash_state *state, uint8_t *tag);
void pm_clhash128_resume(pm_hash_state *state);

#endif
