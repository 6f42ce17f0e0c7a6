/* Programs that reset, own, block or wait for every signal. */
#include <limits.h>
#include <poll.h>
#include <setjmp.h>
#include <sys/auxv.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <ucontext.h>

#include "awkward.h"

static volatile sig_atomic_t received[NSIG];

static void count(int number)
{
    received[number]++;
}

static void print_received(void)
{
    for (int number = 1; number < NSIG; number++)
        printf("%d%c", received[number], number == NSIG - 1 ? '\n' : ' ');
}

static void print_actions(void)
{
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0)
            printf("%d: %d %x %llx\n", number,
                   action.sa_handler == count     ? 2
                   : action.sa_handler == SIG_IGN ? 1
                   : action.sa_handler == SIG_DFL ? 0
                                                  : 3,
                   action.sa_flags & (SA_RESTART | SA_SIGINFO | SA_ONSTACK | SA_NODEFER),
                   bits_of(&action.sa_mask));
    }
}

static void resets_all(char **arguments)
{
    print_actions();
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    WORK();
    for (int number = 1; number < NSIG; number++)
        printf("%d", signal(number, SIG_IGN) == SIG_DFL);
    WORK();
    print_actions();
}

static void owns_all(char **arguments)
{
    struct sigaction action = {.sa_handler = count, .sa_flags = SA_ONSTACK};
    sigaddset(&action.sa_mask, SIGHUP);
    for (int number = 1; number < NSIG; number++)
        sigaction(number, &action, NULL);
    WORK();
    for (int round = 0; round < 200; round++)
        for (int number = 1; number < NSIG; number++)
            if (is_ordinary_signal(number) && round % 2)
                raise(number);
            else if (is_ordinary_signal(number))
                kill(getpid(), number);
    print_received();
    print_actions();
    for (int number = 1; number < NSIG; number++)
        printf("%d", signal(number, SIG_DFL) == count);
}

static void *spin_until_usr1(void *unused)
{
    while (!received[SIGUSR1])
        continue;
    return unused;
}

static void signals_between_threads(char **arguments)
{
    pthread_t other;
    signal(SIGURG, count);
    signal(SIGUSR1, count);
    pthread_create(&other, NULL, spin_until_usr1, NULL);
    for (int sent = 1; sent <= 1000; sent++) {
        pthread_kill(other, SIGURG);
        while (received[SIGURG] < sent)
            usleep(1);
    }
    pthread_kill(other, SIGUSR1);
    pthread_join(other, NULL);
    WORK();
    print_received();
}

static void one_shot_handlers(char **arguments)
{
    sysv_signal(SIGURG, count);
    WORK();
    raise(SIGURG);
    raise(SIGURG);
    print_received();
    printf("%d\n", signal(SIGURG, SIG_DFL) == SIG_DFL);
}

static void *work_and_show_mask(void *unused)
{
    WORK();
    print_mask("thread");
    return unused;
}

/* Since glibc 2.32. */
__attribute__((weak)) int pthread_attr_setsigmask_np(pthread_attr_t *attributes,
                                                     const sigset_t *mask);

static void blocks_all(char **arguments)
{
    setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){64, 64});
    print_mask("at first");
    sigset_t all = block_all();
    print_mask("blocked");
    run_threads(1, work_and_show_mask, NULL);
    WORK();
    print_mask("after work");
    sigprocmask(SIG_UNBLOCK, &all, NULL);
    print_mask("unblocked");
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (pthread_attr_setsigmask_np)
        pthread_attr_setsigmask_np(&attributes, &all);
    run_threads(1, work_and_show_mask, &attributes);
}

static void keeps_signals_pending(char **arguments)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, count);
    sigset_t all = block_all();
    for (int number = 1; number < NSIG; number++)
        if (is_ordinary_signal(number))
            raise(number);
    work(0.01);
    print_mask("pending");
    print_received();
    sigprocmask(SIG_UNBLOCK, &all, NULL);
    print_received();
    WORK();
}

