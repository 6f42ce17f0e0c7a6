#include "launcher/watch/wait_pacing.h"

#include "base/table.h"

enum {
    /* So a bell rings 400 times a second at most, after a first burst. */
    NS_PER_RING = 25 * NS_PER_MS / 10,
    BURST_RINGS = 32,
    THREADS_AT_FULL_RATE = 4,
    FEW_THREADS = 16,
    /* Waits that are over before a bell brings a look need looks at random moments, once they are
     * this part of the time. */
    TIME_PER_FLEETING = 100,
    /* A quiet thread is polled this many times over the length of its quiet. */
    POLLS_PER_QUIET = 4,
    MAIN_POLLS_PER_QUIET = 50,
    LONGEST_MAIN_POLL_NS = 20 * NS_PER_MS,
    /* A hurried thread is frantic if that lasts, or if it does little else. */
    FEWEST_DEPARTURES = 24,
    HURRIED_NS_PER_DEPARTURE = 110000,
    FRANTIC_NS_PER_DEPARTURE = 50000,
    /* The log stays through a shorter burst, and so times the wait that follows it. */
    LASTING_FRENZY_NS = 20 * NS_PER_MS,
    POLLS_PER_FRENZY = 30,
    MOST_FRENZY_SLOWDOWN = 4,
    CALMING_NS = 20 * NS_PER_MS,
    /* The kernel's hooks stay for a second after each perf event, so a frenzy that has lasted must
     * not end at each pause. */
    FRENZY_PER_CALMING = 2,
    LONGEST_CALMING_NS = 1000 * NS_PER_MS,
    LATELY_NS = 250 * NS_PER_MS,
    TIME_PER_IDLE_CPU = 100,
    LONGEST_POLL_NS = 2000 * NS_PER_MS,
    /* A first wait that this lets slip is under a 400th of the run so far. */
    MOST_COMPUTING_SLOWDOWN = 4,
    /* On a crowded core, looks also say where the thread waited for it. */
    LIFE_PER_QUEUED = 20,
};

#define FULL_CREDIT_NS ((int64_t)BURST_RINGS * NS_PER_RING)

/* A few threads get four times the looks of one, and a crowd gets little more than one does. */
unsigned wait_pace_crowd_slowdown(unsigned busy_threads)
{
    return busy_threads <= FEW_THREADS
               ? MAX(howmany(busy_threads, THREADS_AT_FULL_RATE), 1)
               : FEW_THREADS / THREADS_AT_FULL_RATE + busy_threads - FEW_THREADS;
}

struct wait_pace wait_pace_start(int64_t now_ns)
{
    return (struct wait_pace){.ring_credit_ns = FULL_CREDIT_NS,
                              .switched_ns = now_ns,
                              .start_ns = now_ns,
                              .waited_ns = now_ns};
}

/* On a crowded core, a thread switches often only for the time that it gets. */
static void follow_frenzy(struct wait_pace *pace, const struct wait_ledger *ledger,
                          int64_t elapsed_ns)
{
    int64_t own_ns = elapsed_ns - (ledger->queued_ns - pace->queued_ns);
    int64_t cpu_ns = ledger->schedule.cpu_ns - pace->cpu_ns;
    int64_t departures = (int64_t)ledger->new_departures;
    bool is_in_long_wait = ledger->state == THREAD_IS_BLOCKED && !departures &&
                           ledger->until_ns - ledger->since_ns > LOOK_INTERVAL_NS / 2;
    pace->queued_ns = ledger->queued_ns;
    pace->cpu_ns = ledger->schedule.cpu_ns;
    if (departures < FEWEST_DEPARTURES || departures * HURRIED_NS_PER_DEPARTURE <= own_ns) {
        pace->calm_ns += MAX(own_ns, 0);
        if (wait_pace_frenzy_lasts(pace)
                ? pace->calm_ns > MIN(pace->frenzy_ns / FRENZY_PER_CALMING, LONGEST_CALMING_NS)
                : is_in_long_wait || pace->calm_ns > CALMING_NS)
            pace->frenzy_ns = pace->hurry_ns = 0;
        return;
    }
    pace->calm_ns = 0;
    pace->hurry_ns += elapsed_ns;
    if (departures * FRANTIC_NS_PER_DEPARTURE > MIN(own_ns, 2 * cpu_ns) ||
        pace->hurry_ns > LATELY_NS)
        pace->frenzy_ns += elapsed_ns;
}

