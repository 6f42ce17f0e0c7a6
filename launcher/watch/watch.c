#include "launcher/watch/watch.h"

#include <linux/futex.h>
#include <sys/syscall.h>

#include "launcher/cli/messages.h"
#include "shm/sampling_rate.h"

enum {
    SWEPT_PER_REQUEST = 4,
    SWEPT_PER_ROUND = 256,
    /* Beyond this, processes that were never sampled leave no record. */
    MOST_IDLE_RECORDS = 256,
    NOTICEABLE_PART = 20,
    NOTICEABLE_WAIT_NS = 2 * NS_PER_MS,
};

static void refresh(const struct watch *watch, struct watched_thread *thread)
{
    const struct shm_thread *slot = thread->slot;
    if (!slot)
        return;
    thread->copy.tally = slot->tally;
    thread->copy.flags = slot->flags;
    thread->copy.program = slot->program;
    thread->copy.last_node = slot->last_node;
    thread->copy.recording = slot->recording;
    thread->copy.name = slot->name;
    thread->end_ns = MAX(MAX(slot->seen_ns, thread->waits.alive_ns), thread->copy.start_ns);
    /* Without /proc, nothing tells when a process has ended. */
    if (thread_is_leader(thread) && !proc_is_own())
        thread->end_ns = clock_ns(CLOCK_MONOTONIC);
    for (unsigned i = 0; i < watch_event_count(watch); i++)
        thread_event_read(&thread->events[i]);
}

static bool deserves_record(const struct watch *watch, const struct watched_thread *thread)
{
    bool has_waited = thread->waits.ledger.blocked_ns >= NOTICEABLE_WAIT_NS;
    bool was_sampled = thread->copy.last_node || has_waited || thread->copy.recording;
    if (thread_is_leader(thread))
        return was_sampled || watch->threads.count < MOST_IDLE_RECORDS;
    return was_sampled && thread->copy.id <= MAX_UNPOOLED_THREAD_ID;
}

static void fold(struct watch *watch, struct watched_thread *thread)
{
    struct shm_tally *sum = &watch->folded.tally;
    for (unsigned i = 0; i < watch->events->counter_count; i++)
        watch->folded.counts[i] += thread_event_estimate(&thread->events[1 + i]);
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        sum->overflowed[metric] += thread->copy.tally.overflowed[metric];
    sum->stalled_ns += thread->copy.tally.stalled_ns;
    sum->lost_samples += thread->copy.tally.lost_samples;
    sum->skipped_samples += thread->copy.tally.skipped_samples;
    size_t at = watch->threads.count - 1;
    while (watch->threads.items[at] != thread)
        at--;
    watch->threads.items[at] = watch->threads.items[--watch->threads.count];
    free(thread);
}

void watch_retire(struct watch *watch, struct watched_thread *thread)
{
    struct shm *shm = watch->segment->shm;
    lookout_release(watch, thread);
    refresh(watch, thread);
    for (unsigned i = 0; i < watch_event_count(watch); i++)
        thread_event_close(&thread->events[i]);
    watch->by_slot[thread->slot - shm->threads] = NULL;
    atomic_store(slot_state(shm, thread->slot), SLOT_FREE);
    thread->slot = NULL;
    thread->outside = NULL;
    if (!deserves_record(watch, thread))
        fold(watch, thread);
}

static void warn_of_failed_open(const struct watched_thread *thread, bool is_counter)
{
    const char *cause = errno == EMFILE   ? "prun has run out of descriptors; raise 'ulimit -Hn'"
                        : errno == ENOMEM ? "locked memory has run out; raise 'ulimit -l'"
                                          : strerror(errno);
    /* Where only the clock is missing, the thread's own timer takes over. */
    if (errno != ESRCH && (is_counter || !(thread->copy.flags & SLOT_HAS_TIMER)))
        warn("some threads are not %s: %s", is_counter ? "counted" : "sampled", cause);
}

