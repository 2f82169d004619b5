/* intel-ipsec-mb's Poly1305, one job at a time. It has no context to reuse. */
#include "contender.h"

#include <intel-ipsec-mb.h>

static void *open_manager(const contender *who, const uint8_t *key)
{
    (void)who;
    (void)key;
    IMB_MGR *manager = alloc_mb_mgr(0);
    if (manager != NULL) {
        init_mb_mgr_auto(manager, NULL);
    }
    return manager != NULL && imb_get_errno(manager) == 0 ? manager : NULL;
}

static bool run_jobs(void *opaque, batch *work)
{
    IMB_MGR *manager = opaque;
    bool ok = true;
    for (size_t i = 0; i < work->count; i++) {
        IMB_JOB *job = IMB_GET_NEXT_JOB(manager);
        job->cipher_mode = IMB_CIPHER_NULL;
        job->cipher_direction = IMB_DIR_ENCRYPT;
        job->chain_order = IMB_ORDER_HASH_CIPHER;
        job->hash_alg = IMB_AUTH_POLY1305;
        job->src = work->message;
        job->hash_start_src_offset_in_bytes = 0;
        job->msg_len_to_hash_in_bytes = work->size;
        job->u.POLY1305._key = batch_fresh(work, i);
        job->auth_tag_output = work->tag;
        job->auth_tag_output_len_in_bytes = 16;
        job = IMB_SUBMIT_JOB(manager);
        if (job == NULL) {
            job = IMB_FLUSH_JOB(manager);
        }
        ok &= job != NULL && job->status == IMB_STATUS_COMPLETED;
    }
    return ok;
}

static void close_manager(void *opaque)
{
    free_mb_mgr(opaque);
}

const driver peer_driver = {.open = open_manager,
                            .run = run_jobs,
                            .close = close_manager,
                            .one_update_only = true,
                            .version = imb_get_version_str};