static void waits_for_all(char **arguments)
{
    sigset_t all = block_all();
    for (int number = 1; number < NSIG; number++) {
        int got = 0;
        work(0.001);
        REQUIRE(sigtimedwait(&all, NULL, &(struct timespec){0, 1000}) < 0 && errno == EAGAIN);
        if (!is_ordinary_signal(number))
            continue;
        kill(getpid(), number);
        work(0.001);
        REQUIRE(sigwait(&all, &got) == 0);
        printf("%d ", got);
    }
    for (int i = 0; i < 20000; i++)
        REQUIRE(sigtimedwait(&all, NULL, &(struct timespec){0}) < 0);
}

static void *receive_for_everyone(void *unused)
{
    sigset_t all = block_all();
    siginfo_t info;
    while (sigwaitinfo(&all, &info) != SIGTERM)
        printf("got %d from %s\n", info.si_signo, info.si_pid == getpid() ? "myself" : "elsewhere");
    return unused;
}

static void signal_thread(char **arguments)
{
    block_all();
    pthread_t receiver;
    pthread_create(&receiver, NULL, receive_for_everyone, NULL);
    WORK();
    kill(getpid(), SIGURG);
    for (sigset_t pending; sigpending(&pending), sigismember(&pending, SIGURG);)
        usleep(1000);
    usleep(20000);
    pthread_kill(receiver, SIGTERM);
    pthread_join(receiver, NULL);
}

static void reads_signalfd(char **arguments)
{
    sigset_t all = block_all();
    int fd = signalfd(-1, &all, SFD_NONBLOCK);
    WORK();
    for (int number = 1; number < NSIG; number++) {
        if (is_ordinary_signal(number))
            kill(getpid(), number);
        work(0.001);
        for (struct signalfd_siginfo info; read(fd, &info, sizeof info) > 0;)
            printf("%u ", info.ssi_signo);
    }
}

static void suspends(char **arguments)
{
    sigset_t none;
    sigemptyset(&none);
    signal(SIGALRM, count);
    signal(SIGURG, count);
    block_all();
    for (int i = 0; i < 300; i++) {
        SPIN(100000);
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 100}, NULL);
        sigsuspend(&none);
        REQUIRE(received[SIGALRM] == i + 1);
    }
    raise(SIGURG);
    sigsuspend(&none);
    raise(SIGURG);
    printf("%d\n", ppoll(NULL, 0, NULL, &none));
    WORK();
    print_received();
    print_mask("after");
}

/* Thousands of times, since it goes wrong only when a tick falls into the call. */
static void waits_with_a_mask(char **arguments)
{
    sigset_t none;
    struct epoll_event event;
    int epoll = epoll_create1(0);
    sigemptyset(&none);
    signal(SIGALRM, count);
    block_all();
    for (int i = 0; i < 20000; i++) {
        kill(getpid(), SIGALRM);
        int result = i % 4 == 0   ? sigsuspend(&none)
                     : i % 4 == 1 ? ppoll(NULL, 0, NULL, &none)
                     : i % 4 == 2 ? pselect(0, NULL, NULL, NULL, NULL, &none)
                                  : epoll_pwait(epoll, &event, 1, -1, &none);
        REQUIRE(result < 0 && errno == EINTR && received[SIGALRM] == i + 1);
    }
    WORK();
}

static int pipe_ends[2];
static volatile sig_atomic_t was_restarted;

static void notice_restart(int number, siginfo_t *info, void *context)
{
#ifdef __aarch64__
    /* A call that is about to be made again has its pc on the svc. */
    was_restarted += *(const unsigned *)((ucontext_t *)context)->uc_mcontext.pc == 0xd4000001;
#else
    /* A call that is about to be made again still has the address behind it in rcx. */
    const greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    was_restarted +=
        registers[REG_RCX] == registers[REG_RIP] + 2 && registers[REG_R11] == registers[REG_EFL];
#endif
}

