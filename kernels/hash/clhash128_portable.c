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

static void resume(chunk *self, const pm_clhash128_sums *sums, size_t used)
{
    memset(self, 0, sizeof *self);
    if (used != 0) {
        self->a = pm_binary_load(sums->a);
        self->b = pm_binary_load(sums->b);
        memcpy(self->parity, sums->parity, RUN);
    }
}

static void add_run(chunk *self, const pm_clhash128_key *key, const uint8_t *run, size_t used)
{
    unsigned zeros = 0;
    while (((used / RUN + 1) >> zeros & 1) == 0) {
        zeros++;
    }
    self->a = pm_binary_add(self->a, nh(run, key->run_keys + used));
    self->b = pm_binary_add(self->b, pm_binary_shift(self->a, zeros));
    for (size_t at = 0; at < RUN; at++) {
        self->parity[at] ^= run[at];
    }
}

static pm_wide polyval(const pm_clhash128_key *key, pm_wide sum, pm_wide block)
{
    return pm_binary_dot(pm_binary_add(sum, block),
                         pm_binary_load(key->powers[PM_CLHASH128_POWERS - 1]));
}

/* The sum with this chunk in it. */
static pm_wide end_chunk(const chunk *self, const pm_clhash128_key *key,
                         const pm_clhash128_sums *sums)
{
    pm_wide sum = polyval(key, pm_binary_load(sums->sum), self->a);
    return polyval(key, sum, pm_binary_add(self->b, nh(self->parity, key->parity_key)));
}

static PM_NOINLINE void hash_runs(const pm_clhash128_key *key, pm_clhash128_sums *sums,
                                  const uint8_t *data, size_t size, size_t used)
{
    chunk self;
    resume(&self, sums, used);
    for (size_t at = 0; at < size; at += RUN) {
        add_run(&self, key, data + at, used);
        used = (used + RUN) % CHUNK;
        if (used == 0) {
            pm_binary_store(sums->sum, end_chunk(&self, key, sums));
            resume(&self, sums, 0);
        }
    }
    pm_binary_store(sums->a, self.a);
    pm_binary_store(sums->b, self.b);
    memcpy(sums->parity, self.parity, RUN);
}

static PM_NOINLINE void write_tag(const pm_clhash128_key *key, const pm_clhash128_sums *sums,
                                  const uint8_t *tail, uint64_t length, const uint8_t *pad,
                                  uint8_t *tag)
{
    size_t used = (size_t)(length % CHUNK - length % RUN);
    chunk self;
    resume(&self, sums, used);
    if (length % RUN != 0) {
        add_run(&self, key, tail, used);
    }
    pm_wide sum = length % CHUNK != 0 ? end_chunk(&self, key, sums) : pm_binary_load(sums->sum);
    sum = polyval(key, sum, (pm_wide){8 * length, 0});
    pm_binary_store(tag, pm_binary_add(sum, pm_binary_load(pad)));
}

static void absorb(const pm_clhash128_key *key, pm_clhash128_sums *sums, const uint8_t *data,
                   size_t size, size_t used)
{
    hash_runs(key, sums, data, size, used);
    pm_wipe_stack();
}

static void finish(const pm_clhash128_key *key, const pm_clhash128_sums *sums, const uint8_t *tail,
                   uint64_t length, const uint8_t *pad, uint8_t *tag)
{
    write_tag(key, sums, tail, length, pad, tag);
    pm_wipe_stack();
}

const pm_clhash128_kernel pm_clhash128_portable = {
    .name = "portable", .absorb = absorb, .finish = finish};
