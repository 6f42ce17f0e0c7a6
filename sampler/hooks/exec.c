/* Hooks that carry the sampler, and the program's own signal state, into a new program. They may
 * run in a vfork child, so they build everything on the stack. */
#include <alloca.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <string.h>

#include "format/system_calls.h"
#include "sampler/hooks/hooks.h"
#include "sampler/process.h"
#include "sampler/signal_view.h"
#include "shm/route.h"

/* Under an inner prun, the program is that one's to profile. */
static char *const *inject(const struct exec_call *call, void *space)
{
    const char *session = environment_value(call->environment, SESSION_VARIABLE);
    if (session && strcmp(session, process.injection.session) != 0)
        return call->environment;
    struct injection fitted = injection_for(process.injection, call);
    if (fitted.route != ROUTE_DIRECT)
        process.shm->lost_the_sampler = true;
    return injection_apply(&fitted, call->environment, space);
}

/* Finds the file as execvp does, only to see what kind of program it is. */
static char *const *inject_by_name(const struct exec_call *call, void *space)
{
    const char *folders = environment_value(*process.environment, "PATH"), *name = call->path;
    if (strchr(name, '/'))
        return inject(call, space);
    char path[PATH_MAX];
    struct exec_call found = *call;
    found.path = path;
    for (const char *at = folders ? folders : "/bin:/usr/bin", *end;; at = end + 1) {
        end = strchrnul(at, ':');
        if (end - at + strlen("./") + strlen(name) < sizeof path) {
            stpcpy(stpcpy(mempcpy(path, at, end - at), end > at ? "/" : "./"), name);
            if (syscall(SYS_faccessat, AT_FDCWD, path, X_OK) == 0)
                return inject(&found, space);
        }
        if (!*end)
            return call->environment;
    }
}

#define INJECTED(how, folder, path, arguments, environment)        \
    how(&(struct exec_call){folder, path, arguments, environment}, \
        alloca(injection_space(&process.injection, environment)))

/* A handler becomes the default action by itself; only "ignored" is inherited. */
static struct sigaction before_exec(void)
{
    struct sigaction ours;
    sigaction(SAMPLE_SIGNAL, NULL, &ours);
    if (ours.sa_sigaction == arch_relay_signal &&
        program_actions[SAMPLE_SIGNAL].sa_handler == SIG_IGN)
        sigaction(SAMPLE_SIGNAL, &program_actions[SAMPLE_SIGNAL], NULL);
    mask_make_real();
    process_announce_exec(getpid());
    return ours;
}

static int after_failed_exec(const struct sigaction *ours, int result)
{
    process_withdraw_exec(getpid());
    sigaction(SAMPLE_SIGNAL, ours, NULL);
    mask_make_virtual();
    return result;
}

int hook_execve(const char *path, char *const *arguments, char *const *environment)
{
    char *const *injected = INJECTED(inject, AT_FDCWD, path, arguments, environment);
    struct sigaction ours = before_exec();
    return after_failed_exec(&ours, real.execve(path, arguments, injected));
}

int hook_execvpe(const char *name, char *const *arguments, char *const *environment)
{
    char *const *injected = INJECTED(inject_by_name, AT_FDCWD, name, arguments, environment);
    struct sigaction ours = before_exec();
    return after_failed_exec(&ours, real.execvpe(name, arguments, injected));
}

int hook_fexecve(int fd, char *const *arguments, char *const *environment)
{
    char *const *injected = environment ? INJECTED(inject, fd, "", arguments, environment) : NULL;
    struct sigaction ours = before_exec();
    return after_failed_exec(&ours, real.fexecve(fd, arguments, injected));
}

int hook_execveat(int folder, const char *path, char *const *arguments, char *const *environment,
                  int flags)
{
    char *const *injected = INJECTED(inject, folder, path, arguments, environment);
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

static int spawn(__typeof__(hook_posix_spawn) *original, pid_t *pid, const char *path,
                 const void *actions, const void *attributes, char *const *arguments,
                 char *const *environment)
{
    pid_t unwanted, *child = pid ? pid : &unwanted;
    mask_make_real();
    int error = original(child, path, actions, attributes, arguments, environment);
    mask_make_virtual();
    if (!error)
        process_announce_exec(*child);
    return error;
}

int hook_posix_spawn(pid_t *pid, const char *path, const void *actions, const void *attributes,
                     char *const *arguments, char *const *environment)
{
    return spawn(real.posix_spawn, pid, path, actions, attributes, arguments,
                 INJECTED(inject, AT_FDCWD, path, arguments, environment));
}

int hook_posix_spawnp(pid_t *pid, const char *name, const void *actions, const void *attributes,
                      char *const *arguments, char *const *environment)
{
    return spawn(real.posix_spawnp, pid, name, actions, attributes, arguments,
                 INJECTED(inject_by_name, AT_FDCWD, name, arguments, environment));
}

/* libc starts the shell by itself, with the program's environment as it is. */
static void note_shell(void)
{
    if (!environment_value(*process.environment, SESSION_VARIABLE))
        process.shm->lost_the_sampler = true;
}

int hook_system(const char *command)
{
    note_shell();
    if (!mask_is_virtually_blocked(UINT64_MAX))
        return real.system(command);
    mask_make_real();
    int status = real.system(command);
    mask_make_virtual();
    return status;
}

FILE *hook_popen(const char *command, const char *mode)
{
    note_shell();
    mask_make_real();
    FILE *stream = real.popen(command, mode);
    mask_make_virtual();
    return stream;
}
