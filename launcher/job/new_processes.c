#include "launcher/job/new_processes.h"

#include "base/proc.h"
#include "base/system_calls.h"

enum { MOST_PROBES = 32768, DEFAULT_PID_LIMIT = 32768 };

static pid_t last_pid(void)
{
    char text[128];
    proc_read(text, sizeof text, "/proc/loadavg");
    const char *field = strrchr(text, ' ');
    return field ? (pid_t)strtol(field, NULL, 10) : 0;
}

struct pid_cursor pid_cursor_now(void)
{
    pid_t last = last_pid();
    return (struct pid_cursor){last, last};
}

static void probe(new_process_list *found, pid_t after, pid_t last)
{
    for (pid_t pid = MAX(after, last - MOST_PROBES) + 1; pid <= last; pid++) {
        /* This tells a process from a thread and from a free id, without a file. */
        struct task_status status;
        if ((syscall(SYS_tgkill, pid, pid, 0) == 0 || errno == EPERM) &&
            proc_task_status(pid, &status))
            *ARRAY_ADD(*found) = (struct new_process){pid, status.parent};
    }
}

new_process_list new_processes(struct pid_cursor *cursor)
{
    new_process_list found = {0};
    pid_t last = last_pid(), after = cursor->settled;
    if (last < after) {
        pid_t limit = (pid_t)proc_number("/proc/sys/kernel/pid_max", DEFAULT_PID_LIMIT);
        probe(&found, after, MIN(limit, after + MOST_PROBES));
        after = 0;
    }
    probe(&found, after, last);
    *cursor = (struct pid_cursor){cursor->last, last};
    return found;
}
