#include "check.h"

#include "fatal.h"
#include "roster.h"
#include "workload.h"

#include <stdlib.h>
#include <string.h>

static void run(const contender *who, void *state, batch *work)
{
    if (!who->driver->run(state, work)) {
        fatal("%s fails on %zu bytes", who->label, work->size);
    }
    if (who->cipher != NULL) {
        memcpy(work->tag, work->tags[work->count - 1], sizeof work->tags[0]);
    }
}

static void check_known_answer(const contender *timed)
{
    const answer *known = timed->answer;
    contender who = *timed;
    who.opening = false;
    who.iv_size = known->iv_size;
    uint8_t tags[1][POLYMAC_AEAD_TAG_SIZE];
    batch work = {.count = 1,
                  .fresh = (const uint8_t *)(known->iv_size != 0 ? known->iv : known->key),
                  .message = (const uint8_t *)known->message,
                  .size = known->message_size,
                  .aad = workload_aad,
                  .aad_size = 12,
                  .output = allocate(known->message_size),
                  .tags = tags};
    void *state = roster_open(&who, (const uint8_t *)known->key);
    run(&who, state, &work);
    if (memcmp(work.tag, known->tag, known->tag_size) != 0) {
        fatal("%s gives a wrong tag for its known answer", who.label);
    }
    who.driver->close(state);
    free(work.output);
}

static void check_against_judge(const contender *who, const options *asked)
{
    const contender judge = roster_judge(who);
    workload *load = workload_new(asked);
    uint8_t *judge_output = allocate(asked->largest_size);
    void *state = roster_open(who, load->key);
    void *judge_state = roster_open(&judge, load->key);
    for (size_t i = 0; i < asked->size_count; i++) {
        batch actual = workload_batch(load, who, asked->sizes[i], 2);
        batch expected = actual;
        expected.output = judge_output;
        memset(actual.output, 0, actual.size);
        run(who, state, &actual);
        run(&judge, judge_state, &expected);
        if (memcmp(actual.tag, expected.tag, who->answer->tag_size) != 0 ||
            memcmp(actual.output, expected.output, actual.size) != 0) {
            fatal("%s disagrees with %s on %zu bytes", who->label, judge.label, actual.size);
        }
    }
    who->driver->close(state);
    judge.driver->close(judge_state);
    free(judge_output);
    free(load);
}

void check_contender(const contender *who, const options *asked)
{
    if (who->driver != &driver_tls) {
        check_known_answer(who);
    }
    check_against_judge(who, asked);
}
