/* Runs in the signal handler: makes only system calls. */
#include "sampler/core/triggers.h"

#include <linux/futex.h>
#include <sys/resource.h>

#include "base/system_calls.h"
#include "base/table.h"
#include "sampler/signals/signal_view.h"

/* A timer takes one of the user's queued signals; when those are scarce, the program gets them. */
enum { AMPLE_QUEUED_SIGNALS = 1024, EXPIRIES_PER_TICK = 4, SAVE_LIMIT_SECONDS = 10 };

bool signal_is_sample(const siginfo_t *info)
{
    /* Only F_SETSIG gives SAMPLE_SIGNAL these codes; a socket's urgent data has SI_KERNEL. */
    return info->si_code == SI_TIMER ? info->si_value.sival_ptr == &process
                                     : info->si_code >= POLL_IN && info->si_code <= POLL_HUP;
}

bool signal_is_for_program(siginfo_t *info)
{
    bool is_reminder = info->si_code == SI_QUEUE && info->si_value.sival_ptr == &process;
    if (!is_reminder && !signal_is_sample(info))
        return true;
    if (!this_thread || !atomic_load(&this_thread->is_owed_signal))
        return false;
    atomic_store(&this_thread->is_owed_signal, false);
    *info = (siginfo_t){.si_signo = SAMPLE_SIGNAL, .si_code = this_thread->owed_code};
    info->si_value = this_thread->owed_value;
    info->si_pid = getpid();
    info->si_uid = getuid();
    return true;
}

void signal_send_again(siginfo_t *info)
{
    /* A thread may forge a sender only to its own id, which also addresses its whole process. */
    if (info->si_code == SI_TKILL)
        syscall(SYS_rt_tgsigqueueinfo, getpid(), own_thread_id(), SAMPLE_SIGNAL, info);
    else
        syscall(SYS_rt_sigqueueinfo, own_thread_id(), SAMPLE_SIGNAL, info);
}

bool drop_pending_samples(void)
{
    uint64_t only_sample = SIGNAL_BIT(SAMPLE_SIGNAL);
    /* The program can have one for this thread and one for the process. */
    siginfo_t queued, kept[2] = {0};
    while (syscall(SYS_rt_sigtimedwait, &only_sample, &queued, &(struct timespec){0},
                   sizeof only_sample) == SAMPLE_SIGNAL)
        if (signal_is_for_program(&queued))
            kept[queued.si_code == SI_TKILL] = queued;
    TABLE_EACH (info, kept)
        if (info->si_signo)
            signal_send_again(info);
    return kept[0].si_signo || kept[1].si_signo;
}

void triggers_set_timer(const struct thread *thread, int64_t first_ns)
{
    /* The kernel looks at CPU timers once a tick. Asking for several a tick gets every one, so
     * that each tick in the kernel is charged to the stack that it hit. */
    int64_t interval = process.shm->tick_ns / EXPIRIES_PER_TICK;
    struct itimerspec times = {.it_interval = timespec_of(interval),
                               .it_value = timespec_of(first_ns)};
    if (thread->timer != NO_TIMER)
        syscall(SYS_timer_settime, thread->timer, 0, &times, NULL);
}

static void create_timer(struct thread *thread, bool leader)
{
    struct rlimit queued;
    if (process.shm->perf_usable && !leader && getrlimit(RLIMIT_SIGPENDING, &queued) == 0 &&
        queued.rlim_cur < AMPLE_QUEUED_SIGNALS)
        return;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = SAMPLE_SIGNAL,
                             .sigev_value.sival_ptr = &process,
                             ._sigev_un._tid = thread->tid};
    int clock = process.shm->timer_sees_kernel ? CLOCK_THREAD_USER_AND_KERNEL : CLOCK_THREAD_USER;
    if (syscall(SYS_timer_create, clock, &event, &thread->timer) != 0)
        thread->timer = NO_TIMER;
}

void triggers_delete_timer(struct thread *thread)
{
    /* Timers do not survive fork, and the number may be the program's by now. */
    if (thread->timer != NO_TIMER && thread->pid == process.pid)
        syscall(SYS_timer_delete, thread->timer);
    thread->timer = NO_TIMER;
}

/* A launcher that has once failed to answer is not waited for until it has caught up. */
void await_launcher(_Atomic uint32_t *state, uint32_t request, int seconds)
{
    struct timespec slice = {.tv_nsec = 100 * NS_PER_MS};
    process_wake_launcher();
    for (int slices = 0; atomic_load(state) == request; slices++) {
        if (slices == 10 * seconds)
            atomic_store(&process.shm->launcher_is_slow, true);
        if (atomic_load(&process.shm->launcher_is_slow))
            return;
        syscall(SYS_futex, state, FUTEX_WAIT, request, &slice, NULL, 0);
    }
}

uint64_t await_save(void)
{
    atomic_store(&process.shm->save_request, SAVE_WANTED);
    await_launcher(&process.shm->save_request, SAVE_WANTED, SAVE_LIMIT_SECONDS);
    return process.shm->saved_bytes;
}

void triggers_start(struct thread *thread, struct shm_thread *slot)
{
    bool leader = slot->tid == slot->pid;
    thread->user_ns = clock_ns(CLOCK_THREAD_USER);
    thread->kernel_ns = clock_ns(CLOCK_THREAD_USER_AND_KERNEL) - thread->user_ns;
    thread->user_due_ns = thread->weighed_user_ns = thread->calm_since_ns = thread->user_ns;
    thread->missed_kernel_ns = thread->skipped_ns = thread->unweighed_ns = 0;
    thread->cpu_ns = thread->switches = 0;
    thread->ticks_are_put_off = false;
    thread->random = slot->start_ns | 1;
    create_timer(thread, leader);
    if (thread->timer != NO_TIMER)
        slot->flags |= SLOT_HAS_TIMER;
    thread->slot = slot;
    _Atomic uint32_t *state = slot_state(process.shm, slot);
    atomic_store(state, SLOT_STARTED);
    triggers_set_timer(thread, 1);
    /* Counters must not miss the start. Time can wait, since the timer samples it meanwhile. So
     * while threads start in quick succession, the launcher hears only of those that get a tick. */
    if (process.shm->counter_count)
        await_launcher(state, SLOT_STARTED, 1);
    else if (leader || thread->timer == NO_TIMER ||
             !atomic_exchange(&process.shm->has_new_threads, true))
        process_wake_launcher();
}

void triggers_pause(struct thread *thread)
{
    if (!thread || !thread->slot || thread->paused)
        return;
    thread->paused = true;
    triggers_set_timer(thread, 0);
    _Atomic uint32_t *state = slot_state(process.shm, thread->slot);
    atomic_store(state, SLOT_PAUSING);
    await_launcher(state, SLOT_PAUSING, 1);
}

void triggers_resume(struct thread *thread)
{
    if (!thread || !thread->paused)
        return;
    thread->paused = false;
    thread->skipped_ns = 0;
    triggers_set_timer(thread, 1);
    atomic_store(slot_state(process.shm, thread->slot), SLOT_RESUMING);
    process_wake_launcher();
}
