#include "launcher/watch/lookout.h"

#include <poll.h>
#include <sched.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>

#include "launcher/cli/messages.h"
#include "launcher/watch/main_thread.h"

enum {
    /* Logs take at most this part of the limits on locked memory and on descriptors. */
    PARTS_OF_LIMIT = 8,
    DESCRIPTORS_PER_LOG = 3,
    FEWEST_LOGS = 4,
    MOST_LOGS = 256,
    /* Only processes' first threads get the last logs, since the main thread is one of them. */
    LOGS_PER_RESERVED = 4,
    /* After a burst, threads are taken up at their start 50 times a second. The others must first
     * show that they are not brief. */
    NS_PER_START = 20 * NS_PER_MS,
    BURST_STARTS = 64,
    BRIEF_NS = 20 * NS_PER_MS,
    NOTICEABLE_BLOCKS = 5,
    FRENZY_MEMORY_NS = 1000 * NS_PER_MS,
    SHORT_SLICE_NS = NS_PER_MS / 2,
};

#define FULL_CREDIT_NS ((int64_t)BURST_STARTS * NS_PER_START)

static rlim_t own_limit(int resource)
{
    struct rlimit limit = {0};
    getrlimit(resource, &limit);
    return limit.rlim_cur;
}

/* From Linux 6.12 on, a thread that asks for short turns gets a busy core as soon as it wakes. It
 * gets no more of it, and older kernels ignore the wish. */
static void ask_for_prompt_wakeups(void)
{
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t slice_ns, deadline_ns, period_ns;
    } scheduling = {0};
    if (syscall(SYS_sched_getattr, 0, &scheduling, sizeof scheduling, 0) != 0 ||
        scheduling.policy != SCHED_OTHER)
        return;
    scheduling.slice_ns = SHORT_SLICE_NS;
    syscall(SYS_sched_setattr, 0, &scheduling, 0);
}

void lookout_start(struct watch *watch)
{
    sigset_t all;
    sigfillset(&all);
    rlim_t logs = MIN(own_limit(RLIMIT_MEMLOCK) / switch_log_locked_bytes(),
                      own_limit(RLIMIT_NOFILE) / DESCRIPTORS_PER_LOG);
    watch->lookout = (struct lookout){
        .bells_fd = epoll_create1(EPOLL_CLOEXEC),
        .signals_fd = signalfd(-1, &all, SFD_CLOEXEC),
        .most_logs = MIN(MAX(logs / PARTS_OF_LIMIT, FEWEST_LOGS), MOST_LOGS),
        .slowdown = 1,
        .due_ns = INT64_MAX,
    };
    ask_for_prompt_wakeups();
    /* Or a look would share its interrupt with a timer of the program's, and miss that sleep. */
    prctl(PR_SET_TIMERSLACK, 1);
}

int lookout_sleep_until(struct watch *watch, int64_t deadline_ns)
{
    const struct lookout *lookout = &watch->lookout;
    struct pollfd sources[] = {{lookout->signals_fd, POLLIN, 0}, {lookout->bells_fd, POLLIN, 0}};
    struct timespec timeout =
        timespec_of(MAX(MIN(deadline_ns, lookout->due_ns) - clock_ns(CLOCK_MONOTONIC), 0));
    ppoll(sources, COUNT_OF(sources), &timeout, NULL);
    switch_logs_acknowledge(lookout->bells_fd);
    sigset_t all;
    sigfillset(&all);
    bool may_have_signal = sources[0].revents || lookout->signals_fd < 0;
    return may_have_signal ? sigtimedwait(&all, NULL, &(struct timespec){0}) : -1;
}

