#include "launcher/watch/waits.h"

#include "base/support.h"
#include "launcher/events/thread_event.h"
#include "shm/device_queue.h"

/* A new thread's start may block briefly, as on a lock of the kernel's. */
enum { BLOCKS_OF_A_START = 2 };

static bool read_schedule(const struct shm_thread *slot, struct schedule *schedule)
{
    char text[128], *rest;
    if (proc_read(text, sizeof text, "/proc/%d/schedstat", slot->tid) <= 0)
        return false;
    schedule->cpu_ns =
        MAX(strtoll(text, &rest, 10) - slot->start_cpu_ns - (int64_t)slot->tally.stalled_ns, 0);
    schedule->queued_ns = strtoll(rest, &rest, 10);
    schedule->runs = strtoll(rest, NULL, 10);
    return true;
}

static bool read_status(struct waits *waits, const struct shm_thread *slot,
                        struct task_status *status)
{
    if (!proc_task_status(slot->tid, status))
        return false;
    waits->peak_memory_bytes = MAX(waits->peak_memory_bytes, status->peak_memory_bytes);
    memcpy(waits->affinity, status->affinity, sizeof waits->affinity);
    return true;
}

/* tree_count() asks whether recording is on now, but a wait is counted after it happened. */
static void count(const struct look_setting *setting, uint32_t node, uint32_t region,
                  int64_t time_ns, unsigned samples)
{
    struct shm_thread *slot = setting->slot;
    struct shm_thread recording = {.id = slot->id, .pid = slot->pid, .tid = slot->tid};
    tree_count(setting->segment->shm, &recording, node, region, METRIC_OFF_CPU, time_ns, samples);
    slot->tally.pooled[METRIC_OFF_CPU] += recording.tally.pooled[METRIC_OFF_CPU];
    slot->tally.overflowed[METRIC_OFF_CPU] += recording.tally.overflowed[METRIC_OFF_CPU];
}

static double recorded_share(const struct shm_thread *slot, const struct wait_charge *charge)
{
    int64_t length = charge->blocked_ns + charge->queued_ns;
    int64_t since_switch = charge->until_ns - slot->switched_ns;
    if (since_switch <= 0 || since_switch >= length)
        return !charge->site.is_paused;
    double share = (double)since_switch / (double)length;
    return recording_is_on(slot->recording) ? share : 1 - share;
}

static void book(struct waits *waits, const struct look_setting *setting,
                 const struct wait_charge *charge)
{
    struct shm *shm = setting->segment->shm;
    const struct wait_site *site = &charge->site;
    double share = recorded_share(setting->slot, charge);
    int64_t blocked = (int64_t)((double)charge->blocked_ns * share);
    int64_t queued = (int64_t)((double)charge->queued_ns * share);
    if (share < 1) {
        count(setting, tree_child(shm, 0, frame_key(0, MARKER_PAUSED)), 0,
              charge->blocked_ns - blocked + charge->queued_ns - queued, 0);
        waits->placed_blocked_ns += charge->blocked_ns - blocked;
        waits->placed_queued_ns += charge->queued_ns - queued;
    }
    if (!site->node)
        return;
    waits->placed_blocked_ns += blocked;
    waits->placed_queued_ns += queued;
    device_queue_add_stay(setting->segment->devices, setting->slot,
                          shm_site(site->node, site->region), charge->until_ns,
                          charge->is_pooled ? 1 : blocked + queued, blocked + queued);
    /* Reports judge a row's noise by its samples, and a timed wait is no less sure than those. */
    if (blocked) {
        count(setting, site->node, site->region, blocked,
              (unsigned)MAX(blocked / setting->segment->period_ns, 1));
        tracer_add_blocked(setting->tracer, setting->slot, site->node, charge->until_ns - queued,
                           blocked);
    }
    if (queued)
        count(setting, tree_child(shm, site->node, frame_key(0, MARKER_WAITING_FOR_CORE)),
              site->region, queued, 0);
}

static struct wait_site find_site(const struct waits *waits, const struct look_setting *setting)
{
    return wait_site_find(setting->finder, setting->segment->shm,
                          &(struct blocked_thread){setting->slot, setting->outside, &waits->log});
}

static struct wait_site take_site(_Atomic uint64_t *shared, bool is_paused)
{
    uint64_t site = atomic_exchange(shared, 0);
    return (struct wait_site){(uint32_t)site, site >> 32, is_paused};
}

