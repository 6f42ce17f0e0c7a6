// Leaves a wrapped call without returning from it, in the way that the argument names. Then it
// makes ten calls of each group from further down the stack.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <new>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <string>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

extern "C" __attribute__((noinline)) void afterwards()
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static void *volatile block;
    int file = open("after.dat", O_WRONLY | O_CREAT, 0600);
    for (int i = 0; i < 10; i++) {
        pthread_mutex_lock(&lock);
        block = calloc(1, 100);
        if (write(file, block, 100) != 100)
            abort();
        free(block);
        pthread_mutex_unlock(&lock);
    }
}

// What the abandoned call had on the stack stays as it was.
static __attribute__((noinline)) void far_below()
{
    char untouched[32768];
    __asm__ volatile("" : : "r"(untouched));
    afterwards();
    __asm__ volatile("");
}

static std::string way;
static sigjmp_buf target;
static ucontext_t context;
static volatile bool has_left;
static int ends[2];

static void leave(int)
{
    has_left = true;
    if (way == "setcontext")
        setcontext(&context);
    if (way == "exception")
        throw 1;
    if (way != "handler")
        siglongjmp(target, 1);
    far_below();
    _exit(0);
}

static ssize_t leave_stream(void *, char *, size_t)
{
    leave(0);
    return 0;
}

static void alarm_soon()
{
    signal(SIGALRM, leave);
    itimerval soon = {{0, 20000}, {0, 20000}};
    setitimer(ITIMER_REAL, &soon, nullptr);
}

static void *read_until_cancelled(void *)
{
    char byte;
    pthread_cleanup_push([](void *) { far_below(); }, nullptr);
    pthread_cancel(pthread_self());
    has_left = read(ends[0], &byte, 1);
    pthread_cleanup_pop(0);
    return nullptr;
}

static void make_doomed_call()
{
    char byte;
    if (way == "cancel") {
        pthread_t thread;
        pthread_create(&thread, nullptr, read_until_cancelled, nullptr);
        pthread_join(thread, nullptr);
        _exit(0);
    } else if (way == "bad_alloc") {
        static void *volatile block = operator new(size_t(1) << 60);
        operator delete(block);
    } else if (way == "semaphore") {
        sem_t never;
        sem_init(&never, 0, 0);
        alarm_soon();
        sem_wait(&never);
    } else if (way == "siglongjmp" || way == "handler") {
        alarm_soon();
        has_left = read(ends[0], &byte, 1);
    } else {
        fgetc(fopencookie(nullptr, "r", {leave_stream, nullptr, nullptr, nullptr}));
    }
}

int main(int, char **arguments)
{
    way = arguments[1];
    if (pipe(ends) != 0)
        return 1;
    getcontext(&context);
    sigsetjmp(target, 0);
    try {
        if (!has_left)
            make_doomed_call();
    } catch (...) {
        has_left = true;
    }
    far_below();
    _exit(!has_left);
}
