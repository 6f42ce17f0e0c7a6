#include "sampler/core/process.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/table.h"
#include "sampler/calls/files.h"
#include "sampler/calls/live_heap.h"
#include "sampler/core/thread.h"
#include "sampler/loader/modules.h"
#include "sampler/signals/signal_view.h"
#include "shm/container_command.h"

extern void *__libc_stack_end;

struct process process;

static int segment;
static char session[64], library_folder[PATH_MAX];

__attribute__((constructor)) static void remember_arguments(int count, char **given)
{
    (void)count;
    process.arguments = given;
}

/* From another pid namespace, our ids would name strangers to the launcher. */
static bool shares_pids_with_launcher(const struct shm *shm)
{
    struct shmid_ds status;
    return shmctl(segment, IPC_STAT, &status) == 0 && status.shm_cpid == shm->launcher_pid;
}

/* In another time namespace, our times would mean nothing to the launcher. */
static bool shares_namespaces_with_launcher(const struct shm *shm)
{
    return shares_pids_with_launcher(shm) &&
           llabs(boot_date_ns() - shm->boot_date_ns) < NS_PER_SECOND / 2;
}

static void let_launcher_look_in(void)
{
    if (process.shm->needs_ptracer)
        syscall(SYS_prctl, PR_SET_PTRACER, process.shm->launcher_pid, 0, 0, 0);
}

static struct shm *attach(const char *name)
{
    char *end;
    segment = (int)strtol(name, &end, 10);
    struct shmid_ds status;
    if (*end != '.' || shmctl(segment, IPC_STAT, &status) != 0 ||
        status.shm_segsz < sizeof(struct shm))
        return NULL;
    struct shm *shm = shmat(segment, NULL, 0);
    if (shm == MAP_FAILED)
        return NULL;
    if (shm->token != strtoull(end + 1, NULL, 10) || !shares_namespaces_with_launcher(shm)) {
        shmdt(shm);
        return NULL;
    }
    madvise(shm, status.shm_segsz, MADV_DONTDUMP);
    return shm;
}

bool process_attach(char *const *environment, bool preload)
{
    const char *name = environment_value(environment, SESSION_VARIABLE);
    /* It only hands the sampler on, and its threads and its large file are none of the job's. */
    const char *executed = (const char *)getauxval(AT_EXECFN);
    if (executed && is_container_runtime(executed))
        return false;
    Dl_info self;
    if (!name || strlen(name) >= sizeof session || !dladdr(&process, &self) || !rules_start() ||
        !(process.shm = attach(name)))
        return false;
    memcpy(library_folder, self.dli_fname, file_name(self.dli_fname) - self.dli_fname);
    stpcpy(session, name);
    process.injection = (struct injection){.session = session,
                                           .library_folder = library_folder,
                                           .preload = preload,
                                           .hide = true,
                                           .known_loader = process.shm->launchers_loader};
    char *base = (char *)process.shm;
    process.regions = (struct shm_regions *)(base + process.shm->regions_offset);
    process.trace =
        process.shm->trace_offset ? (struct shm_trace *)(base + process.shm->trace_offset) : NULL;
    process.calls =
        process.shm->calls_offset ? (struct shm_calls *)(base + process.shm->calls_offset) : NULL;
    process.devices = process.shm->devices_offset
                          ? (struct shm_devices *)(base + process.shm->devices_offset)
                          : NULL;
    process.counter_count = MIN(process.shm->counter_count, MAX_COUNTERS);
    process.generated.shm = process.shm;
    process.pid = getpid();
    process.root_sp = (uintptr_t)__libc_stack_end;
    modules_add_own();
    return true;
}

void process_announce_exec(pid_t pid)
{
    if (!shares_pids_with_launcher(process.shm))
        return;
    if (pid == getpid())
        let_launcher_look_in();
    atomic_store(&process.shm->execs[pid % SHM_MAX_EXECS], pid);
}

void process_withdraw_exec(pid_t pid)
{
    atomic_compare_exchange_strong(&process.shm->execs[pid % SHM_MAX_EXECS], &pid, 0);
}

void process_start(void)
{
    process_withdraw_exec(process.pid);
    let_launcher_look_in();
    syscall(SYS_prctl, PR_GET_NAME, process.name_at_exec, 0, 0, 0);
    signal_view_start();
    live_heap_start_process();
    thread_start_first(roundup(process.root_sp, SMALLEST_PAGE));
}

void process_start_after_fork(void)
{
    if (!shares_namespaces_with_launcher(process.shm)) {
        process.shm->lost_the_sampler = true;
        return;
    }
    let_launcher_look_in();
    process.pid = getpid();
    modules_after_fork();
    live_heap_start_process();
    file_forget_descriptors(0, UINT_MAX); /* daemon() and forkpty() replace some */
    thread_restart_after_fork();
}

bool process_is_current(void)
{
    return getpid() == process.pid;
}

void process_wake_launcher(void)
{
    pid_t launcher = process.shm->launcher_pid;
    syscall(SYS_tgkill, launcher, launcher, SAMPLE_SIGNAL);
}