int64_t watch_period_of(const struct watch *watch, const struct watched_thread *thread)
{
    return period_of_thread(watch->segment->first_period_ns, watch->segment->period_ns,
                            thread_cpu_ns(thread));
}

void watch_open_events(const struct watch *watch, struct watched_thread *thread)
{
    thread->has_events = true;
    int64_t period = watch_period_of(watch, thread);
    for (unsigned i = 0; watch->segment->perf_usable && i < watch_event_count(watch); i++) {
        struct thread_event *event = &thread->events[i];
        if (thread->outside ? thread_event_open_ring(event, thread->copy.tid, period)
                            : thread_event_open_signalling(event, thread->copy.tid, period,
                                                           i ? i - 1 : 0, &thread->slot->events[i]))
            thread_event_enable(event, true);
        else
            warn_of_failed_open(thread, i != CLOCK_EVENT);
    }
}

/* After exec the thread lives on under its id, but as part of a newer image. Returns whether
 * `thread` itself has been overtaken. */
static bool retire_older_images(struct watch *watch, const struct watched_thread *thread)
{
    bool overtaken = false;
    for (uint32_t i = 0; i < watch->slots_used; i++) {
        struct watched_thread *other = watch->by_slot[i];
        if (!other || other->copy.pid != thread->copy.pid)
            continue;
        /* A sampler may have started just as its process was taken up from outside. */
        int order = !thread->outside != !other->outside
                        ? (thread->outside ? -1 : 1)
                        : COMPARE(thread->copy.image, other->copy.image);
        overtaken |= order < 0;
        if (order > 0)
            watch_retire(watch, other);
    }
    return overtaken;
}

struct watched_thread *watch_adopt(struct watch *watch, struct shm_thread *slot,
                                   struct remote *outside)
{
    size_t events = watch_event_count(watch), index = slot - watch->segment->shm->threads;
    struct watched_thread *thread =
        xcalloc(1, sizeof *thread + events * sizeof(struct thread_event));
    thread->slot = slot;
    thread->outside = outside;
    memcpy(&thread->copy, slot, sizeof *slot);
    for (size_t i = 0; i < events; i++)
        thread->events[i] =
            (struct thread_event){.fd = -1,
                                  .counter = i ? watch->events->counters[i - 1]
                                               : (struct counter){.event = perf_task_clock()}};
    bool overtaken = retire_older_images(watch, thread);
    *ARRAY_ADD(watch->threads) = watch->by_slot[index] = thread;
    watch->slots_used = MAX(watch->slots_used, index + 1);
    watch->thread_count++;
    watch->process_count += thread_is_leader(thread);
    watch->saw_preload |= (thread->copy.flags & SLOT_PRELOADED) != 0;
    if (overtaken || thread->copy.tid <= 0) {
        watch_retire(watch, thread);
        return NULL;
    }
    if (!outside || thread_is_leader(thread))
        watch_open_events(watch, thread);
    return thread;
}

/* A process whose loader is slow is first taken for one without a sampler, and so is one that
 * starts again preloaded. This marks such a first record, so that the process is not counted twice.
 */
static void note_late_samplers(struct watch *watch)
{
    ARRAY_EACH (entry, watch->threads) {
        struct watched_thread *early = *entry;
        if (!(early->copy.flags & SLOT_OUTSIDE) || early->got_sampler || early->slot)
            continue;
        ARRAY_EACH (later, watch->threads) {
            const struct shm_thread *thread = thread_latest(*later);
            early->got_sampler |= thread->pid == early->copy.pid &&
                                  !(thread->flags & SLOT_OUTSIDE) &&
                                  thread->start_ns > early->copy.start_ns &&
                                  (!early->copy.program || thread->program == early->copy.program);
        }
        watch->thread_count -= early->got_sampler;
        watch->process_count -= early->got_sampler && thread_is_leader(early);
    }
}

