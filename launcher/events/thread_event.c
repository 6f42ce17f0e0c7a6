#include "launcher/events/thread_event.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "launcher/cli/messages.h"
#include "launcher/events/throttle.h"
#include "unwind/arch/arch.h"

enum {
    DESCRIPTORS_KEPT_FREE = 12,
    SHORTEST_CLOCK_PERIOD_NS = 50000,
    /* A page fault that finds a signal pending can start over, and would signal again for ever. */
    SHORTEST_FIXED_PERIOD = 4,
    /* Even at one event a cycle, this leaves the program time to run. */
    FIRST_HARDWARE_PERIOD = 1000003,
    LEAST_HARDWARE_PERIOD = 5003,
    LEAST_SOFTWARE_PERIOD = 16,
    RING_PAGES = 128,
    FEWEST_RING_PAGES = 8,
};

static uint64_t wanted_first_period(const struct counter *counter, int64_t period_ns,
                                    unsigned index)
{
    bool is_clock = perf_is_clock(&counter->event);
    /* Signals that coincide merge into one, so two events must not keep in step. */
    if (counter->fixed_period)
        return MAX(counter->fixed_period + (counter->fixed_period >= 100 ? index : 0),
                   is_clock ? SHORTEST_CLOCK_PERIOD_NS : SHORTEST_FIXED_PERIOD);
    if (is_clock)
        return varied(period_ns);
    return index + (counter->event.type == PERF_TYPE_SOFTWARE ? LEAST_SOFTWARE_PERIOD
                                                              : FIRST_HARDWARE_PERIOD);
}

static uint64_t allowed_period(const struct thread_event *event, uint64_t wanted)
{
    uint64_t least = throttle_least_period(event);
    if (wanted < least && event->counter.fixed_period)
        warn("%s is sampled less often than every %llu, to stay under "
             "kernel.perf_event_max_sample_rate; give it a longer period, or none",
             event->counter.name, (unsigned long long)event->counter.fixed_period);
    return MAX(wanted, least);
}

static uint64_t first_period(const struct thread_event *event, int64_t period_ns, unsigned index)
{
    return allowed_period(event, wanted_first_period(&event->counter, period_ns, index));
}

static bool open_event(struct thread_event *event, struct perf_event_attr attributes, pid_t tid)
{
    event->fd = perf_open(attributes, tid, event->period, event->samples_kernel);
    struct rlimit files;
    if (event->fd >= 0 && getrlimit(RLIMIT_NOFILE, &files) == 0 &&
        (rlim_t)event->fd + DESCRIPTORS_KEPT_FREE >= files.rlim_cur) {
        thread_event_close(event);
        errno = EMFILE;
    }
    return event->fd >= 0;
}

/* How many samples may pass before the launcher must look; 0 for any number. */
static uint32_t samples_between_looks(const struct counter *counter)
{
    if (!counter->fixed_period)
        return perf_is_clock(&counter->event) ? 0 : SAMPLES_PER_RETIME;
    return counter->event.type == PERF_TYPE_SOFTWARE
               ? 0
               : MAX(throttle_budget() / 2, SAMPLES_PER_RETIME);
}

static void publish_period(const struct thread_event *event, struct shm_thread_event *shared)
{
    shared->fired = 0;
    shared->wake_at = samples_between_looks(&event->counter);
    shared->period = event->period;
}

bool thread_event_open_signalling(struct thread_event *event, pid_t tid, int64_t period_ns,
                                  unsigned index, struct shm_thread_event *shared)
{
    event->rests = false;
    event->period = first_period(event, period_ns, index);
    if (!open_event(event, event->counter.event, tid))
        return false;
    if (fcntl(event->fd, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, tid}) != 0 ||
        fcntl(event->fd, F_SETSIG, SAMPLE_SIGNAL) != 0 || fcntl(event->fd, F_SETFL, O_ASYNC) != 0) {
        thread_event_close(event);
        return false;
    }
    shared->fd = event->fd;
    publish_period(event, shared);
    return true;
}

