#include "sampler/regions/clock.h"

#include "base/table.h"
#include "sampler/core/timeline.h"
#include "sampler/regions/counters.h"
#include "sampler/regions/state.h"

static void open_sums(struct counter_sums *sums, struct counter_reading reading)
{
    interval_open(&sums->value, reading.value);
    interval_open(&sums->running_ns, reading.running_ns);
    interval_open(&sums->idle_ns, reading.idle_ns);
}

static void close_sums(struct counter_sums *sums, struct counter_reading reading)
{
    interval_close(&sums->value, reading.value);
    interval_close(&sums->running_ns, reading.running_ns);
    interval_close(&sums->idle_ns, reading.idle_ns);
}

/* A reading cannot be split at the instant at which recording was switched. */
static void switch_counts(struct region_state *state, uint32_t next, int64_t word,
                          const struct counter_reading *counts)
{
    struct shm_regions *regions = process.regions;
    unsigned stride = process.counter_count;
    uint32_t last = state->running_record;
    if (last && (word != state->running_word || (!counts && recording_is_on(word))))
        regions->records[last].lacks_counts = true;
    if (next && !counts && recording_is_on(word))
        regions->records[next].lacks_counts = true;
    for (unsigned i = 0; counts && i < stride; i++) {
        close_sums(&regions->counts[last * stride + i], counts[i]);
        if (next)
            open_sums(&regions->counts[next * stride + i], counts[i]);
    }
    state->running_word = word;
}

static void add_to_timeline(struct thread *thread, uint32_t path, int64_t now, bool is_on,
                            const int64_t *counts)
{
    if (!is_on && thread->regions->timeline_is_cut)
        return;
    thread->regions->timeline_is_cut = !is_on;
    struct shm_event events[MAX_COUNTERS + 1];
    unsigned count = 0;
    for (; counts && count < process.counter_count; count++)
        events[count] = (struct shm_event){counts[count], count, TRACE_COUNT};
    events[count++] = (struct shm_event){now, is_on ? path : 0, TRACE_REGION};
    timeline_add(thread, events, count);
}

int64_t region_switch_to(struct thread *thread, struct place place)
{
    struct region_state *state = thread->regions;
    struct shm_record *records = process.regions->records;
    int64_t word = atomic_load_explicit(&thread->slot->recording, memory_order_relaxed);
    struct counter_reading readings[MAX_COUNTERS];
    const struct counter_reading *counts = NULL;
    uint32_t last = state->running_record;
    if (process.counter_count) {
        counts = recording_is_on(word) && region_counters_read(thread, readings) ? readings : NULL;
        switch_counts(state, place.record, word, counts);
    }
    int64_t now = clock_ns(CLOCK_MONOTONIC), recorded = recorded_ns(word, now);
    interval_close(&records[last].self_ns, recorded);
    if (place.record) {
        records[place.record].opened_ns = recorded;
        interval_open(&records[place.record].self_ns, recorded);
    }
    state->running_record = place.record;
    atomic_store_explicit(&thread->slot->region, place.record ? place.path : 0,
                          memory_order_relaxed);
    if (timeline_wants_details())
        add_to_timeline(thread, place.record ? place.path : 0, now, recording_is_on(word),
                        counts ? region_counters_estimate(&state->counters, last, counts) : NULL);
    return recorded;
}
