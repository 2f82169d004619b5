/* intel-ipsec-mb, one message at a time: AES-GCM and GMAC by its direct calls, the rest as jobs. */
#include "bench/peers.h"

#include <intel-ipsec-mb.h>
#include <stdlib.h>

typedef struct state {
    _Alignas(64) struct gcm_key_data expanded;
    struct gcm_context_data gcm;
    IMB_MGR *manager;
    const contender *who;
    const uint8_t *key;
} state;

static void expand_key(state *s)
{
    size_t size = s->who->answer->key_size;
    (size == 16 ? s->manager->gcm128_pre : s->manager->gcm256_pre)(s->key, &s->expanded);
}

static void close_manager(void *opaque)
{
    state *s = opaque;
    free_mb_mgr(s->manager);
    free(s);
}

static void *open_manager(const contender *who, const uint8_t *key)
{
    state *s = aligned_alloc(_Alignof(state), sizeof *s);
    IMB_MGR *manager = s != NULL ? alloc_mb_mgr(0) : NULL;
    if (manager == NULL) {
        free(s);
        return NULL;
    }
    *s = (state){.manager = manager, .who = who, .key = key};
    init_mb_mgr_auto(manager, NULL);
    if (imb_get_errno(manager) != 0) {
        close_manager(s);
        return NULL;
    }
    expand_key(s);
    return s;
}

/* The library leaves the comparison to its caller. */
static bool settle_tag(const state *s, batch *work, size_t index)
{
    if (s->who->opening) {
        return memcmp(work->tags[index], work->tag, sizeof work->tags[0]) == 0;
    }
    memcpy(work->tags[index], work->tag, sizeof work->tags[0]);
    return true;
}

static bool run_gcm(void *opaque, batch *work)
{
    state *s = opaque;
    const IMB_MGR *manager = s->manager;
    aes_gcm_enc_dec_t process = s->who->opening ? manager->gcm256_dec : manager->gcm256_enc;
    if (s->who->answer->key_size == 16) {
        process = s->who->opening ? manager->gcm128_dec : manager->gcm128_enc;
    }
    bool ok = true;
    for (size_t i = 0; i < work->count; i++) {
        if (s->who->calling.new_context) {
            expand_key(s);
        }
        process(&s->expanded, &s->gcm, work->output, work->message, work->size,
                batch_fresh(work, i), work->aad, work->aad_size, work->tag, 16);
        ok &= settle_tag(s, work, i);
    }
    return ok;
}

static bool run_gmac(void *opaque, batch *work)
{
    state *s = opaque;
    for (size_t i = 0; i < work->count; i++) {
        if (s->who->calling.new_context) {
            expand_key(s);
        }
        IMB_AES128_GMAC_INIT(s->manager, &s->expanded, &s->gcm, batch_fresh(work, i), 12);
        IMB_AES128_GMAC_UPDATE(s->manager, &s->expanded, &s->gcm, work->message, work->size);
        IMB_AES128_GMAC_FINALIZE(s->manager, &s->expanded, &s->gcm, work->tag, 16);
    }
    return true;
}

/* Completes the job that the caller has begun to fill in. */
static bool submit(IMB_MGR *manager, IMB_JOB *job, batch *work)
{
    job->chain_order = IMB_ORDER_HASH_CIPHER;
    job->src = work->message;
    job->hash_start_src_offset_in_bytes = 0;
    job->msg_len_to_hash_in_bytes = work->size;
    job->auth_tag_output = work->tag;
    job->auth_tag_output_len_in_bytes = 16;
    job = IMB_SUBMIT_JOB(manager);
    if (job == NULL) {
        job = IMB_FLUSH_JOB(manager);
    }
    return job != NULL && job->status == IMB_STATUS_COMPLETED;
}

static bool run_poly1305(void *opaque, batch *work)
{
    const state *s = opaque;
    bool ok = true;
    for (size_t i = 0; i < work->count; i++) {
        IMB_JOB *job = IMB_GET_NEXT_JOB(s->manager);
        job->cipher_mode = IMB_CIPHER_NULL;
        job->cipher_direction = IMB_DIR_ENCRYPT;
        job->hash_alg = IMB_AUTH_POLY1305;
        job->u.POLY1305._key = batch_fresh(work, i);
        ok &= submit(s->manager, job, work);
    }
    return ok;
}

static bool run_chacha(void *opaque, batch *work)
{
    const state *s = opaque;
    bool ok = true;
    for (size_t i = 0; i < work->count; i++) {
        IMB_JOB *job = IMB_GET_NEXT_JOB(s->manager);
        job->cipher_mode = IMB_CIPHER_CHACHA20_POLY1305;
        job->cipher_direction = s->who->opening ? IMB_DIR_DECRYPT : IMB_DIR_ENCRYPT;
        job->hash_alg = IMB_AUTH_CHACHA20_POLY1305;
        job->enc_keys = job->dec_keys = s->key;
        job->key_len_in_bytes = 32;
        job->iv = batch_fresh(work, i);
        job->iv_len_in_bytes = 12;
        job->u.CHACHA20_POLY1305.aad = work->aad;
        job->u.CHACHA20_POLY1305.aad_len_in_bytes = work->aad_size;
        job->dst = work->output;
        job->cipher_start_src_offset_in_bytes = 0;
        job->msg_len_to_cipher_in_bytes = work->size;
        ok &= submit(s->manager, job, work) && settle_tag(s, work, i);
    }
    return ok;
}

static const driver poly1305 = {open_manager, run_poly1305, close_manager, true,
                                imb_get_version_str};
static const driver gmac = {open_manager, run_gmac, close_manager, true, imb_get_version_str};
static const driver gcm = {open_manager, run_gcm, close_manager, true, imb_get_version_str};
static const driver chacha = {open_manager, run_chacha, close_manager, true, imb_get_version_str};

const peer module_peers[] = {
    {"ipsec-mb", "POLY1305", &poly1305, true},         {"ipsec-mb", "AES-GMAC", &gmac, true},
    {"ipsec-mb", "AES-128-GCM", &gcm, false},          {"ipsec-mb", "AES-256-GCM", &gcm, false},
    {"ipsec-mb", "ChaCha20-Poly1305", &chacha, false}, {0}};
