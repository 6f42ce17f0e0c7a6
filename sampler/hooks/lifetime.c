/* Hooks for new threads, new processes and unloaded libraries. */
#include <unistd.h>

#include "sampler/core/withdrawal.h"
#include "sampler/hooks/hooks.h"
#include "sampler/loader/modules.h"
#include "sampler/signals/signal_view.h"

enum { SMALL_STACK_BYTES = 1 << 20, STACK_COMPENSATION = 2 * STATIC_TLS_ADDED };

static struct thread *reserve(void (*routine)(void), void *argument)
{
    struct thread *thread = sampler_is_at_work() ? thread_reserve() : NULL;
    if (thread) {
        thread->routine = routine;
        thread->argument = argument;
        thread->inherits_block = mask_is_virtually_blocked(mask_change(SIG_BLOCK, 0));
    }
    return thread;
}

/* glibc keeps a thread's descriptor at the top of its stack. */
static void *start_posix_thread(void *reserved)
{
    struct thread *thread = reserved;
    thread_start(thread, pthread_self());
    return ((void *(*)(void *))thread->routine)(thread->argument);
}

static int start_c11_thread(void *reserved)
{
    struct thread *thread = reserved;
    thread_start(thread, pthread_self());
    return ((thrd_start_t)thread->routine)(thread->argument);
}

/* Static TLS comes out of the stack, so a small stack gets back what prun's share takes. */
static bool compensate_stack(const pthread_attr_t *asked, const pthread_attr_t *usual,
                             pthread_attr_t *larger)
{
    void *bottom;
    size_t size;
    *larger = asked ? *asked : *usual;
    real.pthread_attr_getstack(larger, &bottom, &size);
    bool program_supplies_stack = (uintptr_t)bottom + size != 0;
    if (!size)
        real.pthread_attr_getstack(usual, &bottom, &size);
    return size && size <= SMALL_STACK_BYTES && !program_supplies_stack &&
           real.pthread_attr_setstacksize(larger, size + STACK_COMPENSATION) == 0;
}

int hook_pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*routine)(void *),
                        void *argument)
{
    struct thread *thread = reserve((void (*)(void))routine, argument);
    if (!thread)
        return real.pthread_create(id, attributes, routine, argument);
    pthread_attr_t usual, larger;
    bool knows_usual = real.pthread_getattr_default_np(&usual) == 0;
    if (knows_usual && compensate_stack(attributes, &usual, &larger))
        attributes = &larger;
    int error = real.pthread_create(id, attributes, start_posix_thread, thread);
    if (knows_usual)
        real.pthread_attr_destroy(&usual);
    if (error)
        thread_release(thread);
    return error;
}

int hook_thrd_create(thrd_t *id, thrd_start_t routine, void *argument)
{
    struct thread *thread = reserve((void (*)(void))routine, argument);
    if (!thread)
        return real.thrd_create(id, routine, argument);
    int result = real.thrd_create(id, start_c11_thread, thread);
    if (result != thrd_success)
        thread_release(thread);
    return result;
}

/* Returns 0 if the child is to be left alone. */
static pid_t before_fork(void)
{
    if (sampler_is_withdrawn())
        return 0;
    rules_before_fork();
    return getpid();
}

static int after_fork(pid_t parent, int result)
{
    if (!parent)
        return result;
    bool in_child = getpid() != parent;
    rules_after_fork(in_child);
    if (in_child)
        process_start_after_fork();
    return result;
}

pid_t hook_fork(void)
{
    pid_t parent = before_fork();
    return after_fork(parent, real.fork());
}

pid_t hook__Fork(void)
{
    pid_t parent = before_fork();
    return after_fork(parent, real._Fork());
}

int hook_daemon(int keep_directory, int keep_streams)
{
    pid_t parent = before_fork();
    return after_fork(parent, real.daemon(keep_directory, keep_streams));
}

pid_t hook_forkpty(int *master, char *name, const void *terminal, const void *window)
{
    pid_t parent = before_fork();
    return after_fork(parent, real.forkpty(master, name, terminal, window));
}

/* dlopen has no hook: it would become the caller, and the real caller's RUNPATH would be lost. */
int hook_dlclose(void *handle)
{
    int result = real.dlclose(handle);
    if (!sampler_is_withdrawn())
        modules_rescan();
    return result;
}
