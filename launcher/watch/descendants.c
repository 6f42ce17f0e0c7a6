#include "launcher/watch/descendants.h"

#include "base/map.h"
#include "launcher/job/process_facts.h"
#include "launcher/watch/outside.h"

enum {
    /* A process gets this much CPU time, or these looks while it sleeps, to start its sampler. */
    GRACE_NS = 8 * NS_PER_MS,
    GRACE_LOOKS = 3,
    /* For so long after its start or an exec, a process without a sampler gets short rounds. */
    SETTLING_NS = 1000 * NS_PER_MS,
    SETTLING_ROUND_NS = 10 * NS_PER_MS,
    /* A script that has run one program without a sampler will soon run the next. */
    WATCHFUL_NS = 2000 * NS_PER_MS,
    WATCHFUL_ROUND_NS = 40 * NS_PER_MS,
    MOST_SLOWING = 4,
    SUSPICIOUS_PERIODS = 4,
};

struct descendant {
    pid_t pid;
    bool has_had_sampler;
    struct outside_process *outside;
    /* While it has a sampler. */
    int64_t sampled_ns;
    uint64_t program_inode;
    unsigned announced_looks;
    int64_t cpu_at_doubt_ns; /* it is checked when its clock reaches this without a sample */
    /* While it has none, and is not sampled from outside either. */
    bool deserves_grace;
    unsigned looks;
    int64_t waiting_since_ns;
    int64_t cpu_ns; /* that is accounted for, or was used before */
};

struct descendants descendants_prepare(struct watch *watch, struct unsampled *unsampled)
{
    return (struct descendants){.watch = watch,
                                .unsampled = unsampled,
                                .cursor = pid_cursor_now(),
                                .longest_round_ns = INT64_MAX};
}

/* `numbers` has 1 + the index of each known process. */
static struct descendant *add(struct descendants *descendants, struct map *numbers, pid_t pid)
{
    uint32_t *number = map_at(numbers, 0, pid);
    return ARRAY_NUMBERED(descendants->known, number, .pid = pid, .deserves_grace = true);
}

static void find_new(struct descendants *descendants, struct map *numbers)
{
    const struct watch *watch = descendants->watch;
    for (uint32_t i = 0; i < watch->slots_used; i++)
        if (watch->by_slot[i])
            add(descendants, numbers, watch->by_slot[i]->copy.pid);
    TABLE_EACH (announcement, watch->segment->shm->execs) {
        pid_t pid = atomic_load(announcement);
        if (pid > 0)
            add(descendants, numbers, pid);
    }
    new_process_list found = new_processes(&descendants->cursor);
    ARRAY_EACH (process, found) {
        if (*map_at(numbers, 0, process->pid))
            continue;
        uint32_t parent = *map_at(numbers, 0, process->parent);
        /* Only a process without a sampler can have left an orphan unnoticed. */
        if (parent || (watch->saw_process_without_sampler &&
                       process_session(process->pid, watch->segment->session) == SESSION_OURS)) {
            bool parent_is_outside = parent && descendants->known.items[parent - 1].outside;
            add(descendants, numbers, process->pid)->deserves_grace = !parent_is_outside;
        }
    }
    free(found.items);
}

static void start_waiting(struct descendant *process, bool deserves_grace)
{
    process->deserves_grace = deserves_grace;
    process->looks = 0;
    process->cpu_ns = MAX(process_cpu_ns(process->pid), 0);
}

static bool has_announced_exec(const struct watch *watch, pid_t pid)
{
    return watch->segment->shm->execs[pid % SHM_MAX_EXECS] == pid;
}

static void withdraw_announcement(const struct watch *watch, pid_t pid)
{
    atomic_compare_exchange_strong(&watch->segment->shm->execs[pid % SHM_MAX_EXECS], &pid, 0);
}

/* An exec that was not announced shows as another program, or as CPU time without samples. */
static bool may_have_lost_sampler(const struct watch *watch, struct descendant *process,
                                  int64_t sampled_ns)
{
    int64_t slack = SUSPICIOUS_PERIODS * watch->segment->period_ns;
    if (sampled_ns > process->sampled_ns)
        process->cpu_at_doubt_ns = 0;
    process->sampled_ns = sampled_ns;
    if (process->program_inode && clock_ns(CLOCK_MONOTONIC) - sampled_ns < slack)
        return false;
    uint64_t old_inode = process->program_inode, inode = process_program_inode(process->pid);
    process->program_inode = inode ? inode : old_inode;
    int64_t cpu = process_cpu_ns(process->pid);
    bool is_deaf = process->cpu_at_doubt_ns && cpu >= process->cpu_at_doubt_ns;
    if (is_deaf || !process->cpu_at_doubt_ns)
        process->cpu_at_doubt_ns = cpu + MAX(is_deaf ? cpu / 8 : 0, slack);
    return is_deaf || (inode && old_inode && inode != old_inode);
}

static bool still_has_sampler(const struct watch *watch, struct descendant *process,
                              int64_t sampled_ns)
{
    bool is_announced = has_announced_exec(watch, process->pid);
    process->announced_looks = is_announced ? process->announced_looks + 1 : 0;
    /* posix_spawn's announcement can come after the new sampler has started. */
    if (process->announced_looks > GRACE_LOOKS)
        withdraw_announcement(watch, process->pid);
    return !(may_have_lost_sampler(watch, process, sampled_ns) || is_announced) ||
           !process_has_left_segment(process->pid, watch->segment->id);
}

static void retire_sampler(struct watch *watch, pid_t pid)
{
    for (uint32_t i = 0; i < watch->slots_used; i++)
        if (watch->by_slot[i] && watch->by_slot[i]->copy.pid == pid)
            watch_retire(watch, watch->by_slot[i]);
}

