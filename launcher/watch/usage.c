#include "launcher/watch/usage.h"

static void add_process(struct meters *meters, struct watched_thread *leader)
{
    char text[128], *resident;
    if (proc_is_own() && proc_read(text, sizeof text, "/proc/%d/statm", leader->copy.pid) > 0 &&
        (resident = strchr(text, ' ')))
        meters->resident_bytes += strtoull(resident, NULL, 10) * getpagesize();
    int64_t cpu = MAX(process_cpu_ns(leader->copy.pid), 0);
    int64_t before = MAX(leader->metered_cpu_ns, leader->copy.start_cpu_ns);
    meters->cpu_ns += MAX(cpu - before, 0);
    leader->metered_cpu_ns = MAX(cpu, before);
}

void meters_record(struct watch *watch, int64_t now_ns)
{
    struct meters meters = {.counter_count = watch->events->counter_count};
    memcpy(meters.counts, watch->folded.counts, sizeof meters.counts);
    ARRAY_EACH (entry, watch->threads) {
        struct watched_thread *thread = *entry;
        if (thread->slot && thread_is_leader(thread))
            add_process(&meters, thread);
        for (unsigned i = 0; i < meters.counter_count; i++) {
            source_read(&thread->sources[1 + i]);
            meters.counts[i] += source_estimate(&thread->sources[1 + i]);
        }
    }
    /* A process that has ended has no memory left to ask about. */
    if (meters.resident_bytes)
        tracer_add_meters(watch->tracer, &meters, now_ns);
}
