/* Programs that forbid themselves what a sampler needs, or live within tight limits. */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <spawn.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "awkward.h"

#define SPIN_A_WHILE() SPIN(30000000)
#define LOAD(member) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, member))
#define RETURN(action) BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_##action)
#define IF_EQUAL(value, action) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, 1), RETURN(action)
#define PROGRAM(steps) (&(struct sock_fprog){sizeof(steps) / sizeof(steps)[0], steps})

static volatile sig_atomic_t stage, signals;

static void count(int number)
{
    signals++;
}

static void strict_seccomp(char **arguments)
{
    WORK();
    /* It is refused under a container's filter. */
    int result = prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT);
    SPIN_A_WHILE();
    syscall(SYS_exit, write(1, result ? "refused\n" : "granted\n", 8) != 8);
}

static void *spin_through_filter(void *unused)
{
    sigset_t all = block_all();
    for (stage = 1; stage == 1;)
        continue;
    SPIN_A_WHILE();
    pthread_sigmask(SIG_UNBLOCK, &all, NULL);
    return unused;
}

static void *do_nothing(void *unused)
{
    return unused;
}

static struct sock_filter against_sampling[] = {LOAD(nr),
                                                IF_EQUAL(SYS_getpid, KILL_PROCESS),
                                                IF_EQUAL(SYS_clock_gettime, KILL_PROCESS),
                                                IF_EQUAL(SYS_timer_create, KILL_PROCESS),
                                                IF_EQUAL(SYS_timer_settime, KILL_PROCESS),
                                                IF_EQUAL(SYS_process_vm_readv, KILL_PROCESS),
                                                IF_EQUAL(SYS_shmctl, KILL_PROCESS),
                                                RETURN(ALLOW)};

static void filter_on_all_threads(char **arguments)
{
    pthread_t other;
    pid_t self = getpid();
    pthread_create(&other, NULL, spin_through_filter, NULL);
    WORK();
    while (!stage)
        continue;
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    REQUIRE(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC,
                    PROGRAM(against_sampling)) == 0);
    stage = 2;
    pthread_join(other, NULL);
    run_threads(1, do_nothing, NULL);
    signal(SIGURG, count);
    sigset_t all = block_all();
    kill(self, SIGURG);
    print_mask("filtered");
    sigprocmask(SIG_UNBLOCK, &all, NULL);
    pid_t child = fork();
    if (child == 0)
        _exit(3);
    printf("%d signal, child %x\n", signals, status_of(child));
}

/* The filter stays with them, and would kill a sampler that starts there. */
static void starts_programs_under_filter(char **arguments)
{
    char *command[] = {"/bin/echo", "started", NULL};
    pid_t child;
    WORK();
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    struct sock_filter steps[] = {LOAD(nr), IF_EQUAL(SYS_shmctl, KILL_PROCESS),
                                  IF_EQUAL(SYS_timer_create, KILL_PROCESS), RETURN(ALLOW)};
    REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, PROGRAM(steps)) == 0);
    REQUIRE(posix_spawn(&child, command[0], NULL, NULL, command, environ) == 0);
    printf("%x\n", status_of(child));
    printf("%x\n", system("/bin/echo from a shell"));
    execv(command[0], command);
}

/* libseccomp probes with calls that are refused. All the work comes afterwards. */
static void harmless_filter(char **arguments)
{
    struct sock_filter steps[] = {LOAD(nr),
                                  IF_EQUAL(SYS_reboot, KILL_PROCESS),
                                  IF_EQUAL(SYS_process_vm_readv, ERRNO + EPERM),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ioctl, 0, 3),
                                  LOAD(args[1]),
                                  IF_EQUAL(1, ERRNO + EPERM),
                                  RETURN(ALLOW)};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    REQUIRE(syscall(SYS_seccomp, SECCOMP_SET_MODE_STRICT, 1, NULL) < 0 && errno == EINVAL);
    REQUIRE(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, 8) < 0 && errno == EFAULT);
    REQUIRE(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, -1, PROGRAM(against_sampling)) < 0);
    REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, PROGRAM(steps)) == 0);
    WORK();
}

/* A CPU or kernel that lacks one refuses it. All the work comes after both are lifted. */
static void lifted_restrictions(char **arguments)
{
    enum { SET_DISPATCH = 59, OFF = 0, ON = 1 };
    static volatile char blocks_calls;
    int clock = prctl(PR_SET_TSC, PR_TSC_SIGSEGV);
    SPIN_A_WHILE();
    REQUIRE(write(1, "no clock\n", 9) == 9);
    prctl(PR_SET_TSC, PR_TSC_ENABLE);
    long dispatch = syscall(SYS_prctl, SET_DISPATCH, ON, 0L, 0L, &blocks_calls);
    blocks_calls = 1;
    SPIN_A_WHILE();
    blocks_calls = 0;
    prctl(SET_DISPATCH, OFF, 0L, 0L, 0L);
    printf("%d %ld\n", clock, dispatch);
    WORK();
}

static int is_locked(const void *address)
{
    return madvise((void *)((size_t)address & -(size_t)getpagesize()), 1, MADV_DONTNEED) != 0 &&
           errno == EINVAL;
}

static pthread_barrier_t everyone;

static void *meet(void *unused)
{
    pthread_barrier_wait(&everyone);
    return unused;
}

static void locks_its_memory(char **arguments)
{
    enum { LIMIT = 8 << 20, THREADS = 16 };
    /* Root's capability lifts the limit. */
    syscall(SYS_capset, (unsigned[]){0x20080522, 0}, (unsigned[6]){0});
    setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){LIMIT, LIMIT});
    char *before = mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *large = mmap(NULL, 2 * LIMIT, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    printf("too much: %d\n", mlockall(MCL_CURRENT) ? errno : 0);
    munmap(large, 2 * LIMIT);
    printf("enough: %d\n", mlockall(MCL_CURRENT | MCL_FUTURE) ? errno : 0);
    char *after = mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    printf("locked: %d %d\n", is_locked(before), is_locked(after));
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 128 << 10);
    /* On aarch64 a guard takes 64 KB of the limit. */
    pthread_attr_setguardsize(&small, 0);
    pthread_barrier_init(&everyone, NULL, THREADS);
    run_threads(THREADS, meet, &small);
    WORK();
}

enum { STACK_LIMIT = 136 << 10 };

static void *use_most_of_stack(void *unused)
{
    volatile char filler[STACK_LIMIT - 5500];
    for (size_t i = sizeof filler; i--;)
        filler[i] = 1;
    return unused;
}

/* The limit is also the size of a thread's stack. */
static void small_stack_limit(char **arguments)
{
    setrlimit(RLIMIT_STACK, &(struct rlimit){STACK_LIMIT, STACK_LIMIT});
    if (!arguments[2])
        execl(arguments[0], arguments[0], arguments[1], "again", NULL);
    run_threads(1, use_most_of_stack, NULL);
    WORK();
}

RUN_CASES(CASE(strict_seccomp), CASE(filter_on_all_threads), CASE(starts_programs_under_filter),
          CASE(harmless_filter), CASE(lifted_restrictions), CASE(locks_its_memory),
          CASE(small_stack_limit))