static void attach_or_note(struct descendants *descendants, struct descendant *process)
{
    struct watch *watch = descendants->watch;
    int64_t cpu = process_cpu_ns(process->pid);
    struct process_facts facts;
    if (cpu < 0 || !process_facts_read(process->pid, &facts))
        return;
    if (!process->looks++)
        process->waiting_since_ns = clock_ns(CLOCK_MONOTONIC);
    if (process->deserves_grace && facts.kind != TARGET_STATIC && watch->segment->session &&
        cpu - process->cpu_ns < GRACE_NS && (process->looks < GRACE_LOOKS || !facts.is_asleep))
        return;
    watch->saw_process_without_sampler = true;
    enum obstacle obstacle =
        facts.is_container_runtime     ? OBSTACLE_CONTAINER_RUNTIME
        : facts.is_closed              ? OBSTACLE_PERMISSION
        : facts.kind == TARGET_FOREIGN ? OBSTACLE_FOREIGN
        : process_session(process->pid, watch->segment->session) == SESSION_OTHER
            ? OBSTACLE_INNER_PRUN
        : !watch->segment->perf_usable ? OBSTACLE_NO_PERF
                                       : OBSTACLE_NONE;
    if (!obstacle && !(process->outside = outside_attach(watch, process->pid)))
        obstacle = OBSTACLE_PERMISSION;
    if (obstacle)
        unsampled_add(descendants->unsampled, facts.name, obstacle, cpu - process->cpu_ns,
                      process->pid == descendants->first);
    process->cpu_ns = cpu;
    process->deserves_grace = false;
    withdraw_announcement(watch, process->pid);
}

/* No ring may fill up, and a new thread must soon get one. */
static int64_t round_for_rings(const struct watch *watch, pid_t pid)
{
    int64_t round =
        (int64_t)(WATCHFUL_ROUND_NS * MIN(segment_slowing(watch->segment), MOST_SLOWING));
    for (uint32_t i = 0; i < watch->slots_used; i++) {
        const struct watched_thread *thread = watch->by_slot[i];
        if (thread && thread->copy.pid == pid && thread->has_events)
            round = MIN(round, watch_period_of(watch, thread) * RING_SAMPLES / 3);
    }
    return round;
}

/* `sampled_ns` is when its sampler was last seen, or 0 if it has none. Returns how long the next
 * round may be. */
static int64_t follow(struct descendants *descendants, struct descendant *process,
                      int64_t sampled_ns)
{
    struct watch *watch = descendants->watch;
    bool was_outside = process->outside;
    if (process->outside && !outside_follow(watch, process->outside)) {
        process->outside = NULL;
        start_waiting(process, false);
    }
    if (sampled_ns && still_has_sampler(watch, process, sampled_ns)) {
        process->has_had_sampler = true;
        return INT64_MAX;
    }
    if (sampled_ns)
        retire_sampler(watch, process->pid);
    if (sampled_ns || process->has_had_sampler)
        start_waiting(process, true);
    process->has_had_sampler = false;
    if (!process->outside)
        attach_or_note(descendants, process);
    if (was_outside != (process->outside != NULL))
        descendants->outside_ns = clock_ns(CLOCK_MONOTONIC);
    if (process->outside)
        return round_for_rings(watch, process->pid);
    return process->looks && clock_ns(CLOCK_MONOTONIC) - process->waiting_since_ns < SETTLING_NS
               ? SETTLING_ROUND_NS
               : INT64_MAX;
}

static void forget(struct descendants *descendants, struct descendant *process)
{
    withdraw_announcement(descendants->watch, process->pid);
    *process = descendants->known.items[--descendants->known.count];
}

void descendants_add_first(struct descendants *descendants, pid_t pid)
{
    descendants->first = pid;
    if (descendants->watch->segment->from_outside)
        descendants->watch->saw_process_without_sampler = true;
    *ARRAY_ADD(descendants->known) = (struct descendant){.pid = pid, .deserves_grace = true};
}

void descendants_round(struct descendants *descendants)
{
    const struct watch *watch = descendants->watch;
    if (!descendants->first || !proc_is_own())
        return;
    struct map numbers = {0};
    ARRAY_EACH (process, descendants->known)
        *map_at(&numbers, 0, process->pid) = process - descendants->known.items + 1;
    find_new(descendants, &numbers);
    AUTO_FREE int64_t *sampled_ns = xcalloc(descendants->known.count, sizeof *sampled_ns);
    for (uint32_t i = 0; i < watch->slots_used; i++) {
        const struct watched_thread *thread = watch->by_slot[i];
        uint32_t number = thread && !thread->outside ? *map_at(&numbers, 0, thread->copy.pid) : 0;
        if (number)
            sampled_ns[number - 1] = MAX(sampled_ns[number - 1], MAX(thread->slot->seen_ns, 1));
    }
    map_free(&numbers);
    bool is_watchful = descendants->outside_ns &&
                       clock_ns(CLOCK_MONOTONIC) - descendants->outside_ns < WATCHFUL_NS;
    descendants->longest_round_ns = is_watchful ? WATCHFUL_ROUND_NS : INT64_MAX;
    for (size_t i = descendants->known.count; i--;) {
        struct descendant *process = &descendants->known.items[i];
        int64_t longest = follow(descendants, process, sampled_ns[i]);
        if (!sampled_ns[i] && !process->outside && process_cpu_ns(process->pid) < 0)
            forget(descendants, process);
        else
            descendants->longest_round_ns = MIN(descendants->longest_round_ns, longest);
    }
}
