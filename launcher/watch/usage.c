#include "launcher/watch/usage.h"

#include "launcher/job/resident_memory.h"

static void add_process(struct usage *usage, struct watched_thread *leader)
{
    usage->resident_bytes += process_resident_bytes(leader->copy.pid);
    int64_t cpu = MAX(process_cpu_ns(leader->copy.pid), 0);
    int64_t before = MAX(leader->usage_cpu_ns, leader->copy.start_cpu_ns);
    usage->cpu_ns += MAX(cpu - before, 0);
    leader->usage_cpu_ns = MAX(cpu, before);
}

void usage_record(struct watch *watch, int64_t now_ns)
{
    struct usage usage = {.counter_count = watch->events->counter_count};
    memcpy(usage.counts, watch->folded.counts, sizeof usage.counts);
    ARRAY_EACH (entry, watch->threads) {
        struct watched_thread *thread = *entry;
        if (thread->slot && thread_is_leader(thread))
            add_process(&usage, thread);
        for (unsigned i = 0; i < usage.counter_count; i++) {
            thread_event_read(&thread->events[1 + i]);
            usage.counts[i] += thread_event_estimate(&thread->events[1 + i]);
        }
    }
    /* A process that has ended has no memory left to ask about. */
    if (usage.resident_bytes)
        tracer_add_usage(watch->tracer, &usage, now_ns);
}
