/*
 * A provider that is the real module in all but one thing: it logs what the cipher is given. A
 * server that works proves nothing, as OpenSSL falls back to its own cipher without a word.
 *
 * Its section names the real module in `wraps`, and the log in `log`. Each line there is
 * "PID EVENT BYTES", where the event is key, seal, open, seal-record, open-record or refuse.
 */
#define _POSIX_C_SOURCE 200809L

#include "provider/cipher.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <openssl/params.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MAX_FUNCTIONS = 32
};

/* Opened at the load, because a server's workers may lack the right to. */
static int log_file = -1;

static OSSL_FUNC_provider_query_operation_fn *real_query;
static OSSL_FUNC_cipher_encrypt_init_fn *real_encrypt_init;
static OSSL_FUNC_cipher_decrypt_init_fn *real_decrypt_init;
static OSSL_FUNC_cipher_update_fn *real_update;
static OSSL_FUNC_cipher_final_fn *real_final;

static void note(const char *event, size_t size)
{
    if (dprintf(log_file, "%ld %s %zu\n", (long)getpid(), event, size) < 0) {
        abort();
    }
}

static int note_key(int result, const unsigned char *key, size_t keylen)
{
    if (result && key != NULL) {
        note("key", keylen);
    }
    return result;
}

static int encrypt_init(void *cctx, const unsigned char *key, size_t keylen,
                        const unsigned char *iv, size_t ivlen, const OSSL_PARAM params[])
{
    return note_key(real_encrypt_init(cctx, key, keylen, iv, ivlen, params), key, keylen);
}

static int decrypt_init(void *cctx, const unsigned char *key, size_t keylen,
                        const unsigned char *iv, size_t ivlen, const OSSL_PARAM params[])
{
    return note_key(real_decrypt_init(cctx, key, keylen, iv, ivlen, params), key, keylen);
}

static int update(void *cctx, unsigned char *out, size_t *outl, size_t outsize,
                  const unsigned char *in, size_t inl)
{
    static const char *const events[2][2] = {{"open", "open-record"}, {"seal", "seal-record"}};
    const pmp_cipher_settings *settings = &((const pmp_cipher *)cctx)->settings;
    const char *event = events[settings->sealing][settings->record_is_next];
    int result = real_update(cctx, out, outl, outsize, in, inl);
    if (out != NULL || !result) {
        note(result ? event : "refuse", inl);
    }
    return result;
}

static int final(void *cctx, unsigned char *out, size_t *outl, size_t outsize)
{
    int result = real_final(cctx, out, outl, outsize);
    if (!result) {
        note("refuse", 0);
    }
    return result;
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
    ((OSSL_FUNC_##name##_fn *)replace(table, (OSSL_DISPATCH)PMP_DISPATCH(id, wrapper)).function)

static const OSSL_ALGORITHM *query(void *provctx, int operation, int *no_store)
{
    static OSSL_DISPATCH table[MAX_FUNCTIONS];
    static OSSL_ALGORITHM ciphers[2];
    const OSSL_ALGORITHM *real = real_query(provctx, operation, no_store);
    if (operation != OSSL_OP_CIPHER || real == NULL) {
        return real;
    }
    copy_table(table, real->implementation);
    real_encrypt_init = INTERPOSE(table, CIPHER_ENCRYPT_INIT, cipher_encrypt_init, encrypt_init);
    real_decrypt_init = INTERPOSE(table, CIPHER_DECRYPT_INIT, cipher_decrypt_init, decrypt_init);
    real_update = INTERPOSE(table, CIPHER_UPDATE, cipher_update, update);
    real_final = INTERPOSE(table, CIPHER_FINAL, cipher_final, final);
    ciphers[0] = *real;
    ciphers[0].implementation = table;
    return ciphers;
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
    log_file = open(option(handle, in, "log"), O_WRONLY | O_APPEND | O_CLOEXEC);
    void *module = dlopen(option(handle, in, "wraps"), RTLD_NOW);
    union {
        void *symbol;
        OSSL_provider_init_fn *function;
    } real_init = {module != NULL ? dlsym(module, "OSSL_provider_init") : NULL};
    if (log_file < 0 || real_init.symbol == NULL || !real_init.function(handle, in, out, provctx)) {
        abort();
    }
    copy_table(table, *out);
    real_query = INTERPOSE(table, PROVIDER_QUERY_OPERATION, provider_query_operation, query);
    *out = table;
    return 1;
}
