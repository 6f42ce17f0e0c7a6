/* Preloaded into prun: makes each hardware event a task clock that also runs in the kernel. Its
 * samples then land inside system calls, as those of a real counter with a late interrupt do. */
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/syscall.h>

typedef long system_call(long, long, long, long, long, long, long);
system_call syscall;

__attribute__((constructor)) static void leave_the_program_alone(void)
{
    unsetenv("LD_PRELOAD");
}

long syscall(long number, long a0, long a1, long a2, long a3, long a4, long a5)
{
    struct perf_event_attr *event = (struct perf_event_attr *)a0, clock;
    if (number == SYS_perf_event_open && event->type == PERF_TYPE_HARDWARE) {
        clock = *event;
        clock.type = PERF_TYPE_SOFTWARE;
        clock.config = PERF_COUNT_SW_TASK_CLOCK;
        clock.exclude_kernel = clock.precise_ip = 0;
        a0 = (long)&clock;
    }
    return ((system_call *)dlsym(RTLD_NEXT, "syscall"))(number, a0, a1, a2, a3, a4, a5);
}
