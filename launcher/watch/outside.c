#include "launcher/watch/outside.h"

#include <dirent.h>
#include <limits.h>
#include <poll.h>
#include <sys/syscall.h>

#include "base/text.h"
#include "launcher/job/process_facts.h"

/* A ring takes locked memory, which idle threads would use up. */
enum { PERIODS_BEFORE_RING = 2 };

struct outside_process {
    pid_t pid;
    uint32_t image;
    uint64_t program_inode;
    struct remote *remote;
    bool is_over; /* /proc no longer shows the program that the rings' samples are of */
    bool has_new_code;
};

/* A record's layout follows from the sample_type in thread_event_open_ring(). */
struct ring_sample {
    struct perf_event_header header;
    uint64_t register_abi;
    uint64_t registers[ARCH_PERF_REGISTER_COUNT];
    uint64_t stack_size;
    unsigned char stack[RING_STACK_BYTES];
    uint64_t stack_used;
};

struct ring_loss {
    struct perf_event_header header;
    uint64_t id;
    uint64_t lost;
};

struct ring_mapping {
    struct perf_event_header header;
    uint32_t pid, tid;
    uint64_t start, length, offset;
    char path[PATH_MAX + sizeof(uint64_t)];
};

union ring_record {
    struct perf_event_header header;
    struct ring_sample sample;
    struct ring_loss loss;
    struct ring_mapping mapping;
};

static void adopt_thread(struct watch *watch, struct outside_process *process, pid_t tid)
{
    struct shm *shm = watch->segment->shm;
    struct shm_thread *slot = registry_claim_thread(shm);
    if (!slot)
        return;
    if (tid == process->pid) {
        process->image = slot->id;
        slot->start_cpu_ns = MAX(task_cpu_ns(tid, tid), 0);
    }
    slot->image = process->image;
    slot->pid = process->pid;
    slot->tid = tid;
    slot->program = remote_program(process->remote);
    slot->flags = SLOT_OUTSIDE;
    slot->start_ns = clock_ns(CLOCK_MONOTONIC);
    atomic_store(slot_state(shm, slot), SLOT_WATCHED);
    watch_adopt(watch, slot, process->remote);
}

struct outside_process *outside_attach(struct watch *watch, pid_t pid)
{
    AUTO_CLOSE int probe = perf_open(perf_task_clock(), pid, 0, false);
    if (probe < 0 && (errno == EACCES || errno == EPERM))
        return NULL;
    struct outside_process *process = xcalloc(1, sizeof *process);
    process->pid = pid;
    process->program_inode = process_program_inode(pid);
    process->remote = remote_new(watch->segment->shm, true);
    process->has_new_code = true;
    adopt_thread(watch, process, pid);
    remote_read_maps(process->remote, pid);
    return process;
}

static void count_sample(struct watch *watch, const struct outside_process *process,
                         struct watched_thread *thread, unsigned event,
                         const struct ring_sample *sample)
{
    struct registers registers;
    arch_registers_from_perf(sample->registers, &registers);
    /* Its library may have been loaded after the last look. */
    if (process->is_over && !remote_knows_code(process->remote, registers.value[REGISTER_PC]))
        return;
    uintptr_t sp = registers.value[REGISTER_SP];
    struct window stack = {sp, sp + MIN(sample->stack_used, RING_STACK_BYTES), sample->stack};
    uint32_t node = remote_walk(
        thread->outside,
        &(struct remote_stack){.registers = registers, .copy = stack, .thread = thread->slot});
    bool in_kernel =
        (sample->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
    enum metric metric = event != CLOCK_EVENT ? METRIC_FIRST_COUNTER + event - 1
                         : in_kernel          ? METRIC_KERNEL
                                              : METRIC_USER;
    uint64_t dropped = atomic_exchange(&thread->slot->events[event].dropped, 0);
    tree_count(watch->segment->shm, thread->slot, node, 0, metric,
               thread->events[event].period + dropped, 1);
    thread->slot->last_node = node;
    thread->slot->seen_ns = clock_ns(CLOCK_MONOTONIC);
    thread->slot->events[event].fired++;
}

static void copy_from_ring(const struct perf_event_mmap_page *ring, uint64_t at, void *to,
                           size_t size)
{
    const char *data = (const char *)ring + ring->data_offset;
    size_t offset = at % ring->data_size, first = MIN(size, ring->data_size - offset);
    memcpy(mempcpy(to, data + offset, first), data, size - first);
}

static uint64_t ring_head(const struct perf_event_mmap_page *ring)
{
    return ring ? __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE) : 0;
}

static bool is_exec(const struct perf_event_header *header)
{
    return header->type == PERF_RECORD_COMM && (header->misc & PERF_RECORD_MISC_COMM_EXEC);
}

/* Returns whether the thread has started another program. */
static bool look_ahead(struct outside_process *process, const struct perf_event_mmap_page *ring)
{
    struct perf_event_header header;
    for (uint64_t at = ring ? ring->data_tail : 0, head = ring_head(ring); at < head;
         at += header.size) {
        copy_from_ring(ring, at, &header, sizeof header);
        if (is_exec(&header))
            return true;
        process->has_new_code |= header.type == PERF_RECORD_MMAP;
    }
    return false;
}

