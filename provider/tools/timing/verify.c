#include "verify.h"

#include "fatal.h"
#include "workload.h"

#include <openssl/err.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

__attribute__((format(printf, 1, 2))) static const char *fault(const char *format, ...)
{
    static char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return text;
}

static bool run(const contender *who, void *state, batch *work)
{
    bool ok = who->driver->run(state, work);
    if (who->cipher != NULL) {
        memcpy(work->tag, work->tags[work->count - 1], sizeof work->tags[0]);
    }
    return ok;
}

const char *verify_known_answer(const contender *timed)
{
    const answer *known = timed->answer;
    contender who = *timed;
    who.opening = false;
    who.iv_size = known->iv_size;
    void *state = who.driver->open(&who, (const uint8_t *)known->key);
    if (state == NULL) {
        return fault("%s cannot start here", who.label);
    }
    uint8_t tags[1][POLYMAC_AEAD_TAG_SIZE];
    batch work = {.count = 1,
                  .fresh = (const uint8_t *)(known->iv_size != 0 ? known->iv : known->key),
                  .message = (const uint8_t *)known->message,
                  .size = known->message_size,
                  .aad = workload_aad,
                  .aad_size = 12,
                  .output = allocate(known->message_size),
                  .tags = tags};
    bool is_right = run(&who, state, &work) && memcmp(work.tag, known->tag, known->tag_size) == 0;
    who.driver->close(state);
    free(work.output);
    return is_right ? NULL : fault("%s gives a wrong tag for its known answer", who.label);
}

static const char *compare(const contender *who, void *state, batch actual, const contender *judge,
                           void *judge_state, uint8_t *judge_output)
{
    batch expected = actual;
    expected.output = judge_output;
    memset(actual.output, 0, actual.size);
    if (!run(who, state, &actual)) {
        return fault("%s fails on %zu bytes", who->label, actual.size);
    }
    if (!run(judge, judge_state, &expected) ||
        memcmp(actual.tag, expected.tag, who->answer->tag_size) != 0 ||
        memcmp(actual.output, expected.output, actual.size) != 0) {
        return fault("%s disagrees with %s on %zu bytes", who->label, judge->label, actual.size);
    }
    if (who->opening) {
        actual.tags[0][actual.size % POLYMAC_AEAD_TAG_SIZE] ^= 1;
        if (run(who, state, &actual)) {
            return fault("%s takes a wrong tag on %zu bytes", who->label, actual.size);
        }
        ERR_clear_error();
    }
    return NULL;
}

const char *verify_against(const contender *who, const contender *judge, const plan *asked)
{
    workload *load = workload_new(asked);
    uint8_t *judge_output = allocate(asked->largest_size);
    void *state = contender_open(who, load->key);
    void *judge_state = contender_open(judge, load->key);
    const char *found = NULL;
    uint64_t counter = 0;
    for (size_t i = 0; found == NULL && i < asked->size_count; i++) {
        found = compare(who, state, workload_batch(load, who, asked->sizes[i], 2, &counter), judge,
                        judge_state, judge_output);
    }
    who->driver->close(state);
    judge->driver->close(judge_state);
    free(judge_output);
    free(load);
    return found;
}