static struct wait_look begin_look(const struct waits *waits, const struct look_setting *setting)
{
    struct shm_thread *slot = setting->slot;
    bool is_paused = !recording_is_on(slot->recording);
    /* The program can have overwritten it. */
    int64_t yielded = atomic_exchange(&slot->yielded_ns, 0);
    struct wait_look look = {.schedule = waits->ledger.schedule,
                             .last_sample = {slot->last_node, slot->last_region, is_paused},
                             .last_sample_ns = slot->seen_ns,
                             .yielded_ns = MIN(MAX(yielded, 0), INT64_MAX / 2),
                             .brief_ns = BRIEF_WAIT_NS * setting->slowdown};
    look.first_sample = take_site(&slot->first_sample, is_paused);
    look.yield_site = take_site(&slot->yield_site, is_paused);
    /* From outside, samples come in batches, long after they were taken. */
    if (setting->outside)
        look.first_sample = look.last_sample;
    return look;
}

static void look_with_log(struct waits *waits, const struct look_setting *setting,
                          struct wait_look *look, struct wait_charges *charges)
{
    struct wait_ledger *ledger = &waits->ledger;
    const struct shm_thread *slot = setting->slot;
    bool is_thorough = setting->reason == LOOK_THOROUGHLY;
    int64_t previous_ns = ledger->until_ns;
    if (is_thorough || switch_log_has_news(&waits->log))
        read_schedule(slot, &look->schedule);
    look->is_sample = !waits->log.bell_is_on;
    look->now_ns = clock_ns(CLOCK_MONOTONIC);
    struct switches switches;
    switch_log_read(&waits->log, &switches);
    wait_ledger_enter_switches(ledger, look, &switches, charges);
    if (waits->is_gone)
        return;
    if (wait_ledger_needs_site(ledger) && (switches.count || setting->is_main || is_thorough))
        wait_ledger_found(ledger, find_site(waits, setting),
                          look->is_sample && switches.count ? look->now_ns - previous_ns : 0);
    /* The log does not show a wake-up, after which a long wait for a core may follow. */
    if (is_thorough || (setting->reason == LOOK_IN_ROUND && ledger->state == THREAD_IS_BLOCKED &&
                        !switches.count && !(setting->is_main && thread_is_runnable(slot->tid))))
        wait_ledger_charge_so_far(ledger, charges);
    struct task_status status;
    if (is_thorough && slot->tid == slot->pid)
        read_status(waits, slot, &status);
    waits->alive_ns = ledger->until_ns;
}

/* What the scheduler's totals were at the thread's start. They cover more than the time since the
 * thread was enlisted: its creation, or the program before an exec. */
static struct schedule schedule_at_start(const struct wait_ledger *ledger,
                                         const struct wait_look *first, bool is_blocked)
{
    const struct schedule *now = &first->schedule;
    int64_t off = MAX(first->now_ns - ledger->until_ns - now->cpu_ns, 0);
    return (struct schedule){
        .queued_ns = now->preemptions ? MAX(now->queued_ns - off, 0) : now->queued_ns,
        .blocks = now->blocks <= BLOCKS_OF_A_START ? MAX(now->blocks - is_blocked, 0) : 0};
}

static bool read_totals(struct waits *waits, const struct shm_thread *slot,
                        struct schedule *schedule, bool *is_blocked)
{
    struct task_status status;
    if (!read_status(waits, slot, &status) || !read_schedule(slot, schedule)) {
        waits->is_gone = waits->is_measured;
        return false;
    }
    waits->is_gone = status.state == 'Z' && status.threads <= 1;
    /* Dying counts as one more switch. */
    schedule->blocks = status.voluntary_switches - waits->is_gone;
    schedule->preemptions = status.involuntary_switches;
    *is_blocked = status.state != 'R' && !waits->is_gone;
    return true;
}

/* Asks only the cheaper file. It cannot tell a wake-up that still waits for a core. */
static bool has_not_run(const struct waits *waits, const struct look_setting *setting)
{
    struct schedule now;
    return !setting->is_main && waits_node(waits) && read_schedule(setting->slot, &now) &&
           now.runs == waits->ledger.schedule.runs;
}

