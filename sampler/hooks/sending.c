/* Hooks that send a signal to one thread. Programs call them from signal handlers.
 *
 * Sent while a sample is pending on that thread, the program's SAMPLE_SIGNAL would merge with it
 * and be lost. So it is noted on the thread, and whichever of the two arrives delivers it. */
#include "base/system_calls.h"
#include "sampler/core/withdrawal.h"
#include "sampler/hooks/hooks.h"

/* False if the real function has to send it, or to say why it cannot. */
static bool send_beside_samples(pthread_t id, int number, int code, union sigval value)
{
    if (number != SAMPLE_SIGNAL || !id || !this_thread || !sampler_is_at_work())
        return false;
    /* Static TLS lies at the same distance from every thread's descriptor. A thread that has ended
     * still points to its memory, which may be another's by now. */
    struct thread *target = *(struct thread **)(id + ((uintptr_t)&this_thread - pthread_self()));
    if (!target || target->descriptor != id || target->paused)
        return false;
    target->owed_code = code;
    target->owed_value = value;
    atomic_store(&target->is_owed_signal, true);
    siginfo_t reminder = {.si_signo = number, .si_code = SI_QUEUE};
    reminder.si_value.sival_ptr = &process;
    return syscall(SYS_rt_tgsigqueueinfo, getpid(), target->tid, number, &reminder) == 0;
}

static bool kill_beside_samples(pthread_t id, int number)
{
    return send_beside_samples(id, number, SI_TKILL, (union sigval){0});
}

int hook_pthread_kill(pthread_t id, int number)
{
    return kill_beside_samples(id, number) ? 0 : real.pthread_kill(id, number);
}

int hook_old_pthread_kill(pthread_t id, int number)
{
    return kill_beside_samples(id, number) ? 0 : real.old_pthread_kill(id, number);
}

int hook_pthread_sigqueue(pthread_t id, int number, union sigval value)
{
    return send_beside_samples(id, number, SI_QUEUE, value)
               ? 0
               : real.pthread_sigqueue(id, number, value);
}

int hook_raise(int number)
{
    return kill_beside_samples(pthread_self(), number) ? 0 : real.raise(number);
}
