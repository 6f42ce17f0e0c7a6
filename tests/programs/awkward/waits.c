/* Every kind of call that a signal can fail or cut short, for samples that land inside calls. */
#include <linux/futex.h>
#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/sem.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <threads.h>

#include "awkward.h"

enum { BRIEF_US = 20, WAYS_TO_WAIT = 18 };

static const struct timespec brief = {0, BRIEF_US * 1000L};
static int epoll, semaphores, sockets[2], word;
static sem_t never;
static sigset_t none, usr2;
static volatile sig_atomic_t alarms;

static struct timespec soon(clockid_t clock)
{
    double then = seconds_on(clock) + 2e-6 * BRIEF_US;
    return (struct timespec){(time_t)then, (long)((then - (double)(time_t)then) * 1e9)};
}

/* Whether it timed out, as each must. */
static int wait_briefly(int way)
{
    struct timespec left = brief, until = soon(way == 3 ? CLOCK_MONOTONIC : CLOCK_REALTIME);
    struct epoll_event event;
    errno = 0;
    switch (way) {
    case 0:
        return nanosleep(&left, &left) == 0 && left.tv_nsec == brief.tv_nsec && errno == 0;
    case 1:
        return usleep(BRIEF_US) == 0;
    case 2:
        return clock_nanosleep(CLOCK_MONOTONIC, 0, &brief, NULL) == 0;
    case 3:
        return clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == 0;
    case 4:
        return thrd_sleep(&brief, NULL) == 0;
    case 5:
        return ppoll(NULL, 0, &brief, NULL) == 0;
    case 6:
        return ppoll(NULL, 0, &brief, &none) == 0;
    case 7:
        return select(0, NULL, NULL, NULL, &(struct timeval){0, BRIEF_US}) == 0;
    case 8:
        return pselect(0, NULL, NULL, NULL, &brief, &none) == 0;
    case 9:
        return sem_timedwait(&never, &until) < 0 && errno == ETIMEDOUT;
    case 10:
        return sigtimedwait(&usr2, NULL, &brief) < 0 && errno == EAGAIN;
    case 11:
        return semtimedop(semaphores, &(struct sembuf){0, -1, 0}, 1, &brief) < 0 && errno == EAGAIN;
    case 12:
        return syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, &brief) < 0 && errno == ETIMEDOUT;
    case 13:
        return syscall(SYS_nanosleep, &brief, NULL) == 0;
    case 14:
        return syscall(SYS_ppoll, NULL, 0, &left, NULL, 0) == 0;
    case 15:
        return poll(NULL, 0, 1) == 0;
    case 16:
        return epoll_wait(epoll, &event, 1, 1) == 0;
    default:
        return recv(sockets[0], &word, 1, 0) < 0 && errno == EAGAIN;
    }
}

static void remove_semaphores(void)
{
    semctl(semaphores, 0, IPC_RMID);
}

static void sleeps_to_the_end(char **arguments)
{
    epoll = epoll_create1(0);
    semaphores = semget(IPC_PRIVATE, 1, 0600);
    atexit(remove_semaphores);
    sem_init(&never, 0, 0);
    sigaddset(&usr2, SIGUSR2);
    socketpair(AF_UNIX, SOCK_STREAM, 0, sockets);
    setsockopt(sockets[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 1},
               sizeof(struct timeval));
    prctl(PR_SET_TIMERSLACK, 1);
    for (int way = 0; way < WAYS_TO_WAIT; way++) {
        int failed = 0, early = 0, rounds = way < 15 ? 200 : way < 17 ? 60 : 20;
        for (int i = 0; i < rounds; i++) {
            double start = seconds_on(CLOCK_MONOTONIC);
            failed += !wait_briefly(way);
            early += way < 17 && seconds_on(CLOCK_MONOTONIC) - start < 1e-6 * BRIEF_US;
        }
        printf("way %d: %d failed, %d early\n", way, failed, early);
    }
    WORK();
}

static void count_alarm(int number)
{
    alarms++;
}

