#include "workload.h"

#include "fatal.h"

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

workload *workload_new(const options *asked)
{
    size_t header = whole_pages(sizeof(workload));
    size_t room = whole_pages(asked->offset + asked->largest_size);
    workload *load = allocate(header + 2 * room);
    load->message = (uint8_t *)load + header + asked->offset;
    load->output = load->message + room;
    fill(load, load->key, sizeof load->key);
    fill(load, load->message, asked->largest_size);
    return load;
}

/* Sealing the message twice gives it back, with the tag that it has as a ciphertext. */
static void make_tags(const workload *load, const contender *who, const batch *work)
{
    for (size_t i = 0; i < 2 * work->count; i++) {
        if (polymac_cipher_seal(who->cipher, load->key, who->answer->key_size,
                                batch_fresh(work, i / 2), who->iv_size, work->aad, work->aad_size,
                                i % 2 == 0 ? work->message : work->output, work->size, work->output,
                                work->tags[i / 2], sizeof work->tags[0]) != POLYMAC_OK) {
            fatal("cannot seal messages for %s", who->label);
        }
    }
}

batch workload_batch(workload *load, const contender *who, size_t size, size_t count)
{
    fill(load, load->fresh,
         count * FRESH_STRIDE + (who->has_one_time_key ? who->answer->key_size : who->iv_size));
    batch work = {.count = count,
                  .fresh = load->fresh,
                  .message = load->message,
                  .size = size,
                  .aad = workload_aad,
                  .aad_size = AAD_SIZE,
                  .output = load->output,
                  .tags = load->tags};
    if (who->opening) {
        make_tags(load, who, &work);
    }
    return work;
}
