/* Allocates known amounts from stacks that are easily taken for each other. The size of each block
 * is that of its path, so a call that lands on a wrong one shows. */
#include <alloca.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#define FRAME __attribute__((noinline))
#define KEEP(value) __asm__ volatile("" : : "r"(value) : "memory")

enum { ROUNDS = 100 };

FRAME void allocate(size_t size)
{
    void *block = malloc(size);
    KEEP(block);
    free(block);
    KEEP(0);
}

/* These have one frame size, so allocate() gets one stack pointer from all of them. */
#define TWIN(name, size)  \
    FRAME void name(void) \
    {                     \
        allocate(size);   \
        KEEP(size);       \
    }
/* clang-format off */
TWIN(twin_1, 1) TWIN(twin_2, 2) TWIN(twin_3, 3) TWIN(twin_4, 4) TWIN(twin_5, 5) TWIN(twin_6, 6)
    /* clang-format on */

    /* Its own frame makes up for its caller's, and leaves the old return addresses in between. */
    FRAME void down_to(char *bottom, size_t size)
{
    char *gap = alloca((char *)__builtin_frame_address(0) - bottom);
    KEEP(gap);
    allocate(size);
    KEEP(0);
}

FRAME void near_top(char *bottom)
{
    down_to(bottom, 7);
    KEEP(0);
}

FRAME void further_down(char *bottom)
{
    char untouched[512];
    KEEP(untouched);
    down_to(bottom, 8);
    KEEP(0);
}

FRAME void realigned(int length, size_t size)
{
    _Alignas(64) char aligned[64];
    char varying[length];
    KEEP(aligned);
    KEEP(varying);
    allocate(size);
    KEEP(0);
}

FRAME void realigned_9(void)
{
    realigned(20, 9);
    KEEP(9);
}
FRAME void realigned_10(void)
{
    realigned(20, 10);
    KEEP(10);
}

FRAME void recurse(int levels, size_t size)
{
    if (levels)
        recurse(levels - 1, size);
    else
        allocate(size);
    KEEP(0);
}

FRAME void handler(int number)
{
    allocate(11);
    KEEP(number);
}

FRAME void signalled(void)
{
    raise(SIGUSR1);
    KEEP(0);
}

TWIN(coroutine, 12)

FRAME void in_coroutine(void)
{
    static char stack[65536];
    ucontext_t outside, inside;
    getcontext(&inside);
    inside.uc_stack = (stack_t){stack, 0, sizeof stack};
    inside.uc_link = &outside;
    makecontext(&inside, coroutine, 0);
    swapcontext(&outside, &inside);
}

FRAME void in_parallel(size_t size)
{
#pragma omp parallel num_threads(2)
    {
        allocate(size);
        KEEP(0);
    }
    KEEP(0);
}

FRAME void opener_13(void)
{
    in_parallel(13);
    KEEP(13);
}
FRAME void opener_14(void)
{
    in_parallel(14);
    KEEP(14);
}

/* The libraries differ only in a name, and take turns at one address. */
FRAME void through_library(const char *path, size_t size)
{
    void *library = dlopen(path, RTLD_NOW);
    for (int i = 0; i < ROUNDS / 2; i++)
        (*(void (**)(void (*)(size_t), size_t))dlsym(library, "relay"))(allocate, size);
    dlclose(library);
}

/* Each of the 2^levels leaves has a stack of its own. */
FRAME void branch(int levels)
{
    if (levels) {
        branch(levels - 1);
        KEEP(0);
        branch(levels - 1);
    } else {
        allocate(1);
    }
    KEEP(0);
}

int main(int count, char **arguments)
{
    if (count == 2) {
        branch(atoi(arguments[1]));
        return 0;
    }
    static char signal_stack[65536];
    sigaltstack(&(stack_t){signal_stack, 0, sizeof signal_stack}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
    void (*const cases[])(void) = {twin_1,    twin_2,       twin_3,      twin_4,
                                   twin_5,    twin_6,       realigned_9, realigned_10,
                                   signalled, in_coroutine, opener_13,   opener_14};
    char *bottom = (char *)__builtin_frame_address(0) - 8192;
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
            cases[i]();
        further_down(bottom);
        near_top(bottom);
        recurse(2, 15);
        recurse(40, 16);
    }
    for (int turn = 0; turn < 4; turn++)
        through_library(arguments[1 + turn % 2], 17 + turn % 2);
    return 0;
}
