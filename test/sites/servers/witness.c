/*
 * A provider that is the real module in all but one thing: it logs each call that one cipher and
 * POLY1305 get. The module's own `log` shows that an algorithm was used, but not for how much.
 *
 * Its section names the real module in `wraps`, the cipher in `watch` and a file in `events`. Each
 * line there is "PID CONTEXT EVENT NUMBER", which Servers::Witness reads.
 */
#define _POSIX_C_SOURCE 200809L

#include <dlfcn.h>
#include <fcntl.h>
#include <openssl/core_dispatch.h>
#include <openssl/core_names.h>
#include <openssl/params.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_FUNCTIONS = 32,
    MAX_ALGORITHMS = 128
};

/* Opened at the load, because a server's workers may lack the right to. */
static int events = -1;
static char watched_cipher[32];

static OSSL_FUNC_provider_query_operation_fn *real_query;
static OSSL_FUNC_cipher_encrypt_init_fn *real_encrypt_init;
static OSSL_FUNC_cipher_decrypt_init_fn *real_decrypt_init;
static OSSL_FUNC_cipher_dupctx_fn *real_duplicate;
static OSSL_FUNC_cipher_set_ctx_params_fn *real_set_params;
static OSSL_FUNC_cipher_update_fn *real_update;
static OSSL_FUNC_cipher_final_fn *real_final;
static OSSL_FUNC_mac_update_fn *real_hash;

static void note(const void *context, const char *event, uintmax_t number)
{
    if (dprintf(events, "%ld %ju %s %ju\n", (long)getpid(), (uintmax_t)(uintptr_t)context, event,
                number) < 0) {
        abort();
    }
}

static int note_key(const void *cctx, int result, const unsigned char *key, size_t keylen)
{
    if (result && key != NULL) {
        note(cctx, "key", keylen);
    }
    return result;
}

static int encrypt_init(void *cctx, const unsigned char *key, size_t keylen,
                        const unsigned char *iv, size_t ivlen, const OSSL_PARAM params[])
{
    note(cctx, "sealing", 1);
    return note_key(cctx, real_encrypt_init(cctx, key, keylen, iv, ivlen, params), key, keylen);
}

static int decrypt_init(void *cctx, const unsigned char *key, size_t keylen,
                        const unsigned char *iv, size_t ivlen, const OSSL_PARAM params[])
{
    note(cctx, "sealing", 0);
    return note_key(cctx, real_decrypt_init(cctx, key, keylen, iv, ivlen, params), key, keylen);
}

static void *duplicate(void *cctx)
{
    void *copy = real_duplicate(cctx);
    note(copy, "copy", (uintptr_t)cctx);
    return copy;
}

static int set_params(void *cctx, const OSSL_PARAM params[])
{
    for (const OSSL_PARAM *param = params; param != NULL && param->key != NULL; param++) {
        if (strcmp(param->key, OSSL_CIPHER_PARAM_AEAD_TLS1_AAD) == 0) {
            note(cctx, "header", param->data_size);
        }
    }
    return real_set_params(cctx, params);
}

static int update(void *cctx, unsigned char *out, size_t *outl, size_t outsize,
                  const unsigned char *in, size_t inl)
{
    int result = real_update(cctx, out, outl, outsize, in, inl);
    if (out != NULL || !result) {
        note(cctx, result ? "text" : "refuse", inl);
    }
    return result;
}

static int final(void *cctx, unsigned char *out, size_t *outl, size_t outsize)
{
    int result = real_final(cctx, out, outl, outsize);
    if (!result) {
        note(cctx, "refuse", 0);
    }
    return result;
}

static int hash(void *mctx, const unsigned char *in, size_t inl)
{
    note(mctx, "hash", inl);
    return real_hash(mctx, in, inl);
}

static void copy_table(OSSL_DISPATCH *to, const OSSL_DISPATCH *from)
{
    size_t count = 0;
    do {
        if (count == MAX_FUNCTIONS) {
            abort();
        }
        to[count] = from[count];
    } while (from[count++].function_id != 0);
}

