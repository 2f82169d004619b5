/* GMAC's hash: GHASH under the key H, with the message as its AAD. The pad is XORed in. */
#ifndef PM_HASH_GMAC_H
#define PM_HASH_GMAC_H

#include "cipher/aes.h"
#include "hash/ghash.h"

extern const pm_hash pm_hash_gmac;

/* The end of its state, and the stream that follows in a MAC. */
typedef struct PM_MAY_ALIAS pm_gmac_message {
    uint8_t sum[PM_GHASH_BLOCK];
    pm_stream stream;
    uint8_t tail[PM_GHASH_BLOCK];
    uint8_t block[PM_AES_BLOCK_SIZE]; /* the first counter, and then the tag */
} pm_gmac_message;

/*
 * A whole message with its pad, which is AES of `counter`, where pm_features_mix_aes() allows.
 * They are a pm_whole's sign, finish and resume (mac/key.h).
 */
void pm_gmac_sign(const pm_hash_key *key, pm_hash_state *state, const uint8_t *data, size_t size,
                  const pm_aes_key *aes, const uint8_t counter[16]);
void pm_gmac_take_tag(pm_hash_state *state, uint8_t *tag);
void pm_gmac_resume(pm_hash_state *state);

#endif
