/*
 * Each library but OpenSSL is reached through a module of its own. So the installed program depends
 * on none of them, and BoringSSL can be bound to its own functions, whose names are OpenSSL's too.
 */
#define _GNU_SOURCE /* RTLD_DEEPBIND */

#include "peers.h"

#include "beside.h"
#include "fatal.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

const peer peers[] = {
    {"openssl", "POLY1305", &driver_evp_mac, true},
    {"openssl", "GMAC", &driver_evp_mac, true},
    {"openssl", "SIPHASH", &driver_evp_mac, true},
    {"openssl", "HMAC-SHA256", &driver_evp_mac, true},
    {"openssl", "AES-128-GCM", &driver_evp_cipher, true},
    {"openssl", "AES-192-GCM", &driver_evp_cipher, false},
    {"openssl", "AES-256-GCM", &driver_evp_cipher, false},
    {"openssl", "ChaCha20-Poly1305", &driver_evp_cipher, false},
    {"openssl", TLS_NAME, &driver_tls, false},
    {"libsodium", "POLY1305", NULL, true},
    {"libgcrypt", "POLY1305", NULL, true},
    {"ipsec-mb", "POLY1305", NULL, true},
    {"libaegis", "AEGIS-128X2", NULL, true},
    {"blake3", "BLAKE3", NULL, true},
    {"boringssl", "AES-128-GCM", NULL, false},
    {"boringssl", "AES-256-GCM", NULL, false},
    {"boringssl", "ChaCha20-Poly1305", NULL, false},
    {NULL, NULL, NULL, false},
};

const driver *peer_load(const peer *other)
{
    char name[64];
    char path[PATH_MAX];
    snprintf(name, sizeof name, "bench-peers/%s.so", other->library);
    if (other->built_in != NULL || !find_beside_program(path, name)) {
        return other->built_in;
    }
    int flags = RTLD_NOW | RTLD_LOCAL;
#ifdef RTLD_DEEPBIND
    flags |= strcmp(other->library, "boringssl") == 0 ? RTLD_DEEPBIND : 0;
#endif
    void *module = dlopen(path, flags);
    const driver *found = module != NULL ? dlsym(module, "peer_driver") : NULL;
    if (found == NULL) {
        fatal("cannot load %s: %s", other->library, dlerror());
    }
    return found;
}