/* Returns the entry that the replacement took the place of. */
static OSSL_DISPATCH replace(OSSL_DISPATCH *table, OSSL_DISPATCH replacement)
{
    for (; table->function_id != replacement.function_id; table++) {
        if (table->function_id == 0) {
            abort();
        }
    }
    OSSL_DISPATCH original = *table;
    *table = replacement;
    return original;
}

#define INTERPOSE(table, id, name, wrapper)                                                        \
    ((OSSL_FUNC_##name##_fn *)replace(table,                                                       \
                                      (OSSL_DISPATCH){OSSL_FUNC_##id, (void (*)(void))(wrapper)})  \
         .function)

static const OSSL_DISPATCH *watch_cipher(const OSSL_DISPATCH *real)
{
    static OSSL_DISPATCH table[MAX_FUNCTIONS];
    copy_table(table, real);
    real_encrypt_init = INTERPOSE(table, CIPHER_ENCRYPT_INIT, cipher_encrypt_init, encrypt_init);
    real_decrypt_init = INTERPOSE(table, CIPHER_DECRYPT_INIT, cipher_decrypt_init, decrypt_init);
    real_duplicate = INTERPOSE(table, CIPHER_DUPCTX, cipher_dupctx, duplicate);
    real_set_params = INTERPOSE(table, CIPHER_SET_CTX_PARAMS, cipher_set_ctx_params, set_params);
    real_update = INTERPOSE(table, CIPHER_UPDATE, cipher_update, update);
    real_final = INTERPOSE(table, CIPHER_FINAL, cipher_final, final);
    return table;
}

static const OSSL_DISPATCH *watch_mac(const OSSL_DISPATCH *real)
{
    static OSSL_DISPATCH table[MAX_FUNCTIONS];
    copy_table(table, real);
    real_hash = INTERPOSE(table, MAC_UPDATE, mac_update, hash);
    return table;
}

static const OSSL_ALGORITHM *query(void *provctx, int operation, int *no_store)
{
    static OSSL_ALGORITHM lists[2][MAX_ALGORITHMS];
    const OSSL_ALGORITHM *real = real_query(provctx, operation, no_store);
    if (real == NULL) {
        return NULL;
    }
    int is_mac = operation == OSSL_OP_MAC;
    const char *watched = is_mac ? "POLY1305" : watched_cipher;
    OSSL_ALGORITHM *list = lists[is_mac];
    for (size_t i = 0; i + 1 < MAX_ALGORITHMS && real[i].algorithm_names != NULL; i++) {
        const char *names = real[i].algorithm_names;
        list[i] = real[i];
        if (strcspn(names, ":") == strlen(watched) && strstr(names, watched) == names) {
            list[i].implementation = (is_mac ? watch_mac : watch_cipher)(real[i].implementation);
        }
    }
    return list;
}

static const char *option(const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *core,
                          const char *name)
{
    while (core->function_id != OSSL_FUNC_CORE_GET_PARAMS) {
        core++;
    }
    const char *value = NULL;
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_ptr(name, (void *)&value, 0), OSSL_PARAM_END};
    if (!OSSL_FUNC_core_get_params(core)(handle, params) || value == NULL) {
        abort();
    }
    return value;
}

__attribute__((visibility("default"))) int OSSL_provider_init(const OSSL_CORE_HANDLE *handle,
                                                              const OSSL_DISPATCH *in,
                                                              const OSSL_DISPATCH **out,
                                                              void **provctx)
{
    static OSSL_DISPATCH table[MAX_FUNCTIONS];
    events = open(option(handle, in, "events"), O_WRONLY | O_APPEND | O_CLOEXEC);
    (void)snprintf(watched_cipher, sizeof watched_cipher, "%s", option(handle, in, "watch"));
    void *module = dlopen(option(handle, in, "wraps"), RTLD_NOW);
    union {
        void *symbol;
        OSSL_provider_init_fn *function;
    } real_init = {module != NULL ? dlsym(module, "OSSL_provider_init") : NULL};
    if (events < 0 || real_init.symbol == NULL || !real_init.function(handle, in, out, provctx)) {
        abort();
    }
    copy_table(table, *out);
    real_query = INTERPOSE(table, PROVIDER_QUERY_OPERATION, provider_query_operation, query);
    *out = table;
    return 1;
}