/* Without perf events at all, the first warning has said so. */
static void note_polled_waits(const struct watch *watch, const struct watched_thread *thread)
{
    const struct waits *waits = &thread->waits;
    if (!watch->segment->perf_usable || waits->had_log ||
        waits->ledger.schedule.blocks < NOTICEABLE_BLOCKS)
        return;
    note_for_report(
        thread->copy.id == watch->lookout.main_id
            ? "the main thread's waits are polled, so a brief one may be missed: perf's records of "
              "its switches were refused, or locked memory ran out (ulimit -l)"
            : "some threads' waits are polled, and so are estimates: there are more threads than "
              "prun can time (see ulimit -l)");
}

static unsigned count_logs(const struct watch *watch)
{
    unsigned count = 0;
    for (uint32_t i = 0; i < watch->slots_used; i++)
        count += watch->by_slot[i] && switch_log_is_open(&watch->by_slot[i]->waits.log);
    return count;
}

static void give_log(struct watch *watch, struct watched_thread *thread)
{
    const struct lookout *lookout = &watch->lookout;
    unsigned reserved = thread_is_leader(thread) ? 0 : lookout->most_logs / LOGS_PER_RESERVED;
    if (watch->segment->perf_usable && count_logs(watch) + reserved < lookout->most_logs)
        thread->waits.had_log |=
            switch_log_open(&thread->waits.log, thread->copy.tid, lookout->bells_fd);
}

static void look_at_waits(struct watch *watch, struct watched_thread *thread,
                          enum look_reason reason)
{
    struct lookout *lookout = &watch->lookout;
    bool is_main = thread->copy.id == lookout->main_id;
    double slowing = wait_pace_long_run_slowdown(&thread->waits.pace, &thread->waits.ledger,
                                                 segment_slowing(watch->segment));
    unsigned slowdown = (unsigned)(slowing * (is_main ? 1 : lookout->slowdown));
    slowdown = MAX(slowdown, wait_pace_frenzy_slowdown(&thread->waits.pace));
    bool is_beside_frenzy =
        lookout->frenzy_ns && clock_ns(CLOCK_MONOTONIC) - lookout->frenzy_ns < FRENZY_MEMORY_NS;
    waits_look(&thread->waits, &(struct look_setting){
                                   watch->segment, watch->tracer, &lookout->finder, thread->slot,
                                   thread->outside, reason, is_main, slowdown, is_beside_frenzy});
    if (wait_pace_frenzy_lasts(&thread->waits.pace))
        lookout->frenzy_ns = thread->waits.alive_ns;
}

static void wake_what_rested(struct watch *watch, struct watched_thread *thread)
{
    struct thread_event *clock = &thread->events[CLOCK_EVENT];
    if (thread->waits.is_gone || !wait_pace_wants_clock(&thread->waits.pace))
        return;
    if (clock->rests &&
        thread_event_open_signalling(clock, thread->copy.tid, watch_period_of(watch, thread), 0,
                                     &thread->slot->events[CLOCK_EVENT]))
        thread_event_enable(clock, atomic_load(slot_state(watch->segment->shm, thread->slot)) ==
                                       SLOT_WATCHED);
    if (thread->waits.log_rests) {
        give_log(watch, thread);
        /* A last poll tells the ledger the state that the log starts from. */
        look_at_waits(watch, thread, LOOK_AS_DUE);
        thread->waits.log_rests = false;
    }
}

static void look_at(struct watch *watch, struct watched_thread *thread, enum look_reason reason)
{
    look_at_waits(watch, thread, reason);
    if (!thread->waits.is_gone)
        identity_look(&thread->identity, thread->slot, reason == LOOK_THOROUGHLY);
    if (reason == LOOK_THOROUGHLY || thread->waits.is_gone)
        note_polled_waits(watch, thread);
    if ((thread->copy.flags & SLOT_HAS_TIMER) && !wait_pace_wants_clock(&thread->waits.pace))
        thread_event_rest(&thread->events[CLOCK_EVENT], &thread->slot->events[CLOCK_EVENT]);
    wake_what_rested(watch, thread);
}

