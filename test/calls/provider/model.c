#include "calls/provider/model.h"

model model_of(const subject *s)
{
    return (model){.s = *s, .key = NONE, .iv = NONE, .last.iv = NONE};
}

void model_restart(model *m)
{
    m->running = false;
    m->may_start |= m->s.has_iv && !m->s.needs_new_iv;
}

bool model_take_key(model *m, int key)
{
    m->key = key;
    m->is_verifier = false;
    m->may_start |= !m->s.needs_new_iv;
    m->running = false;
    return true;
}

bool model_take_iv(model *m, int iv)
{
    if (m->s.has_iv) {
        m->iv = iv;
        m->may_start = true;
        m->running = false;
    }
    return m->s.has_iv;
}

bool model_take_keying(model *m, subject s)
{
    if (s.keying != m->s.keying) {
        m->s = s;
        m->key = NONE;
        m->iv = NONE;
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

bool model_take_tag(model *m, tag expected, bool valid)
{
    m->checking = true;
    m->tag_was_rejected = !valid;
    m->expected = expected;
    return valid;
}

static tag tag_so_far(const model *m)
{
    bool lacks_input = m->key == NONE || (m->s.needs_new_iv && m->iv == NONE);
    return lacks_input ? (tag){{0}} : tag_of(&m->s, m->key, m->iv, m->running ? m->size : 0);
}

static bool give_tag(model *m, tag *out)
{
    if (!take_bytes(m, 0)) {
        return false;
    }
    *out = tag_so_far(m);
    bool repeats = m->s.needs_new_iv && m->last.keying == m->s.keying && m->last.key == m->key &&
                   m->last.iv == m->iv && memcmp(out, &m->last.value, sizeof *out) != 0;
    bool ok = m->checking ? !m->tag_was_rejected && memcmp(out, &m->expected, m->s.tag_size) == 0
                          : !m->is_verifier && !repeats;
    if (ok && m->s.needs_new_iv) {
        m->last.keying = m->s.keying;
        m->last.key = m->key;
        m->last.iv = m->iv;
        m->last.value = *out;
    }
    m->is_verifier |= m->checking;
    m->checking = false;
    m->running = false;
    return ok;
}

bool model_step(model *m, EVP_MAC_CTX **handle, call what)
{
    EVP_MAC_CTX *context = *handle;
    subject s = what == OTHER_KEYING ? with_other_keying(&m->s) : m->s;
    tag ours = what == RIGHT_TAG ? tag_so_far(m) : (tag){{1}};
    tag theirs;
    switch (what) {
    case INIT:
        model_restart(m);
        return EVP_MAC_init(context, NULL, 0, NULL);
    case KEY_0:
        return set_key(&s, context, 0) == model_take_key(m, 0);
    case INIT_WITH_KEY_1:
        return EVP_MAC_init(context, keys[1], s.key_size, NULL) == model_take_key(m, 1);
    case IV_0:
        return set_iv(context, 0) == model_take_iv(m, 0);
    case INIT_WITH_IV_1:
        return EVP_MAC_init(context, NULL, 0, PARAMS(BYTES("iv", ivs[1], IV_SIZE))) ==
               model_take_iv(m, 1);
    case SAME_KEYING:
    case OTHER_KEYING:
        return SET(context, TEXT("keying", s.keying_name)) == model_take_keying(m, s);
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
        return set_tag(&s, context, ours) == model_take_tag(m, ours, true);
    case SHORT_TAG:
        return SET(context, BYTES("tag", ours.bytes, 1)) == model_take_tag(m, ours, false);
    default:
        *handle = EVP_MAC_CTX_dup(context);
        EVP_MAC_CTX_free(context);
        return *handle != NULL;
    }
}
