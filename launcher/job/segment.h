/* Sets up the shared memory. */
#pragma once

#include "launcher/cli/program.h"
#include "launcher/events/events.h"
#include "shm/layout.h"

struct segment {
    struct shm *shm;
    int id;
    struct shm_regions *regions;
    struct shm_trace *trace;     /* NULL without -t */
    struct shm_calls *calls;     /* NULL without -g */
    struct shm_devices *devices; /* NULL without -g gpu */
    /* Our own copies: the program can overwrite those in the segment. */
    uint32_t entry_capacity;
    int64_t first_period_ns;
    int64_t period_ns; /* by now */
    bool perf_usable;
    char *session;     /* leads a sampler here; NULL if none can be loaded */
    bool from_outside; /* no sampler will start in the program */
};

/* By how much the rate has fallen. */
static inline double segment_slowing(const struct segment *segment)
{
    return (double)segment->period_ns / (double)segment->first_period_ns;
}

/* False, after a warning, if this program cannot be profiled at all. */
bool segment_prepare(const struct options *options, const struct events *events,
                     const char *program, struct segment *segment);
