/* Explaining a MAC's failure on the error queue. */
#ifndef PMP_MAC_ERROR_H
#define PMP_MAC_ERROR_H

#include "core.h"
#include "keyfile.h"

#include <string.h>

/* What an explanation is about. */
typedef struct pmp_mac_kind {
    const pmp_core *core;
    const polymac_algorithm *algorithm;
    size_t tag_size;
} pmp_mac_kind;

/* POLY1305 has OpenSSL's parameters in place of ours. */
static inline bool pmp_is_drop_in(const polymac_algorithm *algorithm)
{
    return strcmp(polymac_algorithm_name(algorithm), "POLY1305") == 0;
}

/* The type of polymac_algorithm_check_key() and polymac_algorithm_check_iv(). */
typedef polymac_status pmp_validator(const polymac_algorithm *algorithm, polymac_keying keying,
                                     const void *bytes, size_t size);

/* These return 0. `size` is that of the value or buffer at fault, if there is one. */
PMP_COLD int pmp_mac_explain(const pmp_mac_kind *mac, polymac_keying keying, polymac_status status,
                             size_t size);
PMP_COLD int pmp_mac_explain_keyfile(const pmp_mac_kind *mac, polymac_keying keying,
                                     const char *path, const pmp_keyfile *key);

#endif
