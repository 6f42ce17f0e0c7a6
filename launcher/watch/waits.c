#include "launcher/watch/waits.h"

#include "base/support.h"
#include "launcher/cli/messages.h"

/* A wait is polled this many times over its length, and an idle stretch slows the polls alike. */
enum { POLLS_PER_WAIT = 50, LASTING_REFUSAL = 4, MOST_UNSEEN_IDLE_NS = 8 * NS_PER_MS };

static bool read_schedule(pid_t pid, int64_t *cpu_ns, int64_t *queued_ns)
{
    char text[128], *rest;
    if (proc_read(text, sizeof text, "/proc/%d/schedstat", pid) <= 0)
        return false;
    *cpu_ns = strtoll(text, &rest, 10);
    *queued_ns = strtoll(rest, NULL, 10);
    return true;
}

void waits_start(struct waits *waits, const struct shm_thread *thread)
{
    int64_t unused;
    *waits = (struct waits){.active_ns = thread->start_ns};
    read_schedule(thread->tid, &unused, &waits->queued_at_start_ns);
}

/* The line ends in the stack pointer and the pc, unless it says "running". */
static bool read_position(struct waits *waits, pid_t pid, struct registers *registers)
{
    char text[256];
    bool refused = proc_read(text, sizeof text, "/proc/%d/syscall", pid) < 0 &&
                   (errno == EPERM || errno == EACCES);
    /* A process that is just ending refuses too. */
    waits->refusals = refused ? waits->refusals + 1 : 0;
    if (waits->refusals == LASTING_REFUSAL)
        warn("blocked time has no stacks: this kernel does not let prun look into the program "
             "(see kernel.yama.ptrace_scope)");
    char *pc = strrchr(text, ' ');
    const char *sp = pc ? memrchr(text, ' ', pc - text) : NULL;
    if (!sp)
        return false;
    *registers = (struct registers){.known = REGISTER_BIT(REGISTER_SP) | REGISTER_BIT(REGISTER_PC)};
    registers->value[REGISTER_SP] = strtoull(sp, NULL, 16);
    registers->value[REGISTER_PC] = strtoull(pc, NULL, 16);
    return registers->value[REGISTER_SP];
}

/* 0 if the thread moved meanwhile: its stack was then being rewritten under the walk. */
static uint32_t blocked_node(struct waits *waits, struct shm *shm, const struct shm_thread *thread,
                             struct remote *remote)
{
    waits->region = 0;
    if ((waits->began_paused = !recording_is_on(thread->recording)))
        return tree_child(shm, 0, frame_key(0, MARKER_PAUSED));
    struct registers before, after;
    if (!read_position(waits, thread->tid, &before) ||
        (!(thread->flags & SLOT_OUTSIDE) && !remote_follow_sampler(remote, thread)))
        return 0;
    waits->region = thread->region;
    uint32_t node = remote_walk(remote, &before, NULL, thread->syncing_for);
    return read_position(waits, thread->tid, &after) &&
                   after.value[REGISTER_SP] == before.value[REGISTER_SP] &&
                   after.value[REGISTER_PC] == before.value[REGISTER_PC]
               ? node
               : 0;
}

static void place(struct waits *waits, struct shm *shm, struct shm_thread *thread, int64_t time_ns,
                  unsigned samples)
{
    time_ns = MIN(time_ns, waits->off_ns - waits->stolen_ns - waits->placed_ns);
    if (time_ns <= 0 || !waits->node)
        return;
    tree_count(shm, thread, waits->node, waits->region, METRIC_OFF_CPU, time_ns, samples);
    waits->placed_ns += time_ns;
}

/* Then its samples tell enough, and reading /proc would double the cost of a round. */
static bool has_kept_running(const struct waits *waits, const struct shm_thread *thread,
                             int64_t now)
{
    int64_t idle = now - thread->start_ns - (int64_t)thread->tally.ticked_cpu_ns;
    return waits->polled_ns && !waits->is_blocked &&
           idle - waits->idle_ns < MIN((now - waits->polled_ns) / 4, MOST_UNSEEN_IDLE_NS);
}

/* The kernel tells of a wait for a core only once it is over, and until then it looks stolen. */
static void note_queued(struct waits *waits, int64_t queued_ns)
{
    if (queued_ns <= waits->queued_ns)
        return;
    int64_t mistaken = MIN(MAX(waits->doubtful_ns, 0), queued_ns - waits->queued_ns);
    waits->stolen_ns -= mistaken;
    waits->off_ns -= mistaken;
    waits->doubtful_ns = 0;
    waits->queued_ns = queued_ns;
}

void waits_poll(struct waits *waits, struct shm *shm, struct shm_thread *thread,
                struct remote *remote, bool thorough)
{
    int64_t cpu, queued, now = clock_ns(CLOCK_MONOTONIC);
    if (!thorough && has_kept_running(waits, thread, now)) {
        waits->polled_ns = now;
        return;
    }
    if (!read_schedule(thread->tid, &cpu, &queued))
        return;
    note_queued(waits, queued - waits->queued_at_start_ns);
    struct waits old = *waits;
    now = waits->polled_ns = clock_ns(CLOCK_MONOTONIC);
    waits->cpu_ns = MAX(cpu - thread->start_cpu_ns, 0);
    waits->idle_ns = now - thread->start_ns - waits->cpu_ns;
    int64_t interval = now - (old.polled_ns ? old.polled_ns : thread->start_ns);
    int64_t off = waits->idle_ns - waits->queued_ns;
    /* A thread that only computes is the usual case, and not worth the dearer file. */
    bool only_computes = !old.is_blocked && off - old.off_ns < interval / 4;
    struct task_status status;
    if ((only_computes && old.polled_ns && !thorough) || !proc_task_status(thread->tid, &status))
        return;
    waits->off_ns = off;
    waits->voluntary_switches = status.voluntary_switches;
    waits->peak_memory_bytes = MAX(old.peak_memory_bytes, status.peak_memory_bytes);
    memcpy(waits->affinity, status.affinity, sizeof waits->affinity);
    waits->is_blocked = status.state != 'R';
    waits->is_gone = status.state == 'Z' && status.threads <= 1;

    /* Dying counts as one more switch. */
    bool blocked_anew =
        !old.polled_ns || status.voluntary_switches - waits->is_gone > old.voluntary_switches;
    if (!blocked_anew && old.is_blocked) {
        if ((!waits->node || waits->began_paused) && waits->is_blocked && !waits->is_gone)
            waits->node = blocked_node(waits, shm, thread, remote);
        /* All of it belongs to the one wait, whether that has ended or not. */
        place(waits, shm, thread, waits->off_ns - old.off_ns, waits->is_blocked && !waits->is_gone);
    } else if (!blocked_anew) {
        waits->stolen_ns += waits->off_ns - old.off_ns;
        waits->doubtful_ns += waits->off_ns - old.off_ns;
    } else {
        waits->doubtful_ns = 0;
        waits->active_ns = now;
        waits->node = waits->is_blocked ? blocked_node(waits, shm, thread, remote) : 0;
        /* A poll stands for its interval; the half more lets it make up for unlucky ones. */
        place(waits, shm, thread, interval + interval / 2, 1);
    }
}

int64_t waits_interval(const struct waits *waits, int64_t shortest_ns)
{
    int64_t unplaced = waits->off_ns - waits->stolen_ns - waits->placed_ns;
    if (!waits->is_blocked && unplaced < 2 * shortest_ns)
        return INT64_MAX;
    return MAX((waits->polled_ns - waits->active_ns) / (waits->is_blocked ? POLLS_PER_WAIT : 2),
               shortest_ns);
}
