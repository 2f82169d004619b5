#include "workload.h"

#include "fatal.h"

enum {
    PAGE = 4096
};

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
    test_random_fill(&load->random, load->key, sizeof load->key);
    test_random_fill(&load->random, load->message, asked->largest_size);
    return load;
}

batch workload_batch(workload *load, size_t size, size_t count)
{
    test_random_fill(&load->random, load->fresh, count * FRESH_STRIDE + MAX_KEY_SIZE);
    return (batch){.count = count,
                   .fresh = load->fresh,
                   .message = load->message,
                   .size = size,
                   .aad_size = AAD_SIZE,
                   .output = load->output};
}