static void answer(struct watch *watch, uint32_t index)
{
    struct shm *shm = watch->segment->shm;
    _Atomic uint32_t *state = &shm->slot_states[index];
    uint32_t request = atomic_load(state);
    if (request != SLOT_STARTED && request != SLOT_PAUSING && request != SLOT_RESUMING)
        return;
    struct watched_thread *thread = watch->by_slot[index];
    if (!thread && !(thread = watch_adopt(watch, &shm->threads[index], NULL)))
        return;
    for (unsigned i = 0; request != SLOT_STARTED && i < watch_event_count(watch); i++)
        thread_event_enable(&thread->events[i], request == SLOT_RESUMING);
    atomic_compare_exchange_strong(state, &request,
                                   request == SLOT_PAUSING ? SLOT_PAUSED : SLOT_WATCHED);
    syscall(SYS_futex, state, FUTEX_WAKE, 1, NULL, NULL, 0);
}

/* Looks only at threads without a sample since `unseen_since_ns`. */
static void retire_ended(struct watch *watch, uint32_t most, int64_t unseen_since_ns)
{
    for (uint32_t left = MIN(most, watch->slots_used); left; left--) {
        uint32_t index = watch->sweep_cursor++ % watch->slots_used;
        struct watched_thread *thread = watch->by_slot[index];
        if (thread && !thread->outside &&
            watch->segment->shm->threads[index].seen_ns < unseen_since_ns &&
            syscall(SYS_tgkill, thread->copy.pid, thread->copy.tid, 0) != 0 && errno == ESRCH)
            watch_retire(watch, thread);
    }
}

void watch_serve(struct watch *watch, bool routine)
{
    struct shm *shm = watch->segment->shm;
    uint32_t used = MIN(atomic_load(&shm->slots_used), SHM_MAX_THREADS);
    size_t known = watch->thread_count;
    for (uint32_t i = 0; i < used; i++) {
        answer(watch, i);
        /* Where threads come and go, the new ones need the descriptors of those that ended. */
        if (watch->thread_count > known)
            retire_ended(watch, SWEPT_PER_REQUEST, INT64_MAX);
        known = watch->thread_count;
        struct watched_thread *thread = watch->by_slot[i];
        for (unsigned s = !routine; thread && s < watch_event_count(watch); s++)
            thread_event_retime(&thread->events[s], &thread->slot->events[s],
                                watch_period_of(watch, thread), routine);
    }
    if (routine)
        retire_ended(watch, SWEPT_PER_ROUND,
                     clock_ns(CLOCK_MONOTONIC) - 2 * watch->segment->period_ns);
    atomic_store(&shm->launcher_is_slow, false);
}

int64_t thread_cpu_ns(const struct watched_thread *thread)
{
    int64_t cpu = MAX((int64_t)thread_latest(thread)->tally.ticked_cpu_ns,
                      thread->waits.ledger.schedule.cpu_ns);
    /* The perf clock also runs while the hypervisor has the core, so it is the last resort. */
    return cpu ? cpu : (int64_t)thread->events[CLOCK_EVENT].count.value;
}

bool watch_relies_on_outside(const struct watch *watch, const struct watched_thread *main)
{
    int64_t outside_ns = 0, all_ns = 0;
    ARRAY_EACH (thread, watch->threads) {
        all_ns += thread_cpu_ns(*thread);
        if (((*thread)->copy.flags & SLOT_OUTSIDE) && !(*thread)->got_sampler)
            outside_ns += thread_cpu_ns(*thread);
    }
    return (main && (main->copy.flags & SLOT_OUTSIDE)) || outside_ns * NOTICEABLE_PART > all_ns;
}

void watch_refresh(struct watch *watch)
{
    watch_serve(watch, false);
    note_late_samplers(watch);
    lookout_look(watch, LOOK_THOROUGHLY);
    for (uint32_t i = 0; i < watch->slots_used; i++)
        if (watch->by_slot[i])
            refresh(watch, watch->by_slot[i]);
}
