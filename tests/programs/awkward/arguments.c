/* Hooked functions with arguments that are wrong or seldom used. */
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/select.h>

#include "awkward.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#define SHOW(call)                                           \
    do {                                                     \
        errno = 0;                                           \
        long result = (long)(call);                          \
        printf("%s: %ld, errno %d\n", #call, result, errno); \
    } while (0)

static volatile sig_atomic_t received, code, value;

static void count(int number)
{
    received++;
}

static void note_sender(int number, siginfo_t *info, void *context)
{
    code = info->si_code;
    value = info->si_value.sival_int;
}

static void show_pending(int number)
{
    work(0.01);
    print_mask("in a handler");
}

static void print_urgent_action(void)
{
    struct sigaction action;
    sigaction(SIGURG, NULL, &action);
    printf("%d %x %llx, %d received\n", action.sa_handler == count,
           action.sa_flags & (SA_RESTART | SA_SIGINFO | SA_ONSTACK), bits_of(&action.sa_mask),
           received);
}

static void bad_pointers(void)
{
    void *unmapped = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    void *constant = mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const struct timespec now = {0};
    sigset_t all = block_all();
    SHOW(sigaltstack(unmapped, NULL));
    SHOW(sigaltstack(NULL, constant));
    SHOW(sigaltstack(&(stack_t){.ss_flags = 12345}, NULL));
    SHOW(sigprocmask(SIG_BLOCK, &all, constant));
    SHOW(sigprocmask(12345, &all, NULL));
    SHOW(pthread_sigmask(12345, &all, NULL));
    SHOW(sigpending(constant));
    SHOW(sigsuspend(unmapped));
    SHOW(ppoll(NULL, 0, &now, unmapped));
    SHOW(pselect(0, NULL, NULL, NULL, &now, unmapped));
    SHOW(sigtimedwait(unmapped, NULL, &now));
    SHOW(sigtimedwait(&all, NULL, unmapped));
    SHOW(sigtimedwait(&all, NULL, &(struct timespec){0, -1}));
    SHOW(sigwaitinfo(unmapped, NULL));
    SHOW(sigwait(unmapped, &(int){0}));
    raise(SIGUSR1);
    SHOW(sigwaitinfo(&all, constant));
    char *const words[] = {"true", NULL}, *const bad_words[] = {unmapped, NULL};
    SHOW(execve(unmapped, words, environ));
    SHOW(execve("/bin/true", unmapped, environ));
    SHOW(execve("/bin/true", bad_words, environ));
    SHOW(execve("/bin/true", words, unmapped));
    SHOW(execve("/bin/true", words, bad_words));
    SHOW(execvp("", words));
    SHOW(fexecve(-1, words, environ));
    SHOW(posix_spawn(NULL, unmapped, NULL, NULL, words, environ));
    SHOW(posix_spawn(NULL, "/bin/true", NULL, NULL, words, unmapped));
    SHOW(system(NULL));
    SHOW(popen("true", "no mode"));
    SHOW(nanosleep(unmapped, NULL));
    SHOW(nanosleep(&now, unmapped));
    sigprocmask(SIG_UNBLOCK, &all, NULL);
}

static void bad_numbers(void)
{
    static const int numbers[] = {-1, 0, SIGKILL, 32, 33, NSIG, 1 << 20};
    for (size_t i = 0; i < sizeof numbers / sizeof numbers[0]; i++) {
        struct sigaction action = {.sa_handler = count, .sa_flags = SA_ONSTACK};
        SHOW(sigaction(numbers[i], &action, NULL));
        SHOW(signal(numbers[i], count));
        SHOW(sysv_signal(numbers[i], count));
        SHOW(sigignore(numbers[i]));
        SHOW(sighold(numbers[i]));
        SHOW(siginterrupt(numbers[i], 1));
    }
    SHOW(signal(SIGURG, SIG_ERR));
    SHOW(raise(-1));
    SHOW(pthread_kill(pthread_self(), NSIG));
    SHOW(mlockall(12345));
}

static void old_interfaces(void)
{
    struct sigaction action = {.sa_handler = count};
    sigfillset(&action.sa_mask);
    sigaction(SIGURG, &action, NULL);
    print_urgent_action();
    siginterrupt(SIGURG, 0);
    print_urgent_action();
    siginterrupt(SIGURG, 1);
    signal(SIGURG, count);
    sighold(SIGURG);
    work(0.01);
    print_mask("held");
    raise(SIGURG);
    print_urgent_action();
    SHOW(sigpause(SIGURG));
    sigrelse(SIGURG);
    block_all();
    sigrelse(SIGURG);
    raise(SIGURG);
    print_urgent_action();
    sigsetmask(0);
}

static void every_hook(char **arguments)
{
    bad_pointers();
    bad_numbers();
    old_interfaces();
    struct sigaction action = {.sa_handler = show_pending};
    sigfillset(&action.sa_mask);
    sigaction(SIGUSR1, &action, NULL);
    raise(SIGUSR1);
    sigaction(SIGURG, &(struct sigaction){.sa_sigaction = note_sender, .sa_flags = SA_SIGINFO},
              NULL);
    pthread_sigqueue(pthread_self(), SIGURG, (union sigval){.sival_int = 42});
    printf("code %d, value %d\n", code, value);
    WORK();
}

RUN_CASES(CASE(every_hook))
