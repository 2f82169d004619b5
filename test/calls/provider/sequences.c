/* Every short sequence of calls, and long random ones, against a model of a context's life. */
#include "calls/provider/subject.h"

#include "support/random.h"

#include <openssl/err.h>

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
    int iv;
    int last_iv;
    bool may_start; /* the iv, or the one-time key, is unused */
    bool running;
    size_t size;
    bool checking;
    bool tag_was_rejected;
    tag expected;
} model;

static bool take_key(model *m, int key)
{
    m->key = key;
    m->last_iv = NONE;
    m->may_start |= !m->s.has_iv;
    m->running = false;
    return true;
}

static bool take_iv(model *m, int iv)
{
    if (m->s.has_iv) {
        m->iv = iv;
        m->may_start = true;
        m->running = false;
    }
    return m->s.has_iv;
}

static bool take_keying(model *m, subject s)
{
    if (s.keying != m->s.keying) {
        m->s = s;
        m->key = NONE;
        m->may_start = false;
        m->running = false;
    }
    return s.keying_name != NULL;
}

static bool take_bytes(model *m, size_t size)
{
    if (!m->running && m->key != NONE && m->may_start) {
        m->may_start = false;
        m->running = true;
        m->size = 0;
    }
    m->size += size;
    return m->running;
}

static bool take_tag(model *m, tag expected, bool valid)
{
    m->checking = true;
    m->tag_was_rejected = !valid;
    m->expected = expected;
    return valid;
}

static tag tag_so_far(const model *m)
{
    return m->key == NONE ? (tag){{0}} : tag_of(&m->s, m->key, m->iv, m->running ? m->size : 0);
}

static bool give_tag(model *m, tag *out)
{
    if (!take_bytes(m, 0)) {
        return false;
    }
    *out = tag_so_far(m);
    bool ok = m->checking ? !m->tag_was_rejected && memcmp(out, &m->expected, m->s.tag_size) == 0
                          : !m->s.has_iv || m->iv != m->last_iv;
    m->last_iv = ok ? m->iv : m->last_iv;
    m->checking = false;
    m->running = false;
    return ok;
}

/* Makes one call on both, and returns whether they agree. */
static bool step(model *m, EVP_MAC_CTX **handle, call what)
{
    EVP_MAC_CTX *context = *handle;
    subject s = what == OTHER_KEYING ? with_other_keying(&m->s) : m->s;
    tag ours = what == RIGHT_TAG ? tag_so_far(m) : (tag){{1}};
    tag theirs;
    switch (what) {
    case INIT:
        m->running = false;
        return EVP_MAC_init(context, NULL, 0, NULL);
    case KEY_0:
        return set_key(&s, context, 0) == take_key(m, 0);
    case INIT_WITH_KEY_1:
        return EVP_MAC_init(context, keys[1], s.key_size, NULL) == take_key(m, 1);
    case IV_0:
        return set_iv(context, 0) == take_iv(m, 0);
    case INIT_WITH_IV_1:
        return EVP_MAC_init(context, NULL, 0, PARAMS(BYTES("iv", ivs[1], IV_SIZE))) ==
               take_iv(m, 1);
    case SAME_KEYING:
    case OTHER_KEYING:
        return SET(context, TEXT("keying", s.keying_name)) == take_keying(m, s);
    case EMPTY_UPDATE:
        return EVP_MAC_update(context, message, 0) == take_bytes(m, 0);
    case UPDATE: {
        int ok = EVP_MAC_update(context, message + (m->running ? m->size : 0), STEP);
        return ok == take_bytes(m, STEP);
    }
    case FINAL: {
        int ok = final_into(context, &theirs);
        return ok == give_tag(m, &ours) && (!ok || memcmp(&ours, &theirs, sizeof ours) == 0);
    }
    case RIGHT_TAG:
    case WRONG_TAG:
        return set_tag(&s, context, ours) == take_tag(m, ours, true);
    case SHORT_TAG:
        return SET(context, BYTES("tag", ours.bytes, 1)) == take_tag(m, ours, false);
    default:
        *handle = EVP_MAC_CTX_dup(context);
        EVP_MAC_CTX_free(context);
        return *handle != NULL;
    }
}

static void play(const subject *s, const EVP_MAC_CTX *blank, const call *calls, size_t count)
{
    model m = {.s = *s, .key = NONE, .last_iv = NONE};
    EVP_MAC_CTX *context = EVP_MAC_CTX_dup(blank);
    for (size_t i = 0; i < count; i++) {
        if (!step(&m, &context, calls[i])) {
            for (size_t j = 0; j <= i; j++) {
                print_error("%d ", (int)calls[j]);
            }
            fail_msg("the last of these calls departs from the model");
        }
    }
    EVP_MAC_CTX_free(context);
    ERR_clear_error();
}

/*
 * The sequences follow a new context, one that is ready, and one that has given a tag. A last final
 * shows what state they left.
 */
static void play_all(const subject *s, const EVP_MAC_CTX *blank, size_t length)
{
    static const call opening[] = {KEY_0, IV_0, FINAL};
    static const size_t opening_lengths[] = {0, 2, 3};
    size_t total = COUNT_OF(opening_lengths);
    for (size_t i = 0; i < length; i++) {
        total *= CALL_COUNT;
    }
    for (size_t number = 0; number < total; number++) {
        call calls[MAX_CALLS];
        memcpy(calls, opening, sizeof opening);
        size_t count = opening_lengths[number % COUNT_OF(opening_lengths)];
        size_t digits = number / COUNT_OF(opening_lengths);
        for (size_t i = 0; i < length; i++, digits /= CALL_COUNT) {
            calls[count++] = (call)(digits % CALL_COUNT);
        }
        calls[count++] = FINAL;
        play(s, blank, calls, count);
    }
}

/* The life cycle is written once, so one algorithm for each keying gets the longer sequences. */
static void short_sequences(const subject *s, EVP_MAC_CTX *context)
{
    bool longer = strcmp(s->name, "4-HASH1271") == 0 || strcmp(s->name, "VMAC-64") == 0;
    play_all(s, context, longer ? 4 : 2);
}

static void random_sequences(const subject *s, EVP_MAC_CTX *context)
{
    static test_random random = {4};
    for (int round = 0; round < 20; round++) {
        call calls[MAX_CALLS];
        for (size_t i = 0; i < MAX_CALLS; i++) {
            calls[i] = (call)test_random_below(&random, CALL_COUNT);
        }
        play(s, context, calls, MAX_CALLS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {RULE(short_sequences), RULE(random_sequences)};
    return cmocka_run_group_tests(tests, subjects_set_up, subjects_tear_down);
}
