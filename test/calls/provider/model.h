/* A model of "A context's life" in docs/keying.md, which follows the calls on a context. */
#ifndef TEST_PROVIDER_MODEL_H
#define TEST_PROVIDER_MODEL_H

#include "calls/provider/subject.h"

typedef enum call {
    INIT,
    KEY_0,
    INIT_WITH_KEY_1,
    IV_0,
    INIT_WITH_IV_1,
    SAME_KEYING,
    OTHER_KEYING,
    EMPTY_UPDATE,
    UPDATE,
    FINAL,
    RIGHT_TAG,
    WRONG_TAG,
    SHORT_TAG,
    DUPLICATE,
    CALL_COUNT
} call;

enum {
    NONE = -1,
    STEP = 37,
    MAX_CALLS = MESSAGE_SIZE / STEP
};

typedef struct model {
    subject s;
    int key;
    int iv; /* NONE for no iv, which only `encrypted` can use */
    struct {
        polymac_keying keying;
        int key;
        int iv;
        tag value;
    } last;         /* of the tags that were released under an iv that must be new */
    bool may_start; /* the iv or one-time key is unused, or a lasting iv has been readied */
    bool running;
    size_t size;
    bool checking;
    bool is_verifier; /* the last final was a check, and no key has come since */
    bool tag_was_rejected;
    tag expected;
} model;

model model_of(const subject *s);
/* Makes one call on both, and returns whether they agree. */
bool model_step(model *m, EVP_MAC_CTX **handle, call what);

/* These tell only the model, and return whether the context should have accepted it. */
bool model_take_key(model *m, int key);
bool model_take_iv(model *m, int iv);
bool model_take_keying(model *m, subject s);
bool model_take_tag(model *m, tag expected, bool valid);
void model_restart(model *m);

#endif
