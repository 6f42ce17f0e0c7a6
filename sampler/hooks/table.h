/* Every function of libc that the sampler stands in for. The auditor redirects libc's symbols to
 * hook_NAME, and the preload library exports each NAME. Assembly includes this file too.
 * The two that create threads come first: they start a preloaded sampler early. */
#pragma once

/* clang-format off */
#define HOOKS(X) \
    X(pthread_create, int, pthread_t *, const pthread_attr_t *, void *(*)(void *), void *) \
    X(thrd_create, int, thrd_t *, thrd_start_t, void *) \
    X(fork, pid_t, void) \
    X(_Fork, pid_t, void) \
    X(daemon, int, int, int) \
    X(forkpty, pid_t, int *, char *, const void *, const void *) \
    X(dlclose, int, void *) \
    X(execve, int, const char *, char *const *, char *const *) \
    X(execvpe, int, const char *, char *const *, char *const *) \
    X(fexecve, int, int, char *const *, char *const *) \
    X(execveat, int, int, const char *, char *const *, char *const *, int) \
    X(execv, int, const char *, char *const *) \
    X(execvp, int, const char *, char *const *) \
    X(execl, int, const char *, const char *, ...) \
    X(execlp, int, const char *, const char *, ...) \
    X(execle, int, const char *, const char *, ...) \
    X(posix_spawn, int, pid_t *, const char *, const void *, const void *, char *const *, char *const *) \
    X(posix_spawnp, int, pid_t *, const char *, const void *, const void *, char *const *, char *const *) \
    X(system, int, const char *) \
    X(popen, FILE *, const char *, const char *) \
    X(sigaction, int, int, const struct sigaction *, struct sigaction *) \
    X(signal, sighandler_t, int, sighandler_t) \
    X(sysv_signal, sighandler_t, int, sighandler_t) \
    X(sigset, sighandler_t, int, sighandler_t) \
    X(sigignore, int, int) \
    X(siginterrupt, int, int, int) \
    X(sigaltstack, int, const stack_t *, stack_t *) \
    X(sigprocmask, int, int, const sigset_t *, sigset_t *) \
    X(pthread_sigmask, int, int, const sigset_t *, sigset_t *) \
    X(pthread_kill, int, pthread_t, int) \
    X(pthread_sigqueue, int, pthread_t, int, union sigval) \
    X(raise, int, int) \
    X(sigblock, int, int) \
    X(sigsetmask, int, int) \
    X(sighold, int, int) \
    X(sigrelse, int, int) \
    X(sigpending, int, sigset_t *) \
    X(sigwait, int, const sigset_t *, int *) \
    X(sigwaitinfo, int, const sigset_t *, siginfo_t *) \
    X(sigtimedwait, int, const sigset_t *, siginfo_t *, const struct timespec *)

/* The preload library does not export these, since allocators and sanitizers call them before it can
 * look anything up. In both modes libc's symbols are redirected, as for wait_table.h's. */
#define INNER_HOOKS(X) \
    X(syscall, long, long, ...) \
    X(prctl, int, int, long, long, long, long) \
    X(signalfd, int, int, const sigset_t *, int) \
    X(mlockall, int, int) \
    X(sched_yield, int, void) \
    X(dl_iterate_phdr, int, module_visitor *, void *)

/* These hooks are in assembly, and leave the caller's stack and return address as they are. Each asks
 * detour_NAME() where to jump. */
#define DETOURS(X) X(syscall) X(dl_iterate_phdr)

/* Other names of the same functions. */
#define HOOK_ALIASES(X) \
    X(__sigaction, sigaction) \
    X(bsd_signal, signal) \
    X(ssignal, signal) \
    X(__sysv_signal, sysv_signal) \
    X(gsignal, raise) \
    X(__fork, fork) \
    X(_IO_popen, popen)

/* Programs that were linked long ago get the first version of these, which is another function.
 * Its hook is hook_old_NAME. The second column is the version that replaced it. */
#ifdef __x86_64__
#define FIRST_VERSION "GLIBC_2.2.5"
#define OLD_HOOKS(X) \
    X(pthread_kill, "GLIBC_2.34") X(posix_spawn, "GLIBC_2.15") X(posix_spawnp, "GLIBC_2.15")
#else
#define FIRST_VERSION "GLIBC_2.17"
#define OLD_HOOKS(X) X(pthread_kill, "GLIBC_2.34")
#endif

/* glibc 2.28 lacks these. The preload library shows them only to programs that ask for this
 * version, so that one which looks for them is not misled. shim/versions.map lists every version. */
#define YOUNG_HOOKS(X) X(_Fork, "GLIBC_2.34") X(execveat, "GLIBC_2.34")
/* clang-format on */
