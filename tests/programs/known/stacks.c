/* Stacks that are hard to walk. In each case the time is in `leaf`, or under it. */
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#include "../burn.h"

DEFINE_BURNER(leaf)
DEFINE_BURNER(before_stop)

static NOINLINE void recurse(int depth)
{
    if (depth > 1)
        recurse(depth - 1);
    else
        leaf(0.3);
    KEEP_FRAME();
}

static void deep(char **arguments)
{
    recurse((int)strtol(arguments[2], NULL, 10));
}

static NOINLINE void pong(int depth);

static NOINLINE void ping(int depth)
{
    depth ? pong(depth - 1) : leaf(0.3);
    KEEP_FRAME();
}

static void pong(int depth)
{
    ping(depth);
    KEEP_FRAME();
}

static void mutual(char **arguments)
{
    ping(20);
}

static NOINLINE void with_huge_frame(int depth)
{
    volatile char space[2 << 20];
    space[0] = 0;
    depth ? with_huge_frame(depth - 1) : leaf(0.3);
    space[1] = space[0];
}

static void huge_frames(char **arguments)
{
    with_huge_frame(2);
}

/* gcc then keeps the caller's stack pointer in memory, and describes it by an expression. */
static NOINLINE void with_aligned_frame(int size, int b, int c, int d, int e, int f, int on_stack)
{
    _Alignas(128) volatile char aligned[128];
    volatile char varying[size];
    aligned[0] = varying[0] = (char)(b + c + d + e + f + on_stack);
    leaf(0.3);
    aligned[1] = varying[0];
}

static void realigned(char **arguments)
{
    int size = (int)strlen(arguments[1]);
    with_aligned_frame(size, size + 1, size + 2, size + 3, size + 4, size + 5, size + 6);
    KEEP_FRAME();
}

/* No unwind table, a junk frame pointer and a realigned stack, as in OpenBLAS. */
void kernel(long count);
#ifdef __aarch64__
__asm__(".text\n.type kernel, %function\nkernel:\n"
        "sub sp, sp, 176; stp d8, d9, [sp]\n"
        "1: subs x0, x0, 1; b.ne 1b\n"
        "add sp, sp, 176; ret\n"
        ".size kernel, . - kernel");
#else
__asm__(".text\n.type kernel, @function\nkernel:\n"
        "sub $0x60, %rsp; mov %rbx, (%rsp); mov %rbp, 8(%rsp); mov %rsp, %rbx\n"
        "sub $0x7080, %rsp; and $-4096, %rsp; mov $1, %ebp\n"
        "1: dec %rdi; jnz 1b\n"
        "mov %rbx, %rsp; mov (%rsp), %rbx; mov 8(%rsp), %rbp; add $0x60, %rsp; ret\n"
        ".size kernel, . - kernel");
#endif

static void assembly(char **arguments)
{
    while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < 0.3)
        kernel(1000000);
}

static int compare(const void *left, const void *right)
{
    leaf(0.03);
    return *(const int *)left - *(const int *)right;
}

static void callback(char **arguments)
{
    int numbers[] = {5, 3, 7, 1, 6, 2};
    qsort(numbers, 6, sizeof numbers[0], compare);
    KEEP_FRAME();
}

static volatile sig_atomic_t handled;

static void handler(int number)
{
    leaf(0.3);
    handled = number;
}

static NOINLINE void interrupted(int flags)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 1000}, NULL);
    while (!handled)
        continue;
}

static void signal_frame(char **arguments)
{
    interrupted(0);
    KEEP_FRAME();
}

static void alternate_stack(char **arguments)
{
    sigaltstack(&(stack_t){.ss_sp = malloc(1 << 16), .ss_size = 1 << 16}, NULL);
    interrupted(SA_ONSTACK);
    KEEP_FRAME();
}

static void note_continued(int number)
{
    handled = number;
}

static timer_t timer_for(int number)
{
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = number};
    REQUIRE(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    return timer;
}

/* Equal work before and after each stop, which often lands in a sample as a preemption would. */
static NOINLINE void work_around_stops(int depth)
{
    if (depth) {
        work_around_stops(depth - 1);
        KEEP_FRAME();
        return;
    }
    timer_t stop = timer_for(SIGSTOP), resume = timer_for(SIGCONT);
    const struct timespec soon = {0, 2000000}, later = {0, 32000000};
    for (int round = 0; round < 12; round++) {
        before_stop(0.03);
        timer_settime(stop, 0, &(struct itimerspec){.it_value = soon}, NULL);
        timer_settime(resume, 0, &(struct itimerspec){later, later}, NULL);
        for (handled = 0; !handled;)
            continue;
        timer_settime(stop, 0, &(struct itimerspec){0}, NULL);
        timer_settime(resume, 0, &(struct itimerspec){0}, NULL);
        leaf(0.03);
    }
}

static void deep_and_stopped(char **arguments)
{
    signal(SIGCONT, note_continued);
    work_around_stops(10000);
}

static void vdso(char **arguments)
{
    FOR_CPU_SECONDS (0.3)
        for (int i = 0; i < 10000; i++)
            seconds_on(CLOCK_MONOTONIC);
}

static void libc_work(char **arguments)
{
    static char from[1 << 20], to[1 << 20];
    void *(*volatile copy)(void *, const void *, size_t) = memcpy;
    volatile double angle = 0.5;
    double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
    while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < start + 0.2)
        copy(to, from, sizeof to);
    while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < start + 0.4)
        for (int i = 0; i < 10000; i++)
            angle = sin(angle) + 1;
}

static void formatting(char **arguments)
{
    char text[64];
    while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < 0.3)
        for (int i = 0; i < 1000; i++)
            snprintf(text, sizeof text, "%.20g", 1.0 / (i + 3));
}

static NOINLINE void until_phase(long end_ns)
{
    struct timespec now;
    do {
        SPIN(2000);
        clock_gettime(CLOCK_MONOTONIC, &now);
    } while (now.tv_nsec % 4000000 / 2000000 * 2000000 + 2000000 == end_ns);
}

static NOINLINE void first_half(void)
{
    until_phase(2000000);
    KEEP_FRAME();
}

static NOINLINE void second_half(void)
{
    until_phase(4000000);
    KEEP_FRAME();
}

/* Locked to the default sampling period of 4 ms. */
static void periodic(char **arguments)
{
    while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < 2) {
        first_half();
        second_half();
    }
}

/* On a shared core, a thread can lose its turn before every tick. Here the ticks end for certain:
 * the kernel numbers a process's timers from 0. */
static void without_ticks(char **arguments)
{
    before_stop(0.02);
    for (int timer = 0; timer < 8; timer++)
        syscall(SYS_timer_delete, timer);
    leaf(0.3);
}

RUN_CASES(CASE(deep), CASE(mutual), CASE(huge_frames), CASE(realigned), CASE(assembly),
          CASE(callback), CASE(signal_frame), CASE(alternate_stack), CASE(vdso), CASE(libc_work),
          CASE(formatting), CASE(periodic), CASE(deep_and_stopped), CASE(without_ticks))