bool thread_event_open_ring(struct thread_event *event, pid_t tid, int64_t period_ns)
{
    struct perf_event_attr attributes = event->counter.event;
    /* Asked for PERF_SAMPLE_PERIOD too, software events would fire every time. */
    attributes.sample_type = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    attributes.sample_regs_user = ARCH_PERF_REGISTERS;
    attributes.sample_stack_user = RING_STACK_BYTES;
    /* These tell when the samples' addresses change their meaning. */
    attributes.mmap = attributes.comm = attributes.comm_exec = perf_is_clock(&attributes);
    event->period = first_period(event, period_ns, 0);
    /* Without signals, samples in the kernel interrupt nothing; but few may take them. */
    event->samples_kernel = perf_is_clock(&attributes);
    if (!open_event(event, attributes, tid)) {
        event->samples_kernel = false;
        if (!open_event(event, attributes, tid))
            return false;
    }
    for (size_t pages = RING_PAGES; pages >= FEWEST_RING_PAGES; pages /= 2) {
        void *ring = mmap(NULL, (1 + pages) * getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED,
                          event->fd, 0);
        if (ring != MAP_FAILED) {
            event->ring = ring;
            return true;
        }
    }
    thread_event_close(event);
    errno = ENOMEM;
    return false;
}

void thread_event_close(struct thread_event *event)
{
    if (event->ring)
        munmap(event->ring, getpagesize() + event->ring->data_size);
    cleanup_close(&event->fd);
    event->ring = NULL;
    event->fd = -1;
}

/* Never PERF_EVENT_IOC_REFRESH: on a clock event it freezes Linux 6.16 and 6.17. */
void thread_event_enable(const struct thread_event *event, bool enabled)
{
    if (event->fd >= 0)
        ioctl(event->fd, enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

void thread_event_rest(struct thread_event *event, struct shm_thread_event *shared)
{
    if (event->fd < 0)
        return;
    shared->period = shared->dropped = 0;
    thread_event_read(event);
    thread_event_close(event);
    event->rests = true;
}

void thread_event_read(struct thread_event *event)
{
    struct perf_count count;
    if (event->fd >= 0 && read(event->fd, &count, sizeof count) == sizeof count)
        event->count = count;
}

double thread_event_estimate(const struct thread_event *event)
{
    const struct perf_count *count = &event->count;
    if (!count->running_ns)
        return 0;
    return (double)count->value * ((double)count->enabled_ns / (double)count->running_ns);
}

/* By a factor of two at most, so that a burst of events is still split finely. But a ring,
 * which is emptied only once a round, would overflow meanwhile. */
static uint64_t steered_period(struct thread_event *event, int64_t period_ns, bool has_enough)
{
    thread_event_read(event);
    double events = (double)(event->count.value - event->count_at_retime.value);
    double elapsed = (double)(event->count.running_ns - event->count_at_retime.running_ns);
    if (!has_enough && elapsed < 2.0 * SAMPLES_PER_RETIME * (double)period_ns)
        return event->period;
    throttle_end_stretch(event);
    if (event->counter.fixed_period)
        return event->period;
    if (event->counter.event.type != PERF_TYPE_SOFTWARE)
        period_ns = MAX(period_ns, throttle_least_interval_ns());
    double ideal = events / MAX(elapsed, 1) * (double)period_ns, old = (double)event->period;
    uint64_t least = event->counter.event.type == PERF_TYPE_SOFTWARE ? LEAST_SOFTWARE_PERIOD
                                                                     : LEAST_HARDWARE_PERIOD;
    least = MAX(least, throttle_least_period(event));
    if (event->period <= least + MAX_COUNTERS && ideal < old)
        return event->period;
    uint64_t period =
        varied((int64_t)MIN(MAX(ideal, old / 2), event->ring ? ideal + old : old * 2));
    return MAX(period, least);
}

void thread_event_retime(struct thread_event *event, struct shm_thread_event *shared,
                         int64_t period_ns, bool routine)
{
    /* A new period drops the progress made towards the next sample, so it must be rare. */
    bool has_enough = shared->fired >= SAMPLES_PER_RETIME;
    bool is_clock = perf_is_clock(&event->counter.event);
    if (event->fd < 0 || perf_is_kernel_only(&event->counter.event) ||
        (!has_enough && (is_clock || !routine)))
        return;
    uint64_t period = !is_clock                     ? steered_period(event, period_ns, has_enough)
                      : event->counter.fixed_period ? event->period
                                                    : (uint64_t)varied(period_ns);
    period = allowed_period(event, period);
    if (period == event->period && !has_enough)
        return;
    if (period != event->period && ioctl(event->fd, PERF_EVENT_IOC_PERIOD, &period) == 0) {
        /* A round comes at any moment of a clock's period, so on average at its middle. */
        shared->dropped = is_clock && routine ? event->period / 2 : 0;
        event->period = period;
    }
    publish_period(event, shared);
}