/* A sample that comes with the program's own signal must not hide that one's EINTR. */
static void is_woken_by_its_own_signals(char **arguments)
{
    struct sigaction action = {.sa_handler = count_alarm};
    sigfillset(&action.sa_mask);
    socketpair(AF_UNIX, SOCK_STREAM, 0, sockets);
    timer_t timer;
    for (int way = 0; way < 3; way++) {
        int number = way == 2 ? SIGURG : SIGALRM;
        way == 1 ? (void)signal(number, count_alarm) : (void)sigaction(number, &action, NULL);
        timer_create(CLOCK_MONOTONIC,
                     &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = number},
                     &timer);
        timer_settime(timer, 0, &(struct itimerspec){{0, 200000}, {0, 200000}}, NULL);
        for (int i = 0; i < 300; i++) {
            struct timespec left = {100, 0};
            int before = alarms;
            if (i % 3 == 0)
                REQUIRE(nanosleep(&left, &left) < 0 && left.tv_sec >= 90 && errno == EINTR);
            else if (i % 3 == 1)
                REQUIRE(sleep(100) >= 90);
            else
                REQUIRE((way == 1 ? pause() : read(sockets[0], &word, 1)) < 0 && errno == EINTR);
            REQUIRE(alarms > before);
        }
        timer_delete(timer);
    }
    WORK();
}

static void reads_only_its_own_signals(char **arguments)
{
    sigset_t all = block_all();
    struct signalfd_siginfo info;
    struct pollfd file = {signalfd(-1, &all, SFD_NONBLOCK), POLLIN, 0};
    for (int i = 0; i < 10000; i++)
        REQUIRE(poll(&file, 1, 0) == 0 && read(file.fd, &info, sizeof info) < 0 && errno == EAGAIN);
    WORK();
    kill(getpid(), SIGURG);
    REQUIRE(read(file.fd, &info, sizeof info) == sizeof info && info.ssi_signo == SIGURG);
}

enum { BYTES = 1 << 20, WAYS_TO_MOVE = 4, MOVES = 5 * WAYS_TO_MOVE };

static char sent[BYTES], received[BYTES];

static void *send_all(void *unused)
{
    struct iovec pieces[] = {{sent, 70001}, {sent, 0}, {sent + 70001, BYTES - 70001}};
    for (int i = 0; i < MOVES; i++) {
        struct msghdr message = {.msg_iov = pieces, .msg_iovlen = 3};
        int way = i % WAYS_TO_MOVE;
        REQUIRE(BYTES == (way == 0   ? write(sockets[1], sent, BYTES)
                          : way == 1 ? writev(sockets[1], pieces, 3)
                          : way == 2 ? send(sockets[1], sent, BYTES, 0)
                                     : sendmsg(sockets[1], &message, 0)));
    }
    return unused;
}

static void moves_every_byte(char **arguments)
{
    struct iovec pieces[] = {{received, 12345}, {received + 12345, BYTES - 12345}};
    int noise = open("/dev/urandom", O_RDONLY);
    REQUIRE(read(noise, received, BYTES) == BYTES && readv(noise, pieces, 2) == BYTES);
    REQUIRE(getrandom(sent, BYTES, 0) == BYTES && syscall(SYS_getrandom, sent, BYTES, 0) == BYTES);
    socketpair(AF_UNIX, SOCK_STREAM, 0, sockets);
    pthread_t sender;
    pthread_create(&sender, NULL, send_all, NULL);
    for (int i = 0; i < MOVES; i++) {
        struct msghdr message = {.msg_iov = pieces, .msg_iovlen = 2};
        memset(received, 0, BYTES);
        REQUIRE(BYTES == (i % 2 ? recv(sockets[0], received, BYTES, MSG_WAITALL)
                                : recvmsg(sockets[0], &message, MSG_WAITALL)));
        REQUIRE(memcmp(sent, received, BYTES) == 0);
    }
    pthread_join(sender, NULL);
    /* A read that is short by itself must stay so. */
    for (int i = 0; i < 2000; i++)
        REQUIRE(write(sockets[1], sent, 1) == 1 && read(sockets[0], received, 2) == 1);
    WORK();
}

RUN_CASES(CASE(sleeps_to_the_end), CASE(is_woken_by_its_own_signals),
          CASE(reads_only_its_own_signals), CASE(moves_every_byte))
