/* The keyings that the table of algorithms chooses from. docs/keying.md defines them. */
#ifndef PM_MAC_KEYING_H
#define PM_MAC_KEYING_H

#include "mac/key.h"

/* For any hash. */
extern const pm_keying pm_keying_raw, pm_keying_nonce, pm_keying_fixed, pm_keying_encrypted;

/* For one hash each, which has a kernel for a whole message. */
extern const pm_keying pm_keying_drop_in, pm_keying_raw_poly1305, pm_keying_rfc8439;
extern const pm_keying pm_keying_raw_4hash, pm_keying_nonce_4hash;
extern const pm_keying pm_keying_encrypted_clhash128;
extern const pm_keying pm_keying_gmac;

#endif
