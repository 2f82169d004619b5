/* Each kernel of a pm_kernels: how to call it, and what the model says that it computes. */
#ifndef TEST_CARRIES_KERNEL_H
#define TEST_CARRIES_KERNEL_H

#include "arithmetic/carries/field.h"

enum {
    INPUT_SQUARES = 9,
    INPUT_MAX_SIZE = 32768,
    INPUT_SLACK = 64,
    OUTPUT_ELEMENTS = 4
};

typedef struct input {
    const field *field;
    unsigned variant; /* the kernel's */
    number h;
    /* Kernels that only read these get unrelated numbers, which reach more of their bounds. */
    number squares[INPUT_SQUARES];
    number cube;
    uint8_t key[32];
    uint8_t pad[32];
    uint64_t noise;
    size_t groups; /* in a Horner table */
    size_t size;
    uint8_t data[INPUT_MAX_SIZE + INPUT_SLACK];
} input;

typedef struct output {
    pm_element elements[OUTPUT_ELEMENTS];
    uint8_t tag[32];
    size_t left;
} output;

typedef struct kernel {
    const char *name;
    unsigned variant;
    unsigned elements; /* that it writes; with none it writes a tag */
    bool needs_true_powers;
    /* The bytes of data at this scale. Zero at scale 1 if the backend lacks the kernel. */
    size_t (*size)(const pm_kernels *kernels, const input *in, size_t scale);
    void (*run)(const pm_kernels *kernels, const input *in, output *out);
    /* The element of this index, or the digest, given that `size` bytes were taken. */
    number (*model)(const input *in, size_t size, unsigned index);
} kernel;

/* Null after the last, or if there is none of that name. */
const kernel *kernel_at(size_t index);
const kernel *kernel_named(const char *name);

/* The cipher's kernel, which no table lists. Null where there is none. */
struct pm_stitched;
typedef void stitched_kernel(uint8_t *out, const uint8_t *data, size_t size, const uint8_t *key,
                             const uint8_t *hashed, struct pm_stitched *arguments);
extern stitched_kernel *kernel_stitched;

#endif
