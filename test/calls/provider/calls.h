/* Short forms of EVP_MAC calls, and assertions on their results. */
#ifndef TEST_PROVIDER_CALLS_H
#define TEST_PROVIDER_CALLS_H

#include "support/module.h"
#include "support/unit.h"

#include <string.h>

#define BYTES(name, data, size) OSSL_PARAM_construct_octet_string(name, (void *)(data), size)
#define TEXT(name, text) OSSL_PARAM_construct_utf8_string(name, (char *)(text), 0)
#define PARAMS(...) ((OSSL_PARAM[]){__VA_ARGS__, OSSL_PARAM_END})
#define SET(context, ...) EVP_MAC_CTX_set_params(context, PARAMS(__VA_ARGS__))

typedef struct tag {
    uint8_t bytes[POLYMAC_MAX_TAG_SIZE];
} tag;

/* Final. Checks that it writes the whole tag and no more or, on failure, nothing. */
int final_into(EVP_MAC_CTX *context, tag *out);
int final_and_discard(EVP_MAC_CTX *context);
/* Final must succeed with this tag. */
void assert_final(EVP_MAC_CTX *context, tag expected);

/* Whether a call failed with `words` on the error queue, which is emptied. Says why if not. */
bool was_refused(int result, const char *words);
#define assert_refused(call, words) assert_true(was_refused(call, words))

/* POLY1305 in our provider and in the default one, for making the same calls on both. */
typedef struct twins {
    EVP_MAC_CTX *ours, *theirs;
    bool keyed;
} twins;

typedef struct twin_call {
    enum {
        TWIN_INIT,
        TWIN_SET,
        TWIN_UPDATE,
        TWIN_FINAL,
        TWIN_ASK_SIZE,
        TWIN_DUPLICATE
    } kind;
    const uint8_t *data; /* init's key, or an update's bytes */
    size_t size;         /* of those, or of the room for the tag */
    const OSSL_PARAM *params;
    const char *refusal; /* if set, both must fail with these words */
} twin_call;

twins twins_new(OSSL_LIB_CTX *from);
/* Makes the call on both. Returns whether their results and output are the same. */
bool twins_agree(twins *pair, twin_call made);
void twins_free(twins pair);

#endif
