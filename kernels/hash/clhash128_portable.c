/* CLHASH-128's kernel in plain C. docs/algorithms.md defines what it computes. */
#include "hash/clhash128.h"

#include "hash/binary.h"
#include "util/secret.h"

enum {
    RUN = PM_CLHASH128_RUN,
    CHUNK = PM_CLHASH128_CHUNK
};

typedef struct chunk {
    pm_wide a;
    pm_wide b;
    uint8_t parity[RUN];
} chunk;

static pm_wide nh(const uint8_t *run, const uint8_t *key)
{
    pm_wide sum = {0, 0};
    for (size_t at = 0; at < RUN / 2; at += 8) {
        uint64_t x = pm_load_le64(run + at) ^ pm_load_le64(key + at);
        uint64_t y = pm_load_le64(run + RUN / 2 + at) ^ pm_load_le64(key + RUN / 2 + at);
        sum = pm_binary_add(sum, pm_binary_multiply(x, y));
    }
    return sum;
}

static void resume(chunk *self, const pm_clhash128_core *core, size_t used)
{
    memset(self, 0, sizeof *self);
    if (used != 0) {
        self->a = pm_binary_load(core->a);
        self->b = pm_binary_load(core->b);
        memcpy(self->parity, core->parity, RUN);
    }
}

static void add_run(chunk *self, const pm_clhash128_core *core, const uint8_t *run, size_t used)
{
    unsigned zeros = 0;
    while (((used / RUN + 1) >> zeros & 1) == 0) {
        zeros++;
    }
    self->a = pm_binary_add(self->a, nh(run, core->run_keys + used));
    self->b = pm_binary_add(self->b, pm_binary_shift(self->a, zeros));
    for (size_t at = 0; at < RUN; at++) {
        self->parity[at] ^= run[at];
    }
}

static pm_wide polyval(const pm_clhash128_core *core, pm_wide sum, pm_wide block)
{
    return pm_binary_dot(pm_binary_add(sum, block),
                         pm_binary_load(core->powers[PM_CLHASH128_POWERS - 1]));
}

/* The core's sum with this chunk in it. */
static pm_wide end_chunk(const chunk *self, const pm_clhash128_core *core)
{
    pm_wide sum = polyval(core, pm_binary_load(core->sum), self->a);
    return polyval(core, sum, pm_binary_add(self->b, nh(self->parity, core->parity_key)));
}

static PM_NOINLINE void hash_runs(pm_clhash128_core *core, const uint8_t *data, size_t size,
                                  size_t used)
{
    chunk self;
    resume(&self, core, used);
    for (size_t at = 0; at < size; at += RUN) {
        add_run(&self, core, data + at, used);
        used = (used + RUN) % CHUNK;
        if (used == 0) {
            pm_binary_store(core->sum, end_chunk(&self, core));
            resume(&self, core, 0);
        }
    }
    pm_binary_store(core->a, self.a);
    pm_binary_store(core->b, self.b);
    memcpy(core->parity, self.parity, RUN);
}

static PM_NOINLINE void write_tag(const pm_clhash128_core *core, const uint8_t *tail,
                                  const uint8_t *mask, uint64_t length, const uint8_t *pad,
                                  uint8_t *tag)
{
    size_t used = (size_t)(length % CHUNK - length % RUN);
    chunk self;
    resume(&self, core, used);
    if (length % RUN != 0) {
        uint8_t run[RUN];
        for (size_t at = 0; at < RUN; at++) {
            run[at] = tail[at] & mask[at];
        }
        add_run(&self, core, run, used);
    }
    pm_wide sum = length % CHUNK != 0 ? end_chunk(&self, core) : pm_binary_load(core->sum);
    sum = polyval(core, sum, (pm_wide){8 * length, 0});
    pm_binary_store(tag, pm_binary_add(sum, pm_binary_load(pad)));
}

static void absorb(pm_clhash128_core *core, const uint8_t *data, size_t size, size_t used)
{
    hash_runs(core, data, size, used);
    pm_wipe_stack();
}

static void finish(const pm_clhash128_core *core, const uint8_t *tail, const uint8_t *mask,
                   uint64_t length, const uint8_t *pad, uint8_t *tag)
{
    write_tag(core, tail, mask, length, pad, tag);
    pm_wipe_stack();
}

const pm_clhash128_kernel pm_clhash128_portable = {"portable", NULL, absorb, finish};