static void look_without_log(struct waits *waits, const struct look_setting *setting,
                             struct wait_look *look, struct wait_charges *charges)
{
    struct wait_ledger *ledger = &waits->ledger;
    bool is_blocked, is_first = !waits->is_measured;
    if (setting->reason != LOOK_THOROUGHLY && has_not_run(waits, setting))
        is_blocked = true;
    else if (!read_totals(waits, setting->slot, &look->schedule, &is_blocked))
        return;
    waits->alive_ns = look->now_ns = clock_ns(CLOCK_MONOTONIC);
    waits->is_measured = true;
    if (is_first)
        ledger->schedule = schedule_at_start(ledger, look, is_blocked);
    look->is_sample = !is_first && !waits->is_quiet;
    bool is_known = waits_node(waits) && look->schedule.blocks == ledger->schedule.blocks;
    struct wait_site site = is_blocked && !is_known ? find_site(waits, setting) : ledger->site;
    wait_ledger_enter_poll(ledger, look, is_blocked, site, charges);
    if (is_first)
        ledger->doubtful_ns = 0;
}

static void go_on_without_log(struct waits *waits, const struct shm_thread *slot)
{
    bool is_blocked;
    switch_log_close(&waits->log);
    waits->ledger.state = THREAD_RUNS;
    read_totals(waits, slot, &waits->ledger.schedule, &is_blocked);
}

static void plan_look_in(struct waits *waits, int64_t interval_ns)
{
    int64_t now = clock_ns(CLOCK_MONOTONIC), interval = varied(interval_ns);
    waits->due_ns = now + interval;
    waits->earliest_ns = now + interval / 2;
}

static void plan_next_look(struct waits *waits, const struct look_setting *setting)
{
    int64_t busy_interval = LOOK_INTERVAL_NS * setting->slowdown;
    waits->due_ns = waits->earliest_ns = INT64_MAX;
    if (waits->is_gone || !waits->is_measured)
        return;
    if (!switch_log_is_open(&waits->log)) {
        int64_t interval =
            wait_pace_poll_interval(&waits->pace, waits->alive_ns, busy_interval, setting->is_main);
        waits->is_quiet = wait_pace_is_backed_off(interval, busy_interval);
        plan_look_in(waits, interval);
        return;
    }
    bool wants_bell = wait_pace_wants_bell(&waits->pace, &waits->ledger);
    switch_log_set_bell(&waits->log, wants_bell, waits->ledger.state == THREAD_RUNS);
    /* A switch just now may have come before the bell was ready for it. */
    if (!wants_bell || switch_log_has_news(&waits->log))
        plan_look_in(waits, wants_bell ? 0 : busy_interval);
}

void waits_look(struct waits *waits, const struct look_setting *setting)
{
    struct wait_ledger *ledger = &waits->ledger;
    struct wait_charges charges;
    charges.count = 0;
    if (!waits->alive_ns) {
        *ledger = wait_ledger_start(setting->slot->start_ns);
        waits->pace = wait_pace_start(waits->alive_ns = setting->slot->start_ns);
    }
    int64_t previous_ns = ledger->until_ns;
    struct wait_look look = begin_look(waits, setting);
    if (switch_log_is_open(&waits->log) && waits->is_measured && !waits->log_rests)
        look_with_log(waits, setting, &look, &charges);
    else if (!waits->is_gone)
        look_without_log(waits, setting, &look, &charges);
    if (switch_log_is_open(&waits->log) && !waits->is_gone &&
        (waits->log.has_ended || !waits->is_measured)) {
        go_on_without_log(waits, setting->slot);
        /* A first thread that has ended may outlast its log by far, while the others go on. */
        waits->is_gone |= setting->slot->tid != setting->slot->pid;
    }
    wait_ledger_settle(ledger, &look, setting->reason == LOOK_THOROUGHLY || waits->is_gone,
                       &charges);
    for (unsigned i = 0; i < charges.count; i++)
        book(waits, setting, &charges.items[i]);
    if (ledger->charged_until_ns > setting->slot->switched_ns)
        ledger->site.is_paused = !recording_is_on(setting->slot->recording);
    wait_pace_update(&waits->pace, ledger, ledger->until_ns - previous_ns, setting->slowdown,
                     setting->is_beside_frenzy);
    if (switch_log_is_open(&waits->log) && !waits->is_gone && !waits->log_rests &&
        !wait_pace_wants_log(&waits->pace)) {
        go_on_without_log(waits, setting->slot);
        waits->log_rests = true;
    }
    plan_next_look(waits, setting);
}
