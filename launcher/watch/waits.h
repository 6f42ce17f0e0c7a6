/* One thread's time off the CPU. Its switch log says when it waits and for how long, and a look
 * from outside says where. Without a log, the scheduler's totals in /proc give the time between
 * looks. */
#pragma once

#include "base/proc.h"
#include "launcher/output/tracer.h"
#include "launcher/watch/wait_pacing.h"
#include "launcher/watch/wait_sites.h"

struct waits {
    struct switch_log log;
    struct wait_ledger ledger;
    struct wait_pace pace;
    int64_t alive_ns;    /* when it was last known to live; 0 before the first look */
    int64_t due_ns;      /* of its next look by the clock, or INT64_MAX */
    int64_t earliest_ns; /* from then on, that look may share a wake-up with another */
    bool is_quiet;       /* that look was put off, since it has not blocked for long */
    bool is_measured;    /* false if the kernel's accounts of it could never be read */
    bool is_gone;
    bool had_log;
    bool log_rests; /* it was closed because of its cost */
    /* The parts of the ledger's totals that are on a stack. */
    int64_t placed_blocked_ns;
    int64_t placed_queued_ns;
    /* These are of a process's first thread. */
    long long peak_memory_bytes;
    char affinity[AFFINITY_TEXT_SIZE];
};

enum look_reason {
    LOOK_AS_DUE,
    LOOK_IN_ROUND,   /* also charges a wait that goes on */
    LOOK_THOROUGHLY, /* leaves nothing uncharged, and reads the peak memory and the affinity */
};

/* What a look needs beside the thread's own state. */
struct look_setting {
    const struct segment *segment;
    struct tracer *tracer;
    struct site_finder *finder;
    struct shm_thread *slot;
    struct remote *outside;
    enum look_reason reason;
    bool is_main;
    unsigned slowdown; /* see wait_pacing.h */
    bool is_beside_frenzy;
};

void waits_look(struct waits *waits, const struct look_setting *setting);

/* The stack of the wait in progress, or 0. */
static inline uint32_t waits_node(const struct waits *waits)
{
    return waits->ledger.state == THREAD_IS_BLOCKED ? waits->ledger.site.node : 0;
}
