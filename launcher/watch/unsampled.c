#include "launcher/watch/unsampled.h"

#include "launcher/cli/messages.h"

enum { MOST_PROGRAMS = 256, MOST_NAMED = 5, NOTICEABLE_NS = 50 * NS_PER_MS };

/* The shares of the rank's CPU time that deserve a warning, with and without a program to name. The
 * second is larger, since every process has a start and an end that no sample covers. */
static const double NAMED_SHARE = 0.01, NAMELESS_SHARE = 0.05;

static const char *const explanations[] = {
    [OBSTACLE_PERMISSION] = "it runs as another user, is set-user-ID or forbids looking into it; "
                            "start prun as that user, right in front of it",
    [OBSTACLE_NO_PERF] = "the sampler cannot enter it (a static program, or a container), and "
                         "perf events are not available; put prun inside the container, or link "
                         "it dynamically",
    [OBSTACLE_FOREIGN] = "it is built for another word size or CPU than prun; rebuild it",
    [OBSTACLE_INNER_PRUN] = "another prun profiles it; see that one's experiment",
    [OBSTACLE_CONTAINER_RUNTIME] = "it is the container's runtime, which starts it and reads its "
                                   "image; prun inside the container leaves that out",
};

void unsampled_add(struct unsampled *unsampled, const char *name, enum obstacle obstacle,
                   int64_t cpu_ns, bool is_first_process)
{
    ARRAY_EACH (program, unsampled->programs)
        if (program->obstacle == obstacle && strcmp(program->name, name) == 0) {
            program->cpu_ns += cpu_ns;
            unsampled->children_cpu_ns += is_first_process ? 0 : cpu_ns;
            return;
        }
    if (unsampled->programs.count == MOST_PROGRAMS)
        return;
    *ARRAY_ADD(unsampled->programs) = (struct unsampled_program){xstrdup(name), obstacle, cpu_ns};
    unsampled->children_cpu_ns += is_first_process ? 0 : cpu_ns;
}

static bool matters(int64_t part_ns, int64_t total_ns, double share)
{
    return part_ns >= NOTICEABLE_NS && (double)part_ns >= share * (double)total_ns;
}

/* The kernel's total for the children that the first process waited for, less what is known. */
static int64_t missed_children_ns(const struct unsampled *unsampled, const struct watch *watch,
                                  const struct child *child)
{
    int64_t own_ns = process_cpu_ns(child->pid);
    if (!child->ended || own_ns < 0)
        return 0;
    int64_t missed = child_cpu_ns(child) - own_ns - unsampled->children_cpu_ns;
    ARRAY_EACH (thread, watch->threads)
        missed -= (*thread)->copy.pid == child->pid
                      ? 0
                      : thread_cpu_ns(*thread) + (int64_t)(*thread)->copy.tally.stalled_ns;
    return missed;
}

void unsampled_warn(const struct unsampled *unsampled, const struct watch *watch,
                    const struct child *child)
{
    int64_t total = 0;
    ARRAY_EACH (thread, watch->threads)
        total += thread_cpu_ns(*thread);
    ARRAY_EACH (program, unsampled->programs)
        total += program->cpu_ns;
    total = MAX(total, child_cpu_ns(child));
    int named = 0;
    ARRAY_EACH (program, unsampled->programs) {
        /* A runtime is always there, and takes most of a run's first moments. */
        bool is_runtime = program->obstacle == OBSTACLE_CONTAINER_RUNTIME;
        if ((is_runtime && program->cpu_ns < NS_PER_SECOND) ||
            !matters(program->cpu_ns, total, is_runtime ? NAMELESS_SHARE : NAMED_SHARE))
            continue;
        if (named++ < MOST_NAMED)
            warn("%s is not sampled: %s", program->name, explanations[program->obstacle]);
        else
            warn("more programs are not sampled");
    }
    /* Without either of these, every process had a sampler from its start. */
    bool could_miss = watch->segment->shm->lost_the_sampler || watch->saw_process_without_sampler;
    if (could_miss && matters(missed_children_ns(unsampled, watch, child), total, NAMELESS_SHARE))
        warn("some work is not sampled: it was in brief processes that the sampler cannot enter "
             "(static, in a container, or with a clean environment), before prun found them; put "
             "prun inside the container, keep its variables, or link them dynamically");
}
