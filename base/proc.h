/* Small files in /proc and /sys. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Reads up to `size` - 1 bytes and ends them with a NUL. Returns the length, or -1. */
__attribute__((format(printf, 3, 4))) ssize_t proc_read(char *buffer, size_t size,
                                                        const char *path_format, ...);
long long proc_number(const char *path, long long otherwise);

/* False if it is missing, or shows another pid namespace, in which our ids name strangers. */
bool proc_is_own(void);

enum { AFFINITY_TEXT_SIZE = 128 };

struct task_status {
    char state; /* R, S, D, T, Z and so on */
    pid_t parent;
    int threads;
    long long voluntary_switches;
    long long involuntary_switches;
    long long peak_memory_bytes;
    char affinity[AFFINITY_TEXT_SIZE];
};

bool proc_task_status(pid_t pid, struct task_status *status);

/* Of all its threads, without its children; -1 if there is no such process. Anyone may ask. */
int64_t process_cpu_ns(pid_t pid);

/* Of one thread; -1 likewise. */
int64_t task_cpu_ns(pid_t pid, pid_t tid);

/* The stack pointer that it started with; 0 if that is not known. */
uintptr_t process_first_sp(pid_t pid);

/* When it was forked, on the monotonic clock, to a hundredth of a second; 0 likewise. */
int64_t process_start_ns(pid_t pid);

/* Closes the descriptors from `lowest` up that this process was started with. */
void close_inherited_descriptors(int lowest);
