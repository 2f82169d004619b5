#define _GNU_SOURCE /* RTLD_DEEPBIND */

#include "peers.h"

#include "beside.h"
#include "drivers.h"
#include "fatal.h"

#include <dirent.h>
#include <dlfcn.h>
#include <openssl/crypto.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A module's own library comes first, because BoringSSL's functions have OpenSSL's names. */
#if defined(RTLD_DEEPBIND) && !defined(SANITIZED)
#define BINDING RTLD_DEEPBIND
#else
#define BINDING 0
#endif

enum {
    MAX_PEERS = 128
};

static const peer openssl[] = {
    {"openssl", "POLY1305", &driver_evp_mac, true},
    {"openssl", "GMAC", &driver_evp_mac, true},
    {"openssl", "SIPHASH", &driver_evp_mac, true},
    {"openssl", "HMAC-SHA256", &driver_evp_mac, true},
    {"openssl", "AES-128-GCM", &driver_evp_cipher, true},
    {"openssl", "AES-192-GCM", &driver_evp_cipher, false},
    {"openssl", "AES-256-GCM", &driver_evp_cipher, false},
    {"openssl", "ChaCha20-Poly1305", &driver_evp_cipher, false},
    {"openssl", TLS_NAME, &driver_tls, false},
    {0},
};

/* OpenSSL has these from 3.2 on. */
static const peer openssl_3_2[] = {
    {"openssl", "AES-128-GCM-SIV", &driver_evp_cipher, false},
    {"openssl", "AES-192-GCM-SIV", &driver_evp_cipher, false},
    {"openssl", "AES-256-GCM-SIV", &driver_evp_cipher, false},
    {0},
};

static const peer *known[MAX_PEERS];
static size_t count;

static void add(const peer *list)
{
    for (; list->library != NULL && count < MAX_PEERS; list++) {
        known[count++] = list;
    }
}

static void add_module(const char *folder, const char *name)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL | BINDING);
    const peer *list = module != NULL ? dlsym(module, "module_peers") : NULL;
    if (list == NULL) {
        fatal("cannot load a peer: %s", dlerror());
    }
    add(list);
}

static void add_modules(void)
{
    char folder[PATH_MAX];
    struct dirent **files = NULL;
    int total =
        find_beside_program(folder, "bench-peers") ? scandir(folder, &files, NULL, alphasort) : 0;
    for (int i = 0; i < total; i++) {
        if (files[i]->d_name[0] != '.') {
            add_module(folder, files[i]->d_name);
        }
        free(files[i]);
    }
    free((void *)files);
}

const peer *peer_at(size_t index)
{
    static bool has_modules;
    if (count == 0) {
        add(openssl);
        if (OpenSSL_version_num() >= 0x30200000) {
            add(openssl_3_2);
        }
    }
    if (index >= count && !has_modules) {
        has_modules = true;
        add_modules();
    }
    return index < count ? known[index] : NULL;
}
