/*
 * The type of an EVP_SKEY for our ciphers, from OpenSSL 3.5 on. OpenSSL passes such a key only to a
 * cipher of the same provider. The type goes by the ciphers' own names: under the name AES it would
 * also take the keys meant for the default provider's other modes.
 */
#ifndef PMP_CIPHER_SKEY_H
#define PMP_CIPHER_SKEY_H

#include "core.h"

/* OSSL_OP_SKEYMGMT, which OpenSSL 3.0's headers lack. */
enum {
    PMP_OP_SKEYMGMT = 15
};

extern const OSSL_DISPATCH pmp_cipher_skey_functions[];

#endif
