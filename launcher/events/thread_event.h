/* One perf event on one thread. The launcher holds the descriptor, so the program has none to
 * close or run out of. */
#pragma once

#include "launcher/events/events.h"
#include "shm/layout.h"

struct thread_event {
    int fd; /* -1 if it is not open */
    struct counter counter;
    uint64_t period;
    struct perf_count count; /* when last read */
    struct perf_count count_at_retime;
    uint64_t safe_period;  /* for the fastest that the event has been seen to come */
    uint64_t throttled_ns; /* at most, up to the last retiming */
    bool samples_kernel;
    bool rests;
    struct perf_event_mmap_page *ring; /* only for threads sampled from outside */
};

enum { RING_STACK_BYTES = 16 * 1024, RING_SAMPLES = 30 };

/* By up to a fifth, so that nothing keeps step with a program's periodic loop. */
static inline int64_t varied(int64_t interval)
{
    return (int64_t)((double)interval * (0.8 + 0.4 * drand48()) + 0.5);
}

/* `index` keeps fixed periods apart. These return false and set errno. */
bool thread_event_open_signalling(struct thread_event *event, pid_t tid, int64_t period_ns,
                                  unsigned index, struct shm_thread_event *shared);
bool thread_event_open_ring(struct thread_event *event, pid_t tid, int64_t period_ns);
void thread_event_close(struct thread_event *event);
void thread_event_enable(const struct thread_event *event, bool enabled);

/* Closes a signalling clock, whose sampler does without it until it is opened again. Merely to
 * disable it would leave a part of its cost in each context switch. */
void thread_event_rest(struct thread_event *event, struct shm_thread_event *shared);

void thread_event_read(struct thread_event *event);
/* The count, scaled up for the time that it had no hardware counter. */
double thread_event_estimate(const struct thread_event *event);

/* Varies a clock's period, so that a periodic loop does not alias, and steers a counter's towards
 * one sample in `period_ns`. A fixed one changes only to escape throttling. `routine` is false when
 * the sampler asked for it. */
void thread_event_retime(struct thread_event *event, struct shm_thread_event *shared,
                         int64_t period_ns, bool routine);
