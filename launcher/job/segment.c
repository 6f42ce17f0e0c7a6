#include "launcher/job/segment.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/utsname.h>

#include "base/proc.h"
#include "launcher/cli/installation.h"
#include "launcher/cli/messages.h"
#include "shm/calls.h"
#include "shm/device_queue.h"
#include "shm/injection.h"
#include "shm/regions.h"
#include "shm/trace.h"

/* Since this release, CPU timers fire only on the way out of the kernel. */
#ifdef __x86_64__
#define FIRST_KERNEL_WITH_LATE_TIMERS "5.10"
#else
#define FIRST_KERNEL_WITH_LATE_TIMERS "5.16"
#endif

static bool sampler_can_be_loaded(void)
{
    AUTO_FREE char *folder = library_folder();
    AUTO_FREE char *sampler = concat(folder, "/" SAMPLER_LIBRARY, NULL);
    if (access(sampler, R_OK) != 0)
        warn("%s is missing, so the program is sampled from outside, with shorter stacks; "
             "set " LIBRARY_VARIABLE " to the folder that holds it",
             sampler);
    else if (strpbrk(folder, ": "))
        warn("the loader cannot take a path with a space or a colon, so the program is sampled "
             "from outside, with shorter stacks; move prun out of %s",
             folder);
    else
        return true;
    return false;
}

static int64_t choose_period(unsigned frequency)
{
    long long highest = proc_number("/proc/sys/kernel/perf_event_max_sample_rate", frequency);
    if (highest < 1 || highest >= frequency)
        return NS_PER_SECOND / frequency;
    warn("sampling at %lld Hz, the most that kernel.perf_event_max_sample_rate allows", highest);
    return NS_PER_SECOND / highest;
}

static bool probe_perf(void)
{
    struct perf_event_attr clock = perf_task_clock();
    AUTO_FREE char *reason = perf_why_unavailable(&clock);
    if (reason)
        warn("sampling with CPU timers, no faster than the kernel's tick: %s. Waits are polled, so "
             "a brief one may be missed",
             reason);
    return !reason;
}

/* These parts are not taken from --memory, since most programs never touch them. */
enum { NAMING_BYTES = sizeof(struct shm_names) + sizeof(struct shm_generated) };

_Static_assert(sizeof(struct shm) - NAMING_BYTES < MIN_MEMORY_MB * 1000000 - 500000,
               "no room for the tree");

/* Without System V memory no sampler can reach it, and its id is -1. */
static struct shm *allocate(size_t size, int *id)
{
    *id = shmget(IPC_PRIVATE, size, IPC_CREAT | SHM_NORESERVE | 0600);
    struct shm *shm = *id < 0 ? MAP_FAILED : shmat(*id, NULL, 0);
    int cause = errno;
    /* Linux lets processes attach until the last one is gone, and then nothing is left behind. */
    shmctl(*id, IPC_RMID, NULL);
    if (shm != MAP_FAILED)
        return shm;
    *id = -1;
    shm = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1,
               0);
    if (shm == MAP_FAILED)
        xmalloc_failed(size);
    warn("there is no System V shared memory (%s), so the program is sampled from outside, with "
         "shorter stacks",
         strerror(cause));
    return shm;
}

