#include "launcher/events/perf.h"

#include <sys/syscall.h>

#include "base/proc.h"
#include "base/support.h"

/* Older headers lack it. */
enum { CGROUP_SWITCHES = 11 };

#define HARDWARE(name, config)                           \
    {                                                    \
        name, PERF_TYPE_HARDWARE, PERF_COUNT_HW_##config \
    }
#define SOFTWARE(name, config)                           \
    {                                                    \
        name, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##config \
    }
#define CACHE_EVENT(name, cache, operation, result)                                 \
    {                                                                               \
        name, PERF_TYPE_HW_CACHE,                                                   \
            PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 | \
                PERF_COUNT_HW_CACHE_RESULT_##result << 16                           \
    }
#define CACHE(name, cache)                                   \
    CACHE_EVENT(name "-loads", cache, READ, ACCESS),         \
        CACHE_EVENT(name "-load-misses", cache, READ, MISS), \
        CACHE_EVENT(name "-stores", cache, WRITE, ACCESS),   \
        CACHE_EVENT(name "-store-misses", cache, WRITE, MISS)

const struct perf_name perf_names[] = {
    HARDWARE("cycles", CPU_CYCLES),
    HARDWARE("cpu-cycles", CPU_CYCLES),
    HARDWARE("instructions", INSTRUCTIONS),
    HARDWARE("cache-references", CACHE_REFERENCES),
    HARDWARE("cache-misses", CACHE_MISSES),
    HARDWARE("branches", BRANCH_INSTRUCTIONS),
    HARDWARE("branch-instructions", BRANCH_INSTRUCTIONS),
    HARDWARE("branch-misses", BRANCH_MISSES),
    HARDWARE("bus-cycles", BUS_CYCLES),
    HARDWARE("stalled-cycles-frontend", STALLED_CYCLES_FRONTEND),
    HARDWARE("stalled-cycles-backend", STALLED_CYCLES_BACKEND),
    HARDWARE("ref-cycles", REF_CPU_CYCLES),
    CACHE("L1-dcache", L1D),
    CACHE("L1-icache", L1I),
    CACHE("LLC", LL),
    CACHE("dTLB", DTLB),
    CACHE("iTLB", ITLB),
    SOFTWARE("cpu-clock", CPU_CLOCK),
    SOFTWARE("task-clock", TASK_CLOCK),
    SOFTWARE("page-faults", PAGE_FAULTS),
    SOFTWARE("faults", PAGE_FAULTS),
    SOFTWARE("minor-faults", PAGE_FAULTS_MIN),
    SOFTWARE("major-faults", PAGE_FAULTS_MAJ),
    SOFTWARE("context-switches", CONTEXT_SWITCHES),
    SOFTWARE("cs", CONTEXT_SWITCHES),
    SOFTWARE("cpu-migrations", CPU_MIGRATIONS),
    SOFTWARE("migrations", CPU_MIGRATIONS),
    SOFTWARE("alignment-faults", ALIGNMENT_FAULTS),
    SOFTWARE("emulation-faults", EMULATION_FAULTS),
    {0},
};

bool perf_event_by_name(const char *name, struct perf_event_attr *event)
{
    for (const struct perf_name *known = perf_names; known->name; known++)
        if (strcasecmp(known->name, name) == 0) {
            *event = (struct perf_event_attr){.type = known->type, .config = known->config};
            return true;
        }
    size_t digits =
        name[0] == 'r' || name[0] == 'R' ? strspn(name + 1, "0123456789abcdefABCDEF") : 0;
    if (!digits || digits > 16 || name[1 + digits])
        return false;
    *event =
        (struct perf_event_attr){.type = PERF_TYPE_RAW, .config = strtoull(name + 1, NULL, 16)};
    return true;
}

struct perf_event_attr perf_task_clock(void)
{
    return (struct perf_event_attr){.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK};
}

bool perf_is_clock(const struct perf_event_attr *event)
{
    return event->type == PERF_TYPE_SOFTWARE &&
           (event->config == PERF_COUNT_SW_TASK_CLOCK || event->config == PERF_COUNT_SW_CPU_CLOCK);
}

bool perf_is_kernel_only(const struct perf_event_attr *event)
{
    return event->exclude_user || event->type == PERF_TYPE_TRACEPOINT ||
           (event->type == PERF_TYPE_SOFTWARE &&
            (event->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
             event->config == PERF_COUNT_SW_CPU_MIGRATIONS || event->config == CGROUP_SWITCHES));
}

int perf_open(struct perf_event_attr event, pid_t tid, uint64_t period, bool with_kernel)
{
    bool only_counts = perf_is_kernel_only(&event);
    event.size = sizeof event;
    event.disabled = 1;
    event.freq = 0;
    event.sample_period = only_counts ? 0 : period;
    event.exclude_kernel = !with_kernel && !only_counts;
    event.exclude_hv = 1;
    event.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    return (int)syscall(SYS_perf_event_open, &event, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

static char *explain(int error, const struct perf_event_attr *event)
{
    long long paranoid = proc_number("/proc/sys/kernel/perf_event_paranoid", 0);
    int highest_allowed = perf_is_kernel_only(event) ? 1 : 2;
    if ((error == EACCES || error == EPERM) && paranoid > highest_allowed)
        return formatted("kernel.perf_event_paranoid is %lld, and must be %d or less", paranoid,
                         highest_allowed);
    if (error == EACCES || error == EPERM || error == ENOSYS)
        return xstrdup("a container or a security policy forbids perf_event_open");
    if (error != ENOENT && error != ENODEV && error != EOPNOTSUPP && error != EINVAL)
        return formatted("perf_event_open failed: %s", strerror(error));
    struct perf_event_attr cycles = {.type = PERF_TYPE_HARDWARE};
    AUTO_CLOSE int fd = perf_open(cycles, 0, 0, false);
    return xstrdup(fd < 0
                       ? "this machine has no hardware counters (most virtual machines have none)"
                       : "this processor cannot count and sample it");
}

char *perf_why_unavailable(const struct perf_event_attr *event)
{
    AUTO_CLOSE int fd = perf_open(*event, 0, 1000000, false);
    return fd < 0 ? explain(errno, event) : NULL;
}
