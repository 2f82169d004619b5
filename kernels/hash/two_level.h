/* d-2LHash and d-Hash: BRW within groups of 2^d - 1 blocks, and Horner's rule across them. */
#ifndef PM_HASH_TWO_LEVEL_H
#define PM_HASH_TWO_LEVEL_H

#include "hash/hash.h"
#include "hash/prime.h"

/* A shape's variant. Its size is d. */
enum {
    PM_TWO_LEVEL_ALWAYS,   /* d-2LHash */
    PM_TWO_LEVEL_WHEN_LONG /* d-Hash, which is polyHash up to one group */
};

extern const pm_hash pm_two_level;

/* ---- A whole message of 4-Hash1271, under a one-time key ---- */

enum {
    PM_WHOLE_BLOCK = 15,
    PM_WHOLE_GROUP = 15 * PM_WHOLE_BLOCK,
    PM_WHOLE_POWERS = 6 /* the places for r to r^16 */
};

/* In a MAC, this lies over the end of the state, and over its stream. */
typedef struct PM_MAY_ALIAS pm_two_level_message {
    pm_element h; /* of the whole groups, if the message is longer than one */
    uint8_t tag[16];
    struct {
        uint8_t key[16];
        uint8_t higher[15][16];
    } powers;
    pm_stream stream;
    uint8_t tail[256]; /* what follows those groups, and then up to 16 bytes that mean nothing */
} pm_two_level_message;

/* The kernel cannot take a short block that completes a group. */
static inline bool pm_two_level_takes(const pm_kernels *kernels, size_t size)
{
    return size >= PM_WHOLE_LEAST_SIZE && size < kernels->whole_below &&
           (size <= PM_WHOLE_GROUP || size % PM_WHOLE_GROUP <= PM_WHOLE_GROUP - PM_WHOLE_BLOCK);
}

const pm_kernels *pm_two_level_kernels_of(const pm_hash_key *key);
/* A pm_whole's sign, finish and resume (mac/key.h), for a size that the kernel takes. */
void pm_two_level_sign(const pm_kernels *kernels, pm_hash_state *state, const uint8_t *data,
                       size_t size, const uint8_t one_time_key[PM_WHOLE_KEY_SIZE]);
void pm_two_level_take_tag(pm_hash_state *state, uint8_t *tag);
void pm_two_level_resume(pm_hash_state *state);

#endif