static void create(struct segment *segment, const struct options *options, unsigned counter_count)
{
    size_t size = options->memory_bytes + NAMING_BYTES;
    size_t regions_offset = roundup(size, 64);
    size_t trace_offset = roundup(regions_offset + shm_regions_size(counter_count), 64);
    size_t calls_offset =
        roundup(trace_offset + (options->traces ? sizeof(struct shm_trace) : 0), 64);
    /* Launches get their stacks as calls do. */
    bool has_calls = options->call_groups || options->watches_devices;
    size_t devices_offset = roundup(calls_offset + (has_calls ? sizeof(struct shm_calls) : 0), 64);
    struct shm *shm = allocate(
        devices_offset + (options->watches_devices ? sizeof(struct shm_devices) : 0), &segment->id);
    struct utsname system;
    uname(&system);
    segment->shm = shm;
    segment->regions = (struct shm_regions *)((char *)shm + regions_offset);
    segment->trace = options->traces ? (struct shm_trace *)((char *)shm + trace_offset) : NULL;
    segment->calls = has_calls ? (struct shm_calls *)((char *)shm + calls_offset) : NULL;
    segment->devices =
        options->watches_devices ? (struct shm_devices *)((char *)shm + devices_offset) : NULL;
    shm->calls_offset = has_calls ? calls_offset : 0;
    shm->devices_offset = options->watches_devices ? devices_offset : 0;
    shm->regions_offset = regions_offset;
    shm->trace_offset = options->traces ? trace_offset : 0;
    shm->counter_count = counter_count;
    segment->entry_capacity = (size - sizeof *shm) / sizeof shm->entries[0];
    shm->token = clock_ns(CLOCK_REALTIME);
    shm->launcher_pid = getpid();
    shm->launchers_loader = target_inspect(AT_FDCWD, "/proc/self/exe").loader;
    shm->boot_date_ns = boot_date_ns();
    shm->needs_ptracer = proc_number("/proc/sys/kernel/yama/ptrace_scope", 0) == 1;
    shm->period_ns = shm->first_period_ns = segment->period_ns;
    struct timespec tick = {0};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    shm->tick_ns = tick.tv_nsec;
    shm->entry_capacity = segment->entry_capacity;
    shm->perf_usable = segment->perf_usable;
    shm->timer_sees_kernel = strverscmp(system.release, FIRST_KERNEL_WITH_LATE_TIMERS) >= 0;
}

static void pass_on_options(const struct options *options, struct shm *shm)
{
    shm->call_groups = options->call_groups;
    shm->wanted_wrappers =
        options->call_groups | !options->ignores_regions << WANTED_REGIONS |
        (options->counts_functions && !options->ignores_regions) << WANTED_FUNCTIONS |
        (options->forward_targets != 0) << WANTED_FORWARDING |
        options->watches_devices << WANTED_DEVICES |
        (options->watches_devices || !options->ignores_regions) << WANTED_TOOL_VARIABLES;
    shm->mpi_sync = options->mpi_sync;
    shm->forward_targets = options->forward_targets;
    if (options->forward_names)
        stpcpy(shm->forward_names, options->forward_names);
}

static bool is_within_reach(enum program_kind kind, const char *program)
{
    if (kind == PROGRAM_PRIVILEGED)
        warn_from_any_rank("%s runs unprofiled: it is set-user-ID or has capabilities, so nothing "
                           "may look into it",
                           program);
    if (kind == PROGRAM_FOREIGN)
        warn_from_any_rank("%s runs unprofiled: it is built for another word size or CPU than prun",
                           program);
    return kind != PROGRAM_PRIVILEGED && kind != PROGRAM_FOREIGN;
}

bool segment_prepare(const struct options *options, const struct events *events,
                     const char *program, struct segment *segment)
{
    enum program_kind kind = program_inspect(program);
    if (!is_within_reach(kind, program))
        return false;
    segment->period_ns = segment->first_period_ns = choose_period(options->frequency);
    segment->perf_usable = probe_perf();
    create(segment, options, events->counter_count);
    pass_on_options(options, segment->shm);
    if (segment->id >= 0 && sampler_can_be_loaded())
        segment->session = formatted("%d.%" PRIu64, segment->id, segment->shm->token);
    segment->from_outside = kind == PROGRAM_STATIC || !segment->session;
    if (segment->from_outside && (!segment->perf_usable || !proc_is_own())) {
        warn_from_any_rank(
            "%s runs unprofiled: the sampler cannot be loaded into it, and %s", program,
            segment->perf_usable ? "/proc does not show it" : "perf events are not available");
        return false;
    }
    if (!proc_is_own())
        warn("blocked time has no stacks, and processes without the sampler are missed: /proc is "
             "not that of prun's pid namespace; mount one, as unshare --mount-proc does");
    return true;
}
