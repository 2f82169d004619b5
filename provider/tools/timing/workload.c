#include "workload.h"

#include "fatal.h"

#include <string.h>

enum {
    PAGE = 4096
};

const uint8_t workload_aad[AAD_SIZE] = {0x50, 0x51, 0x52, 0x53, 0xc0, 0xc1, 0xc2,
                                        0xc3, 0xc4, 0xc5, 0xc6, 0xc7, 0xc8};

/* Knuth's linear congruential generator. The bytes need only defeat the branch predictor. */
static void fill(workload *load, uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        load->random = load->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
        bytes[i] = (uint8_t)(load->random >> 56);
    }
}

static size_t whole_pages(size_t size)
{
    return (size / PAGE + 1) * PAGE;
}

workload *workload_new(const plan *asked)
{
    size_t header = whole_pages(sizeof(workload));
    size_t room = whole_pages(asked->offset + asked->largest_size + POLYMAC_AEAD_TAG_SIZE);
    workload *load = allocate(header + 3 * room);
    load->message = (uint8_t *)load + header + asked->offset;
    load->output = load->message + room;
    load->sealed = load->output + room;
    fill(load, load->key, sizeof load->key);
    fill(load, load->message, asked->largest_size);
    return load;
}

static void seal(const workload *load, const contender *who, const batch *work, size_t index,
                 const uint8_t *text)
{
    if (polymac_cipher_seal(who->cipher, load->key, who->answer->key_size, batch_fresh(work, index),
                            who->iv_size, work->aad, work->aad_size, text, work->size, load->sealed,
                            work->tags[index], sizeof work->tags[0]) != POLYMAC_OK) {
        fatal("cannot seal messages for %s", who->label);
    }
}

/*
 * All of a batch open one ciphertext. Sealing the message twice gives it back, with the tag that it
 * has as a ciphertext. That does not hold for GCM-SIV, whose batch opens one message many times.
 */
static void make_tags(const workload *load, const contender *who, batch *work)
{
    if (contender_is_siv(who)) {
        seal(load, who, work, 0, load->message);
        work->message = load->sealed;
        work->stride = 0;
        for (size_t i = 1; i < work->count; i++) {
            memcpy(work->tags[i], work->tags[0], sizeof work->tags[0]);
        }
        return;
    }
    for (size_t i = 0; i < work->count; i++) {
        seal(load, who, work, i, load->message);
        seal(load, who, work, i, load->sealed);
    }
}

/* Zeros, then a big-endian counter. */
static void count_ivs(workload *load, const batch *work, size_t iv_size, uint64_t *counter)
{
    memset(load->fresh, 0, work->count * work->stride);
    for (size_t i = 0; i < work->count; i++, ++*counter) {
        uint8_t *last = load->fresh + i * work->stride + iv_size - 1;
        for (uint64_t rest = *counter; rest != 0; rest >>= 8) {
            *last-- = (uint8_t)rest;
        }
    }
}

batch workload_batch(workload *load, const contender *who, size_t size, size_t count,
                     uint64_t *counter)
{
    batch work = {.count = count,
                  .fresh = load->fresh,
                  .stride = who->iv_size > 16 ? MAX_STRIDE : 16,
                  .message = load->message,
                  .size = size,
                  .aad = workload_aad,
                  .aad_size = AAD_SIZE,
                  .output = load->output,
                  .tags = load->tags};
    if (who->calling.counts_ivs && who->iv_size != 0) {
        count_ivs(load, &work, who->iv_size, counter);
    } else {
        fill(load, load->fresh,
             count * work.stride + (who->has_one_time_key ? who->answer->key_size : 0));
    }
    if (who->opening) {
        make_tags(load, who, &work);
    }
    return work;
}
