/* Exact counts at a region's begin and end. A second set of events would halve the hardware's
 * counters, so the thread borrows the launcher's descriptors, from its first region on. */
#include "sampler/regions/counters.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/resource.h>

#include "base/system_calls.h"
#include "base/table.h"
#include "sampler/regions/state.h"

enum { HIGHEST_START = 4096 };

/* The program may have closed it, and given the number to a file of its own. */
static bool is_still_ours(const struct region_counters *counters, unsigned index)
{
    uint64_t id;
    return syscall(SYS_ioctl, counters->fds[index], PERF_EVENT_IOC_ID, &id) == 0 &&
           id == counters->ids[index];
}

void region_counters_close(struct region_counters *counters)
{
    for (unsigned i = 0; i < counters->open_count; i++)
        if (is_still_ours(counters, i))
            syscall(SYS_close, counters->fds[i]);
    *counters = (struct region_counters){0};
}

/* High numbers, so that the program's own files get the ones that they would have got. */
static int borrow(int launcher, const struct shm_thread_event *event, uint64_t *id)
{
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    int low = event->fd ? (int)syscall(SYS_pidfd_getfd, launcher, event->fd, 0) : -1;
    if (low < 0)
        return -1;
    int high = syscall(SYS_ioctl, low, PERF_EVENT_IOC_ID, id) == 0
                   ? (int)syscall(SYS_fcntl, low, F_DUPFD_CLOEXEC,
                                  MIN(files.rlim_cur - files.rlim_cur / 4, HIGHEST_START))
                   : -1;
    syscall(SYS_close, low);
    return high;
}

static void borrow_all(const struct shm_thread *slot, struct region_counters *counters)
{
    int launcher = (int)syscall(SYS_pidfd_open, process.shm->launcher_pid, 0);
    for (unsigned *at = &counters->open_count; *at < process.counter_count; ++*at)
        if ((counters->fds[*at] = borrow(launcher, &slot->events[1 + *at], &counters->ids[*at])) <
            0)
            break;
    syscall(SYS_close, launcher);
    counters->were_sought = true;
}

bool region_counters_read(struct thread *thread, struct counter_reading *readings)
{
    struct region_counters *counters = &thread->regions->counters;
    if (!counters->were_sought)
        borrow_all(thread->slot, counters);
    bool is_whole = counters->open_count == process.counter_count;
    for (unsigned i = 0; is_whole && i < counters->open_count; i++) {
        struct {
            int64_t value, enabled_ns, running_ns;
        } count = {0};
        is_whole = is_still_ours(counters, i) &&
                   syscall(SYS_read, counters->fds[i], &count, sizeof count) > 0;
        readings[i] = (struct counter_reading){count.value, count.running_ns,
                                               count.enabled_ns - count.running_ns};
    }
    if (!is_whole)
        atomic_fetch_or(&process.regions->troubles, REGIONS_WITHOUT_COUNTERS);
    return is_whole;
}

const int64_t *region_counters_estimate(struct region_counters *counters, uint32_t record,
                                        const struct counter_reading *readings)
{
    for (unsigned i = 0; i < process.counter_count; i++) {
        struct counter_reading now = readings[i], last = counters->readings[i];
        struct counter_reading step = {now.value - last.value, now.running_ns - last.running_ns,
                                       now.idle_ns - last.idle_ns};
        struct counter_reading of_record =
            counter_sums_total(&process.regions->counts[record * process.counter_count + i], now);
        counters->estimates[i] +=
            counter_estimate(step, counter_rate_basis(step, counter_rate_basis(of_record, now)));
        counters->readings[i] = now;
    }
    return counters->estimates;
}
