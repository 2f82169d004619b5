/* VMAC's own keying, from an AES key and a nonce. */
#ifndef PM_MAC_KEYING_VMAC_H
#define PM_MAC_KEYING_VMAC_H

#include "hash/vmac.h"
#include "mac/keying.h"

extern const pm_keying pm_keying_vmac;

/*
 * The draft draws pairs of words for the last layer until enough have both words below 2^64 - 257.
 * To keep the time constant we always draw six. A pair fails with probability below 2^-54.9, so
 * the chance that five do, leaving a lane without a key, is below 2^-271. That is not expected of
 * even one of the 2^256 AES keys.
 */
enum {
    PM_VMAC_CANDIDATES = 6
};

/* Copies the first acceptable pairs of `candidates`, in order, to the key's last layer. */
void pm_vmac_choose_last_keys(pm_vmac_key *key,
                              const uint8_t candidates[PM_VMAC_CANDIDATES * PM_VMAC_UNIT]);

#endif