static void times_out_reads(char **arguments)
{
    char byte;
    REQUIRE(pipe(pipe_ends) == 0);
    sigaction(SIGALRM, &(struct sigaction){.sa_sigaction = notice_restart, .sa_flags = SA_SIGINFO},
              NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    for (int i = 0; i < 4000; i++)
        REQUIRE(read(pipe_ends[0], &byte, 1) < 0 && errno == EINTR);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    WORK();
    printf("%d restarted\n", was_restarted);
}

static void uses_sigprof(char **arguments)
{
    signal(SIGPROF, count);
    signal(SIGVTALRM, count);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 10000}, {0, 10000}}, NULL);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){{0, 10000}, {0, 10000}}, NULL);
    while (received[SIGPROF] < 10 || received[SIGVTALRM] < 10)
        work(0.01);
    REQUIRE(received[SIGPROF] <= seconds_on(CLOCK_PROCESS_CPUTIME_ID) * 300);
}

static void urgent_data(char **arguments)
{
    int ends[2];
    signal(SIGURG, count);
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    fcntl(ends[0], F_SETOWN, getpid());
    WORK();
    printf("sent %ld\n", (long)send(ends[1], "!", 1, MSG_OOB));
    print_received();
}

static stack_t own_stack;

static void check_on_own_stack(int number, siginfo_t *info, void *context)
{
    stack_t now;
    sigaltstack(NULL, &now);
    printf("signal %d: inside %d, flags %d, change gives %d\n", info->si_signo,
           (size_t)((char *)&now - (char *)own_stack.ss_sp) < own_stack.ss_size, now.ss_flags,
           sigaltstack(&own_stack, NULL) ? errno : 0);
    WORK();
    if (number == SIGUSR1)
        raise(SIGUSR2);
}

static void set_own_stack(size_t size, void (*handler)(int, siginfo_t *, void *), int number)
{
    if (!own_stack.ss_sp) {
        char *guarded =
            mmap(NULL, size + 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        mprotect(guarded, 4096, PROT_NONE);
        own_stack = (stack_t){.ss_sp = guarded + 4096, .ss_size = size};
        REQUIRE(sigaltstack(&own_stack, NULL) == 0);
    }
    sigaction(number,
              &(struct sigaction){.sa_sigaction = handler, .sa_flags = SA_ONSTACK | SA_SIGINFO},
              NULL);
}

static void own_alternate_stack(char **arguments)
{
    stack_t old;
    sigaltstack(NULL, &old);
    printf("at first: %p %zu %d\n", old.ss_sp, old.ss_size, old.ss_flags);
    printf("too small: %d\n",
           sigaltstack(&(stack_t){.ss_sp = &old, .ss_size = 8}, NULL) ? errno : 0);
    set_own_stack(1 << 16, check_on_own_stack, SIGUSR1);
    set_own_stack(1 << 16, check_on_own_stack, SIGUSR2);
    raise(SIGUSR1);
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, &old);
    printf("was mine: %d\n", old.ss_sp == own_stack.ss_sp && old.ss_size == own_stack.ss_size);
}

static void use_much_stack(int number)
{
    volatile char buffer[400 << 10];
    for (size_t i = sizeof buffer; i; i -= 512)
        buffer[i - 1] = 1;
    SPIN(5000000);
    received[number]++;
}

/* SA_ONSTACK then means the thread's own stack. Signals that are due at once pile up there. */
static void no_alternate_stack(char **arguments)
{
    const int numbers[] = {SIGUSR1, SIGUSR2, SIGALRM, SIGURG};
    for (int i = 0; i < 4; i++) {
        sigaction(numbers[i],
                  &(struct sigaction){.sa_handler = use_much_stack, .sa_flags = SA_ONSTACK}, NULL);
        raise(numbers[i]);
    }
    sigset_t all = block_all();
    for (int i = 0; i < 4; i++)
        raise(numbers[i]);
    sigprocmask(SIG_UNBLOCK, &all, NULL);
    WORK();
    print_received();
}

static ucontext_t in_handler, outside;

static void leave_for_a_while(int number)
{
    volatile int own = number;
    if (number == SIGUSR1)
        swapcontext(&in_handler, &outside);
    printf("signal %d has %d\n", number, own);
}

static void raise_another(void)
{
    raise(SIGUSR2);
    SPIN(20000000);
}

