/* The sets of keyings that the table of algorithms chooses from, by polymac_keying. */
#ifndef PM_MAC_KEYING_H
#define PM_MAC_KEYING_H

#include "mac/key.h"

extern const pm_keying *const pm_keyings_all[PM_KEYING_COUNT];
extern const pm_keying *const pm_keyings_odd_tag[PM_KEYING_COUNT];
extern const pm_keying *const pm_keyings_rfc8439[PM_KEYING_COUNT];
extern const pm_keying *const pm_keyings_long_key[PM_KEYING_COUNT];
extern const pm_keying *const pm_keyings_clhash128[PM_KEYING_COUNT];
extern const pm_keying *const pm_keyings_drop_in[PM_KEYING_COUNT];
extern const pm_keying *const pm_keyings_gmac[PM_KEYING_COUNT];

#endif