void wait_pace_update(struct wait_pace *pace, const struct wait_ledger *ledger, int64_t elapsed_ns,
                      unsigned slowdown, bool is_beside_frenzy)
{
    bool stays_idle = pace->makes_way &&
                      (ledger->schedule.cpu_ns - pace->cpu_ns) * TIME_PER_IDLE_CPU < elapsed_ns;
    /* On a shared core, a look itself makes the thread leave and come back. */
    int64_t switches = MAX((int64_t)ledger->new_switches - (pace->bell_rests ? 2 : 0), 0);
    int64_t used = switches * NS_PER_RING / 2 + ledger->new_fleeting_ns * TIME_PER_FLEETING;
    int64_t credit = MIN(pace->ring_credit_ns + elapsed_ns / slowdown, FULL_CREDIT_NS) - used;
    pace->bell_rests = credit < (pace->bell_rests ? FULL_CREDIT_NS / 2 : 0);
    pace->ring_credit_ns = MAX(credit, 0);
    if (ledger->new_switches > MOST_SWITCHES_READ)
        pace->overrun_ns = ledger->until_ns;
    follow_frenzy(pace, ledger, elapsed_ns);
    if (ledger->blocked_ns - pace->blocked_ns >= BRIEF_WAIT_NS) {
        pace->blocked_ns = ledger->blocked_ns;
        pace->waited_ns = ledger->until_ns;
    }
    if (ledger->new_switches || wait_pace_is_frantic(pace))
        pace->switched_ns = ledger->until_ns;
    pace->makes_way = is_beside_frenzy && ledger->state == THREAD_IS_BLOCKED &&
                      (stays_idle || !wait_pace_is_busy(pace, ledger->until_ns));
}

double wait_pace_long_run_slowdown(const struct wait_pace *pace, const struct wait_ledger *ledger,
                                   double rate_slowing)
{
    int64_t life_ns = ledger->until_ns - pace->start_ns;
    bool only_computes = 2 * (ledger->until_ns - pace->waited_ns) > life_ns &&
                         ledger->queued_ns < life_ns / LIFE_PER_QUEUED;
    return rate_slowing * (only_computes ? MIN(rate_slowing, MOST_COMPUTING_SLOWDOWN) : 1);
}

/* A burst of switches can overwrite the end of the wait before it, so that end gets the bell. */
bool wait_pace_wants_bell(const struct wait_pace *pace, const struct wait_ledger *ledger)
{
    return !pace->bell_rests ||
           (pace->overrun_ns && ledger->until_ns - pace->overrun_ns < LATELY_NS &&
            ledger->state == THREAD_IS_BLOCKED &&
            ledger->until_ns - ledger->since_ns > FLEETING_NS);
}

bool wait_pace_frenzy_lasts(const struct wait_pace *pace)
{
    return pace->frenzy_ns > LATELY_NS;
}

bool wait_pace_wants_log(const struct wait_pace *pace)
{
    return !pace->makes_way && !wait_pace_frenzy_lasts(pace) &&
           (pace->frenzy_ns < LASTING_FRENZY_NS || pace->calm_ns);
}

unsigned wait_pace_frenzy_slowdown(const struct wait_pace *pace)
{
    if (pace->calm_ns > CALMING_NS)
        return 0;
    return (unsigned)MIN(pace->frenzy_ns / POLLS_PER_FRENZY / LOOK_INTERVAL_NS,
                         MOST_FRENZY_SLOWDOWN);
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
