/*
 * The core clock drifts, and other work comes and goes. So the contenders take turns in short
 * batches, each size is visited in several passes, and the fastest batch counts. The median shows
 * how much of the time the machine was slower than that.
 */
#include "measure.h"

#include "crew.h"
#include "fatal.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    PASSES = 4,
    MAX_SAMPLES = 256,
    BATCH_NS = 20000,
    DEFAULT_NS_PER_ROW = 50000000
};

/* The batches of one contender and size: the fastest, and a sample spread evenly over the run. */
typedef struct record {
    double fastest;
    size_t batches;
    unsigned halvings;
    float samples[MAX_SAMPLES];
} record;

static size_t sample_count(const record *seen)
{
    return ((seen->batches - 1) >> seen->halvings) + 1;
}

static void note(record *seen, double ns)
{
    seen->fastest = ns > 0 && ns < seen->fastest ? ns : seen->fastest;
    if (seen->batches >> seen->halvings == MAX_SAMPLES) {
        for (size_t i = 0; i < MAX_SAMPLES / 2; i++) {
            seen->samples[i] = seen->samples[2 * i];
        }
        seen->halvings++;
    }
    seen->samples[seen->batches++ >> seen->halvings] = (float)ns;
}

static int ascending(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static timing summarise(record *seen)
{
    size_t count = sample_count(seen);
    qsort(seen->samples, count, sizeof seen->samples[0], ascending);
    return (timing){seen->fastest, seen->samples[count / 2]};
}

void show_progress(const plan *asked, const char *stage, size_t done, size_t total)
{
    bool terminal = isatty(STDERR_FILENO);
    size_t steps = terminal ? 100 : 10;
    if (asked->quiet || done * steps / total == (done - 1) * steps / total) {
        return;
    }
    fprintf(stderr, "%s %3zu%%%c", stage, done * 100 / total,
            terminal && done < total ? '\r' : '\n');
}

static size_t batch_count(double ns)
{
    double count = (double)BATCH_NS / ns + 1;
    return count < (double)MAX_BATCH ? (size_t)count : MAX_BATCH;
}

static void time_size(crew *team, size_t contenders, size_t size, record *seen, double deadline)
{
    do {
        for (size_t i = 0; i < contenders; i++) {
            size_t count = batch_count(seen[i].fastest);
            /* Brings back the code and the state that the other contenders have displaced. */
            if (count > 1) {
                crew_time_batch(team, i, size, 1);
            }
            note(&seen[i], crew_time_batch(team, i, size, count) / (double)count);
        }
    } while (now_ns() < deadline);
}

timing *measure(const roster *list, const plan *asked)
{
    size_t rows = asked->size_count * list->count;
    record *seen = allocate(rows * sizeof *seen);
    for (size_t i = 0; i < rows; i++) {
        seen[i].fastest = INFINITY;
    }
    double budget =
        asked->seconds > 0 ? asked->seconds * 1e9 : (double)rows * (double)DEFAULT_NS_PER_ROW;
    size_t visits = PASSES * asked->size_count;
    crew *team = crew_start(list, asked);
    double start = now_ns();
    for (size_t visit = 0; visit < visits; visit++) {
        size_t at = visit % asked->size_count;
        double deadline = start + budget * (double)(visit + 1) / (double)visits;
        time_size(team, list->count, asked->sizes[at], seen + at * list->count, deadline);
        show_progress(asked, "timing", visit + 1, visits);
    }
    crew_stop(team);
    timing *results = allocate(rows * sizeof *results);
    for (size_t i = 0; i < rows; i++) {
        results[i] = summarise(&seen[i]);
    }
    free(seen);
    return results;
}