/* Once a handler has left such a stack, the next signal must not overwrite its frames. */
static void self_disarming_stack(char **arguments)
{
    static char for_signals[1 << 16], for_coroutine[1 << 16];
    const struct sigaction action = {.sa_handler = leave_for_a_while, .sa_flags = SA_ONSTACK};
    enum { AUTODISARM = INT_MIN };
    stack_t stack = {.ss_sp = for_signals, .ss_size = sizeof for_signals, .ss_flags = AUTODISARM};
    REQUIRE(sigaltstack(&stack, NULL) == 0);
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGUSR2, &action, NULL);
    getcontext(&outside);
    outside.uc_stack = (stack_t){.ss_sp = for_coroutine, .ss_size = sizeof for_coroutine};
    outside.uc_link = &in_handler;
    makecontext(&outside, raise_another, 0);
    raise(SIGUSR1);
    sigaltstack(NULL, &stack);
    printf("armed again: %d, flags %x\n", stack.ss_sp == for_signals, stack.ss_flags);
    WORK();
}

static void spin_briefly(int number, siginfo_t *info, void *context)
{
    SPIN(20000000);
}

static void minimal_alternate_stack(char **arguments)
{
    /* The kernel has a fixed minimum too, which is above a signal's frame on some processors. */
    enum { KERNEL_MINIMUM = 2048, AUXILIARY_FRAME_SIZE = 51 };
    size_t told = getauxval(AUXILIARY_FRAME_SIZE), one_frame = told ? told + 256 : SIGSTKSZ;
    set_own_stack(one_frame > KERNEL_MINIMUM ? one_frame : KERNEL_MINIMUM, spin_briefly, SIGUSR1);
    raise(SIGUSR1);
    WORK();
    /* Harmless, as long as no signal comes. */
    munmap(own_stack.ss_sp, own_stack.ss_size);
    WORK();
}

static sigjmp_buf recovery;

static void recover(int number, siginfo_t *info, void *context)
{
    siglongjmp(recovery, 1);
}

static NOINLINE long overflow(volatile long depth)
{
    volatile char frame[256] = {0};
    return depth < 0 ? 0 : overflow(depth + 1) + frame[0];
}

static void survives_stack_overflow(char **arguments)
{
    setrlimit(RLIMIT_STACK, &(struct rlimit){1 << 20, 1 << 20});
    set_own_stack(1 << 16, recover, SIGSEGV);
    for (volatile int round = 0; round < 30; round++)
        if (!sigsetjmp(recovery, 1)) {
            block_all();
            sigset_t fault;
            sigemptyset(&fault);
            sigaddset(&fault, SIGSEGV);
            sigprocmask(SIG_UNBLOCK, &fault, NULL);
            overflow(0);
        }
    print_mask("recovered");
    WORK();
}

static char *page;

static void unprotect(int number, siginfo_t *info, void *context)
{
    received[number] += info->si_addr == page;
    mprotect(page, 4096, PROT_READ | PROT_WRITE);
}

/* As a garbage collector does. The vector registers must come back from the handler intact. */
static void faults_on_purpose(char **arguments)
{
    page = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    set_own_stack(1 << 16, unprotect, SIGSEGV);
    for (int i = 0; i < 5000; i++) {
        mprotect(page, 4096, PROT_NONE);
        *(volatile double *)page = i * 0.5;
        REQUIRE(*(volatile double *)page == i * 0.5);
    }
    WORK();
    print_received();
}

RUN_CASES(CASE(resets_all), CASE(owns_all), CASE(signals_between_threads), CASE(one_shot_handlers),
          CASE(blocks_all), CASE(keeps_signals_pending), CASE(waits_for_all), CASE(signal_thread),
          CASE(reads_signalfd), CASE(suspends), CASE(waits_with_a_mask), CASE(times_out_reads),
          CASE(uses_sigprof), CASE(urgent_data), CASE(own_alternate_stack),
          CASE(no_alternate_stack), CASE(self_disarming_stack), CASE(minimal_alternate_stack),
          CASE(survives_stack_overflow), CASE(faults_on_purpose))
