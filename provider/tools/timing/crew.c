#define _POSIX_C_SOURCE 200809L /* clock_gettime */

#include "crew.h"

#include "fatal.h"
#include "workload.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

typedef struct member {
    _Alignas(128) crew *team;
    pthread_t thread;
    workload *load;
    double started;
    double ended;
    void *states[MAX_CONTENDERS];
    uint64_t counters[MAX_CONTENDERS];
} member;

struct crew {
    const roster *list;
    const plan *asked;
    atomic_size_t arrived;
    atomic_size_t meetings;

    /* The next batch. A count of 0 dismisses the crew. */
    size_t contender_index;
    size_t size;
    size_t count;

    member members[];
};

double now_ns(void)
{
    static time_t origin; /* set by the first call, before there are threads */
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    if (origin == 0) {
        origin = now.tv_sec - 1;
    }
    return (double)(now.tv_sec - origin) * 1e9 + (double)now.tv_nsec;
}

/* Waits for all members. It spins, because waking a thread takes longer than a batch. */
static void meet(crew *team)
{
    size_t meeting = atomic_load(&team->meetings);
    if (atomic_fetch_add(&team->arrived, 1) + 1 == team->asked->threads) {
        atomic_store(&team->arrived, 0);
        atomic_store(&team->meetings, meeting + 1);
    }
    for (size_t spins = 0; atomic_load(&team->meetings) == meeting; spins++) {
        if (spins > 10000) {
            sched_yield();
        }
    }
}

static void equip(member *self)
{
    const roster *list = self->team->list;
    self->load = workload_new(self->team->asked);
    for (size_t i = 0; i < list->count; i++) {
        self->states[i] = contender_open(&list->entries[i], self->load->key);
    }
}

static void unequip(member *self)
{
    const roster *list = self->team->list;
    for (size_t i = 0; i < list->count; i++) {
        list->entries[i].driver->close(self->states[i]);
    }
    free(self->load);
}

/* Returns false when dismissed. */
static bool take_part(member *self)
{
    crew *team = self->team;
    meet(team);
    if (team->count == 0) {
        return false;
    }
    const contender *who = &team->list->entries[team->contender_index];
    void *state = self->states[team->contender_index];
    batch work = workload_batch(self->load, who, team->size, team->count,
                                &self->counters[team->contender_index]);
    meet(team);
    self->started = now_ns();
    bool ok = who->driver->run(state, &work);
    self->ended = now_ns();
    if (!ok) {
        fatal("%s fails on %zu bytes", who->label, work.size);
    }
    meet(team);
    return true;
}

static void *serve(void *self)
{
    equip(self);
    while (take_part(self)) {
    }
    unequip(self);
    return NULL;
}

crew *crew_start(const roster *list, const plan *asked)
{
    crew *team = allocate(sizeof *team + asked->threads * sizeof(member));
    team->list = list;
    team->asked = asked;
    now_ns();
    for (size_t i = 0; i < asked->threads; i++) {
        member *next = &team->members[i];
        next->team = team;
        if (i == 0) {
            equip(next);
        } else if (pthread_create(&next->thread, NULL, serve, next) != 0) {
            fatal("cannot start %zu threads", asked->threads);
        }
    }
    return team;
}

double crew_time_batch(crew *team, size_t contender_index, size_t size, size_t count)
{
    team->contender_index = contender_index;
    team->size = size;
    team->count = count;
    take_part(&team->members[0]);
    double started = team->members[0].started;
    double ended = team->members[0].ended;
    for (size_t i = 1; i < team->asked->threads; i++) {
        const member *other = &team->members[i];
        started = other->started < started ? other->started : started;
        ended = other->ended > ended ? other->ended : ended;
    }
    return ended - started;
}

void crew_stop(crew *team)
{
    team->count = 0;
    meet(team);
    for (size_t i = 1; i < team->asked->threads; i++) {
        pthread_join(team->members[i].thread, NULL);
    }
    unequip(&team->members[0]);
    free(team);
}
