/* The kernel's record of when one thread left its core and came back, and a bell that wakes the
 * recorder when it leaves. Both are dummy perf events that the recorder holds; they need no
 * privilege, and send the thread nothing. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum switch_kind { SWITCH_IN, SWITCH_BLOCKED, SWITCH_PREEMPTED, SWITCH_KINDS };

struct context_switch {
    int64_t time_ns;
    enum switch_kind kind;
};

enum { MOST_SWITCHES_READ = 240 };

/* What happened since the last reading, in order. The log keeps only the latest switches. */
struct switches {
    uint64_t overwritten; /* how many came before the first of these */
    size_t count;
    struct context_switch items[MOST_SWITCHES_READ];
};

struct switch_ring {
    int fd;
    const struct perf_event_mmap_page *page; /* NULL while the ring is closed */
};

/* All zeros is a closed one. */
struct switch_log {
    struct switch_ring records;
    uint64_t read_until;
    struct switch_ring bell;
    int shifter_fd; /* see switch_log_set_bell() */
    bool has_ended; /* the thread has, or the kernel has taken the events from it */
    bool bell_is_on;
    bool shifter_is_on;
};

/* The memory that an open log locks. */
size_t switch_log_locked_bytes(void);

/* The bell makes `epoll_fd` ready, and is off at first. An open log must not move in memory. */
bool switch_log_open(struct switch_log *log, pid_t tid, int epoll_fd);
void switch_log_close(struct switch_log *log);

static inline bool switch_log_is_open(const struct switch_log *log)
{
    return log->records.page;
}

/* Whether the thread has switched since the last reading. Costs no system call. */
bool switch_log_has_news(const struct switch_log *log);
/* Also works once the thread has ended. */
void switch_log_read(struct switch_log *log, struct switches *switches);

/* Makes `epoll_fd` wait for the next ring, and sets `has_ended` where that has come true. */
void switch_logs_acknowledge(int epoll_fd);

/* Call after each reading, with where the thread then was. */
void switch_log_set_bell(struct switch_log *log, bool on, bool thread_is_running);
