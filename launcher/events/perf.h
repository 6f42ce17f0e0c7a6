/* perf_event_open, and perf's own names for events. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct perf_name {
    const char *name;
    uint32_t type;
    uint64_t config;
};

/* Ends with a NULL name. */
extern const struct perf_name perf_names[];

/* Also takes raw events, "r" and hex digits. */
bool perf_event_by_name(const char *name, struct perf_event_attr *event);
struct perf_event_attr perf_task_clock(void);
bool perf_is_clock(const struct perf_event_attr *event);
/* Such events happen inside system calls, which a signal would interrupt: they are only counted. */
bool perf_is_kernel_only(const struct perf_event_attr *event);

/* Opens it disabled, on one thread, for user mode unless `with_kernel`. -1 and errno on failure. */
int perf_open(struct perf_event_attr event, pid_t tid, uint64_t period, bool with_kernel);

struct perf_count {
    uint64_t value;
    uint64_t enabled_ns;
    uint64_t running_ns; /* less than enabled_ns if it had to share a hardware counter */
};

/* NULL if the event opens on this machine; else the reason, allocated. */
char *perf_why_unavailable(const struct perf_event_attr *event);
