/* Hooks for new processes and unloaded libraries. */
#include <unistd.h>

#include "sampler/core/withdrawal.h"
#include "sampler/hooks/hooks.h"
#include "sampler/loader/modules.h"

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