/* Returns when to try again, or 0 if the thread has been taken up. */
static int64_t take_up(struct watch *watch, struct watched_thread *thread, int64_t now,
                       enum look_reason reason)
{
    struct lookout *lookout = &watch->lookout;
    bool has_credit = lookout->start_credit_ns >= NS_PER_START;
    if (!has_credit && now < thread->copy.start_ns + BRIEF_NS && reason != LOOK_THOROUGHLY)
        return thread->copy.start_ns + BRIEF_NS;
    lookout->start_credit_ns -= has_credit ? NS_PER_START : 0;
    if (!lookout->main_id)
        lookout->main_id = thread->copy.id;
    give_log(watch, thread);
    look_at(watch, thread, reason);
    return 0;
}

static unsigned slowdown_for_busy_threads(const struct watch *watch, int64_t now)
{
    unsigned busy = 0;
    for (uint32_t i = 0; i < watch->slots_used; i++) {
        const struct waits *waits = watch->by_slot[i] ? &watch->by_slot[i]->waits : NULL;
        busy +=
            waits && !waits->is_gone && (!waits->alive_ns || wait_pace_is_busy(&waits->pace, now));
    }
    return wait_pace_crowd_slowdown(busy);
}

static void review_threads(struct watch *watch, int64_t now, enum look_reason reason)
{
    struct lookout *lookout = &watch->lookout;
    if (reason != LOOK_AS_DUE) {
        const struct watched_thread *main = watch_main_thread(watch);
        lookout->main_id = main ? main->copy.id : 0;
    }
    if (reason != LOOK_AS_DUE || watch->thread_count != lookout->reviewed_threads)
        lookout->slowdown = slowdown_for_busy_threads(watch, now);
    lookout->reviewed_threads = watch->thread_count;
}

static bool needs_look(const struct waits *waits, enum look_reason reason, int64_t clock_time_ns)
{
    const struct switch_log *log = &waits->log;
    if (reason == LOOK_THOROUGHLY || waits->earliest_ns <= clock_time_ns)
        return true;
    return switch_log_is_open(log) &&
           (log->has_ended ||
            (log->bell_is_on && (reason == LOOK_IN_ROUND || switch_log_has_news(log))));
}

void lookout_look(struct watch *watch, enum look_reason reason)
{
    struct lookout *lookout = &watch->lookout;
    if (!proc_is_own())
        return;
    int64_t now = clock_ns(CLOCK_MONOTONIC);
    lookout->start_credit_ns =
        MIN(lookout->start_credit_ns + now - lookout->credited_until_ns, FULL_CREDIT_NS);
    lookout->credited_until_ns = now;
    review_threads(watch, now, reason);
    /* A bell's moment is no random one, so it takes no look that the clock has planned. */
    bool is_time = now >= lookout->due_ns;
    lookout->due_ns = INT64_MAX;
    for (uint32_t i = 0; i < watch->slots_used; i++) {
        struct watched_thread *thread = watch->by_slot[i];
        if (!thread)
            continue;
        int64_t again_ns = 0;
        if (!thread->waits.alive_ns)
            again_ns = take_up(watch, thread, now, reason);
        else if (needs_look(&thread->waits, reason, is_time ? now : 0))
            look_at(watch, thread, reason);
        lookout->due_ns = MIN(lookout->due_ns, again_ns ? again_ns : thread->waits.due_ns);
    }
    /* Then the next new thread wakes the recorder; one that came meanwhile is found now. */
    if (lookout->start_credit_ns >= NS_PER_START &&
        atomic_exchange(&watch->segment->shm->has_new_threads, false))
        syscall(SYS_tgkill, getpid(), getpid(), SAMPLE_SIGNAL);
}

void lookout_release(struct watch *watch, struct watched_thread *thread)
{
    struct waits *waits = &thread->waits;
    if (!waits->alive_ns)
        return;
    /* Its id may be another program's by now, so only its log can tell more. */
    waits->is_gone = true;
    look_at(watch, thread, LOOK_AS_DUE);
    switch_log_close(&waits->log);
}
