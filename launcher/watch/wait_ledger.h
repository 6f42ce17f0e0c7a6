/* Decides which stack each of one thread's moments off the CPU is charged to. It only computes: the
 * kernel's accounts and the recorder's looks come in, and charges come out.
 *
 * A wait that a look has found is charged its own length. Brief waits mostly fall between looks.
 * Their time is pooled by length, and shared among the waits of that length that were found, each
 * of which claims the time that it stands for as a sample. What nothing claims gets no stack. */
#pragma once

#include "base/units.h"
#include "launcher/events/switch_log.h"

struct wait_site {
    uint32_t node; /* of the shared tree, or 0 if the stack is not known */
    uint32_t region;
    bool is_paused; /* recording was off */
};

struct wait_charge {
    struct wait_site site;
    int64_t until_ns;
    int64_t blocked_ns;
    int64_t queued_ns; /* runnable, without a core */
    bool is_pooled;    /* it stands for many brief waits, of which one was found at `until_ns` */
};

/* The scheduler's totals for the thread, since it started. */
struct schedule {
    int64_t cpu_ns;
    int64_t queued_ns; /* grows only when a wait for a core is over */
    /* These are needed only without a log. */
    int64_t runs;
    int64_t blocks;
    int64_t preemptions;
};

enum thread_state { THREAD_RUNS, THREAD_IS_BLOCKED, THREAD_IS_PREEMPTED };

/* The recorder may need this long to wake and read a stack. */
enum { FLEETING_NS = NS_PER_MS / 4 };

enum { POOL_COUNT = 16, MOST_CLAIMS = 48, MOST_CHARGES = MOST_CLAIMS + POOL_COUNT + 8 };

/* The time of waits that no look found. */
struct wait_pool {
    int64_t off_ns;
    int64_t queued_ns; /* of that */
    struct wait_site last_claimant;
};

struct wait_claim {
    struct wait_site site;
    int64_t time_ns;
    int64_t weight_ns;
    unsigned pool;
};

struct wait_ledger {
    int64_t until_ns; /* all before this has been entered */
    struct schedule schedule;
    int64_t schedule_ns; /* when that was read */
    enum thread_state state;
    /* The wait in progress. */
    int64_t since_ns;
    int64_t charged_until_ns;
    struct wait_site site;
    int64_t found_ns;
    int64_t stands_for_ns; /* the interval of the look that found it, or 0 if that was no sample */
    /* What the latest entry covered. */
    uint64_t new_switches;
    uint64_t new_departures; /* from its core, for any reason */
    int64_t new_fleeting_ns; /* in waits too brief for a bell to bring a look in time */

    int64_t held_ns;    /* of preemptions that await the thread's next sample */
    int64_t yielded_ns; /* that the sampler has told of before the kernel */
    struct wait_site yield_site;
    int64_t woken_ns; /* when it last came back from being blocked */
    struct wait_pool pools[POOL_COUNT];
    unsigned claim_count;
    struct wait_claim claims[MOST_CLAIMS];
    int64_t doubtful_ns; /* without a log: neither CPU time nor known to be a wait */

    /* Totals, with or without a stack. What they and the CPU time leave of the thread's life went
     * to the hypervisor and to interrupts. */
    int64_t blocked_ns;
    int64_t queued_ns;
};

/* Room for what any one of the calls below adds. */
struct wait_charges {
    unsigned count;
    struct wait_charge items[MOST_CHARGES];
};

struct wait_ledger wait_ledger_start(int64_t start_ns);

/* One look at the thread. */
struct wait_look {
    int64_t now_ns;
    struct schedule schedule;
    /* A thread that was preempted shows no stack, so a sample next to that moment stands in. */
    struct wait_site first_sample; /* since the look before, or none */
    struct wait_site last_sample;
    int64_t last_sample_ns;
    /* Yields look like preemptions, but the sampler has timed them since the look before. */
    int64_t yielded_ns;
    struct wait_site yield_site; /* or none */
    /* Only briefer waits are meant to be sampled. A longer one stands for itself alone. */
    int64_t brief_ns;
    bool is_sample; /* its time was chosen without regard to the thread */
};

/* Enters what the thread's log shows. */
void wait_ledger_enter_switches(struct wait_ledger *ledger, const struct wait_look *look,
                                const struct switches *switches, struct wait_charges *charges);

/* Whether the thread is in a wait that has no site yet. */
bool wait_ledger_needs_site(const struct wait_ledger *ledger);
/* Names the site of the wait in progress. See `stands_for_ns`. */
void wait_ledger_found(struct wait_ledger *ledger, struct wait_site site, int64_t stands_for_ns);
/* Charges the wait in progress up to the latest entry. */
void wait_ledger_charge_so_far(struct wait_ledger *ledger, struct wait_charges *charges);

/* Enters a look at a thread that has no log. `site` counts only if it is blocked. */
void wait_ledger_enter_poll(struct wait_ledger *ledger, const struct wait_look *look,
                            bool is_blocked, struct wait_site site, struct wait_charges *charges);

/* Ends a look. Charges preemptions that have found their sample, and shares out the pools once
 * enough claims have come. With `at_once`, nothing is left for later. */
void wait_ledger_settle(struct wait_ledger *ledger, const struct wait_look *look, bool at_once,
                        struct wait_charges *charges);
