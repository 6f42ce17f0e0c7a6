/* The launcher's record of every thread of the rank, from its first sign of life to its end. */
#pragma once

#include "launcher/events/thread_event.h"
#include "launcher/job/segment.h"
#include "launcher/output/tracer.h"
#include "launcher/watch/identity.h"
#include "launcher/watch/lookout.h"

struct watched_thread {
    struct shm_thread *slot; /* NULL once the thread has ended */
    struct shm_thread copy;  /* who it is; the tally is fresh after watch_refresh() */
    int64_t end_ns;
    int64_t usage_cpu_ns;
    struct waits waits;
    struct identity identity;
    struct remote *outside; /* its process's, borrowed; NULL if it has a sampler */
    bool has_events;
    bool got_sampler;             /* this record is only of its start, as seen from outside */
    struct thread_event events[]; /* the clock, then the counters */
};

struct watch {
    const struct segment *segment;
    const struct events *events;
    ARRAY(struct watched_thread *) threads;
    struct watched_thread *by_slot[SHM_MAX_THREADS];
    uint32_t slots_used;
    uint32_t sweep_cursor;
    struct lookout lookout;
    struct tracer *tracer; /* NULL without -t */
    size_t thread_count;
    size_t process_count;
    bool saw_preload;
    bool saw_process_without_sampler;
    /* What is left of the threads that got no record of their own. */
    struct {
        double counts[MAX_COUNTERS];
        struct shm_tally tally;
    } folded;
};

static inline bool thread_is_leader(const struct watched_thread *thread)
{
    return thread->copy.tid == thread->copy.pid;
}

static inline const struct shm_thread *thread_latest(const struct watched_thread *thread)
{
    return thread->slot ? thread->slot : &thread->copy;
}

static inline unsigned watch_event_count(const struct watch *watch)
{
    return 1 + watch->events->counter_count;
}

/* Answers the samplers' requests. A `routine` round also does what nobody asked for. */
void watch_serve(struct watch *watch, bool routine);
/* For a thread without a sampler, whose slot the launcher has filled in. Only a process's first
 * thread gets its events at once. */
struct watched_thread *watch_adopt(struct watch *watch, struct shm_thread *slot,
                                   struct remote *outside);
void watch_open_events(const struct watch *watch, struct watched_thread *thread);
void watch_retire(struct watch *watch, struct watched_thread *thread);

/* Brings every record up to date. */
void watch_refresh(struct watch *watch);

int64_t thread_cpu_ns(const struct watched_thread *thread);
/* The CPU time that one of its samples should stand for by now. */
int64_t watch_period_of(const struct watch *watch, const struct watched_thread *thread);
/* Whether the main thread, or a twentieth of the CPU time, is sampled from outside. */
bool watch_relies_on_outside(const struct watch *watch, const struct watched_thread *main);
