/* When to look at a thread for its waits. It only computes.
 *
 * While a thread seldom leaves its core, its bell brings a look each time, and nothing else is
 * needed. While it leaves often, the bell rests, and looks come at random moments, close enough
 * together to find every wait of 5 ms. A thread without a log has only those. */
#pragma once

#include "base/units.h"
#include "launcher/watch/wait_ledger.h"

#define BRIEF_WAIT_NS (5 * NS_PER_MS)
/* The longest that varied() makes of it is below that, with time for a late wake-up. */
#define LOOK_INTERVAL_NS (36 * NS_PER_MS / 10)

/* By how much looks at all threads but the main one are thinned out, to bound their cost. */
unsigned wait_pace_crowd_slowdown(unsigned busy_threads);

struct wait_pace {
    int64_t ring_credit_ns; /* grows with the time, and each ring uses some up */
    int64_t switched_ns;    /* when a look last found that it had left its core */
    int64_t overrun_ns;     /* when a look last found the log overwritten, or 0 */
    int64_t hurry_ns;       /* for how long it has been leaving its core often, or 0 */
    int64_t frenzy_ns;      /* the part of that in which it was frantic */
    int64_t calm_ns;        /* since it last did */
    int64_t queued_ns;      /* the ledger's, at the last look */
    int64_t cpu_ns;         /* likewise */
    int64_t start_ns;
    int64_t waited_ns;  /* when its waits last came to another BRIEF_WAIT_NS */
    int64_t blocked_ns; /* the ledger's, then */
    bool bell_rests;
    bool makes_way; /* it is idle while another thread is frantic */
};

struct wait_pace wait_pace_start(int64_t now_ns);

/* Call after each entry in the ledger. `slowdown` is 1 at the full rate. */
void wait_pace_update(struct wait_pace *pace, const struct wait_ledger *ledger, int64_t elapsed_ns,
                      unsigned slowdown, bool is_beside_frenzy);

/* By how much looks thin out once the rate has fallen by `rate_slowing`. A bell also rings when a
 * daemon takes the core for a moment, and such a look finds nothing. So a thread that has only
 * computed for the latter half of its life gets fewer still. */
double wait_pace_long_run_slowdown(const struct wait_pace *pace, const struct wait_ledger *ledger,
                                   double rate_slowing);

bool wait_pace_wants_bell(const struct wait_pace *pace, const struct wait_ledger *ledger);

/* Each switch stops and starts a thread's perf events, which can triple the CPU time of one that
 * does little else. A frantic thread is left to its CPU timer, and soon also to polls. */
static inline bool wait_pace_is_frantic(const struct wait_pace *pace)
{
    return pace->frenzy_ns;
}

/* While any thread has perf events, each switch on the host takes a third longer. So once a frenzy
 * lasts, the rank's idle threads give theirs up too. */
bool wait_pace_frenzy_lasts(const struct wait_pace *pace);

static inline bool wait_pace_wants_clock(const struct wait_pace *pace)
{
    return !wait_pace_is_frantic(pace) && !pace->makes_way;
}

bool wait_pace_wants_log(const struct wait_pace *pace);
/* The longer that lasts, the less one more interval between looks matters. It may be 0. */
unsigned wait_pace_frenzy_slowdown(const struct wait_pace *pace);

/* Whether it has left its core lately, and so costs looks. */
bool wait_pace_is_busy(const struct wait_pace *pace, int64_t now_ns);

/* For a thread without a log. It is longer than `busy_interval_ns` if it has been quiet. */
int64_t wait_pace_poll_interval(const struct wait_pace *pace, int64_t now_ns,
                                int64_t busy_interval_ns, bool is_main);

/* Such a poll is too rare to be a sample of brief waits. */
static inline bool wait_pace_is_backed_off(int64_t interval_ns, int64_t busy_interval_ns)
{
    return interval_ns > 2 * busy_interval_ns;
}
