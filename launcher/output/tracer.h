/* -t: turns the samplers' events into the records of the rank's timeline, as they come. Every
 * function takes a NULL tracer, for a run without one. */
#pragma once

#include <jansson.h>

#include "launcher/job/segment.h"
#include "launcher/output/experiment.h"

struct tracer;

struct tracer *tracer_new(const struct segment *segment, const struct experiment *experiment,
                          uint64_t limit);
void tracer_start(struct tracer *tracer, int64_t start_ns);

void tracer_drain(struct tracer *tracer);
/* Drains, and writes out all so far. */
void tracer_flush(struct tracer *tracer);

/* What the launcher itself has seen. */
void tracer_add_blocked(struct tracer *tracer, const struct shm_thread *slot, uint32_t node,
                        int64_t until_ns, int64_t length_ns);
void tracer_mark_switch(struct tracer *tracer, bool on, int64_t now_ns);

struct traced_work {
    uint32_t stream_id;
    bool is_streams_first;
    int32_t pid;
    uint32_t stream_number;
    int64_t begin_ns;
    int64_t end_ns;
    uint32_t frame; /* its address in module 0 */
    uint64_t bytes;
    uint32_t thread_id; /* that launched it; 0 if that is not known */
    int32_t tid;
    int64_t launch_ns;
};

/* False if it is left out. */
bool tracer_add_device_work(struct tracer *tracer, const struct traced_work *work);

struct usage {
    int64_t cpu_ns; /* since the last */
    uint64_t resident_bytes;
    unsigned counter_count;
    double counts[MAX_COUNTERS]; /* so far */
};

bool tracer_wants_usage(const struct tracer *tracer, int64_t now_ns);
void tracer_add_usage(struct tracer *tracer, const struct usage *usage, int64_t now_ns);

/* The entries of the shared tree that the profile's late frames are to name, in their order. */
const uint32_t *tracer_generated_entries(const struct tracer *tracer, size_t *count);

json_t *tracer_facts(const struct tracer *tracer);
