#include "launcher/accounting/falling_rate.h"

#include "launcher/watch/main_thread.h"
#include "shm/sampling_rate.h"

/* Pauses do not count, so that a short window late in a run is sampled like a short run. */
void rate_follow_run(struct run *run, int64_t now_ns)
{
    struct segment *segment = &run->segment;
    if (run->options.has_fixed_rate || run->options.traces)
        return;
    const struct watched_thread *main = watch_main_thread(&run->watch);
    if (!main)
        return;
    int64_t recorded = MIN(recorded_ns(thread_latest(main)->recording, now_ns), now_ns);
    int64_t growth = MAX(recorded - run->start_ns - run->rate.recorded_ns, 0);
    run->rate.recorded_ns += growth;
    run->rate.periods += (double)growth / (double)segment->period_ns;
    segment->period_ns = period_of_run(segment->first_period_ns, run->rate.recorded_ns);
    atomic_store(&segment->shm->period_ns, segment->period_ns);
}

double rate_mean(const struct run *run)
{
    return segment_slowing(&run->segment) > 1
               ? 1e9 * run->rate.periods / (double)run->rate.recorded_ns
               : 1e9 / (double)run->segment.first_period_ns;
}
