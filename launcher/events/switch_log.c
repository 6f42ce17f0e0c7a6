#include "launcher/events/switch_log.h"

#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>

#include "base/support.h"
#include "launcher/events/perf.h"

/* Older headers lack it. Kernels before 4.17 never set it, so a preemption looks like a wait in
 * which the thread is never found. */
enum { MISC_PREEMPTED = 1 << 14 };

/* A page of bookkeeping, and one of records. */
enum { RING_PAGES = 2 };

struct switch_record {
    struct perf_event_header header;
    uint64_t time_ns;
};

enum { RECORD_BYTES = sizeof(struct switch_record), BELL_BYTES = 2 * RECORD_BYTES };

size_t switch_log_locked_bytes(void)
{
    return (size_t)2 * RING_PAGES * getpagesize();
}

static struct perf_event_attr switch_event(void)
{
    return (struct perf_event_attr){.type = PERF_TYPE_SOFTWARE,
                                    .config = PERF_COUNT_SW_DUMMY,
                                    .context_switch = 1,
                                    .sample_id_all = 1,
                                    .sample_type = PERF_SAMPLE_TIME,
                                    .use_clockid = 1,
                                    .clockid = CLOCK_MONOTONIC};
}

/* In a ring that is mapped read-only, the kernel overwrites the oldest records. It wakes the
 * reader each time it has written past a multiple of `wakeup_bytes`. */
static bool open_ring(struct switch_ring *ring, pid_t tid, uint32_t wakeup_bytes)
{
    struct perf_event_attr event = switch_event();
    event.watermark = 1;
    event.wakeup_watermark = wakeup_bytes;
    if ((ring->fd = perf_open(event, tid, 0, false)) < 0)
        return false;
    void *page = mmap(NULL, (size_t)RING_PAGES * getpagesize(), PROT_READ, MAP_SHARED, ring->fd, 0);
    if (page == MAP_FAILED)
        cleanup_close(&ring->fd);
    else
        ring->page = page;
    return ring->page;
}

static void close_ring(struct switch_ring *ring)
{
    if (!ring->page)
        return;
    munmap((void *)ring->page, (size_t)RING_PAGES * getpagesize());
    cleanup_close(&ring->fd);
    ring->page = NULL;
}

static uint64_t ring_head(const struct switch_ring *ring)
{
    return __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
}

static void enable(int fd, bool on)
{
    ioctl(fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

/* Its records go to the bell's ring, and are one word longer than the bell's own. */
static bool open_shifter(struct switch_log *log, pid_t tid)
{
    struct perf_event_attr event = switch_event();
    event.sample_type |= PERF_SAMPLE_TID;
    log->shifter_fd = perf_open(event, tid, 0, false);
    return log->shifter_fd >= 0 &&
           ioctl(log->shifter_fd, PERF_EVENT_IOC_SET_OUTPUT, log->bell.fd) == 0;
}

bool switch_log_open(struct switch_log *log, pid_t tid, int epoll_fd)
{
    *log = (struct switch_log){.shifter_fd = -1};
    /* A thread's end leaves its events ready for ever, so only changes may count. */
    struct epoll_event wanted = {.events = EPOLLIN | EPOLLET, .data.ptr = log};
    if (!open_ring(&log->records, tid, UINT32_MAX))
        return false;
    if (!open_ring(&log->bell, tid, BELL_BYTES) || !open_shifter(log, tid) ||
        epoll_ctl(epoll_fd, EPOLL_CTL_ADD, log->bell.fd, &wanted) != 0) {
        switch_log_close(log);
        return false;
    }
    enable(log->records.fd, true);
    return true;
}

void switch_log_close(struct switch_log *log)
{
    if (!switch_log_is_open(log))
        return;
    cleanup_close(&log->shifter_fd);
    close_ring(&log->bell);
    close_ring(&log->records);
    log->bell_is_on = false;
}

bool switch_log_has_news(const struct switch_log *log)
{
    return ring_head(&log->records) != log->read_until;
}

static struct context_switch switch_at(const struct perf_event_mmap_page *page, uint64_t position)
{
    const struct switch_record *record =
        (const void *)((const char *)page + getpagesize() + position % getpagesize());
    uint16_t misc = record->header.misc;
    return (struct context_switch){(int64_t)record->time_ns,
                                   !(misc & PERF_RECORD_MISC_SWITCH_OUT) ? SWITCH_IN
                                   : misc & MISC_PREEMPTED               ? SWITCH_PREEMPTED
                                                                         : SWITCH_BLOCKED};
}

void switch_log_read(struct switch_log *log, struct switches *switches)
{
    uint64_t head, first;
    /* The kernel may overtake the copying, and is at most one record beyond the head. */
    do {
        head = ring_head(&log->records);
        switches->count = MIN((head - log->read_until) / RECORD_BYTES, MOST_SWITCHES_READ);
        first = head - switches->count * RECORD_BYTES;
        for (size_t i = 0; i < switches->count; i++)
            switches->items[i] = switch_at(log->records.page, first + i * RECORD_BYTES);
        __atomic_thread_fence(__ATOMIC_ACQUIRE);
    } while (ring_head(&log->records) + RECORD_BYTES - first > (uint64_t)getpagesize());
    switches->overwritten = (first - log->read_until) / RECORD_BYTES;
    log->read_until = head;
}

void switch_logs_acknowledge(int epoll_fd)
{
    struct epoll_event ready[64];
    for (int count = COUNT_OF(ready); count == COUNT_OF(ready);) {
        count = epoll_wait(epoll_fd, ready, COUNT_OF(ready), 0);
        for (int i = 0; i < count; i++)
            ((struct switch_log *)ready[i].data.ptr)->has_ended |=
                (ready[i].events & EPOLLHUP) != 0;
    }
}

static bool rings_on_leaving(const struct switch_log *log, bool thread_is_running)
{
    uint64_t head = ring_head(&log->bell), offset = head % BELL_BYTES;
    bool next_record_rings = !offset || offset + RECORD_BYTES > BELL_BYTES;
    return head && next_record_rings == thread_is_running;
}

static void set_shifter(struct switch_log *log, bool on)
{
    if (on != log->shifter_is_on)
        enable(log->shifter_fd, log->shifter_is_on = on);
}

/* The bell must not ring when the thread comes back. On a core that it shares with the recorder,
 * it comes back whenever the recorder goes to sleep, and the two would wake each other for ever.
 * So the bell rings at every second record. While those are the wrong ones, the shifter adds
 * records of another size: then every switch rings, and moves the bell's phase on. */
void switch_log_set_bell(struct switch_log *log, bool on, bool thread_is_running)
{
    if (on != log->bell_is_on)
        enable(log->bell.fd, log->bell_is_on = on);
    set_shifter(log, on && !rings_on_leaving(log, thread_is_running));
}
