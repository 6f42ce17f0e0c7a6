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

static uint64_t allowed_period(const struct source *source, uint64_t wanted)
{
    uint64_t least = throttle_least_period(source);
    if (wanted < least && source->counter.fixed_period)
        warn("%s is sampled less often than every %llu, to stay under "
             "kernel.perf_event_max_sample_rate; give it a longer period, or none",
             source->counter.name, (unsigned long long)source->counter.fixed_period);
    return MAX(wanted, least);
}

static uint64_t first_period(const struct source *source, int64_t period_ns, unsigned index)
{
    return allowed_period(source, wanted_first_period(&source->counter, period_ns, index));
}

static bool open_event(struct source *source, struct perf_event_attr event, pid_t tid)
{
    source->fd = perf_open(event, tid, source->period, source->samples_kernel);
    struct rlimit files;
    if (source->fd >= 0 && getrlimit(RLIMIT_NOFILE, &files) == 0 &&
        (rlim_t)source->fd + DESCRIPTORS_KEPT_FREE >= files.rlim_cur) {
        source_close(source);
        errno = EMFILE;
    }
    return source->fd >= 0;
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

static void publish_period(const struct source *source, struct shm_source *shared)
{
    shared->fired = 0;
    shared->wake_at = samples_between_looks(&source->counter);
    shared->period = source->period;
}

bool source_open_signalling(struct source *source, pid_t tid, int64_t period_ns, unsigned index,
                            struct shm_source *shared)
{
    source->period = first_period(source, period_ns, index);
    if (!open_event(source, source->counter.event, tid))
        return false;
    if (fcntl(source->fd, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, tid}) != 0 ||
        fcntl(source->fd, F_SETSIG, SAMPLE_SIGNAL) != 0 ||
        fcntl(source->fd, F_SETFL, O_ASYNC) != 0) {
        source_close(source);
        return false;
    }
    shared->fd = source->fd;
    publish_period(source, shared);
    return true;
}

bool source_open_ring(struct source *source, pid_t tid, int64_t period_ns)
{
    struct perf_event_attr event = source->counter.event;
    /* Asked for PERF_SAMPLE_PERIOD too, software events would fire every time. */
    event.sample_type = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    event.sample_regs_user = ARCH_PERF_REGISTERS;
    event.sample_stack_user = RING_STACK_BYTES;
    /* These tell when the samples' addresses change their meaning. */
    event.mmap = event.comm = event.comm_exec = perf_is_clock(&event);
    source->period = first_period(source, period_ns, 0);
    /* Without signals, samples in the kernel interrupt nothing; but few may take them. */
    source->samples_kernel = perf_is_clock(&event);
    if (!open_event(source, event, tid)) {
        source->samples_kernel = false;
        if (!open_event(source, event, tid))
            return false;
    }
    for (size_t pages = RING_PAGES; pages >= FEWEST_RING_PAGES; pages /= 2) {
        void *ring = mmap(NULL, (1 + pages) * getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED,
                          source->fd, 0);
        if (ring != MAP_FAILED) {
            source->ring = ring;
            return true;
        }
    }
    source_close(source);
    errno = ENOMEM;
    return false;
}

void source_close(struct source *source)
{
    if (source->ring)
        munmap(source->ring, getpagesize() + source->ring->data_size);
    cleanup_close(&source->fd);
    source->ring = NULL;
    source->fd = -1;
}

/* Never PERF_EVENT_IOC_REFRESH: on a clock event it freezes Linux 6.16 and 6.17. */
void source_enable(const struct source *source, bool enabled)
{
    if (source->fd >= 0)
        ioctl(source->fd, enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

void source_read(struct source *source)
{
    struct perf_count count;
    if (source->fd >= 0 && read(source->fd, &count, sizeof count) == sizeof count)
        source->count = count;
}

double source_estimate(const struct source *source)
{
    const struct perf_count *count = &source->count;
    if (!count->running_ns)
        return 0;
    return (double)count->value * ((double)count->enabled_ns / (double)count->running_ns);
}

/* By a factor of two at most, so that a burst of events is still split finely. But a ring,
 * which is emptied only once a round, would overflow meanwhile. */
static uint64_t steered_period(struct source *source, int64_t period_ns, bool has_enough)
{
    source_read(source);
    double events = (double)(source->count.value - source->count_at_retime.value);
    double elapsed = (double)(source->count.running_ns - source->count_at_retime.running_ns);
    if (!has_enough && elapsed < 2.0 * SAMPLES_PER_RETIME * (double)period_ns)
        return source->period;
    throttle_end_stretch(source);
    if (source->counter.fixed_period)
        return source->period;
    if (source->counter.event.type != PERF_TYPE_SOFTWARE)
        period_ns = MAX(period_ns, throttle_least_interval_ns());
    double ideal = events / MAX(elapsed, 1) * (double)period_ns, old = (double)source->period;
    uint64_t least = source->counter.event.type == PERF_TYPE_SOFTWARE ? LEAST_SOFTWARE_PERIOD
                                                                      : LEAST_HARDWARE_PERIOD;
    least = MAX(least, throttle_least_period(source));
    if (source->period <= least + MAX_COUNTERS && ideal < old)
        return source->period;
    uint64_t period =
        varied((int64_t)MIN(MAX(ideal, old / 2), source->ring ? ideal + old : old * 2));
    return MAX(period, least);
}

void source_retime(struct source *source, struct shm_source *shared, int64_t period_ns,
                   bool routine)
{
    /* A new period drops the progress made towards the next sample, so it must be rare. */
    bool has_enough = shared->fired >= SAMPLES_PER_RETIME;
    bool is_clock = perf_is_clock(&source->counter.event);
    if (source->fd < 0 || perf_is_kernel_only(&source->counter.event) ||
        (!has_enough && (is_clock || !routine)))
        return;
    uint64_t period = !is_clock                      ? steered_period(source, period_ns, has_enough)
                      : source->counter.fixed_period ? source->period
                                                     : (uint64_t)varied(period_ns);
    period = allowed_period(source, period);
    if (period == source->period && !has_enough)
        return;
    if (period != source->period && ioctl(source->fd, PERF_EVENT_IOC_PERIOD, &period) == 0)
        source->period = period;
    publish_period(source, shared);
}
