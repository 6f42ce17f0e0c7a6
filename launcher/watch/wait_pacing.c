#include "launcher/watch/wait_pacing.h"

#include "base/table.h"

enum {
    /* So a bell rings 400 times a second at most, after a first burst. */
    NS_PER_RING = 25 * NS_PER_MS / 10,
    BURST_RINGS = 32,
    /* Waits that are over before a bell brings a look need looks at random moments, once they are
     * this part of the time. */
    TIME_PER_FLEETING = 100,
    /* A quiet thread is polled this many times over the length of its quiet. */
    POLLS_PER_QUIET = 4,
    MAIN_POLLS_PER_QUIET = 50,
    LONGEST_MAIN_POLL_NS = 20 * NS_PER_MS,
    LATELY_NS = 250 * NS_PER_MS,
    LONGEST_POLL_NS = 2000 * NS_PER_MS,
};

#define FULL_CREDIT_NS ((int64_t)BURST_RINGS * NS_PER_RING)

struct wait_pace wait_pace_start(int64_t now_ns)
{
    return (struct wait_pace){.ring_credit_ns = FULL_CREDIT_NS, .switched_ns = now_ns};
}

void wait_pace_update(struct wait_pace *pace, const struct wait_ledger *ledger, int64_t elapsed_ns,
                      unsigned slowdown)
{
    /* On a shared core, a look itself makes the thread leave and come back. */
    int64_t switches = MAX((int64_t)ledger->new_switches - (pace->bell_rests ? 2 : 0), 0);
    int64_t used = switches * NS_PER_RING / 2 + ledger->new_fleeting_ns * TIME_PER_FLEETING;
    int64_t credit = MIN(pace->ring_credit_ns + elapsed_ns / slowdown, FULL_CREDIT_NS) - used;
    pace->bell_rests = credit < (pace->bell_rests ? FULL_CREDIT_NS / 2 : 0);
    pace->ring_credit_ns = MAX(credit, 0);
    if (ledger->new_switches)
        pace->switched_ns = ledger->until_ns;
}

bool wait_pace_is_busy(const struct wait_pace *pace, int64_t now_ns)
{
    return now_ns - pace->switched_ns < LATELY_NS;
}

int64_t wait_pace_poll_interval(const struct wait_pace *pace, int64_t now_ns,
                                int64_t busy_interval_ns, bool is_main)
{
    int64_t quiet = now_ns - pace->switched_ns;
    return MAX(is_main ? MIN(quiet / MAIN_POLLS_PER_QUIET, LONGEST_MAIN_POLL_NS)
                       : MIN(quiet / POLLS_PER_QUIET, LONGEST_POLL_NS),
               busy_interval_ns);
}
