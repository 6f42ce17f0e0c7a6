#include "launcher/outside.h"

#include <dirent.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "format/text.h"

enum { MOST_LOOKS = 25 };

/* A record's layout follows from the sample_type in source_open_ring(). */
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

static char *program_link(pid_t pid)
{
    return formatted("/proc/%d/exe", pid);
}

static ino_t program_inode(pid_t pid)
{
    AUTO_FREE char *link = program_link(pid);
    struct stat status;
    return stat(link, &status) == 0 ? status.st_ino : 0;
}

static void adopt_thread(struct watch *watch, struct outside_process *process, pid_t tid)
{
    struct shm *shm = watch->segment->shm;
    struct shm_thread *slot = registry_claim_thread(shm);
    if (!slot)
        return;
    clockid_t cpu_clock;
    if (tid == process->pid) {
        process->image = slot->id;
        if (clock_getcpuclockid(tid, &cpu_clock) == 0)
            slot->start_cpu_ns = clock_ns(cpu_clock);
    }
    slot->image = process->image;
    slot->pid = process->pid;
    slot->tid = tid;
    slot->flags = SLOT_OUTSIDE;
    slot->start_ns = clock_ns(CLOCK_MONOTONIC);
    atomic_store(slot_state(shm, slot), SLOT_WATCHED);
    watch_adopt(watch, slot, process->remote);
}

void outside_attach(struct outside *outside, pid_t pid)
{
    ARRAY_EACH (known, outside->processes)
        if (known->pid == pid)
            return;
    struct outside_process *process = ARRAY_ADD(outside->processes);
    process->pid = pid;
    process->program_inode = program_inode(pid);
    process->remote = remote_new(outside->watch->segment->shm);
    adopt_thread(outside->watch, process, pid);
}

static void count_sample(struct watch *watch, struct watched_thread *thread, unsigned source,
                         const struct ring_sample *sample)
{
    struct registers registers;
    arch_registers_from_perf(sample->registers, &registers);
    uintptr_t sp = registers.value[REGISTER_SP];
    struct window stack = {sp, sp + MIN(sample->stack_used, RING_STACK_BYTES), sample->stack};
    uint32_t node = remote_walk(thread->outside, &registers, &stack, 0);
    bool in_kernel =
        (sample->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
    enum metric metric = source != SOURCE_CLOCK ? METRIC_FIRST_COUNTER + source - 1
                         : in_kernel            ? METRIC_KERNEL
                                                : METRIC_USER;
    tree_count(watch->segment->shm, thread->slot, node, 0, metric, thread->sources[source].period,
               1);
    thread->slot->last_node = node;
    thread->slot->seen_ns = clock_ns(CLOCK_MONOTONIC);
    thread->slot->sources[source].fired++;
}

static void copy_from_ring(const struct perf_event_mmap_page *ring, uint64_t at, void *to,
                           size_t size)
{
    const char *data = (const char *)ring + ring->data_offset;
    size_t offset = at % ring->data_size, first = MIN(size, ring->data_size - offset);
    memcpy(mempcpy(to, data + offset, first), data, size - first);
}

static void drain(struct watch *watch, struct watched_thread *thread, unsigned source)
{
    struct perf_event_mmap_page *ring = thread->sources[source].ring;
    uint64_t head = ring ? __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE) : 0;
    while (ring && ring->data_tail < head) {
        union {
            struct perf_event_header header;
            struct ring_sample sample;
            struct ring_loss loss;
        } record;
        copy_from_ring(ring, ring->data_tail, &record, sizeof record.header);
        size_t size = record.header.size;
        copy_from_ring(ring, ring->data_tail, &record, MIN(size, sizeof record));
        __atomic_store_n(&ring->data_tail, ring->data_tail + size, __ATOMIC_RELEASE);
        if (record.header.type == PERF_RECORD_SAMPLE && size == sizeof record.sample)
            count_sample(watch, thread, source, &record.sample);
        else if (record.header.type == PERF_RECORD_LOST)
            thread->slot->tally.lost_samples += record.loss.lost;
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

/* Returns whether the process still runs the same program. */
static bool follow_process(struct watch *watch, struct outside_process *process)
{
    ino_t inode = program_inode(process->pid);
    bool replaced = inode && inode != process->program_inode, any_left = false;
    for (uint32_t i = 0; i < watch->slots_used; i++) {
        struct watched_thread *thread = watch->by_slot[i];
        if (!thread || thread->outside != process->remote)
            continue;
        if (!thread->slot->program && !replaced)
            thread->slot->program = remote_read_maps(process->remote, process->pid);
        for (unsigned source = 0; !replaced && source < watch_source_count(watch); source++)
            drain(watch, thread, source);
        if (replaced || syscall(SYS_tgkill, process->pid, thread->copy.tid, 0) != 0)
            watch_retire(watch, thread);
        else
            any_left = true;
    }
    if (any_left)
        adopt_new_threads(watch, process);
    if (replaced)
        watch->segment->shm->execs[process->pid % SHM_MAX_EXECS] = process->pid;
    return any_left;
}

/* A sampler withdraws its process's announcement. One that stays is of a static program, or of
 * one that is still on its way through exec, or of one that nothing can sample. */
static void attach_announced(struct outside *outside)
{
    TABLE_EACH (announcement, outside->watch->segment->shm->execs) {
        int32_t pid = atomic_load(announcement);
        if (pid <= 0)
            continue;
        AUTO_FREE char *link = program_link(pid);
        bool is_static = program_inspect(link) == PROGRAM_STATIC;
        if (is_static && outside->watch->segment->perf_usable)
            outside_attach(outside, pid);
        uint8_t *looks = &outside->looks[pid % SHM_MAX_EXECS];
        if (is_static || !program_inode(pid) || ++*looks > MOST_LOOKS) {
            atomic_compare_exchange_strong(announcement, &pid, 0);
            *looks = 0;
        }
    }
}

void outside_round(struct outside *outside)
{
    for (size_t i = outside->processes.count; i--;) {
        struct outside_process *process = &outside->processes.items[i];
        if (follow_process(outside->watch, process))
            continue;
        remote_free(process->remote);
        *process = outside->processes.items[--outside->processes.count];
    }
    attach_announced(outside);
}