/* Stops at an exec, which the next look ahead then finds. */
static void drain(struct watch *watch, struct outside_process *process,
                  struct watched_thread *thread, unsigned event)
{
    struct perf_event_mmap_page *ring = thread->events[event].ring;
    for (uint64_t head = ring_head(ring); ring && ring->data_tail < head;) {
        union ring_record record;
        copy_from_ring(ring, ring->data_tail, &record, sizeof record.header);
        if (is_exec(&record.header))
            return;
        size_t size = record.header.size;
        copy_from_ring(ring, ring->data_tail, &record, MIN(size, sizeof record));
        __atomic_store_n(&ring->data_tail, ring->data_tail + size, __ATOMIC_RELEASE);
        if (record.header.type == PERF_RECORD_SAMPLE && size == sizeof record.sample)
            count_sample(watch, process, thread, event, &record.sample);
        else if (record.header.type == PERF_RECORD_LOST)
            thread->slot->tally.lost_samples += record.loss.lost;
        else if (record.header.type == PERF_RECORD_MMAP && event == CLOCK_EVENT)
            remote_note_mapping(process->remote, record.mapping.start, record.mapping.length,
                                record.mapping.path);
    }
}

static bool is_watched(const struct watch *watch, pid_t tid)
{
    for (uint32_t i = 0; i < watch->slots_used; i++)
        if (watch->by_slot[i] && watch->by_slot[i]->copy.tid == tid)
            return true;
    return false;
}

static void adopt_new_threads(struct watch *watch, struct outside_process *process)
{
    AUTO_FREE char *path = formatted("/proc/%d/task", process->pid);
    DIR *tasks = opendir(path);
    if (!tasks)
        return;
    long long tid;
    for (const struct dirent *entry; (entry = readdir(tasks));)
        if (text_to_number(entry->d_name, 1, INT32_MAX, &tid) && tid != process->pid &&
            !is_watched(watch, (pid_t)tid))
            adopt_thread(watch, process, (pid_t)tid);
    closedir(tasks);
}

static struct watched_thread *thread_in_slot(const struct watch *watch, uint32_t index,
                                             const struct outside_process *process)
{
    struct watched_thread *thread = watch->by_slot[index];
    return thread && thread->outside == process->remote ? thread : NULL;
}

static void give_rings_to_busy_threads(struct watch *watch, const struct outside_process *process)
{
    for (uint32_t i = 0; i < watch->slots_used; i++) {
        struct watched_thread *thread = thread_in_slot(watch, i, process);
        if (thread && !thread->has_events &&
            task_cpu_ns(process->pid, thread->copy.tid) >=
                PERIODS_BEFORE_RING * watch->segment->first_period_ns)
            watch_open_events(watch, thread);
    }
}

/* An exec that gains privileges leaves no record: the kernel takes our events away. */
static bool was_cut_off(const struct watched_thread *thread)
{
    struct pollfd event = {thread->events[CLOCK_EVENT].fd, 0, 0};
    return thread_is_leader(thread) && poll(&event, 1, 0) > 0;
}

static bool has_started_other_program(const struct watch *watch, struct outside_process *process)
{
    uint64_t inode = process_program_inode(process->pid);
    bool is_closed = !inode && errno == EACCES, is_other = inode && inode != process->program_inode;
    for (uint32_t i = 0; i < watch->slots_used; i++) {
        const struct watched_thread *thread = thread_in_slot(watch, i, process);
        is_other |= thread && (look_ahead(process, thread->events[CLOCK_EVENT].ring) ||
                               (is_closed && was_cut_off(thread)));
    }
    process->is_over = is_other || (!inode && !is_closed);
    return is_other;
}

bool outside_follow(struct watch *watch, struct outside_process *process)
{
    bool is_replaced = has_started_other_program(watch, process), any_left = false;
    if (process->is_over)
        remote_stop_reading_maps(process->remote);
    if (process->has_new_code)
        remote_read_maps(process->remote, process->pid);
    process->has_new_code = false;
    for (uint32_t i = 0; i < watch->slots_used; i++) {
        struct watched_thread *thread = thread_in_slot(watch, i, process);
        if (!thread)
            continue;
        thread->slot->program = remote_program(process->remote);
        /* Only the clock's ring says where the old program's samples end. */
        for (unsigned event = 0; event < (is_replaced ? 1 : watch_event_count(watch)); event++)
            drain(watch, process, thread, event);
        if (is_replaced ||
            (syscall(SYS_tgkill, process->pid, thread->copy.tid, 0) != 0 && errno == ESRCH))
            watch_retire(watch, thread);
        else
            any_left = true;
    }
    if (any_left) {
        adopt_new_threads(watch, process);
        give_rings_to_busy_threads(watch, process);
        return true;
    }
    remote_free(process->remote);
    free(process);
    return false;
}
