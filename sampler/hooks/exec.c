/* Hooks that carry the sampler, and the program's own signal state, into a new program. They may
 * run in a vfork child, so they build everything on the stack. */
#include <fcntl.h>
#include <stdarg.h>
#include <unistd.h>

#include "sampler/core/withdrawal.h"
#include "sampler/hooks/exec_environment.h"
#include "sampler/hooks/hooks.h"
#include "sampler/signals/signal_view.h"

/* A handler becomes the default action by itself; only "ignored" is inherited. */
static struct sigaction before_exec(void)
{
    struct sigaction ours = {0};
    mask_make_real();
    if (sampler_is_withdrawn())
        return ours;
    sigaction(SAMPLE_SIGNAL, NULL, &ours);
    if (ours.sa_sigaction == arch_relay_signal &&
        program_actions[SAMPLE_SIGNAL].sa_handler == SIG_IGN)
        sigaction(SAMPLE_SIGNAL, &program_actions[SAMPLE_SIGNAL], NULL);
    process_announce_exec(getpid());
    return ours;
}

static int after_failed_exec(const struct sigaction *ours, int result)
{
    if (!sampler_is_withdrawn()) {
        process_withdraw_exec(getpid());
        sigaction(SAMPLE_SIGNAL, ours, NULL);
    }
    mask_make_virtual();
    return result;
}

int hook_execve(const char *path, char *const *arguments, char *const *environment)
{
    struct environment_plan plan =
        plan_for_path((struct exec_call){AT_FDCWD, path, arguments, environment});
    char *const *injected = PLANNED_ENVIRONMENT(plan);
    struct sigaction ours = before_exec();
    return after_failed_exec(&ours, real.execve(path, arguments, injected));
}

int hook_execvpe(const char *name, char *const *arguments, char *const *environment)
{
    struct environment_plan plan =
        plan_for_name((struct exec_call){AT_FDCWD, name, arguments, environment});
    char *const *injected = PLANNED_ENVIRONMENT(plan);
    struct sigaction ours = before_exec();
    return after_failed_exec(&ours, real.execvpe(name, arguments, injected));
}

int hook_fexecve(int fd, char *const *arguments, char *const *environment)
{
    struct environment_plan plan =
        plan_for_path((struct exec_call){fd, "", arguments, environment});
    char *const *injected = environment ? PLANNED_ENVIRONMENT(plan) : NULL;
    struct sigaction ours = before_exec();
    return after_failed_exec(&ours, real.fexecve(fd, arguments, injected));
}

int hook_execveat(int folder, const char *path, char *const *arguments, char *const *environment,
                  int flags)
{
    struct environment_plan plan =
        plan_for_path((struct exec_call){folder, path, arguments, environment});
    char *const *injected = PLANNED_ENVIRONMENT(plan);
    struct sigaction ours = before_exec();
    return after_failed_exec(&ours, real.execveat(folder, path, arguments, injected, flags));
}

int hook_execv(const char *path, char *const *arguments)
{
    return hook_execve(path, arguments, *process.environment);
}

int hook_execvp(const char *name, char *const *arguments)
{
    return hook_execvpe(name, arguments, *process.environment);
}

static int exec_list(__typeof__(hook_execve) *exec, bool environment_follows, const char *path,
                     const char *first, va_list rest)
{
    size_t count = 0;
    va_list counting;
    va_copy(counting, rest);
    for (const char *argument = first; argument; argument = va_arg(counting, const char *))
        count++;
    va_end(counting);
    char **arguments = alloca((count + 1) * sizeof *arguments);
    arguments[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        arguments[i] = va_arg(rest, char *);
    return exec(path, arguments,
                environment_follows ? va_arg(rest, char **) : *process.environment);
}

#define DEFINE_LIST_HOOK(name, exec, environment_follows)                     \
    int name(const char *path, const char *first, ...)                        \
    {                                                                         \
        va_list rest;                                                         \
        va_start(rest, first);                                                \
        int result = exec_list(exec, environment_follows, path, first, rest); \
        va_end(rest);                                                         \
        return result;                                                        \
    }

DEFINE_LIST_HOOK(hook_execl, hook_execve, false)
DEFINE_LIST_HOOK(hook_execlp, hook_execvpe, false)
DEFINE_LIST_HOOK(hook_execle, hook_execve, true)

static int spawn(__typeof__(hook_posix_spawn) *original, pid_t *pid, const void *actions,
                 const void *attributes, const struct exec_call *call, bool searches)
{
    pid_t unwanted, *child = pid ? pid : &unwanted;
    struct environment_plan plan = searches ? plan_for_name(*call) : plan_for_path(*call);
    char *const *injected = PLANNED_ENVIRONMENT(plan);
    mask_make_real();
    int error = original(child, call->path, actions, attributes, call->arguments, injected);
    mask_make_virtual();
    if (!error && !sampler_is_withdrawn())
        process_announce_exec(*child);
    return error;
}

#define DEFINE_SPAWN_HOOK(name, searches)                                                      \
    int hook_##name(pid_t *pid, const char *path, const void *actions, const void *attributes, \
                    char *const *arguments, char *const *environment)                          \
    {                                                                                          \
        return spawn(real.name, pid, actions, attributes,                                      \
                     &(struct exec_call){AT_FDCWD, path, arguments, environment}, searches);   \
    }

DEFINE_SPAWN_HOOK(posix_spawn, false)
DEFINE_SPAWN_HOOK(posix_spawnp, true)
/* The first versions, which give a file without "#!" to the shell. */
#ifdef __x86_64__
DEFINE_SPAWN_HOOK(old_posix_spawn, false)
DEFINE_SPAWN_HOOK(old_posix_spawnp, true)
#endif

int hook_system(const char *command)
{
    prepare_environment_for_shell();
    if (!mask_is_virtually_blocked(UINT64_MAX))
        return real.system(command);
    mask_make_real();
    int status = real.system(command);
    mask_make_virtual();
    return status;
}

FILE *hook_popen(const char *command, const char *mode)
{
    prepare_environment_for_shell();
    mask_make_real();
    FILE *stream = real.popen(command, mode);
    mask_make_virtual();
    return stream;
}
